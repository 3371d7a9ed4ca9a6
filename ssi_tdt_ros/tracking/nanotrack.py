"""NanoTrack v3, a Siamese network that names a box for each of 15 × 15 places around a guess."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_bytes
from ssi_tdt_ros.networks.files import BACKBONE, HEAD, HOW_TO_GET, MAX_MEGABYTES
from ssi_tdt_ros.networks.runtime import Network, planes
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

CROP, EXEMPLAR, STRIDE, PLACES = 255, 127, 16, 15  # pixels, but for the last
WINDOW_INFLUENCE, PENALTY, SIZE_RATE, SMALLEST_SIDE = 0.455, 0.138, 0.348, 10  # its authors'
_FEATURES = {EXEMPLAR: [1, 96, 8, 8], CROP: [1, 96, 16, 16]}  # their shapes
_HEAD_SHAPES = [*_FEATURES.values(), [1, 2, PLACES, PLACES], [1, 4, PLACES, PLACES]]
_WINDOW = np.outer(np.hanning(PLACES), np.hanning(PLACES)).ravel()
_STEPS = STRIDE * (np.arange(PLACES) - PLACES // 2)
_ACROSS, _DOWN = (each.ravel() for each in np.meshgrid(_STEPS, _STEPS))


class Boxes(NamedTuple):
    """One for each place, in the frame's pixels."""

    centres: Array  # x + iy
    w: Array
    h: Array
    chances: Array  # that it is the exemplar

    def pose(self, index: int) -> Pose:
        centre = complex(self.centres[index])
        return Pose(centre.real, centre.imag, float(self.w[index]), float(self.h[index]))


class Siamese:
    def __init__(self, folder: Path) -> None:
        self._backbones = {
            pixels: _network(folder / BACKBONE.name, [[1, 3, pixels, pixels], shape], pixels)
            for pixels, shape in _FEATURES.items()
        }
        self._head = _network(folder / HEAD.name, _HEAD_SHAPES)

    def features(self, picture: Picture, pose: Pose, pixels: int = CROP) -> Array:
        """Of the square around an upright pose."""
        side = context(pose.w, pose.h) * pixels / EXEMPLAR
        square = Pose(pose.x, pose.y, side, side)
        crop = picture.window(square, 1, 1, (pixels, pixels))
        if (outside := picture.outside(square, 1, 1, (pixels, pixels))) is not None:
            crop[outside] = crop[::8, ::8].mean(axis=(0, 1))  # as it was trained
        return self._backbones[pixels](planes(crop))[0]

    def boxes(self, exemplar: Array, features: Array, pose: Pose) -> Boxes:
        """`features` are those around this pose."""
        classes, sides = self._head(exemplar, features)
        against, in_favour = classes.reshape(2, -1)
        scale = context(pose.w, pose.h) / EXEMPLAR
        left, top, right, bottom = np.maximum(sides.reshape(4, -1), 1) * scale
        across, down = scale * _ACROSS + (right - left) / 2, scale * _DOWN + (bottom - top) / 2
        chances = 1 / (1 + np.exp(np.minimum(against - in_favour, 30)))
        return Boxes(pose.centre + across + 1j * down, left + right, top + bottom, chances)


def step(network: Siamese, exemplar: Array, picture: Picture, old: Pose) -> tuple[Pose, float]:
    """Its next box, and the chance that that is the exemplar."""
    found = network.boxes(exemplar, network.features(picture, old), old)
    growth = np.log(context(found.w, found.h) / context(old.w, old.h))
    stretch = np.log(found.w / found.h * old.h / old.w)
    scores = found.chances * np.exp(-PENALTY * np.expm1(np.abs(growth) + np.abs(stretch)))
    best = int(((1 - WINDOW_INFLUENCE) * scores + WINDOW_INFLUENCE * _WINDOW).argmax())
    new, rate, (width, height) = found.pose(best), SIZE_RATE * float(scores[best]), picture.size
    pose = Pose(
        min(max(new.x, 0), width),
        min(max(new.y, 0), height),
        max(min(old.w + rate * (new.w - old.w), width), SMALLEST_SIDE),
        max(min(old.h + rate * (new.h - old.h), height), SMALLEST_SIDE),
    )
    return pose, float(found.chances[best])


def context(w: Any, h: Any) -> Any:
    """The side of the square that an exemplar of this size spans."""
    margin = (w + h) / 2
    return ((w + margin) * (h + margin)) ** 0.5


@lru_cache(maxsize=2)
def load_network(folder: str) -> Siamese:
    """Once for all targets."""
    return Siamese(Path(folder).expanduser())


def _network(path: Path, shapes: list[list[int]], pixels: int = 0) -> Network:
    if not path.is_file():
        raise InputError(f"box_model: {path} does not exist; {HOW_TO_GET} {path.parent}")
    read_bytes(path, MAX_MEGABYTES, "a part of NanoTrack")
    network = Network(path, (pixels, pixels) if pixels else ())
    if network.shapes != shapes:
        raise InputError(
            f"box_model: {path} is not NanoTrack v3's: its inputs and outputs have the shapes "
            f"{network.shapes}; expected {shapes}"
        )
    return network

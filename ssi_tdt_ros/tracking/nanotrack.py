"""NanoTrack v3, a Siamese network that names a box for each of 15 × 15 places around a guess."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import BESIDE_ROS, InputError
from ssi_tdt_ros.files import read_bytes
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

CROP, EXEMPLAR, STRIDE, PLACES = 255, 127, 16, 15  # pixels, but for the last
WINDOW_INFLUENCE, PENALTY, SIZE_RATE, SMALLEST_SIDE = 0.455, 0.138, 0.348, 10  # its authors'
MAX_FILE_MEGABYTES = 20
# The backbone's file fixes both sides of its input at 255, though the network takes any size, and
# the exemplar has another. These are two such sides in ONNX's encoding, and two named ones.
_FIXED_SIDES, _FREE_SIDES = b"\n\x03\x08\xff\x01" * 2, b"\n\x03\x12\x01s" * 2
_SHAPES = {
    "nanotrack_backbone.onnx": [[1, 3, "s", "s"], [1, 96]],
    "nanotrack_head.onnx": [[1, 96, 8, 8], [1, 96, 16, 16], [1, 2, 15, 15], [1, 4, 15, 15]],
}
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


class Network:
    def __init__(self, folder: Path) -> None:
        self._backbone, self._head = (_session(folder / name) for name in _SHAPES)
        self._image_input = self._backbone.get_inputs()[0].name
        self._head_inputs = [each.name for each in self._head.get_inputs()]

    def features(self, picture: Picture, pose: Pose, pixels: int = CROP) -> Array:
        """Of the square around an upright pose."""
        side = context(pose.w, pose.h) * pixels / EXEMPLAR
        square = Pose(pose.x, pose.y, side, side)
        crop = picture.window(square, 1, 1, (pixels, pixels))
        if (outside := picture.outside(square, 1, 1, (pixels, pixels))) is not None:
            crop[outside] = crop[::8, ::8].mean(axis=(0, 1))  # as it was trained
        blob = np.ascontiguousarray(crop.transpose(2, 0, 1)[None], np.float32)
        features: Array = self._backbone.run(None, {self._image_input: blob})[0]
        return features

    def boxes(self, exemplar: Array, features: Array, pose: Pose) -> Boxes:
        """`features` are those around this pose."""
        classes, sides = self._head.run(
            None, dict(zip(self._head_inputs, (exemplar, features), strict=True))
        )
        against, in_favour = classes.reshape(2, -1)
        scale = context(pose.w, pose.h) / EXEMPLAR
        left, top, right, bottom = np.maximum(sides.reshape(4, -1), 1) * scale
        across, down = scale * _ACROSS + (right - left) / 2, scale * _DOWN + (bottom - top) / 2
        chances = 1 / (1 + np.exp(np.minimum(against - in_favour, 30)))
        return Boxes(pose.centre + across + 1j * down, left + right, top + bottom, chances)


def step(network: Network, exemplar: Array, picture: Picture, old: Pose) -> tuple[Pose, float]:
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
def load_network(folder: str) -> Network:
    """Once for all targets."""
    return Network(Path(folder).expanduser())


def _session(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"box_model: {path} does not exist; the README says how to get it")
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError(
            f"box_model needs onnxruntime ({error}); {BESIDE_ROS}; "
            "otherwise install this package with its extra [box-model]"
        ) from error
    model = read_bytes(path, MAX_FILE_MEGABYTES, "a part of NanoTrack")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(
            model.replace(_FIXED_SIDES, _FREE_SIDES), options, ["CPUExecutionProvider"]
        )
    except Exception as error:  # its errors have no common base
        cause = " ".join(str(error).split())
        raise InputError(f"box_model: {path} is not an ONNX model: {cause}") from error
    ends = [each.shape for each in (*session.get_inputs(), *session.get_outputs())]
    # The backbone's output has free sides too, once its input has.
    shapes = ends[:1] + [shape[:2] for shape in ends[1:]] if len(ends) == 2 else ends
    if shapes != _SHAPES[path.name]:
        raise InputError(
            f"box_model: {path} is not NanoTrack v3's: its inputs and outputs have the shapes "
            f"{shapes}; expected {_SHAPES[path.name]}"
        )
    return session

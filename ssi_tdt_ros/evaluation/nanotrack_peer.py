"""NanoTrack v3 alone, with its authors' settings. It never reports a loss."""

from collections.abc import Iterable

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.drawing import displayable
from ssi_tdt_ros.tracking import Box, Estimate, State
from ssi_tdt_ros.tracking.candidates.nanotrack import EXEMPLAR, PLACES, context, load_network
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

WINDOW_INFLUENCE, PENALTY, SIZE_RATE = 0.455, 0.138, 0.348
SMALLEST_SIDE = 10
_WINDOW = np.outer(np.hanning(PLACES), np.hanning(PLACES)).ravel()


class NanoTrack:
    def __init__(self, folder: str, start: int = 0) -> None:
        if not folder:
            raise InputError(
                "the peer nanotrack needs its files: add --nanotrack FOLDER, or --box-model"
            )
        self._network = load_network(folder)

    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate:
        self._pose = Pose.of(Box(*box))
        self._exemplar = self._network.features(_picture(image), self._pose, EXEMPLAR)
        return Estimate(self._pose.box, 1.0, State.TRACKING)

    def update(self, image: Array, stamp: float | None = None) -> Estimate:
        old, picture = self._pose, _picture(image)
        found = self._network.boxes(self._exemplar, self._network.features(picture, old), old)
        growth = np.log(context(found.w, found.h) / context(old.w, old.h))
        stretch = np.log(found.w / found.h * old.h / old.w)
        scores = found.chances * np.exp(-PENALTY * np.expm1(np.abs(growth) + np.abs(stretch)))
        best = int(((1 - WINDOW_INFLUENCE) * scores + WINDOW_INFLUENCE * _WINDOW).argmax())
        new, rate, (width, height) = found.pose(best), SIZE_RATE * float(scores[best]), picture.size
        self._pose = Pose(
            min(max(new.x, 0), width),
            min(max(new.y, 0), height),
            max(min(old.w + rate * (new.w - old.w), width), SMALLEST_SIDE),
            max(min(old.h + rate * (new.h - old.h), height), SMALLEST_SIDE),
        )
        return Estimate(self._pose.box, float(found.chances[best]), State.TRACKING)


def _picture(image: Array) -> Picture:
    return Picture.of(image if image.itemsize == 1 else displayable(image))

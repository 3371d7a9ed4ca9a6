"""How likely each colour is to be the target's."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.loops.layout import COLOUR_BINS as BINS
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

BACKGROUND_WEIGHT = 1.2  # a colour as common around the box as in it is rather the background's
UNSEEN = 1e-4  # a colour seen nowhere has a likelihood of 1/3

# The histograms come from a window of 72 px in which the box spans 24.
_WINDOW, _BOX = 72, 24
_CORE = np.s_[26:46, 26:46]
_SURROUND = np.ones((_WINDOW, _WINDOW), bool)
_SURROUND[23:49, 23:49] = False
_BIN_OF = (np.arange(256) // (256 // BINS)).astype(np.uint8)
_BIN_WEIGHTS = np.array([[BINS * BINS, BINS, 1]], np.float32)


class ColourModel:
    def __init__(self, picture: Picture, pose: Pose, first_share: float) -> None:
        self._first_share = first_share
        self._first, self._background = _histograms(picture, pose)
        self._target = self._first.copy()
        self._tabulate()

    def learn(self, picture: Picture, pose: Pose, rate: float) -> None:
        for mean, new in zip(
            (self._target, self._background), _histograms(picture, pose), strict=True
        ):
            mean += rate * (new - mean)
            mean[mean < 1e-9] = 0  # denormal floats are slow
        self._tabulate()

    def anchor(self, picture: Picture, pose: Pose, rate: float) -> None:
        """A correction is as certain as the first box."""
        self._first += rate / 2 * (_histograms(picture, pose)[0] - self._first)
        self.learn(picture, pose, rate)

    def _tabulate(self) -> None:
        target = self._target + self._first_share * (self._first - self._target)
        background = BACKGROUND_WEIGHT * self._background
        table = (target + UNSEEN) / (target + background + 3 * UNSEEN)
        self.table: Array = table.reshape(BINS, BINS, BINS)


def _bins(image: Array) -> Array:
    bins: Array = cv2.transform(cv2.LUT(image, _BIN_OF).astype(np.uint16), _BIN_WEIGHTS)
    return bins


def _histograms(picture: Picture, pose: Pose) -> tuple[Array, Array]:
    bins = _bins(picture.window(pose, _WINDOW / _BOX, _WINDOW / _BOX, (_WINDOW, _WINDOW)))
    target, background = (
        np.bincount(part, minlength=BINS**3).astype(np.float32) / len(part)
        for part in (bins[_CORE].ravel(), bins[_SURROUND])
    )
    return target, background

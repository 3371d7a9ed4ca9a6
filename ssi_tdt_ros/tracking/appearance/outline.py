"""How far the target's colours and motion reach at each side of the box."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.window import Window
from ssi_tdt_ros.tracking.pose import Pose

# The box spans 15 of the 36 points each way.
POINTS, SPAN = 36, 2.4
_CORE, _ALONG, _NEAR = np.s_[13:23, 13:23], np.s_[10:26], np.s_[7:29, 7:29]
_OUTWARD = np.s_[18:34]  # from the middle, in bands of two points
_SURROUND = np.full((POINTS, POINTS), 255, np.uint8)
_SURROUND[_NEAR] = 0
FLOOR = 0.02  # of the variance of a map from 0 to 1
PROFILE = 35  # numbers a side


def profiles(window: Window, box: Pose) -> Array:
    """4 × PROFILE, for the left, right, top and bottom of an upright box in this window.

    For colour and for motion: how far each band is figure, by its mean and, since a limb is thin,
    by its best quarter; then how well each tells figure from ground at all; and a one.
    """
    assert window.figure is not None
    maps = window.resampled(np.dstack([window.likelihood, window.figure.change]), box, SPAN, POINTS)
    ground, scatter = (each.ravel() for each in cv2.meanStdDev(maps, mask=_SURROUND))
    contrast = np.maximum(cv2.mean(maps[_CORE])[:2] - ground, 0)
    gain = contrast / (contrast * contrast + scatter * scatter + FLOOR)
    across, down = maps.transpose(1, 2, 0), maps.transpose(0, 2, 1)
    lines = np.array(
        [each[_OUTWARD, :, _ALONG] for each in (across[::-1], across, down[::-1], down)]
    )
    lines.sort(axis=3)
    sums = (lines[:, ::2] + lines[:, 1::2]) @ _BEST_AND_ALL
    result = np.ones((4, PROFILE))
    result[:, :32] = ((sums.transpose(0, 3, 1, 2) - ground) * gain).reshape(4, -1)
    result[:, 32:34] = gain * contrast
    return result


_BEST_AND_ALL = np.array([[0] * 12 + [1 / 8] * 4, [1 / 32] * 16], np.float32).T

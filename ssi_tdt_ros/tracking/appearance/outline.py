"""Where each side of the box should be, by how far the target's colours and motion reach."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.candidates.window import Window
from ssi_tdt_ros.tracking.pose import Pose

# The box spans 15 of the 36 points each way.
POINTS, SPAN = 36, 2.4
_CORE, _ALONG, _NEAR = np.s_[13:23, 13:23], np.s_[10:26], np.s_[7:29, 7:29]
_BANDS = np.s_[22:28]  # two points each: well inside the edge, on it, and just outside
_SURROUND = np.full((POINTS, POINTS), 255, np.uint8)
_SURROUND[_NEAR] = 0
FLOOR = 0.02  # of the variance of a map from 0 to 1

# A side's move, in sides, for each band of colour and of motion that is figure; and for a map that
# tells figure from ground at all. From a least-squares fit to labelled boxes.
BAND_WEIGHTS = np.repeat([[0.15, 0.08, 0.04], [-0.03, 0.05, 0.07]], 2, axis=1) / 2
CLARITY_WEIGHTS = np.array([-0.145, -0.08])


def outline_misfit(window: Window, box: Pose) -> Array:
    """As `misfit` gives it, for an upright box in this window."""
    assert window.figure is not None
    maps = window.resampled(np.dstack([window.likelihood, window.figure.change]), box, SPAN, POINTS)
    ground, scatter = (each.ravel() for each in cv2.meanStdDev(maps, mask=_SURROUND))
    contrast = np.maximum(cv2.mean(maps[_CORE])[:2] - ground, 0)
    gain = contrast / (contrast * contrast + scatter * scatter + FLOOR)
    columns = maps.transpose(1, 0, 2)
    bands = np.array([each[_BANDS, _ALONG] for each in (columns[::-1], columns, maps[::-1], maps)])
    # A limb is thin, so a band counts by the quarter of it that is most like the figure.
    figure = (np.sort(bands, axis=2)[:, :, -4:].mean(axis=2) - ground) * gain
    moves = (figure * BAND_WEIGHTS.T).sum(axis=(1, 2)) + CLARITY_WEIGHTS @ (gain * contrast)
    left, right, top, bottom = moves.tolist()
    return np.array([(right - left) / 2, (bottom - top) / 2, left + right, top + bottom])

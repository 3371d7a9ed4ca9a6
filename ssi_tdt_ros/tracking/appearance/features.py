"""A window's cells as channels: gradient orientations, colour and local contrast."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import cells
from ssi_tdt_ros.loops.layout import AT_COLOUR, AT_SIGNED, CELL, PALETTE, PALETTE_LUMA
from ssi_tdt_ros.tracking.appearance.colour import ColourModel

GRADIENTS = np.s_[AT_SIGNED:AT_COLOUR]
OUTSIDE_LIKELIHOOD = 0.3


class Features:
    def __init__(self, colours: ColourModel, first_window: Array) -> None:
        self.colours = colours
        self.palette = _palette(first_window)

    def __call__(self, window: Array) -> tuple[Array, Array]:
        """rows × columns × CHANNELS, and each cell's colour likelihood."""
        return cells.describe(window, self.colours.table, self.palette)


def _palette(window: Array) -> Array:
    """k-means from the farthest points; OpenCV's would draw on its global random state."""
    means = cv2.resize(window, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
    colours = cv2.cvtColor(means, cv2.COLOR_BGR2YCrCb).reshape(-1, 3) - 128.0
    colours[:, 0] *= PALETTE_LUMA

    def distances(centres: Array) -> Array:
        squared: Array = np.square(colours - centres[:, None]).sum(axis=2)
        return squared

    centres = colours.mean(axis=0)[None]
    while len(centres) < PALETTE:
        centres = np.vstack([centres, colours[distances(centres).min(axis=0).argmax()]])
    for _ in range(6):
        members = distances(centres).argmin(axis=0) == np.arange(PALETTE)[:, None]
        centres = (members @ colours + centres) / (members.sum(axis=1, keepdims=True) + 1)
    palette: Array = centres.astype(np.float32)
    return palette

"""A window's cells as channels: gradient orientations, colour and local contrast."""

import cv2
import numpy as np

from ssi_tdt_ros import _kernel
from ssi_tdt_ros._kernel import CELL, CHANNELS, PALETTE
from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.colour import ColourModel

GRADIENTS = np.s_[_kernel.AT_SIGNED : _kernel.AT_COLOUR]
OUTSIDE_LIKELIHOOD = 0.3


class Features:
    def __init__(self, colours: ColourModel, first_window: Array) -> None:
        self.colours = colours
        self.palette = _palette(first_window)

    def __call__(self, window: Array) -> tuple[Array, Array]:
        """rows × columns × CHANNELS, and each cell's colour likelihood."""
        rows, columns = window.shape[0] // CELL, window.shape[1] // CELL
        channels = np.empty((rows, columns, CHANNELS), np.float32)
        likelihood = np.empty((rows, columns), np.float32)
        _kernel.describe(window, self.colours.table, self.palette, channels, likelihood)
        return channels, likelihood


def _palette(window: Array) -> Array:
    """k-means from the farthest points; OpenCV's would draw on its global random state."""
    cells = cv2.resize(window, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
    colours = cv2.cvtColor(cells, cv2.COLOR_BGR2YCrCb).reshape(-1, 3) - 128.0
    colours[:, 0] *= _kernel.PALETTE_LUMA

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

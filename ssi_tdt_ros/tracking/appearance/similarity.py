"""Likeness that owes nothing to the embedding. It is the teacher of the unlabelled samples."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import cells as loops
from ssi_tdt_ros.loops.layout import BANDS
from ssi_tdt_ros.tracking.frame.grid import Grid

if TYPE_CHECKING:
    from ssi_tdt_ros.tracking.appearance.window import Place, Window

CORE_ACROSS, CORE_ALONG = 0.34, 0.47  # box sides, of the bell that weighs the cells
LEAST_WEIGHT = 0.08  # a cell that weighs less is left out
LYING_ABOVE = 1.3  # width over height: such a target is banded lengthwise


class Similarity(Protocol):
    def describe(self, window: "Window", place: "Place") -> Array:
        """parts × numbers, whose squares sum to ½. A part that is out of view is all zero."""


NewSimilarity = Callable[[Grid], Similarity]


def distance(a: Array, b: Array) -> float:
    """From 0 to 1."""
    return float(cv2.norm(a, b))


def part_distances(a: Array, b: Array) -> list[float]:
    """The same for each part."""
    return [math.sqrt(len(a) * each) for each in np.square(a - b).sum(axis=1).tolist()]


class ColourBands:
    """Square roots of soft histograms, band by band, so that the distance is Hellinger's.

    Unlike the filter, they outlast a turn or a stride.
    """

    def __init__(self, grid: Grid) -> None:
        along, athwart = np.meshgrid(
            (np.arange(grid.rows) - (grid.rows - 1) / 2) / grid.target_rows,
            (np.arange(grid.columns) - (grid.columns - 1) / 2) / grid.target_columns,
            indexing="ij",
        )
        if grid.target_columns > LYING_ABOVE * grid.target_rows:
            along, athwart = athwart, along
        core = np.exp(-((athwart / CORE_ACROSS) ** 2) - (along / CORE_ALONG) ** 2) * grid.inner
        middles = (np.arange(BANDS) + 0.5) / BANDS - 0.5
        bands = np.exp(-3 * (BANDS * (along[..., None] - middles)) ** 2) * core[..., None]
        bands = np.maximum(bands, 1e-9) * (core[..., None] > LEAST_WEIGHT)  # denormals are slow
        self._bands = bands.astype(np.float32)

    def describe(self, window: "Window", place: "Place") -> Array:
        bands = loops.signature(window.plain_cells, window.figure_weights, *place, self._bands)
        bands = bands.reshape(BANDS, -1)
        if window.outside is not None:
            hidden = self._bands[window.crop(window.outside, place)].sum(axis=0)
            bands[2 * hidden > self._bands.sum(axis=(0, 1))] = 0
        return bands

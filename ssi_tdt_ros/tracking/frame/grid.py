"""The cells of a sample, and the weights that belong to their places."""

import math

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array

TARGET_CELLS = 140
MIN_CELL_PIXELS = 1.5  # finer cells would only hold interpolation
MIN_CELLS = 48  # a tiny target makes these up with context
SIDE_LIMITS = (3.0, 30.0)  # cells, for thin targets
CONTEXT = 1.5  # cells on each side
TAPER_POWER = 0.1


class Grid:
    def __init__(self, width: float, height: float) -> None:
        cell = max(math.sqrt(width * height / TARGET_CELLS), MIN_CELL_PIXELS)
        low, high = SIDE_LIMITS
        self.target_rows, self.target_columns = (
            min(max(side / cell, low), high) for side in (height, width)
        )
        self.size = math.sqrt(self.target_rows * self.target_columns)
        growth = max(1.0, math.sqrt(MIN_CELLS) / self.size)
        self.rows = round(self.target_rows * growth + 2 * CONTEXT)
        self.columns = round(self.target_columns * growth + 2 * CONTEXT)
        hann = np.outer(np.hanning(self.rows + 2)[1:-1], np.hanning(self.columns + 2)[1:-1])
        self.taper = (hann**TAPER_POWER).astype(np.float32)
        down, across = (
            _cover(self.rows, self.target_rows),
            _cover(self.columns, self.target_columns),
        )
        self.inner = np.outer(down, across).astype(
            np.float32
        )  # the share of each cell inside the box
        self.centre_surround = (
            self.inner / self.inner.sum() - (1 - self.inner) / (1 - self.inner).sum()
        )
        self._ring: Array | None = None

    def centre_surround_scores(self, values: Array) -> Array:
        """At each shift of a window, the mean in the box less half that in one twice as large."""
        count, means = len(values) - self.rows + 1, []
        for extent in (0.9, 1.8):
            rows, columns = (
                max(1, round(extent * side)) for side in (self.target_rows, self.target_columns)
            )
            rows, columns = rows + (self.rows - rows) % 2, columns + (self.columns - columns) % 2
            blurred = cv2.blur(values, (columns, rows))
            means.append(blurred[self.rows // 2 :, self.columns // 2 :][:count, :count])
        scores: Array = means[0] - means[1] / 2
        return scores

    def ring(self, radius: int) -> Array:
        """Points (x, y), in cells, spread over a window of this radius and clear of its box."""
        if self._ring is None:
            reach = np.array([self.columns, self.rows]) / 2 + radius
            steps = np.linspace(-1, 1, 6)
            points = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) * (reach - 3)
            box = np.array([self.target_columns, self.target_rows]) / 2 + 2
            self._ring = (points[(np.abs(points) > box).any(axis=1)] + reach).astype(np.float32)
        return self._ring


def _cover(count: int, target: float) -> Array:
    cover: Array = np.clip(target / 2 + 0.5 - np.abs(np.arange(count) - (count - 1) / 2), 0, 1)
    return cover


def quarter_blocks(shape: tuple[int, int], target: tuple[float, float]) -> Array:
    """Soft weights of the box's four quarters: 4 × places, each row summing to 1."""
    halves = []
    for count, extent in zip(shape, target, strict=True):
        place = (np.arange(count) - (count - 1) / 2) / extent
        weights = np.exp(-10 * (place - np.array([[-0.25], [0.25]])) ** 2) * _cover(count, extent)
        halves.append(weights / weights.sum(axis=1, keepdims=True))
    return np.kron(halves[0], halves[1]).astype(np.float32)

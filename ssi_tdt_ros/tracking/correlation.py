"""The filter's score at every shift, and the peaks among them."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array


def correlate(features: Array, weights: Array) -> Array:
    """R[i, j] = ⟨weights, features[i:i+r, j:j+c]⟩, for H × W × K features and r × c × K weights.

    One matrix product scores each row of the filter on each run of c cells. The r rows of a
    shift then lie on a diagonal.
    """
    (height, width, _), (rows, columns, channels) = features.shape, weights.shape
    down, across = height - rows + 1, width - columns + 1
    row_step, cell_step, step = features.strides
    runs: Array = np.ndarray(
        (across, height, columns * channels),
        features.dtype,
        features,
        0,
        (cell_step, row_step, step),
    )
    padded = np.zeros((columns * channels, -(-rows // 4) * 4), weights.dtype)  # BLAS works in fours
    padded[:, :rows] = weights.reshape(rows, -1).T
    by_row = runs @ padded  # across × height × rows
    a, b, c = by_row.strides
    diagonals: Array = np.ndarray((rows, down, across), by_row.dtype, by_row, 0, (b + c, b, a))
    scores: Array = np.ascontiguousarray(diagonals).sum(axis=0)
    return scores


def peaks(scores: Array, count: int, apart: int = 1) -> list[tuple[int, int]]:
    """The highest local maxima, best first."""
    tops = np.flatnonzero(scores >= cv2.dilate(scores, np.ones((2 * apart + 1,) * 2, np.uint8)))
    best = tops[np.argsort(-scores.ravel()[tops], kind="stable")[:count]]
    return [divmod(index, scores.shape[1]) for index in best.tolist()]


def vertex(before: float, at: float, after: float) -> float:
    """Where, from −1 to 1, the parabola through three even steps is highest."""
    curvature = 2 * at - before - after
    if curvature < 1e-6:
        return float(after > before) - float(before > after)
    return min(max(float((after - before) / (2 * curvature)), -1.0), 1.0)

"""The filter's score at every shift, and the peaks among them."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import scores as loops

correlate = loops.correlate


def peaks(scores: Array, count: int, apart: int = 1) -> list[tuple[int, int]]:
    """The highest local maxima, best first."""
    return loops.peaks(np.ascontiguousarray(scores, np.float32), count, apart)


def summit(scores: Array, row: int, column: int) -> tuple[tuple[int, int], tuple[float, float]]:
    """The best cell within one step of this one, and its place to a fraction of a cell."""
    top, left = max(row - 1, 0), max(column - 1, 0)
    x, y = cv2.minMaxLoc(scores[top : row + 2, left : column + 2])[3]
    row, column = top + y, left + x
    lines = scores[row - 1 : row + 2, column], scores[row, column - 1 : column + 2]
    down, across = (vertex(*line.tolist()) if len(line) == 3 else 0.0 for line in lines)
    return (row, column), (row + down, column + across)


def best_elsewhere(scores: Array, place: tuple[int, int], reach: tuple[int, int]) -> float:
    """The highest score more than `reach` rows or columns from this place, or zero."""
    (row, column), (down, across), rest = place, reach, scores.copy()
    rest[max(row - down, 0) : row + down + 1, max(column - across, 0) : column + across + 1] = 0
    return float(cv2.minMaxLoc(rest)[1])


def vertex(before: float, at: float, after: float) -> float:
    """Where, from −1 to 1, the parabola through three even steps is highest."""
    curvature = 2 * at - before - after
    if curvature < 1e-6:
        return float(after > before) - float(before > after)
    return min(max(float((after - before) / (2 * curvature)), -1.0), 1.0)

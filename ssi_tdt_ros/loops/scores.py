"""A filter's scores, their peaks, and how well a sample fits another."""

import numpy as np

from ssi_tdt_ros.arrays import Array

SHIFTS = 5  # side by side, on two rows: ten sums stay in registers, and share what is loaded


def correlate(cells: Array, weights: Array) -> Array:
    """R[i, j] = ⟨weights, cells[i:i+r, j:j+c]⟩, for H × W × K cells and r × c × K weights."""
    rows, depth = weights.shape[0], weights.shape[2]
    down, across = cells.shape[0] - rows + 1, cells.shape[1] - weights.shape[1] + 1
    if min(down, across, rows) < 1 or depth != cells.shape[2]:
        raise ValueError("the weights do not fit the cells")
    result = np.zeros((down, across), np.float32)
    scores, length = result, weights.shape[1] * depth
    if across < SHIFTS or down < 2:
        for top in range(down):
            for left in range(across):
                for row in range(rows):
                    for at in range(length):
                        scores[top, left] += weights[row, 0, at] * cells[top + row, left, at]
        return result
    for pair in range((down + 1) // 2):
        for block in range((across + SHIFTS - 1) // SHIFTS):  # the last ones overlap
            _score_block(
                cells,
                weights,
                min(2 * pair, down - 2),
                min(SHIFTS * block, across - SHIFTS),
                scores,
            )
    return result


def _score_block(cells: Array, weights: Array, top: int, left: int, scores: Array) -> None:
    """A row's cells lie end to end, so `at` runs on through them from the one that it starts in."""
    rows, length = weights.shape[0], weights.shape[1] * weights.shape[2]
    a0 = a1 = a2 = a3 = a4 = b0 = b1 = b2 = b3 = b4 = 0.0
    for at in range(length):
        upper, lower = weights[0, 0, at], weights[rows - 1, 0, at]
        a0 += upper * cells[top, left, at]
        a1 += upper * cells[top, left + 1, at]
        a2 += upper * cells[top, left + 2, at]
        a3 += upper * cells[top, left + 3, at]
        a4 += upper * cells[top, left + 4, at]
        b0 += lower * cells[top + rows, left, at]
        b1 += lower * cells[top + rows, left + 1, at]
        b2 += lower * cells[top + rows, left + 2, at]
        b3 += lower * cells[top + rows, left + 3, at]
        b4 += lower * cells[top + rows, left + 4, at]
    for row in range(1, rows):
        y = top + row
        for at in range(length):
            upper, lower = weights[row, 0, at], weights[row - 1, 0, at]
            cell = cells[y, left, at]
            a0, b0 = a0 + upper * cell, b0 + lower * cell
            cell = cells[y, left + 1, at]
            a1, b1 = a1 + upper * cell, b1 + lower * cell
            cell = cells[y, left + 2, at]
            a2, b2 = a2 + upper * cell, b2 + lower * cell
            cell = cells[y, left + 3, at]
            a3, b3 = a3 + upper * cell, b3 + lower * cell
            cell = cells[y, left + 4, at]
            a4, b4 = a4 + upper * cell, b4 + lower * cell
    scores[top, left], scores[top + 1, left] = a0, b0
    scores[top, left + 1], scores[top + 1, left + 1] = a1, b1
    scores[top, left + 2], scores[top + 1, left + 2] = a2, b2
    scores[top, left + 3], scores[top + 1, left + 3] = a3, b3
    scores[top, left + 4], scores[top + 1, left + 4] = a4, b4


def peaks(scores: Array, count: int, apart: int) -> list[tuple[int, int]]:
    """The highest places with none higher within `apart` rows and columns, best first."""
    found = []
    for row in range(scores.shape[0]):
        for column in range(scores.shape[1]):
            if _is_peak(scores, row, column, 1) and _is_peak(scores, row, column, apart):
                found.append((-scores[row, column], row, column))
    found.sort()
    return [each[1:] for each in found[:count]]


def _is_peak(scores: Array, row: int, column: int, apart: int) -> bool:
    for y in range(max(row - apart, 0), min(row + apart + 1, scores.shape[0])):
        for x in range(max(column - apart, 0), min(column + apart + 1, scores.shape[1])):
            if scores[y, x] > scores[row, column]:
                return False
    return True


def weighted(cells: Array, top: int, left: int, weights: Array) -> Array:
    """The part of the cells that starts there, with each cell times its weight."""
    rows, columns, depth = weights.shape[0], weights.shape[1], cells.shape[2]
    if min(top, left) < 0 or top + rows > cells.shape[0] or left + columns > cells.shape[1]:
        raise ValueError("the weights do not fit the cells")
    result = np.empty((rows, columns, depth), np.float32)
    product = result
    for row in range(rows):
        for column in range(columns):
            weight = weights[row, column]
            for k in range(depth):
                product[row, column, k] = weight * cells[top + row, left + column, k]
    return result


def cosine(a: Array, b: Array, top: int, left: int) -> float:
    """Of two samples, without so many rows and columns on each side."""
    if (
        a.shape[0] != b.shape[0]
        or a.shape[1] != b.shape[1]
        or a.shape[2] != b.shape[2]
        or min(top, left) < 0
    ):
        raise ValueError("the samples do not fit each other")
    shared = own = other = 0.0
    for row in range(top, a.shape[0] - top):
        for at in range((a.shape[1] - 2 * left) * a.shape[2]):
            x, y = a[row, left, at], b[row, left, at]
            shared, own, other = shared + x * y, own + x * x, other + y * y
    return float(shared / (own * other + 1e-12) ** 0.5)

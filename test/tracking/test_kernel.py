"""The C kernel against literal versions of its formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import correlate1d, maximum_filter

from ssi_tdt_ros import _kernel
from ssi_tdt_ros._kernel import CELL, CHANNELS
from ssi_tdt_ros.tracking.candidates.correlation import correlate, peaks

seeds, sides = st.integers(0, 2**32 - 1), st.integers(1, 9)


def smoothed(planes, taps):
    for axis in (0, 1):
        planes = correlate1d(planes, taps, axis, mode="nearest")
    return planes


def cell_means(planes):
    height, width, depth = planes.shape
    return planes.reshape(height // CELL, CELL, width // CELL, CELL, depth).mean(axis=(1, 3))


def differences(plane):
    """Across and down, each between the two neighbours. The rim is repeated."""
    return [correlate1d(plane, [-1, 0, 1], axis, mode="nearest") for axis in (1, 0)]


def literal_gradients(window):
    grey = 255 * (((window.astype(int) @ [29, 150, 77] + 128) >> 8) / 255) ** 0.6
    across, down = differences(grey)
    strength = np.zeros_like(grey)
    strength[1:-1, 1:-1] = np.hypot(across, down)[1:-1, 1:-1]
    apart = (np.arctan2(down, across)[..., None] * 6 / np.pi - np.arange(12) + 6) % 12 - 6
    signed = cell_means(strength[..., None] * np.maximum(1 - abs(apart), 0))
    unsigned = signed[..., :6] + signed[..., 6:]
    norm = np.sqrt(smoothed(np.square(unsigned).sum(axis=2, keepdims=True), [0.2] * 5) + 1.5**2)
    return np.dstack(
        [np.minimum(signed / norm, 0.4) - 0.169, np.minimum(1.3 * unsigned / norm, 0.4) - 0.325]
    )


def literal_cells(window, table, palette):
    sharing, mean = [0.15, 0.7, 0.15], [1 / 3] * 3
    likelihood = cell_means(table[tuple(window.transpose(2, 0, 1) // 16)][..., None])
    blue, green, red = cell_means(window).transpose(2, 0, 1)
    luma = 0.114 * blue + 0.587 * green + 0.299 * red
    colour = np.dstack([luma - 128, 0.713 * (red - luma), 0.564 * (blue - luma)])
    distances = np.square(colour[:, :, None] * (0.35, 1, 1) - palette).sum(axis=3)
    nearness = 0.7 * np.maximum(1 - distances / (16 * 20**2), 0) ** 8
    detail = colour - smoothed(colour, mean)
    across, down = np.abs(differences(luma))
    channels = [
        smoothed(nearness, sharing),
        smoothed(literal_gradients(window), sharing) * 1.3 * (0.5 + 0.7 * likelihood),
        colour * (0.25 / 128, 0.03, 0.03),
        0.8 * (likelihood - 0.5),
        (0.27, 0.1, 0.1) * detail / np.sqrt(smoothed(detail**2, mean) + np.array([16, 4, 4])),
        0.2 * (across - down) / (smoothed(across + down, mean) + 8),
    ]
    return np.dstack(channels), likelihood[..., 0]


def arrays_for(rows, columns, rng, contrast=255):
    return {
        "window": rng.integers(0, contrast + 1, (CELL * rows, CELL * columns, 3), np.uint8),
        "table": rng.random((16, 16, 16), np.float32),
        "palette": rng.normal(0, 20, (6, 3)).astype(np.float32),
        "cells": np.full((rows, columns, CHANNELS), np.nan, np.float32),
        "likelihood": np.full((rows, columns), np.nan, np.float32),
    }


@settings(max_examples=60)
@given(seeds, sides, sides, st.sampled_from([0, 3, 40, 255]))
def test_cells(seed, rows, columns, contrast):
    arrays = arrays_for(rows, columns, np.random.default_rng(seed), contrast)
    _kernel.describe(*arrays.values())
    cells, likelihood = literal_cells(arrays["window"], arrays["table"], arrays["palette"])
    np.testing.assert_allclose(arrays["likelihood"], likelihood, atol=1e-5)
    gradients = np.s_[_kernel.AT_SIGNED : _kernel.AT_COLOUR]
    errors = abs(arrays["cells"] - cells)
    assert errors[..., gradients].max() < 0.015  # the kernel's atan2 is an approximation
    assert np.delete(errors, gradients, axis=2).max() < 1e-4


@settings(max_examples=30)
@given(seeds, sides, sides, sides, st.integers(1, 14))
def test_correlation(seed, rows, columns, down, across):
    rng = np.random.default_rng(seed)
    weights = rng.standard_normal((rows, columns, CHANNELS), np.float32)
    cells = rng.standard_normal((rows + down - 1, columns + across - 1, CHANNELS), np.float32)
    literal = [
        [np.vdot(weights, cells[i : i + rows, j : j + columns]) for j in range(across)]
        for i in range(down)
    ]
    np.testing.assert_allclose(correlate(cells, weights), literal, atol=1e-3)


@settings(max_examples=30)
@given(seeds, sides, sides, st.integers(1, 2))
def test_peaks(seed, rows, columns, apart):
    scores = np.random.default_rng(seed).standard_normal((rows, columns), np.float32)
    tops = np.argwhere(scores == maximum_filter(scores, 2 * apart + 1, mode="nearest"))
    best_first = sorted(map(tuple, tops), key=lambda place: -scores[place])
    assert peaks(scores, 3, apart) == best_first[:3]


@pytest.mark.parametrize("name", ["window", "table", "palette", "cells", "likelihood"])
@pytest.mark.parametrize(
    "spoil",
    [lambda a: a[..., 1:].copy(), lambda a: a.astype(float), np.ravel, lambda a: a[::-1]],
    ids=["short", "double", "flat", "strided"],
)
def test_an_array_that_does_not_fit_is_refused_before_it_is_read(name, spoil):
    arrays = arrays_for(4, 5, np.random.default_rng(0))
    arrays[name] = spoil(arrays[name])
    with pytest.raises(ValueError, match=f"{name} has the wrong|contiguous"):
        _kernel.describe(*arrays.values())


def test_weights_larger_than_the_cells_are_refused():
    cells, weights = (np.zeros((side, side, CHANNELS), np.float32) for side in (3, 4))
    with pytest.raises(ValueError, match="wrong type or shape"):
        correlate(cells, weights)

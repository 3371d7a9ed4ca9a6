"""Each build of the loops against literal versions of the formulas."""

from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import correlate1d, maximum_filter

from ssi_tdt_ros import compiled
from ssi_tdt_ros.loops.layout import AT_COLOUR, AT_SIGNED, BANDS, CELL, CHANNELS

BUILDS = sorted({"ssi_tdt_ros._built.plain", compiled.cells.__name__.rpartition(".")[0]})
each_build = pytest.mark.parametrize("build", BUILDS)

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
    }


@each_build
@settings(max_examples=60)
@given(seeds, sides, sides, st.sampled_from([0, 3, 40, 255]))
def test_cells(build, seed, rows, columns, contrast):
    arrays = arrays_for(rows, columns, np.random.default_rng(seed), contrast)
    cells, likelihood = import_module(f"{build}.cells").describe(**arrays)
    literal, literal_likelihood = literal_cells(**arrays)
    np.testing.assert_allclose(likelihood, literal_likelihood, atol=1e-5)
    gradients, errors = np.s_[AT_SIGNED:AT_COLOUR], abs(cells - literal)
    assert errors[..., gradients].max() < 0.015  # the loops' atan2 is an approximation
    assert np.delete(errors, gradients, axis=2).max() < 1e-4


@each_build
@settings(max_examples=30)
@given(seeds, sides, sides, sides, st.integers(1, 14))
def test_correlation(build, seed, rows, columns, down, across):
    rng = np.random.default_rng(seed)
    weights = rng.standard_normal((rows, columns, CHANNELS), np.float32)
    cells = rng.standard_normal((rows + down - 1, columns + across - 1, CHANNELS), np.float32)
    literal = [
        [np.vdot(weights, cells[i : i + rows, j : j + columns]) for j in range(across)]
        for i in range(down)
    ]
    scores = import_module(f"{build}.scores").correlate(cells, weights)
    np.testing.assert_allclose(scores, literal, atol=1e-3)


@each_build
@settings(max_examples=30)
@given(seeds, sides, sides, st.integers(1, 2))
def test_peaks(build, seed, rows, columns, apart):
    scores = np.random.default_rng(seed).standard_normal((rows, columns), np.float32)
    tops = np.argwhere(scores == maximum_filter(scores, 2 * apart + 1, mode="nearest"))
    best_first = sorted(map(tuple, tops), key=lambda place: -scores[place])
    assert import_module(f"{build}.scores").peaks(scores, 3, apart) == best_first[:3]


@each_build
def test_weighted_parts_and_their_cosine(build):
    loops, rng = import_module(f"{build}.scores"), np.random.default_rng(0)
    cells, weights = rng.random((9, 8, CHANNELS), np.float32), rng.random((6, 5), np.float32)
    a, b = loops.weighted(cells, 1, 2, weights), loops.weighted(cells, 3, 3, weights)
    np.testing.assert_allclose(a, cells[1:7, 2:7] * weights[..., None])
    x, y = a[2:-2, 1:-1].ravel(), b[2:-2, 1:-1].ravel()
    assert loops.cosine(a, b, 2, 1) == pytest.approx(x @ y / np.sqrt(x @ x * (y @ y)), abs=1e-5)


@each_build
def test_signatures_are_as_far_apart_as_their_colours(build):
    loops = import_module(f"{build}.cells")
    arrays = arrays_for(4, 4, np.random.default_rng(0))

    def signature(colour):
        cells, _ = loops.describe(**arrays | {"window": np.full((12, 12, 3), colour, np.uint8)})
        ones = np.ones((4, 4), np.float32), np.ones((3, 3, BANDS), np.float32)
        return loops.signature(cells, ones[0], 1, 1, ones[1])

    red, near, far = map(signature, [(20, 20, 120), (22, 22, 124), (255, 255, 100)])
    assert red @ red == pytest.approx(0.5)
    assert np.linalg.norm(red - near) < 0.1
    assert np.linalg.norm(red - far) > 0.8


@pytest.mark.parametrize("name", ["window", "table", "palette"])
@pytest.mark.parametrize(
    "spoil",
    [lambda a: a[..., 1:].copy(), lambda a: a.astype(float), np.ravel, lambda a: a[::-1]],
    ids=["short", "double", "flat", "strided"],
)
def test_an_array_that_does_not_fit_is_refused_before_it_is_read(name, spoil):
    arrays = arrays_for(4, 5, np.random.default_rng(0))
    arrays[name] = spoil(arrays[name])
    with pytest.raises(ValueError, match=f"{name} has the wrong|contiguous|dtype|dimensions"):
        compiled.cells.describe(**arrays)


def test_a_part_that_leaves_the_cells_is_refused():
    small, large = (np.zeros((side, side, CHANNELS), np.float32) for side in (3, 4))
    plane, bands = np.ones((3, 3), np.float32), np.ones((3, 3, BANDS), np.float32)
    for function, *arguments in [
        (compiled.scores.correlate, small, large),
        (compiled.scores.weighted, small, 0, 1, plane),
        (compiled.scores.cosine, small, large, 0, 0),
        (compiled.cells.signature, small, plane, -1, 0, bands),
    ]:
        with pytest.raises(ValueError, match=r"do not fit|outside"):
            function(*arguments)

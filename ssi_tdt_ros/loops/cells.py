"""A window's cells as channels. Each step runs along whole planes, so that it vectorises."""

import cython
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.loops.layout import (
    AT_COLOUR,
    AT_DETAIL,
    AT_SIGNED,
    AT_UNSIGNED,
    BANDS,
    CELL,
    CHANNELS,
    CHROMA_BINS,
    COLOUR_BINS,
    LUMA_BINS,
    PALETTE,
    PALETTE_LUMA,
    SIGNED,
    UNSIGNED,
)

GAMMA = (255 * np.linspace(0, 1, 256) ** 0.6).astype(np.float32)  # for edges in shade
NOISE_FLOOR = 1.5  # grey levels: weaker gradients are not normalised up
UNSIGNED_GAIN, CLIP = 1.3, 0.4
# A little over a typical cell's responses. They are taken off, so that clutter scores zero.
SIGNED_CENTRE, UNSIGNED_CENTRE = 0.169, 0.325
GRADIENT_GAIN = 1.3
GATE_FLOOR, GATE_SLOPE = 0.5, 0.7  # gradients in the background's colours are muted
PALETTE_GAIN, PALETTE_WIDTH = 0.7, 20.0
SHARING = 0.15  # with each neighbour, so that a bending target still matches
# For Y, Cr, Cb, and then the likelihood or the grain.
COLOUR_GAIN = np.array([0.25 / 128, 1.2 / 40, 1.2 / 40, 0.8], np.float32)
DETAIL_GAIN = np.array([0.27, 0.1, 0.1, 0.2], np.float32)
DETAIL_FLOOR = np.array([16, 4, 4, 8], np.float32)

assert (CELL, COLOUR_BINS, CHANNELS % 8) == (3, 16, 0), "some loops have these as numbers"


def sqrt(value: float) -> float:
    """Compiles to the one instruction. Cython 0.29 has no way to import C's into plain Python."""
    root: float = cython.cast(cython.float, value ** cython.cast(cython.float, 0.5))
    return root


def describe(window: Array, table: Array, palette: Array) -> tuple[Array, Array]:
    """rows × columns × CHANNELS, and each cell's colour likelihood.

    window: CELL·rows × CELL·columns × BGR. table: COLOUR_BINS³ likelihoods, by B, G and R.
    palette: PALETTE × (PALETTE_LUMA · Y, Cr, Cb), each about zero.
    """
    rows, columns = window.shape[0] // CELL, window.shape[1] // CELL
    count = rows * columns
    if not count or window.shape[2] != 3 or window.shape[0] % CELL or window.shape[1] % CELL:
        raise ValueError("window has the wrong shape")
    if not table.shape[0] == table.shape[1] == table.shape[2] == COLOUR_BINS:
        raise ValueError("table has the wrong shape")
    if palette.shape[0] != PALETTE or palette.shape[1] != 3:
        raise ValueError("palette has the wrong shape")
    # An odd length keeps the planes from falling on the same lines of the cache.
    planes = np.zeros((CHANNELS + 3, count | 1), np.float32)
    grey = np.empty((CELL * rows + 2, CELL * columns), np.float32)  # the last two are scratch
    channels = np.empty((rows, columns, CHANNELS), np.float32)
    likelihood = np.empty((rows, columns), np.float32)
    _read_pixels(window, table, planes, grey)
    _bin_gradients(grey, planes)
    _normalise_gradients(planes, rows, columns)
    _match_palette(planes, palette, count)
    for channel in range(AT_COLOUR):
        _smooth(planes, channel, channel, rows, columns, SHARING)
    _find_detail(planes, rows, columns)
    _gather(planes, channels, likelihood)
    return channels, likelihood


def _read_pixels(window: Array, table: Array, planes: Array, grey: Array) -> None:
    """Each cell's mean Y, Cr, Cb and likelihood, about zero; and each pixel's grey."""
    rows, columns, share = window.shape[0] // CELL, window.shape[1] // CELL, 1.0 / (CELL * CELL)
    for row in range(rows):
        for column in range(columns):
            blue = green = red = 0
            likelihood = 0.0
            for down in range(3):  # CELL and COLOUR_BINS as numbers, which compilers can unroll
                for across in range(3):
                    y, x = 3 * row + down, 3 * column + across
                    b, g, r = window[y, x, 0], window[y, x, 1], window[y, x, 2]
                    blue, green, red = blue + b, green + g, red + r
                    likelihood += table[b >> 4, g >> 4, r >> 4]
                    grey[y, x] = GAMMA[(29 * b + 150 * g + 77 * r + 128) >> 8]
            at, luma = row * columns + column, 0.114 * blue + 0.587 * green + 0.299 * red
            planes[AT_COLOUR, at] = share * luma - 128
            planes[AT_COLOUR + 1, at] = share * 0.713 * (red - luma)
            planes[AT_COLOUR + 2, at] = share * 0.564 * (blue - luma)
            planes[AT_COLOUR + 3, at] = share * likelihood - 0.5


def _orientation(across: float, down: float) -> float:
    """atan2 in turns, to within a thousandth of one."""
    x, y = abs(across), abs(down)
    slope = min(x, y) / (max(x, y) + 1e-6)
    turns = slope * (0.125 + 0.04345 * (1 - slope))
    turns = 0.25 - turns if y > x else turns
    turns = 0.5 - turns if across < 0 else turns
    return 1 - turns if down < 0 else turns


def _bin_gradients(grey: Array, planes: Array) -> None:
    """Each pixel's gradient is split between its cell's two nearest bins. The rim has none."""
    height, width, share = grey.shape[0] - 2, grey.shape[1], 1.0 / (CELL * CELL)
    angles, strengths, columns = height, height + 1, width // CELL
    grey[angles, 0] = grey[angles, width - 1] = grey[strengths, 0] = grey[strengths, width - 1] = 0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            across, down = grey[y, x + 1] - grey[y, x - 1], grey[y + 1, x] - grey[y - 1, x]
            grey[angles, x] = SIGNED * _orientation(across, down)
            grey[strengths, x] = share * sqrt(across * across + down * down)
        first = y // CELL * columns
        for within in range(CELL):  # so that no sum waits for the one before
            for column in range(columns):
                x = CELL * column + within
                low = min(cython.cast(cython.int, grey[angles, x]), SIGNED - 1)
                high, upper = (
                    (low + 1) * (low + 1 < SIGNED),
                    grey[strengths, x] * (grey[angles, x] - low),
                )
                planes[AT_SIGNED + low, first + column] += grey[strengths, x] - upper
                planes[AT_SIGNED + high, first + column] += upper


def _normalise_gradients(planes: Array, rows: int, columns: int) -> None:
    """By the root of the mean energy in 5 × 5 cells."""
    count, energy, spare = rows * columns, CHANNELS + 1, CHANNELS + 2
    for k in range(UNSIGNED):
        for at in range(count):
            both = planes[AT_SIGNED + k, at] + planes[AT_SIGNED + UNSIGNED + k, at]
            planes[AT_UNSIGNED + k, at] = both
            planes[energy, at] += both * both
    for row in range(rows):
        for step in range(-2, 3):
            near = min(max(row + step, 0), rows - 1) * columns
            for column in range(columns):
                planes[spare, row * columns + column] += planes[energy, near + column]
    for row in range(rows):
        for column in range(columns):
            total = 0.0
            for step in range(-2, 3):
                total += planes[spare, row * columns + min(max(column + step, 0), columns - 1)]
            planes[energy, row * columns + column] = total / 25
    for at in range(count):
        planes[energy, at] = 1 / sqrt(planes[energy, at] + NOISE_FLOOR * NOISE_FLOOR)
    for k in range(AT_SIGNED, AT_COLOUR):
        gain = 1.0 if k < AT_UNSIGNED else UNSIGNED_GAIN
        centre = SIGNED_CENTRE if k < AT_UNSIGNED else UNSIGNED_CENTRE
        for at in range(count):
            planes[k, at] = min(gain * planes[energy, at] * planes[k, at], CLIP) - centre


def _match_palette(planes: Array, palette: Array, count: int) -> None:
    """Nearness to each colour: (1 − d²/16w²)⁸, a bell like exp(−d²/2w²) at less cost."""
    scale, floor = 1 / (16 * PALETTE_WIDTH * PALETTE_WIDTH), 0.1  # denormal floats are slow
    for k in range(PALETTE):
        luma, red, blue = palette[k, 0], palette[k, 1], palette[k, 2]
        for at in range(count):
            y = PALETTE_LUMA * planes[AT_COLOUR, at] - luma
            r, b = planes[AT_COLOUR + 1, at] - red, planes[AT_COLOUR + 2, at] - blue
            bell = max(1 - scale * (y * y + r * r + b * b), floor)
            bell *= bell
            bell *= bell
            planes[k, at] = PALETTE_GAIN * bell * bell


def _smooth(planes: Array, source: int, result: int, rows: int, columns: int, side: float) -> None:
    """By (side, 1 − 2·side, side), down and across. The rim is repeated."""
    count, spare, middle = rows * columns, CHANNELS, 1 - 2 * side
    step, last = columns if rows > 1 else 0, count - columns
    for at in range(columns, last):
        around = planes[source, at - columns] + planes[source, at + columns]
        planes[spare, at] = middle * planes[source, at] + side * around
    for at in range(columns):
        planes[spare, at] = (1 - side) * planes[source, at] + side * planes[source, at + step]
    for at in range(last, count):
        planes[spare, at] = (1 - side) * planes[source, at] + side * planes[source, at - step]
    for at in range(1, count - 1):
        around = planes[spare, at - 1] + planes[spare, at + 1]
        planes[result, at] = middle * planes[spare, at] + side * around
    step = 1 if columns > 1 else 0
    for row in range(rows):
        at, last = row * columns, row * columns + columns - 1
        planes[result, at] = (1 - side) * planes[spare, at] + side * planes[spare, at + step]
        planes[result, last] = (1 - side) * planes[spare, last] + side * planes[spare, last - step]


def _find_detail(planes: Array, rows: int, columns: int) -> None:
    """A cell's colour against its neighbours'; and whether luma changes more across or down."""
    count, size, third, grain = rows * columns, CHANNELS + 1, 1.0 / 3, AT_DETAIL + 3
    for k in range(3):
        detail, gain, floor = AT_DETAIL + k, DETAIL_GAIN[k], DETAIL_FLOOR[k]
        _smooth(planes, AT_COLOUR + k, detail, rows, columns, third)
        for at in range(count):
            difference = planes[AT_COLOUR + k, at] - planes[detail, at]
            planes[detail, at], planes[size, at] = difference, difference * difference
        _smooth(planes, size, size, rows, columns, third)
        for at in range(count):
            planes[detail, at] *= gain / sqrt(planes[size, at] + floor)
    for row in range(rows):
        above, below = columns * (row > 0), columns * (row + 1 < rows)
        for column in range(columns):
            at, left, right = row * columns + column, 1 * (column > 0), 1 * (column + 1 < columns)
            across = abs(planes[AT_COLOUR, at + right] - planes[AT_COLOUR, at - left])
            down = abs(planes[AT_COLOUR, at + below] - planes[AT_COLOUR, at - above])
            planes[grain, at], planes[size, at] = across - down, across + down
    _smooth(planes, size, size, rows, columns, third)
    gain, floor = DETAIL_GAIN[3], DETAIL_FLOOR[3]
    for at in range(count):
        planes[grain, at] *= gain / (planes[size, at] + floor)


def _gather(planes: Array, channels: Array, likelihood: Array) -> None:
    rows, columns, gate = likelihood.shape[0], likelihood.shape[1], CHANNELS
    count = rows * columns
    for row in range(rows):
        for column in range(columns):
            at = row * columns + column
            likelihood[row, column] = planes[AT_COLOUR + 3, at] + 0.5
            planes[gate, at] = GRADIENT_GAIN * (GATE_FLOOR + GATE_SLOPE * likelihood[row, column])
    for k in range(AT_SIGNED, AT_COLOUR):
        for at in range(count):
            planes[k, at] *= planes[gate, at]
    for k in range(4):
        gain = COLOUR_GAIN[k]
        for at in range(count):
            planes[AT_COLOUR + k, at] *= gain
    for row in range(rows):
        for column in range(columns):
            at = row * columns + column
            for k in range(CHANNELS // 8):
                for within in range(8):  # a fixed count, which compilers unroll
                    channels[row, column, 8 * k + within] = planes[8 * k + within, at]


def signature(cells: Array, muting: Array, top: int, left: int, bands: Array) -> Array:
    """Square roots of soft histograms of the colours in the sample at this place.

    muting: each cell's weight. bands: rows × columns × BANDS, each cell's weight in each.
    """
    rows, columns, bins = bands.shape[0], bands.shape[1], LUMA_BINS + 2 * CHROMA_BINS
    if (
        min(top, left) < 0
        or top + rows > min(cells.shape[0], muting.shape[0])
        or left + columns > min(cells.shape[1], muting.shape[1])
        or cells.shape[2] != CHANNELS
        or bands.shape[2] != BANDS
    ):
        raise ValueError("the sample lies outside the cells")
    result = np.zeros(BANDS * bins, np.float32)
    votes = result
    for y in range(top, top + rows):
        for x in range(left, left + columns):
            if not bands[y - top, x - left, 0]:
                continue
            own = cells[y, x, AT_COLOUR + 3] / COLOUR_GAIN[3] + 0.5
            weight = (own * own + 0.02) * muting[y, x]  # the background's colours count little
            luma = max(cells[y, x, AT_COLOUR] / COLOUR_GAIN[0] + 128, 0.0)
            for k in range(3):
                if (
                    k
                ):  # chroma over brightness changes little in shade, and tells dark clothes apart
                    first, last = LUMA_BINS + (k - 1) * CHROMA_BINS, CHROMA_BINS - 1
                    place = (
                        cells[y, x, AT_COLOUR + k] / COLOUR_GAIN[k] * 19 / (luma + 50) + 0.5 * last
                    )
                else:
                    first, last = 0, LUMA_BINS - 1
                    place = (sqrt(luma) - 3) * last / 12.5
                place = min(max(place, 0.0), last)
                low = min(max(cython.cast(cython.int, place), 0), last - 1)
                for band in range(BANDS):
                    vote = weight * bands[y - top, x - left, band]
                    votes[band * bins + first + low] += vote * (1 - (place - low))
                    votes[band * bins + first + low + 1] += vote * (place - low)
    for band in range(BANDS):
        total = 1e-12
        for k in range(LUMA_BINS):
            total += votes[band * bins + k]
        for k in range(bins):  # luma has half the say, and the squares sum to a half
            share = 0.5 if k < LUMA_BINS else 0.25
            votes[band * bins + k] = sqrt(votes[band * bins + k] * share / (2 * BANDS * total))
    return result

"""The ways in which a label gives a region, each to an upright box."""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.recordings.table import Row, Table

Form = Literal["size", "corners", "centre", "pixel corners"]

_PREFIXES = ("", "bb", "bbox", "box")
_FIRST = (
    ("x0", "x", "left", "x1", "xmin", "minx", "xtl", "tlx", "topleftx"),
    ("y0", "y", "top", "y1", "ymin", "miny", "ytl", "tly", "toplefty"),
)
_SECOND = (
    ("x2", "xmax", "maxx", "right", "xbr", "brx", "x1"),
    ("y2", "ymax", "maxy", "bottom", "ybr", "bry", "y1"),
)
_CENTRE = tuple(
    (f"c{a}", f"{a}c", f"center{a}", f"{a}center", f"centre{a}", f"{a}centre") for a in "xy"
)
_SIDES = (("w", "width"), ("h", "height"))
_FORMS: tuple[tuple[Form, tuple[tuple[str, ...], ...]], ...] = (
    ("size", tuple((f"{axis}{corner}",) for corner in "1234" for axis in "xy")),
    ("size", (*_FIRST, *_SIDES)),
    ("centre", (*_CENTRE, *_SIDES)),
    ("corners", (*_FIRST, *_SECOND)),
)
_VOT_CODES = (0, 1, 2)
FEWEST_TO_TELL = 5  # rows


class Reading(NamedTuple):
    form: Form
    columns: tuple[int, ...]


def readings(table: Table) -> list[Reading]:
    """Every way in which the header names a whole region."""
    is_polygon, found = table.column("x3") is not None, []
    for (form, parts), prefix in product(_FORMS, _PREFIXES):
        if is_polygon == (len(parts) == 8):
            choices = [table.columns(*(prefix + name for name in names)) for names in parts]
            found += [Reading(form, each) for each in product(*choices) if _is_sound(table, each)]
    return found


def _is_sound(table: Table, columns: tuple[int, ...]) -> bool:
    """Each x goes with the y of its own kind, and x1 is the first corner only where x0 is none."""
    names = [re.sub(r"[\W_\d]", "", table.header[column]) for column in columns]
    digits = [re.sub(r"\D", "", table.header[column]) for column in columns]
    is_paired = digits[::2] == digits[1::2] and (len(names[2]) == 1) == (len(names[3]) == 1)
    is_second = len(columns) == 4 and digits[0] == "1" and table.column("x0") is not None
    return len(set(columns)) == len(columns) and is_paired and not is_second


def boxes_of(table: Table, values: Array, form: Form) -> Array:
    """From rows of a box or a polygon. NaN where the target is absent; a side may be negative."""
    values = np.pad(values, ((0, 0), (0, max(4 - values.shape[1], 0))), constant_values=np.nan)
    counts = np.isfinite(values).sum(axis=1)
    is_absent = (counts == 0) | ((counts == 1) & np.isin(values[:, 0], _VOT_CODES))
    is_box = (counts == 4) & np.isfinite(values[:, :4]).all(axis=1)
    if not (is_known := is_absent | is_box | (counts == values.shape[1])).all():
        row = int(is_known.argmin())
        raise table[row].error(
            f"expected x,y,w,h or a polygon's corners, but found {counts[row]} numbers"
        )
    corner, size = values[:, :2], values[:, 2:4]
    if form == "centre":
        corner = corner - size / 2
    elif form != "size":  # TLD counts both end pixels
        size = (size - corner + (form == "pixel corners")) * values.any(axis=1, keepdims=True)
    points = values.reshape(len(values), -1, 2)
    hulls = np.c_[points.min(axis=1), np.ptp(points, axis=1)]
    boxes: Array = np.where(is_box[:, None], np.c_[corner, size], hulls)
    is_empty = (boxes[:, 2:] == 0).any(axis=1) | (boxes == -1).all(axis=1)
    boxes[is_absent | is_empty | (values == -1).all(axis=1)] = np.nan
    return boxes


def look_like_corners(values: Array) -> bool:
    """Whether rows of four could all be corners, and the second corner moves with the first."""
    rows = values[np.isfinite(values).all(axis=1) & (values[:, 2:].min(axis=1) > 0)]
    if len(rows) < FEWEST_TO_TELL or not (rows[:, 2:] > rows[:, :2]).all():
        return False
    as_sizes, as_corners = rows[:, 2:], rows[:, 2:] - rows[:, :2]
    return bool(as_corners.std(axis=0).sum() < as_sizes.std(axis=0).sum() / 2)


def around(points: Array) -> list[float]:
    """The upright box of points × 2."""
    return [*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist()]


def turned(box: Sequence[float], degrees: float) -> list[float]:
    """The upright box around this one, once it is turned about its centre."""
    x, y, w, h = box
    cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    width, height = (cos * w + sin * h, sin * w + cos * h) if min(w, h) > 0 else (w, h)
    return [x + (w - width) / 2, y + (h - height) / 2, width, height]


def are_rectangles(values: Array) -> bool:
    """Whether most rows of eight numbers are, roughly; VOT's turned boxes are."""
    a, b, c, d = _corners(values)
    return _mostly(abs(a + c - b - d) + abs(abs(a - c) - abs(b - d)) <= 0.05 * abs(a - c))


def are_convex(values: Array) -> bool:
    points = _corners(values)
    edges = np.roll(points, -1, axis=0) - points
    turns = np.sign((edges.conj() * np.roll(edges, -1, axis=0)).imag)
    return _mostly(np.abs(turns.sum(axis=0)) == 4)


def _corners(values: Array) -> Array:
    """4 × rows, as x + iy."""
    whole = values[np.isfinite(values).all(axis=1)]
    corners: Array = (whole[:, ::2] + 1j * whole[:, 1::2]).T
    return corners


def _mostly(flags: Array) -> bool:
    return bool(flags.sum() >= 0.8 * len(flags))


def is_mask(row: Row) -> bool:
    return re.fullmatch(r"m-?\d+", row.cells[0]) is not None


def mask_box(row: Row) -> list[float]:
    """VOT's m<x>,<y>,<w>,<h>, then runs of ground and figure by turns, along its rows."""
    if not is_mask(row):
        if len(row.cells) == 1 or row.number(0).is_nan():
            return [np.nan] * 4
        raise row.error("expected a mask, as on the other lines")
    try:
        x, y, width, height, *runs = map(int, filter(None, [row.cells[0][1:], *row.cells[1:]]))
        ends = np.cumsum(np.array(runs, np.int64))
    except (ValueError, OverflowError):
        raise row.error("a mask is m and then whole numbers: x, y, w, h and its runs") from None
    if min(runs, default=0) < 0 or sum(runs) > width * height:
        raise row.error(f"the runs do not fit the {width}×{height} mask")
    first, last = ends[:-1:2], ends[1::2] - 1
    if not (is_run := last >= first).any():
        return [np.nan] * 4
    (tops, lefts), (bottoms, rights) = (
        np.divmod(first[is_run], width),
        np.divmod(last[is_run], width),
    )
    left, right = (0, width - 1) if (bottoms > tops).any() else (lefts.min(), rights.max())
    return [float(v) for v in (x + left, y + tops[0], right - left + 1, bottoms[-1] - tops[0] + 1)]

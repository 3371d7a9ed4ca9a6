"""Label files: a row for every frame, or rows for some frames by number or stamp."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.results import stamp_text
from ssi_tdt_ros.recordings.table import Row, Table, read_table

_SIZE_COLUMNS = (
    ("x", "left", "x1", "xmin"),
    ("y", "top", "y1", "ymin"),
    ("w", "width"),
    ("h", "height"),
)
_CORNER_COLUMNS = (*_SIZE_COLUMNS[:2], ("x2", "xmax", "right"), ("y2", "ymax", "bottom"))
_CENTRE_COLUMNS = (
    ("cx", "center_x", "x_center"),
    ("cy", "center_y", "y_center"),
    *_SIZE_COLUMNS[2:],
)
_FRAME_COLUMNS = ("frame", "frame_number", "frame_index", "index")
_STAMP_COLUMNS = ("stamp", "timestamp", "time")
_STAMP_IS_NANOSECONDS = 10**15
# LaSOT's and GOT-10k's files of one flag a frame, and the flag that means "not to be seen".
_ABSENCE_FILES = {
    "full_occlusion.txt": 1,
    "out_of_view.txt": 1,
    "absence.label": 1,
    "cover.label": 0,
}
_ABSENT = [np.nan] * 4

Form = Literal["size", "corners", "centre", "pixel corners"]


@dataclass(frozen=True)
class Truth:
    """One row for each frame of a recording."""

    boxes: Array  # n × 4; NaN where the target is absent or the frame has no label
    labelled: Array
    hidden: Array  # its place is labelled, but too little of it shows

    def __getitem__(self, rows: slice) -> "Truth":
        return Truth(self.boxes[rows], self.labelled[rows], self.hidden[rows])

    @property
    def present(self) -> Array:
        present: Array = np.isfinite(self.boxes.sum(axis=1)) & ~self.hidden
        return present


@dataclass(frozen=True)
class Labels:
    path: Path
    boxes: Array  # NaN where the target is absent
    frames: list[int] | None = None
    stamps: list[int] | None = None
    hidden: Array | None = None

    def by_frame(self, stamps: Sequence[int]) -> "Labels":
        """With frame numbers in place of stamps, in the recording that has these."""
        if self.stamps is None:
            return self
        return replace(self, frames=self._rows_by_stamp(self.stamps, stamps).tolist(), stamps=None)

    def first_box(self) -> tuple[int, Array]:
        """The first frame on which the target shows, and its box there. Not for stamps."""
        frames = np.array(self.frames or range(len(self.boxes)))
        shown = np.flatnonzero(Truth(self.boxes, frames, self._hidden).present)
        if not len(shown):
            raise InputError(f"{self.path} has no box to start from")
        row = shown[frames[shown].argmin()]
        return int(frames[row]), self.boxes[row]

    @property
    def _hidden(self) -> Array:
        return np.zeros(len(self.boxes), bool) if self.hidden is None else self.hidden

    def align(self, stamps: Sequence[int]) -> Truth:
        """The labels of the recording whose frames have these stamps."""
        count, frames = len(stamps), self.by_frame(stamps).frames
        if frames is None and len(self.boxes) != count:
            raise InputError(f"{self.path} has {len(self.boxes)} labels for {count} frames")
        rows = np.array(frames or range(count))
        if rows.min() < 0 or rows.max() >= count:
            stray = rows.min() if rows.min() < 0 else rows.max()
            raise InputError(f"{self.path} labels frame {stray}; frames run from 0 to {count - 1}")
        unique, uses = np.unique(rows, return_counts=True)
        if uses.max() > 1:
            raise InputError(f"{self.path} labels frame {unique[uses.argmax()]} more than once")
        truth = Truth(np.full((count, 4), np.nan), np.zeros(count, bool), np.zeros(count, bool))
        truth.boxes[rows], truth.labelled[rows], truth.hidden[rows] = self.boxes, True, self._hidden
        return truth

    def _rows_by_stamp(self, wanted: list[int], stamps: Sequence[int]) -> Array:
        rows = nearest_frames(wanted, stamps)
        if rows.min() < 0:
            raise InputError(
                f"{self.path} labels stamp {stamp_text(wanted[rows.argmin()])}, which is no "
                f"frame's; they run from {stamp_text(min(stamps))} to {stamp_text(max(stamps))}"
            )
        return rows


def nearest_frames(wanted: Sequence[int], stamps: Sequence[int]) -> Array:
    """For each wanted stamp, the frame within half a period of it, or -1."""
    order = np.argsort(stamps, kind="stable")
    have = np.array(stamps, np.int64)[order]
    want = np.array([min(max(stamp, -(2**62)), 2**62) for stamp in wanted], np.int64)
    after = np.minimum(np.searchsorted(have, want), len(have) - 1)
    before = np.maximum(after - 1, 0)
    nearest = np.where(abs(have[before] - want) <= abs(have[after] - want), before, after)
    tolerance = np.median(np.diff(have)) / 2 if len(have) > 1 else 0
    return np.where(abs(have[nearest] - want) <= tolerance, order[nearest], -1)


def read_labels(path: Path) -> Labels:
    table = read_table(path)
    form, columns = _box_columns(table, path)
    frame, stamp = table.column(*_FRAME_COLUMNS), table.column(*_STAMP_COLUMNS)
    if columns is None and _width(table) % 2 and _width(table) > 1:  # a key, then the region
        if frame is None and stamp is None:
            keys = [_key(row, 0) for row in table.rows]
            whole = all(key == int(key) and key < NANOSECONDS for key in keys)
            frame, stamp = (0, None) if whole else (None, 0)
        columns = list(range(1, _width(table)))
    boxes = np.array([_box(row, columns, form) for row in table.rows])
    if frame is not None:
        return Labels(path, boxes, frames=[_frame(row, frame) for row in table.rows])
    if stamp is not None:
        return Labels(path, boxes, stamps=[_stamp(row, stamp) for row in table.rows])
    if path.name.lower() == "groundtruth.txt":
        boxes[_flagged_absent(path.parent, len(boxes))] = np.nan
    return Labels(path, boxes)


def _filled(row: Row) -> int:
    return max((i + 1 for i, cell in enumerate(row.cells) if cell), default=0)


def _width(table: Table) -> int:
    return max(map(_filled, table.rows))


def _box_columns(table: Table, path: Path) -> tuple[Form, list[int] | None]:
    forms: tuple[tuple[Form, tuple[tuple[str, ...], ...]], ...] = (
        ("size", _SIZE_COLUMNS),
        ("centre", _CENTRE_COLUMNS),
        ("corners", _CORNER_COLUMNS),
    )
    for form, names in forms:
        columns = [c for each in names if (c := table.column(*each)) is not None]
        if len(columns) == 4 and table.column("x3") is None:
            return form, columns
    is_tld = path.name.lower() == "gt.txt" and (path.parent / "init.txt").exists()
    if path.name.lower() == "gt.txt" and not is_tld and _width(table) == 4:
        raise InputError(
            f"{path} may hold sizes or TLD's corners; add the header x,y,w,h or x1,y1,x2,y2"
        )
    return "pixel corners" if is_tld else "size", None


def _box(row: Row, columns: list[int] | None, form: Form) -> list[float]:
    values = np.array([float(row.number(c)) for c in columns or range(_filled(row))])
    if np.isnan(values).all() or (len(values) == 1 and values[0] in (0, 1, 2)):  # VOT's codes
        return _ABSENT
    if len(values) < 4 or len(values) % 2 or np.isnan(values).any():
        count = np.isfinite(values).sum()
        raise row.error(f"expected x,y,w,h or a polygon's corners, but found {count} numbers")
    corner, size = values[:2], values[2:]
    if len(values) > 4:
        corner, size = values.reshape(-1, 2).min(axis=0), np.ptp(values.reshape(-1, 2), axis=0)
    elif form == "centre":
        corner = corner - size / 2
    elif form != "size" and values.any():
        size = size - corner + (form == "pixel corners")  # TLD counts both end pixels
    if size.min() < 0 < size.max():
        raise row.error("the box has a negative side")
    return [*corner, *size] if size.min() > 0 else _ABSENT


def _key(row: Row, column: int) -> Decimal:
    value = row.number(column)
    if value.is_nan():
        raise row.error("the frame number or stamp is missing")
    return value


def _frame(row: Row, column: int) -> int:
    value = _key(row, column)
    if value != int(value) or abs(value) > NANOSECONDS:
        raise row.error(f"{value} is not a frame number")
    return int(value)


def _stamp(row: Row, column: int) -> int:
    value = _key(row, column)
    return int(value if value >= _STAMP_IS_NANOSECONDS else value * NANOSECONDS)


def _flagged_absent(folder: Path, count: int) -> Array:
    absent = np.zeros(count, bool)
    for name, meaning in _ABSENCE_FILES.items():
        if (folder / name).exists():
            text = (folder / name).read_text(encoding="utf-8-sig", errors="replace")
            flags = np.array([int(flag) for flag in re.findall(r"\d+", text)])
            if len(flags) != count:
                raise InputError(f"{folder / name} has {len(flags)} flags for {count} labels")
            absent |= flags == meaning
    return absent

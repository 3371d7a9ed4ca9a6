"""Label files in the forms that benchmarks and labelling tools write."""

import logging
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels import DOUBTFUL, DRAWN, HIDDEN_BELOW, Labels
from ssi_tdt_ros.evaluation.regions import (
    Form,
    are_convex,
    are_rectangles,
    boxes_of,
    is_mask,
    mask_box,
    named_columns,
)
from ssi_tdt_ros.recordings.table import Row, Table, read_table

_FRAME_COLUMNS = ("frame", "frame_number", "frame_index", "frame_id", "frame_idx", "index")
_STAMP_COLUMNS = ("stamp", "timestamp", "time")
_ID_COLUMNS = ("id", "track_id", "object_id", "target_id")
_STAMP_IS_NANOSECONDS = 10**15
# LaSOT's and GOT-10k's files of one flag a frame, and the flag that means "not to be seen".
_ABSENCE_FILES = {
    "full_occlusion.txt": 1,
    "out_of_view.txt": 1,
    "absence.label": 1,
    "cover.label": 0,
}
_REMEDY = "give it a header such as x,y,w,h or frame,x1,y1,x2,y2"

_log = logging.getLogger(__name__)


def read_labels(path: Path) -> Labels:
    table = read_table(path)
    if any(map(is_mask, table.sample())):
        labels = Labels(path, np.array([mask_box(row) for row in table]))
    elif named := named_columns(table):
        labels = _by_header(table, *named)
    elif table.has_names:
        raise InputError(f"{path} has the unknown columns {','.join(table.header)}; {_REMEDY}")
    else:
        labels = _by_shape(table)
    is_by_row = labels.frames is None and labels.stamps is None
    if is_by_row and path.name.lower() == "groundtruth.txt":
        labels.boxes[_flagged_absent(path.parent, len(labels.boxes))] = np.nan
    return _checked(labels, table)


def _by_header(table: Table, form: Form, columns: list[int]) -> Labels:
    frame, stamp = table.column(*_FRAME_COLUMNS), table.column(*_STAMP_COLUMNS)
    labels = Labels(table.path, boxes_of(table, table.numbers(columns), form))
    if frame is None and stamp is None and table.header[0] == "":  # as pandas writes its index
        frame = 0
    if frame is not None and (ids := table.column(*_ID_COLUMNS)) is not None:
        return _of_mot(labels, _frames(table, frame), [row.cells[ids : ids + 1] for row in table])
    if frame is not None:
        labels = replace(labels, frames=_frames(table, frame))
    elif stamp is not None:
        labels = replace(labels, stamps=[_stamp(row, stamp) for row in table])
    if table.column("confidence") is not None and table.column("state") is not None:
        return replace(labels, filled=np.ones(len(table), bool))
    if (column := table.column("source")) is not None:
        sources = np.array(["".join(row.cells[column : column + 1]).lower() for row in table])
        if DRAWN in sources:
            return replace(labels, filled=sources != DRAWN, left_out=sources == DOUBTFUL)
    return labels


def _by_shape(table: Table) -> Labels:
    """With no header, only the count and the pattern of the numbers tell what they are."""
    path, columns = table.path, table.numeric_columns()
    values, width = table.numbers(columns), len(columns)
    if width <= 4 or (width == 8 and are_rectangles(values)):
        return Labels(path, boxes_of(table, values, _form_by_name(path, width)))
    if width > 5 and _are_mot_keys(values[:, :2]):
        labels = Labels(path, boxes_of(table, values[:, 2:6], "size"))
        if width == 9 and (values[:, 8] >= 0).all():
            labels = replace(labels, hidden=values[:, 8] < HIDDEN_BELOW)
        return _of_mot(labels, _frames(table, columns[0]), values[:, 1:2].tolist())
    if width == 8 and are_convex(values):
        return Labels(path, boxes_of(table, values, "size"))
    keys = [_key(row, columns[0]) for row in table] if width in (5, 9) else []
    if not keys or keys != sorted(keys) or (width == 9 and not are_convex(values[:, 1:])):
        raise InputError(f"{path} has {width} numbers a row, in no known order; {_REMEDY}")
    labels = Labels(path, boxes_of(table, values[:, 1:], "size"))
    if all(key == int(key) and key < NANOSECONDS for key in keys):
        return replace(labels, frames=_frames(table, columns[0]))
    return replace(labels, stamps=[_stamp(row, columns[0]) for row in table])


def _form_by_name(path: Path, width: int) -> Form:
    if path.name.lower() != "gt.txt" or width != 4:
        return "size"
    if (path.parent / "init.txt").exists():
        return "pixel corners"
    raise InputError(
        f"{path} may hold sizes or TLD's corners; add the header x,y,w,h or x1,y1,x2,y2"
    )


def _are_mot_keys(keys: Array) -> bool:
    """Whole frames and ids, with each id on many frames and no pair twice."""
    if not (keys == np.round(keys)).all() or keys[:, 0].min() < 0:
        return False
    is_one_each = len(np.unique(keys, axis=0)) == len(keys) or (keys[:, 1] == -1).all()
    return bool(is_one_each and len(np.unique(keys[:, 1])) <= max(len(keys) // 2, 1))


def _of_mot(labels: Labels, frames: list[int], ids: list[list[str]] | list[list[float]]) -> Labels:
    """Frames count from 1, unless there is a frame 0. A gap among dense rows is an absence."""
    if (targets := len(set(map(tuple, ids)))) > 1:
        raise InputError(
            f"{labels.path} holds MOT rows of {targets} targets; keep those of one id, "
            "or save it as gt/gt.txt beside the frames to follow each"
        )
    shown = np.array(frames) - (min(frames) > 0)
    is_dense = len(shown) > 1 and np.median(np.diff(np.sort(shown))) == 1 and np.ptp(shown) < 1e7
    gaps = np.setdiff1d(np.arange(shown.min(), shown.max()), shown).tolist() if is_dense else []
    return replace(
        labels,
        boxes=np.r_[labels.boxes, np.full((len(gaps), 4), np.nan)],
        frames=[*shown.tolist(), *gaps],
        hidden=np.r_[labels.flags("hidden"), np.zeros(len(gaps), bool)],
    )


def _checked(labels: Labels, table: Table) -> Labels:
    sides = labels.boxes[:, 2:]
    is_negative, is_box = sides.min(axis=1) < 0, sides.min(axis=1) > 0
    if is_negative.any():
        error = table[int(is_negative.argmax())].error("the box has a negative side")
        if is_negative.sum() > is_box.sum():
            raise error
        _log.warning("%s; left out %d such", error, is_negative.sum())
        labels.boxes[is_negative] = np.nan
    if is_box.any() and sides[is_box].min(axis=1).max() <= 1:
        raise InputError(f"{table.path} has no box over a pixel; expected pixels, and {_REMEDY}")
    return replace(labels, left_out=labels.flags("left_out") | is_negative)


def _key(row: Row, column: int) -> Decimal:
    value = row.number(column)
    if value.is_nan():
        raise row.error("the frame number or stamp is missing")
    return value


def _frames(table: Table, column: int) -> list[int]:
    values = table.numbers([column])[:, 0]
    if not (are_whole := (values == np.round(values)) & (abs(values) <= NANOSECONDS)).all():
        row = table[int(are_whole.argmin())]
        raise row.error(f"{_key(row, column)} is not a frame number")
    frames: list[int] = values.astype(int).tolist()
    return frames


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

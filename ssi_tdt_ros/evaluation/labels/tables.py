"""Labels as tables, in the forms that benchmarks, labelling tools and people write."""

import logging
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.regions import (
    are_convex,
    are_rectangles,
    boxes_of,
    is_mask,
    look_like_corners,
    mask_box,
    readings,
)
from ssi_tdt_ros.evaluation.labels.truth import (
    DOUBTFUL,
    DRAWN,
    HIDDEN_BELOW,
    SOURCES,
    UNFILLED,
    Labels,
    are_dense,
)
from ssi_tdt_ros.files import read_text
from ssi_tdt_ros.recordings.detections import MOT_WIDTH
from ssi_tdt_ros.recordings.folder import IMAGE_SUFFIXES
from ssi_tdt_ros.recordings.table import MAX_LINES, Row, Table, folded

_FRAME_COLUMNS = ("frame", "frame_number", "frame_index", "frame_id", "frame_idx", "frame_no",
                  "frame_num", "frame_nr")  # fmt: skip
_STAMP_COLUMNS = ("stamp", "timestamp", "time")
_FILE_COLUMNS = ("filename", "file", "image", "img", "image_name", "image_file", "image_path",
                 "img_name", "img_path", "file_path", "path", "frame_name", "image_id")  # fmt: skip
_TARGET_COLUMNS = ("track_id", "object_id", "target_id")
_CLASS_COLUMNS = ("class", "class_name", "class_id", "category", "category_id")
_ABSENT_COLUMNS = ("absent", "outside", "out_of_view", "lost")
_PRESENT_COLUMNS = ("present", "visible", "exist", "exists")
_SIZE_PREFIXES = ("image", "img", "frame")
_YES, _NO = ("1", "1.0", "true", "yes"), ("0", "0.0", "false", "no")
_SAME_WITHIN = 1.01  # pixels: some count both of a box's ends
_STAMP_IS_NANOSECONDS = 10**15
# LaSOT's and GOT-10k's files of one flag a frame, and the flag that means "not to be seen".
ABSENCE_FILES = {
    "full_occlusion.txt": 1,
    "out_of_view.txt": 1,
    "absence.label": 1,
    "cover.label": 0,
}
_MAX_FLAG_MEGABYTES = 6
REMEDY = "give it a header such as x,y,w,h or frame,x1,y1,x2,y2"

_log = logging.getLogger(__name__)


def table_labels(table: Table) -> Labels:
    path = table.path
    if any(map(is_mask, table.sample())):
        labels = Labels(path, np.array([mask_box(row) for row in table]))
    elif readings(table):
        labels = _by_header(table)
    elif table.has_names:
        raise InputError(f"{path} has the unknown columns {','.join(table.header)}; {REMEDY}")
    else:
        labels = _by_shape(table)
    is_by_row = labels.frames is None and labels.stamps is None and labels.names is None
    if is_by_row and path.name.lower() == "groundtruth.txt":
        labels.boxes[_flagged_absent(path.parent, len(labels.boxes))] = np.nan
    return _without_negative_sides(labels, table)


def _by_header(table: Table) -> Labels:
    labels, named = _regions(table), _file_column(table)
    frame = next((each for each in table.columns(*_FRAME_COLUMNS) if each != named), None)
    stamp, source = table.column(*_STAMP_COLUMNS), table.column("source")
    ids = table.column("id", *_TARGET_COLUMNS)
    if frame is None and named is None:  # a row's own number is the last resort
        frame = table.column("index")
    if frame is None and named is None and stamp is None and table.header[0] == "":
        frame = 0  # as pandas writes its index
    sources = [] if source is None else [text.lower() for text in table.texts(source)]
    is_ours = any(each in SOURCES for each in sources) or {"source", "recording"} <= {*table.header}
    is_mot = frame is not None and ids is not None and not is_ours
    if not is_ours:  # MOT's header often leaves its last columns out
        table.check_width(max(len(table.header), MOT_WIDTH * is_mot))
        labels = _with_presence(labels, table)
    if frame is not None and ids is not None and is_mot:
        return _of_mot(labels, _frames(table, frame), len({*table.texts(ids)}))
    if frame is not None:
        labels = replace(labels, frames=_frames(table, frame))
    if stamp is not None and (frame is None or is_ours):
        labels = replace(labels, stamps=[_stamp(row, stamp) for row in table])
    if is_ours:
        return _with_sources(labels, table, sources)
    _check_one_target(table)
    if named is not None:
        labels = replace(labels, names=table.texts(named))
    elif frame is None and stamp is None:
        _check_order(table)
    if table.column("confidence") is not None and table.column("state") is not None:
        return replace(labels, filled=np.ones(len(table), bool))
    return labels


def _regions(table: Table) -> Labels:
    """Beside another way to give the box, a `width` and `height` that never change are the
    image's, unless they are that box's."""
    ways, plain = readings(table), table.columns("width", "height")
    others, constant = [each for each in ways if [*each.columns[2:]] != plain], _size(table, plain)
    ways = others if others and constant else ways
    boxes = [boxes_of(table, table.numbers(each.columns), each.form) for each in ways]
    if not all(np.allclose(boxes[0], each, 0, _SAME_WITHIN, equal_nan=True) for each in boxes):
        names = (",".join(table.header[column] for column in each.columns) for each in ways)
        raise InputError(f"{table.path} gives other boxes by {' than by '.join(names)}; keep one")
    stated = [_size(table, table.columns(f"{p}_width", f"{p}_height")) for p in _SIZE_PREFIXES]
    if others and constant and (abs(boxes[0][:, 2:] - constant) > _SAME_WITHIN).any():
        stated.append(constant)
    return Labels(table.path, boxes[0], size=next(filter(None, stated), None))


def _size(table: Table, columns: list[int]) -> tuple[int, int] | None:
    """The one that all rows give, if they do."""
    values = table.numbers(columns) if len(columns) == 2 else np.zeros((0, 2))
    sizes = np.unique(values[np.isfinite(values).all(axis=1)], axis=0)
    return (int(sizes[0, 0]), int(sizes[0, 1])) if len(sizes) == 1 else None


def _file_column(table: Table) -> int | None:
    sample, width = table.sample(), len(table.header)
    by_content = (at for at in range(width) if all(_is_image(row.text(at)) for row in sample))
    by_name = (at for at in table.columns(*_FILE_COLUMNS) if len({r.text(at) for r in sample}) > 1)
    return next(by_content, next(by_name, None))


def _is_image(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES)


def _with_presence(labels: Labels, table: Table) -> Labels:
    """Tools keep the last box on a row that they flag as absent."""
    for names, words in ((_ABSENT_COLUMNS, _YES), (_PRESENT_COLUMNS, _NO)):
        for column in table.columns(*names):
            labels.boxes[[text.lower() in words for text in table.texts(column)]] = np.nan
    return labels


def _with_sources(labels: Labels, table: Table, texts: list[str]) -> Labels:
    """Of a file from `ssi-tdt label`. Only a person can say that the target is absent."""
    for row, text in enumerate(texts):
        if text not in SOURCES:
            raise table[row].error(f"the source is {text!r}; expected one of {', '.join(SOURCES)}")
    sources = np.array(texts)
    is_filled, is_absent = sources != DRAWN, np.isnan(labels.boxes[:, 0])
    is_doubtful = np.isin(sources, (DOUBTFUL, UNFILLED)) | (is_filled & is_absent)
    column = table.column("recording")
    prints = set() if column is None else {*filter(None, table.texts(column))}
    if len(prints) > 1:
        raise InputError(f"{table.path} holds the labels of {len(prints)} recordings")
    return replace(
        labels,
        filled=is_filled,
        left_out=is_doubtful,
        doubtful=is_doubtful,
        fingerprint="".join(prints),
    )


def _check_one_target(table: Table) -> None:
    for column in table.columns(*_TARGET_COLUMNS, *_CLASS_COLUMNS):
        if len(kinds := sorted({*map(folded, table.texts(column))} - {""})) > 1:
            raise InputError(
                f"{table.path} has {len(kinds)} values of {table.header[column]}, such as "
                f"{kinds[0]} and {kinds[1]}; keep the rows of one target"
            )


def _check_order(table: Table) -> None:
    """Rows stand for the frames in turn, unless a column that counts them says otherwise."""
    used = {column for each in readings(table) for column in each.columns}
    for column in set(range(len(table.header))) - used:
        if len(table) > 2 and all(row.text(column).isdecimal() for row in table.sample()):
            values = table.numbers([column])[:, 0]
            if (np.diff(np.sort(values)) == 1).all() and (np.diff(values) != 1).any():
                raise InputError(
                    f"{table.path} is not in the order of its column {table.header[column]}; "
                    "name that frame if it counts the frames from 0, or else take it out"
                )


def _by_shape(table: Table) -> Labels:
    """With no header, only the count and the pattern of the numbers tell what they are."""
    path, columns, sample = table.path, table.numeric_columns(), table.sample()
    before = {row.text(at) for row in sample for at in range(min(columns, default=0))} - {""}
    if not columns or columns[-1] - columns[0] >= len(columns) or not all(map(_is_image, before)):
        raise InputError(f"{path} has words among its numbers, in no known form; {REMEDY}")
    table.check_width(columns[-1] + 1)
    values, width = table.numbers(columns), len(columns)
    if before:
        # keras-retinanet's CSV has this shape, with corners.
        if width != 4 or not (values[:, 2:] <= values[:, :2]).any():
            raise InputError(f"{path} may hold sizes or corners after its file names; {REMEDY}")
        return Labels(path, boxes_of(table, values, "size"), names=table.texts(columns[0] - 1))
    if width <= 4 or (width == 8 and are_rectangles(values)):
        return Labels(path, _unnamed_boxes(table, values))
    if 5 < width <= MOT_WIDTH and _are_mot_keys(values[:, :2]):
        labels = Labels(path, _unnamed_boxes(table, values[:, 2:6]))
        if width == 9 and (values[:, 8] >= 0).all():
            labels = replace(labels, hidden=values[:, 8] < HIDDEN_BELOW)
        return _of_mot(labels, _frames(table, columns[0]), len(np.unique(values[:, 1])))
    if width == 8 and are_convex(values):
        return Labels(path, boxes_of(table, values, "size"))
    keys = [_key(row, columns[0]) for row in table] if width in (5, 9) else []
    if not keys or keys != sorted(keys) or (width == 9 and not are_convex(values[:, 1:])):
        raise InputError(f"{path} has {width} numbers a row, in no known order; {REMEDY}")
    labels = Labels(path, _unnamed_boxes(table, values[:, 1:]))
    if all(key == int(key) and key < NANOSECONDS for key in keys):
        return replace(labels, frames=_frames(table, columns[0]))
    return replace(labels, stamps=[_stamp(row, columns[0]) for row in table])


def _unnamed_boxes(table: Table, values: Array) -> Array:
    """Four numbers are x, y, w, h, unless the file's name or the numbers speak against it."""
    path, is_four = table.path, values.shape[1] == 4
    is_tld = path.name.lower() == "gt.txt" and len(table.numeric_columns()) == 4
    if is_tld and (path.parent / "init.txt").exists():
        return boxes_of(table, values, "pixel corners")
    if is_tld or (is_four and look_like_corners(values)):
        raise InputError(f"{path} may hold sizes or corners; {REMEDY}")
    return boxes_of(table, values, "size")


def _are_mot_keys(keys: Array) -> bool:
    """Whole frames and ids, with each id on many frames and no pair twice."""
    if not (keys == np.round(keys)).all() or keys[:, 0].min() < 0:
        return False
    is_one_each = len(np.unique(keys, axis=0)) == len(keys) or (keys[:, 1] == -1).all()
    return bool(is_one_each and len(np.unique(keys[:, 1])) <= max(len(keys) // 2, 1))


def _of_mot(labels: Labels, frames: list[int], targets: int) -> Labels:
    """Frames count from 1, unless there is a frame 0. A gap among dense rows is an absence."""
    if targets > 1:
        raise InputError(
            f"{labels.path} holds MOT rows of {targets} targets; keep those of one id, "
            "or save it as gt/gt.txt beside the frames to follow each"
        )
    shown = np.array(frames) - (min(frames) > 0)
    is_dense = are_dense(frames) and np.ptp(shown) < MAX_LINES
    gaps = np.setdiff1d(np.arange(shown.min(), shown.max()), shown).tolist() if is_dense else []
    return replace(
        labels,
        boxes=np.r_[labels.boxes, np.full((len(gaps), 4), np.nan)],
        frames=[*shown.tolist(), *gaps],
        hidden=np.r_[labels.flags("hidden"), np.zeros(len(gaps), bool)],
    )


def _without_negative_sides(labels: Labels, table: Table) -> Labels:
    sides = labels.boxes[:, 2:]
    is_negative, is_box = sides.min(axis=1) < 0, sides.min(axis=1) > 0
    if is_negative.any():
        error = table[int(is_negative.argmax())].error("the box has a negative side")
        if is_negative.sum() > is_box.sum():
            raise error
        _log.warning("%s; left out %d such", error, is_negative.sum())
        labels.boxes[is_negative] = np.nan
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
    for name, meaning in ABSENCE_FILES.items():
        if (folder / name).exists():
            text = read_text(folder / name, _MAX_FLAG_MEGABYTES, "a file of flags")
            words = re.findall(r"[^\s,;]+", text)
            if stray := [word for word in words if not re.fullmatch(r"\d", word)]:
                raise InputError(f"{folder / name} has {stray[0][:20]!r}; expected a digit a frame")
            flags = np.array(list(map(int, words)))
            if len(flags) != count:
                raise InputError(f"{folder / name} has {len(flags)} flags for {count} labels")
            absent |= flags == meaning
    return absent

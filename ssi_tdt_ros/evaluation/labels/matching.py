"""Labels held against the recording that they are said to be of."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.truth import Labels
from ssi_tdt_ros.recordings.folder import IMAGE_SUFFIXES
from ssi_tdt_ros.recordings.frames import Recording, in_order
from ssi_tdt_ros.recordings.table import folded

# Benchmarks label people who are partly out of view, so a share of the boxes may be.
MOST_WHOLLY_OUTSIDE, MOST_HALF_OUTSIDE = 0.1, 0.5
STAMP_TOLERANCE = 11_000_000  # nanoseconds: a spreadsheet keeps two decimals


def matched(labels: Labels, recording: Recording) -> Labels:
    """By frame number or by row."""
    is_ours = labels.doubtful is not None
    if labels.fingerprint:
        check_fingerprint(labels, recording.fingerprint())
    elif is_ours and recording.topic:  # only a bag's stamps are its own
        check_stamps(labels, dict(enumerate(recording.stamps())))
    if not is_ours:  # which were drawn on the frames, at whatever size each had
        check_inside(labels.path, labels.boxes, recording, labels.size)
    if labels.names is not None and (by_name := _frames_by_name(labels, recording)):
        return replace(labels, frames=by_name)
    if labels.frames is None and labels.stamps is not None:
        return labels.by_frame(recording.stamps())
    if labels.frames is None and len(labels.boxes) == 1 < (recording.count or 0):
        raise InputError(f"{labels.path} has only the first box, as a test set's labels do")
    return labels


def check_fingerprint(labels: Labels, fingerprint: str) -> None:
    if labels.fingerprint != fingerprint:
        raise InputError(
            f"{labels.path} holds the labels of another recording. If this one is a copy of that, "
            "with the same frames packed anew, delete the file's column named recording"
        )


def check_stamps(labels: Labels, stamps: dict[int, int]) -> None:
    """`stamps` are the recording's, by frame. Frames that it lacks are not looked at here."""
    for frame, stamp in zip(labels.frames or (), labels.stamps or (), strict=False):
        if abs(stamps.get(frame, stamp) - stamp) > STAMP_TOLERANCE:
            raise InputError(
                f"{labels.path} gives frame {frame} another stamp than this recording does; "
                "is it another's file?"
            )


def check_inside(
    path: Path, boxes: Array, recording: Recording, stated: tuple[int, int] | None = None
) -> None:
    size = None
    with suppress(InputError, StopIteration):  # whoever needs that frame will say what is wrong
        size = next(recording.read()).picture.size
    if size is None:
        return
    frames = "the {}×{} frames".format(*size)
    if stated not in (None, size):
        raise InputError("{} labels images of {}×{}, not {}".format(path, *stated or size, frames))
    boxes = boxes[np.isfinite(boxes).all(axis=1)]
    if (boxes[:, 2:] == size).all() and (boxes[:, :2] > 1).any():
        raise InputError(f"{path} gives every box the size of {frames}; is that the image's?")
    inside = np.clip(boxes[:, :2] + boxes[:, 2:], 0, size) - np.clip(boxes[:, :2], 0, size)
    shares = (inside / boxes[:, 2:]).prod(axis=1)
    for count, most, how in (
        ((shares == 0).sum(), MOST_WHOLLY_OUTSIDE, "wholly"),
        ((shares < 0.5).sum(), MOST_HALF_OUTSIDE, "mostly"),
    ):
        if count > max(most * len(boxes), 1):
            raise InputError(
                f"{count} of the {len(boxes)} boxes in {path} lie {how} outside {frames}; "
                "are they corners, or of a larger picture or another recording?"
            )


def _frames_by_name(labels: Labels, recording: Recording) -> list[int] | None:
    """None where the names say nothing, and the rows' numbers or stamps serve."""
    names = [PureWindowsPath(name).name for name in labels.names or ()]  # which takes / too
    for key in (str, _loosely):
        own = {key(name): index for index, name in enumerate(recording.names)}
        if len(own) == len(recording.names) and all(key(name) in own for name in names):
            return [own[key(name)] for name in names]
    if labels.frames is not None or labels.stamps is not None:
        return None
    if recording.names:
        known = set(map(_loosely, recording.names))
        stray = next((name for name in names if _loosely(name) not in known), names[0])
        raise InputError(
            f"{labels.path} labels {stray!r}, which is none of the frames "
            f"{recording.names[0]} to {recording.names[-1]}"
        )
    order = {path: rank for rank, path in enumerate(in_order(set(map(Path, names))))}
    if len(order) != (count := len(recording.stamps())):
        raise InputError(
            f"{labels.path} names {len(order)} image files, which do not tell their places among "
            f"these {count} frames; score the folder of those images, or add a column frame"
        )
    return [order[Path(name)] for name in names]


def _loosely(name: str) -> str:
    """Whatever its case and format, and with the zeros that a spreadsheet strips left out."""
    name = folded(name)
    stem = name.rpartition(".")[0] if name.endswith(IMAGE_SUFFIXES) else name
    return re.sub(r"^0+(?=\d+$)", "", stem)

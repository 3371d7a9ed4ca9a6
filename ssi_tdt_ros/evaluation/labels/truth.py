"""Labels: a row for every frame, or rows for some frames by number, stamp or file name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.results import stamp_text

HIDDEN_BELOW = 0.25  # of the target is visible
# The sources of `ssi-tdt label`'s rows.
SOURCES = DRAWN, FILLED, DOUBTFUL, UNFILLED = "drawn", "filled", "doubtful", "unfilled"

Flag = Literal["hidden", "left_out", "filled", "doubtful"]


@dataclass(frozen=True)
class Truth:
    """One row for each frame of a recording."""

    boxes: Array  # n × 4; NaN where the target is absent or the frame has no label
    labelled: Array
    hidden: Array  # its place is labelled, but too little of it shows
    filled: int = 0  # how many of the labels are a tracker's own boxes
    doubtful: int = 0  # and how many of its rows were left out, since nobody has checked them

    def __getitem__(self, rows: slice) -> "Truth":
        return replace(
            self, boxes=self.boxes[rows], labelled=self.labelled[rows], hidden=self.hidden[rows]
        )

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
    left_out: Array | None = None  # rows that count as no label
    filled: Array | None = None  # rows that a tracker gave
    doubtful: Array | None = None  # those of them that are left out
    # What the file says of its recording, if anything.
    names: list[str] | None = None  # of each row's image file
    size: tuple[int, int] | None = None
    fingerprint: str = ""

    def flags(self, name: Flag) -> Array:
        flags: Array | None = getattr(self, name)
        return np.zeros(len(self.boxes), bool) if flags is None else flags

    def without(self, rows: Array) -> "Labels":
        return replace(self, left_out=self.flags("left_out") | rows)

    def before(self, count: int) -> "Labels":
        """Those of the first so many frames. Not for stamps."""
        frames = np.array(self.frames or range(len(self.boxes)))
        kept = frames < count
        flags: dict[str, Any] = {name: self.flags(name)[kept] for name in get_args(Flag)}
        return replace(self, boxes=self.boxes[kept], frames=frames[kept].tolist(), **flags)

    def by_frame(self, stamps: Sequence[int]) -> "Labels":
        """With frame numbers in place of stamps, in the recording that has these."""
        if self.stamps is None or self.frames is not None:
            return self
        return replace(self, frames=self._rows_by_stamp(self.stamps, stamps).tolist(), stamps=None)

    def first_box(self) -> tuple[int, Array]:
        """The first frame on which the target shows, and its box there. Not for stamps."""
        frames = np.array(self.frames or range(len(self.boxes)))
        shown = np.flatnonzero(
            Truth(self.boxes, frames, self.flags("hidden") | self.flags("left_out")).present
        )
        if not len(shown):
            raise InputError(f"{self.path} has no box to start from")
        row = shown[frames[shown].argmin()]
        return int(frames[row]), self.boxes[row]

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
            raise InputError(
                f"{self.path} labels frame {unique[uses.argmax()]} more than once; "
                "keep the rows of one target"
            )
        kept, flags = ~self.flags("left_out"), np.zeros((2, count), bool)
        counts = int(self.flags("filled")[kept].sum()), int(self.flags("doubtful").sum())
        truth, rows = Truth(np.full((count, 4), np.nan), flags[0], flags[1], *counts), rows[kept]
        truth.boxes[rows], truth.labelled[rows] = self.boxes[kept], True
        truth.hidden[rows] = self.flags("hidden")[kept]
        return truth

    def _rows_by_stamp(self, wanted: list[int], stamps: Sequence[int]) -> Array:
        rows = nearest_frames(wanted, stamps)
        if rows.min() < 0:
            raise InputError(
                f"{self.path} labels stamp {stamp_text(wanted[rows.argmin()])}, which is no "
                f"frame's; they run from {stamp_text(min(stamps))} to {stamp_text(max(stamps))}"
            )
        return rows


def are_dense(frames: Sequence[int]) -> bool:
    """Whether most follow one another, so that a gap among them is an absence and no omission."""
    return len(frames) > 1 and bool(np.median(np.diff(np.sort(frames))) == 1)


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

"""The labels of one recording as a person makes them, kept in a file at every step."""

import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from itertools import count, pairwise, takewhile

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.filling import Gap, Label, filled
from ssi_tdt_ros.evaluation.label_store import LabelStore
from ssi_tdt_ros.evaluation.labels.truth import DOUBTFUL, DRAWN
from ssi_tdt_ros.recordings.spool import Reel
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.estimate import clipped_box
from ssi_tdt_ros.tracking.frame.picture import Picture


class _OvertakenError(Exception):
    """An edit has come while a gap was being filled."""


class Labelling:
    """Rows are those of the reel. One thread may call `fill_one` while another edits."""

    def __init__(self, reel: Reel, store: LabelStore, settings: Settings) -> None:
        self.reel, self._store, self._settings = reel, store, settings
        self.seconds = reel.seconds
        self.labels = store.changes() or {}  # replaced whole, never changed
        self._lock = threading.Lock()
        self._filling: Gap | None = None

    def draw(self, row: int, box: Box | None) -> None:
        """None says that the target is absent."""
        self._edit(row, Label(box and clipped_box(box, *self.reel[row].size)))

    def erase(self, row: int) -> None:
        if row in self._drawn():
            self._edit(row, None)

    def confirm_absence(self, row: int, seen: Container[int]) -> None:
        """Of the doubtful absence around this row, the part that the user has seen is right."""
        with self._changing():

            def is_open(at: int) -> bool:
                return at in seen and self.labels.get(at) == Label(None, DOUBTFUL)

            rows = [*takewhile(is_open, count(row, -1)), *takewhile(is_open, count(row + 1))]
            if not is_open(row):
                raise InputError("this frame is not a doubtful absence, which is what C confirms")
            self._save(self.labels | dict.fromkeys(rows, Label(None)))

    def doubts(self) -> list[int]:
        """Each doubtful stretch's middle, where a box tells the most; an absence's start."""
        labels = self.labels
        rows = sorted(row for row, label in labels.items() if label.source == DOUBTFUL)
        starts = [i for i, row in enumerate(rows) if not i or rows[i - 1] != row - 1]
        return [
            rows[(a + b - 1) // 2 if labels[rows[a]].box else a]
            for a, b in pairwise([*starts, len(rows)])
        ]

    def fill_one(self) -> bool:
        """Whether there was a gap to fill."""
        with self._lock:
            open_gaps = (gap for gap in self._gaps() if any(r not in self.labels for r in gap.rows))
            gap = self._filling = next(open_gaps, None)
        if gap is None:
            return False
        with suppress(_OvertakenError):
            new = filled(self, gap, self._settings)
            with self._changing():
                if self._filling is gap and gap in self._gaps():
                    self._save(self.labels | new)
        return True

    def stop_filling(self) -> None:
        self._filling = None

    def __getitem__(self, row: int) -> Picture:
        """For the tracker that fills."""
        if self._filling is None:
            raise _OvertakenError
        return self.reel[row]

    def _drawn(self) -> list[int]:
        return sorted(row for row, label in self.labels.items() if label.source == DRAWN)

    def _gaps(self) -> Iterator[Gap]:
        drawn, look = self._drawn(), None
        for a, b in pairwise([-1, *drawn, len(self.reel)] if drawn else []):
            before, after = (self.labels[row].box if row in self.labels else None for row in (a, b))
            look = (a, before) if before else look
            yield Gap(range(a + 1, b), before, after, a < 0, b == len(self.reel), look)

    def _edit(self, row: int, label: Label | None) -> None:
        with self._changing():
            drawn = self._drawn()
            start = max((each for each in drawn if each < row), default=-1)
            end = min((each for each in drawn if each > row), default=len(self.reel))
            labels = {at: each for at, each in self.labels.items() if not start < at < end}
            self._save(labels | ({} if label is None else {row: label}))

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """A change goes on top of whatever has been saved meanwhile."""
        with self._lock, self._store.locked():
            if (saved := self._store.changes()) is not None:
                self.labels = saved
            try:
                yield
            finally:
                if self._filling not in list(self._gaps()):
                    self._filling = None

    def _save(self, labels: dict[int, Label]) -> None:
        self._store.write(labels)
        self.labels = labels

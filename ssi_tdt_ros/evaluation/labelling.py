"""The labels of one recording as a person makes them, kept in a file at every step."""

import math
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.filling import Gap, Label, filled
from ssi_tdt_ros.evaluation.label_files import read_labels
from ssi_tdt_ros.evaluation.labels import DOUBTFUL, DRAWN, FILLED
from ssi_tdt_ros.recordings.outputs import write_text
from ssi_tdt_ros.recordings.results import stamp_text
from ssi_tdt_ros.recordings.spool import Reel
from ssi_tdt_ros.recordings.table import read_table
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.estimate import clipped_box
from ssi_tdt_ros.tracking.picture import Picture

COLUMNS = ["frame", "stamp", "x", "y", "w", "h", "source"]


class _OvertakenError(Exception):
    """An edit has come while a gap was being filled."""


class Labelling:
    """Rows are those of the reel. One thread may call `fill_one` while another edits."""

    def __init__(self, reel: Reel, path: Path, settings: Settings) -> None:
        self.reel, self.path, self._settings = reel, path, settings
        self.seconds = reel.seconds
        self.labels = self._resumed() if path.exists() else {}  # replaced whole, never changed
        self._lock = threading.Lock()
        self._filling: Gap | None = None

    def draw(self, row: int, box: Box | None) -> None:
        """None says that the target is absent."""
        self._edit(row, Label(box and clipped_box(box, *self.reel[row].size)))

    def erase(self, row: int) -> None:
        if row in self._drawn():
            self._edit(row, None)

    def doubts(self) -> list[int]:
        """The middle of each doubtful stretch: a box there tells the most."""
        rows = sorted(row for row, label in self.labels.items() if label.source == DOUBTFUL)
        starts = [i for i, row in enumerate(rows) if not i or rows[i - 1] != row - 1]
        return [rows[(a + b - 1) // 2] for a, b in pairwise([*starts, len(rows)])]

    def fill_one(self) -> bool:
        """Whether there was a gap to fill."""
        with self._lock:
            open_gaps = (gap for gap in self._gaps() if any(r not in self.labels for r in gap.rows))
            gap = self._filling = next(open_gaps, None)
        if gap is None:
            return False
        with suppress(_OvertakenError):
            new = filled(self, gap, self._settings)
            with self._lock:
                if self._filling is gap:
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
        with self._lock:
            drawn = self._drawn()
            start = max((each for each in drawn if each < row), default=-1)
            end = min((each for each in drawn if each > row), default=len(self.reel))
            labels = {at: each for at, each in self.labels.items() if not start < at < end}
            self._save(labels | ({} if label is None else {row: label}))
            if self._filling not in list(self._gaps()):
                self._filling = None

    def _save(self, labels: dict[int, Label]) -> None:
        lines = [",".join(COLUMNS)]
        for row, (box, source) in sorted(labels.items()):
            sides = (f"{side:.2f}" for side in box or (math.nan,) * 4)
            key = f"{self.reel.indices[row]},{stamp_text(self.reel.stamps[row])}"
            lines.append(",".join([key, *sides, source]))
        write_text(self.path, "\n".join(lines) + "\n")
        self.labels = labels

    def _resumed(self) -> dict[int, Label]:
        if self.path.read_bytes().strip() == ",".join(COLUMNS).encode():
            return {}
        table = read_table(self.path)
        if not set(COLUMNS) <= set(table.header):
            raise InputError(
                f"{self.path} was not written by ssi-tdt label; name another with --out"
            )
        saved, rows = (
            read_labels(self.path),
            {index: r for r, index in enumerate(self.reel.indices)},
        )
        labels, stamp, source = {}, table.header.index("stamp"), table.header.index("source")
        for line, frame, box in zip(table, saved.frames or (), saved.boxes.tolist(), strict=True):
            row = rows.get(frame)
            if (
                row is None
                or not abs(float(line.number(stamp)) - self.reel.stamps[row] / 1e9) < 0.011
            ):
                raise line.error(
                    "this recording has no such frame and stamp; is it another's file?"
                )
            kind = "".join(line.cells[source : source + 1]).lower()
            if kind not in (DRAWN, FILLED, DOUBTFUL):
                raise line.error(
                    f"the source is {kind!r}; expected {DRAWN}, {FILLED} or {DOUBTFUL}"
                )
            labels[row] = Label(Box(*box) if box[2] > 0 else None, kind)
        return labels

"""The file of `ssi-tdt label`, which its user and another window may change at any time."""

import csv
import fcntl
import io
import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.filling import Label
from ssi_tdt_ros.evaluation.labels.matching import check_fingerprint, check_stamps
from ssi_tdt_ros.evaluation.labels.tables import table_labels
from ssi_tdt_ros.evaluation.labels.truth import DOUBTFUL, UNFILLED, Labels
from ssi_tdt_ros.files import read_text
from ssi_tdt_ros.recordings.frames import regular_stamp
from ssi_tdt_ros.recordings.outputs import replacing
from ssi_tdt_ros.recordings.results import stamp_text
from ssi_tdt_ros.recordings.spool import Reel
from ssi_tdt_ros.recordings.table import MAX_MEGABYTES, Table, parse_table
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

FIRST_COLUMNS = ["frame", "stamp", "x", "y", "w", "h", "source"]  # all that version 1 has
COLUMNS = [*FIRST_COLUMNS, "recording"]

_log = logging.getLogger(__name__)


class LabelStore:
    """Rows are those of the reel. The user's own columns and remarks are carried along."""

    def __init__(self, path: Path, reel: Reel, fingerprint: str, is_folder: bool = False) -> None:
        self.path, self._reel, self._fingerprint = path, reel, fingerprint
        self._is_folder = is_folder
        self._known = ""  # the text as it was last read or written
        self._remarks: list[str] = []
        self._note_names: list[str] = []
        self._notes: dict[int, list[str]] = {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """From reading to writing. The file is replaced each time, so the lock is its folder's."""
        folder = os.open(self.path.resolve().parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # NFS locks no folder
                fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def changes(self) -> dict[int, Label] | None:
        """All its labels, if the file is not as it was left."""
        text = read_text(self.path, MAX_MEGABYTES, "a label file") if self.path.exists() else ""
        if text == self._known or text.strip() in ("", ",".join(FIRST_COLUMNS)):
            return None
        table = parse_table(self.path, text)
        if not set(FIRST_COLUMNS) <= set(table.header) or (
            (saved := table_labels(table)).doubtful is None
        ):
            raise InputError(
                f"{self.path} was not written by ssi-tdt label; name another with --out"
            )
        labels, self._known = self._read(table, saved), text
        return labels

    def write(self, labels: dict[int, Label]) -> None:
        text = io.StringIO()
        text.writelines(f"{remark}\n" for remark in self._remarks)
        writer, blank = csv.writer(text, lineterminator="\n"), [""] * len(self._note_names)
        writer.writerow(COLUMNS + self._note_names)
        for row in sorted(labels.keys() | self._notes.keys() or {0}):
            box, source = labels.get(row, (None, UNFILLED))
            sides = (f"{side:.2f}" for side in box or (math.nan,) * 4)
            key = self._reel.indices[row], stamp_text(self._reel.stamps[row])
            writer.writerow([*key, *sides, source, self._fingerprint, *self._notes.get(row, blank)])
        with replacing(self.path) as draft:
            draft.write_bytes(text.getvalue().encode(errors="surrogateescape"))
        self._known = text.getvalue()

    def _read(self, table: Table, saved: Labels) -> dict[int, Label]:
        source = table.header.index("source")
        self._check_recording(saved)
        rows, is_doubtful = {f: row for row, f in enumerate(self._reel.indices)}, saved.left_out
        assert saved.frames is not None and is_doubtful is not None
        width = max(len(table.names), *(len(line.cells) for line in table))
        own = {table.header.index(name) for name in COLUMNS if name in table.header}
        theirs, labels, notes = [at for at in range(width) if at not in own], {}, {}
        for index, line in enumerate(table):
            if (row := rows.pop(saved.frames[index], None)) is None:
                raise line.error("this recording has no such frame, or it has a row already")
            box, kind = Box(*saved.boxes[index].tolist()), line.text(source).lower()
            if kind != UNFILLED:
                labels[row] = Label(
                    box if box.w > 0 else None, DOUBTFUL if is_doubtful[index] else kind
                )
            if any(cells := [line.text(at) for at in theirs]):
                notes[row] = cells
        self._note_names = ["".join(table.names[at : at + 1]) for at in theirs]
        self._remarks = [f"# {each.removeprefix('# ')}" for each in table.remarks]
        self._notes = notes
        return labels

    def _check_recording(self, saved: Labels) -> None:
        if saved.fingerprint:
            check_fingerprint(saved, self._fingerprint)
            return
        try:
            check_stamps(saved, dict(zip(self._reel.indices, self._reel.stamps, strict=True)))
        except InputError:
            if not self._is_folder:
                raise
            # Version 1 gave every folder this rate, whatever the folder stated.
            check_stamps(saved, {at: regular_stamp(at, DEFAULT_FPS) for at in self._reel.indices})
        _log.warning("%s names no recording, but its stamps fit; it is now this one's", self.path)

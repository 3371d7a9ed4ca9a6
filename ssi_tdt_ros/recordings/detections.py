"""A detector's output beside a recording, handed over as a robot would have received it."""

import logging
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ssi_tdt_ros.camera.detections import checked_rows, rows_of
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_text
from ssi_tdt_ros.interface.messages import DETECTIONS, TRACK
from ssi_tdt_ros.recordings.frames import CutOffError, Frame, Offer, Recording
from ssi_tdt_ros.recordings.opening import is_bag, open_bag
from ssi_tdt_ros.recordings.table import MAX_MEGABYTES, parse_table

SLACK = 1_000_000  # nanoseconds by which a stamp may have been rounded
_COLUMNS = (
    ("frame", "frame_id"),
    ("x", "left", "bb_left"),
    ("y", "top", "bb_top"),
    ("w", "width", "bb_width"),
    ("h", "height", "bb_height"),
    ("score", "conf", "confidence"),
)
_MOT_COLUMNS = [0, 2, 3, 4, 5, 6]
MOT_WIDTH = 10  # the most columns that MOTChallenge's files have

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Detector:
    source: str  # a MOT file, or a topic of the bag
    rate: float = math.inf  # at most this many messages a second
    delay: float = 0.0  # seconds, on top of what a bag recorded

    def file_for(self, recording: Path) -> Path | None:
        """A relative name is looked for beside the frames first: each sequence has its own."""
        folder = recording if recording.is_dir() else recording.parent
        places = folder / self.source, folder / "det" / self.source, Path(self.source)
        return next((place for place in places if place.is_file()), None)


class Detected(Recording):
    """Each frame carries the detections that arrived since the one before."""

    def __init__(self, recording: Recording, path: Path, detector: Detector) -> None:
        self._recording, self._detector, self.count = recording, detector, recording.count
        self.topic, self.roles, self.names = recording.topic, recording.roles, recording.names
        if (file := detector.file_for(path)) is not None:
            self._by_frame = _read_mot(file, file.stat().st_mtime_ns)
            self._file: Path | None = file
        elif is_bag(path):
            self._bag, self._file = open_bag(path), None
            self._topic = self._bag.choose(detector.source, (DETECTIONS,), "detection")
        else:
            raise InputError(f"there is no file of detections {detector.source}, nor one in {path}")

    def read(self) -> Iterator[Frame]:
        return self._from_bag() if self._file is None else self._from_file()

    def stamps(self) -> list[int]:
        return self._recording.stamps()

    def stored(self) -> Iterator[bytes]:
        return self._recording.stored()

    def _from_file(self) -> Iterator[Frame]:
        waiting: deque[tuple[int, Offer]] = deque()
        delay, thinning = round(self._detector.delay * NANOSECONDS), _Thinning(self._detector.rate)
        count = 0
        for count, frame in enumerate(self._recording.read(), 1):
            rows = self._by_frame.get(count, [])
            if thinning.keeps(frame.stamp):
                try:
                    waiting.append((frame.stamp + delay, Offer(frame.stamp, checked_rows(rows))))
                except InputError as error:
                    _log.warning("skipped frame %d of %s: %s", count, self._file, error)
            while waiting and waiting[0][0] <= frame.stamp + SLACK:
                frame.offers.append(waiting.popleft()[1])
            yield frame
        if (last := max(self._by_frame, default=0)) > count:
            _log.warning("%s goes on to frame %d, the recording to %d", self._file, last, count)

    def _from_bag(self) -> Iterator[Frame]:
        messages = self._arrivals()
        coming = next(messages, None)
        for frame in self._recording.read():
            while coming is not None and coming[0] <= (frame.recorded or 0):
                frame.offers.append(coming[1])
                coming = next(messages, None)
            yield frame

    def _arrivals(self) -> Iterator[tuple[int, Offer]]:
        delay, thinning = round(self._detector.delay * NANOSECONDS), _Thinning(self._detector.rate)
        try:
            for time, message in self._bag.messages(self._topic):
                stamp = nanoseconds(message.header.stamp)
                try:
                    if thinning.keeps(stamp or time):
                        yield time + delay, Offer(stamp or None, rows_of(message))
                except InputError as error:
                    _log.warning("skipped a message on %s: %s", self._topic, error)
        except CutOffError:
            return  # the images will say so


def detector_in(path: Path) -> Detector | None:
    """A bag's one detection topic, not counting those of our own nodes."""
    if not is_bag(path):
        return None
    bag = open_bag(path)
    ours = {f"{name.rpartition('/')[0]}/detections" for name in bag.topics((TRACK,))}
    topics = [
        name
        for name in bag.topics((DETECTIONS,))
        if name not in ours and not name.endswith("tracker/detections")
    ]
    return Detector(topics[0]) if len(topics) == 1 else None


class _Thinning:
    def __init__(self, rate: float) -> None:
        self._period, self._last = NANOSECONDS / rate, -math.inf

    def keeps(self, stamp: int) -> bool:
        if 0 <= stamp - self._last < self._period - SLACK:
            return False
        self._last = stamp
        return True


@lru_cache(maxsize=2)
def _read_mot(path: Path, _modified: int) -> dict[int, list[list[float]]]:
    """From rows of frame (from 1), id, x, y, w, h, score. An empty file has seen nothing."""
    if not (text := read_text(path, MAX_MEGABYTES, "a table")).strip():
        return {}
    table = parse_table(path, text)
    named = [table.column(*names) for names in _COLUMNS]
    columns = [column for column in named if column is not None]
    is_mot = len(columns) < len(named)
    if is_mot:
        if table.has_names:
            missing = _COLUMNS[named.index(None)][0]
            raise InputError(f"{path} has no column {missing}; expected frame,id,x,y,w,h,score")
        columns = _MOT_COLUMNS
    table.check_width(max(len(table.header), MOT_WIDTH))
    by_frame: dict[int, list[list[float]]] = {}
    for row, (frame, *values) in zip(table, table.numbers(columns).tolist(), strict=True):
        has_id = not is_mot or float(row.number(1)).is_integer()
        if len(row.cells) <= max(columns) or not (frame.is_integer() and frame >= 1 and has_id):
            raise row.error("expected frame (from 1), id, x, y, w, h, score")
        by_frame.setdefault(int(frame), []).append(values)
    return by_frame

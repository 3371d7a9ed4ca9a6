"""Recent frames, still undecoded, for a box that arrives late."""

from collections import deque
from typing import Any, NamedTuple

from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.timeline import NOMINAL_STEP, Timeline

MAX_FRAMES = 300
STAMP_TOLERANCE = 1_000_000  # ns: a stamp that went through a float still finds its frame


class Entry(NamedTuple):
    stamp: int
    seconds: float
    message: Any


class History:
    """Always holds the newest frame, whatever its size."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes, self._bytes = max_bytes, 0
        self._entries: deque[Entry] = deque()
        self._timeline = Timeline()
        self._last_arrival = 0

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, message: Any, arrival: int) -> Entry:
        """`arrival`, on a steady clock, stands in for stamps that are zero."""
        stamp = nanoseconds(message.header.stamp)
        step = NOMINAL_STEP if stamp else max(arrival - self._last_arrival, 1)
        self._last_arrival = arrival
        if self._entries and stamp < self._entries[-1].stamp:  # old stamps would now be ambiguous
            self._entries.clear()
            self._bytes = 0
        entry = Entry(stamp, self._timeline.advance(stamp, step), message)
        self._entries.append(entry)
        self._bytes += len(message.data)
        while len(self) > 1 and (self._bytes > self._max_bytes or len(self) > MAX_FRAMES):
            self._bytes -= len(self._entries.popleft().message.data)
        return entry

    def holds(self, stamp: int) -> bool:
        return any(abs(entry.stamp - stamp) <= STAMP_TOLERANCE for entry in self._entries)

    def since(self, stamp: int) -> list[Entry]:
        """The frames from the one nearest to this stamp on. Zero means the newest."""
        if not self._entries:
            raise InputError("no frame has arrived yet, so there is nothing to start on")
        entries = list(self._entries)
        if stamp == 0:
            return entries[-1:]
        oldest, newest = entries[0].stamp, entries[-1].stamp
        # A detector can be one frame ahead of us.
        ahead = (newest - entries[-2].stamp if len(entries) > 1 else 0) * 3 // 2
        if not oldest - STAMP_TOLERANCE <= stamp <= newest + ahead + STAMP_TOLERANCE:
            raise InputError(
                f"stamp {stamp / NANOSECONDS:.3f} is too {'old' if stamp < oldest else 'new'}: the "
                f"history spans {(newest - oldest) / NANOSECONDS:.3f} s, from "
                f"{oldest / NANOSECONDS:.3f} to {newest / NANOSECONDS:.3f}; "
                "send the frame itself in the request's image"
            )
        return entries[min(range(len(entries)), key=lambda i: abs(entries[i].stamp - stamp)) :]

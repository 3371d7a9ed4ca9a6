"""The camera's recent messages, for a box that arrives late."""

import math
from collections import deque
from functools import partial
from statistics import median
from typing import Any

from ssi_tdt_ros.camera.images import image_size, is_compressed, pixels_of
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.history import MAX_FRAMES, TOLERANCE, History, Past
from ssi_tdt_ros.tracking.timeline import NOMINAL_STEP, Timeline

WANTED_SPAN = 1.05  # seconds: a detector may be a second late
NARROWEST = 320  # pixels that a frame keeps of its width


class MessageHistory(History):
    """Messages are kept undecoded. Raw ones that would not last a second are kept smaller."""

    def __init__(self, max_bytes: int) -> None:
        super().__init__(max_bytes)
        self.timeline = Timeline()
        self._stamps: deque[tuple[int, float]] = deque(maxlen=MAX_FRAMES)
        self._steps: deque[float] = deque(maxlen=9)
        self._last_arrival = 0
        self._smaller: Past | None = None  # to stand for the newest frame once it is not

    def receive(self, message: Any, arrival: int, picture: Picture | None) -> float:
        """Returns its seconds. `arrival`, on a steady clock, stands in for stamps that are zero."""
        stamp = nanoseconds(message.header.stamp)
        step = NOMINAL_STEP if stamp else max(arrival - self._last_arrival, 1)
        seconds, self._last_arrival = self.timeline.advance(stamp, step), arrival
        if self._stamps:
            self._steps.append(seconds - self._stamps[-1][1])
        if self._stamps and stamp < self._stamps[-1][0]:  # old stamps would now be ambiguous
            self.clear()
        elif self._smaller is not None:
            self.frames[-1] = self._smaller
        self._stamps.append((stamp, seconds))
        self.add(Past(seconds, partial(picture_of, message), len(message.data)))
        self._smaller = None
        if (factor := self._reduction(message)) > 1:
            self._smaller = Past.of(seconds, (picture or picture_of(message)).reduced(factor))
        return seconds

    def clear(self) -> None:
        super().clear()
        self._stamps.clear()

    def seconds_of(self, stamp: int) -> float:
        """Zero means the newest frame."""
        if not self._stamps:
            raise InputError("no frame has arrived yet, so there is none to put the box on")
        if not stamp:
            return self._stamps[-1][1]
        nearest, seconds = min(reversed(self._stamps), key=lambda each: abs(each[0] - stamp))
        return seconds + (stamp - nearest) / NANOSECONDS

    def holds(self, stamp: int) -> bool:
        seconds = self.seconds_of(stamp) if stamp and self.frames else math.nan
        return any(abs(past.stamp - seconds) <= TOLERANCE for past in self.frames)

    def _reduction(self, message: Any) -> int:
        if is_compressed(message) or not self.max_bytes:
            return 1
        step = median(self._steps or [NOMINAL_STEP / NANOSECONDS])
        allowed, (width, height) = self.max_bytes * step / WANTED_SPAN, image_size(message)
        if len(message.data) <= allowed:
            return 1
        decoded = max(len(message.data), 3 * width * height)
        return min(math.ceil(math.sqrt(decoded / allowed)), width // NARROWEST)


def picture_of(message: Any) -> Picture:
    return Picture.of(pixels_of(message))

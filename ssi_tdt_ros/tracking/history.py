"""Recent frames, for a box that arrives late."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.frame.picture import Picture

MAX_FRAMES = 300
TOLERANCE = 0.001  # seconds: a stamp that went through a float still finds its frame


class Past(NamedTuple):
    stamp: float
    load: Callable[[], Picture]
    nbytes: int

    @classmethod
    def of(cls, stamp: float, picture: Picture) -> "Past":
        return cls(stamp, lambda: picture, picture.pixels.nbytes)


class History:
    """Holds the newest frame whatever its size, and `max_bytes` of those before it."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes, self._bytes = max_bytes, 0
        self.frames: deque[Past] = deque()

    def add(self, past: Past) -> None:
        frames = self.frames
        if frames and past.stamp <= frames[-1].stamp:  # old stamps would now be ambiguous
            self.clear()
        self._bytes += frames[-1].nbytes if frames else 0
        frames.append(past)
        while self._bytes > self.max_bytes or len(frames) > MAX_FRAMES:
            self._bytes -= frames.popleft().nbytes

    def clear(self) -> None:
        self.frames.clear()
        self._bytes = 0

    def since(self, stamp: float) -> list[Past]:
        """The frames from the one nearest to this stamp on."""
        if not self.frames:
            raise InputError("no frame has arrived yet, so there is none to put the box on")
        frames = list(self.frames)
        oldest, newest = frames[0].stamp, frames[-1].stamp
        # A detector can be one frame ahead of us.
        ahead = 1.5 * (newest - frames[-2].stamp) if len(frames) > 1 else 0.0
        if not oldest - TOLERANCE <= stamp <= newest + ahead + TOLERANCE:
            age = "old: it is {:.3f} s before" if stamp < oldest else "new: it is {:.3f} s after"
            raise InputError(
                f"the stamp is too {age.format(abs(newest - stamp))} the newest frame, "
                f"and the history spans {newest - oldest:.3f} s"
            )
        return frames[min(range(len(frames)), key=lambda i: abs(frames[i].stamp - stamp)) :]

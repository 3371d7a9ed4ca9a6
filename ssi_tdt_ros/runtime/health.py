"""What /diagnostics says, worked out without ROS."""

import enum
import math
from collections import deque
from statistics import mean, median_low

from ssi_tdt_ros.camera.messages import NANOSECONDS

WINDOW = 60  # frames
ERROR_SHOWN_SECONDS = 5.0
START_UP_SECONDS = 2.0


class Level(enum.IntEnum):
    OK = 0
    WARN = 1
    ERROR = 2


class Health:
    """All times but the stamps are seconds on a steady clock."""

    def __init__(self, now: float) -> None:
        self.range_problem = ""
        self._started = now
        self._arrivals: deque[float] = deque(maxlen=WINDOW)
        self._work: deque[float] = deque(maxlen=WINDOW)
        self._latencies: deque[float] = deque(maxlen=WINDOW)
        self._periods: deque[int] = deque(maxlen=WINDOW)
        self._last_stamp = 0
        self._frames = self._dropped = 0
        self._error, self._error_time = "", -math.inf

    def frame(self, stamp: int, arrival: float, done: float, ros_now: int) -> None:
        self._frames += 1
        self._arrivals.append(arrival)
        self._work.append(done - arrival)
        if stamp and ros_now:
            self._latencies.append((ros_now - stamp) / NANOSECONDS)
        period = stamp - self._last_stamp
        # A longer gap is a camera that stopped, not frames that we missed.
        if self._last_stamp and 0 < period < NANOSECONDS:
            self._periods.append(period)
            self._dropped += max(0, round(period / median_low(self._periods)) - 1)
        self._last_stamp = stamp

    def input_error(self, message: str, now: float) -> None:
        self._error, self._error_time = message, now

    def summary(
        self, now: float, topic: str, frame_timeout: float, state: str, clock_missing: bool
    ) -> tuple[Level, str]:
        if clock_missing and now - self._started > START_UP_SECONDS:
            return Level.ERROR, "use_sim_time is set, but nothing has arrived on /clock"
        if now - self._error_time < ERROR_SHOWN_SECONDS:
            return Level.WARN, self._error
        if not self._arrivals:
            return Level.WARN, f"no frame has arrived on {topic}"
        if now - self._arrivals[-1] > frame_timeout:
            return Level.ERROR, f"no frame on {topic} for {now - self._arrivals[-1]:.0f} s"
        if state == "LOST":
            return Level.WARN, "LOST"
        return (
            (Level.WARN, f"no range: {self.range_problem}")
            if self.range_problem
            else (Level.OK, state)
        )

    def values(self, now: float) -> dict[str, str]:
        recent = [arrival for arrival in self._arrivals if now - arrival < 5]
        span = recent[-1] - recent[0] if recent else 0.0
        return {
            "rate_hz": f"{(len(recent) - 1) / span if span else 0:.1f}",
            "processing_ms": f"{1000 * mean(self._work or [math.nan]):.2f}",
            "latency_ms": f"{1000 * mean(self._latencies or [math.nan]):.2f}",
            "frames": str(self._frames),
            "dropped_frames": str(self._dropped),
            "last_input_error": self._error,
        }

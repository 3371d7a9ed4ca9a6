"""What /diagnostics says, worked out without ROS."""

import enum
import math
from collections import deque
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from ssi_tdt_ros.camera.messages import NANOSECONDS

WINDOW = 60  # frames
RECENT_SECONDS = 10.0
ERROR_SHOWN_SECONDS = 5.0
START_UP_SECONDS = 2.0
REPEATED_SECONDS = 1.0
MANY_LOST, FEWEST_LOST = 0.3, 5  # a share of the recent frames; frames
LONGEST_LOSS = 1000  # frames: more is another publisher's count
BEST_EFFORT_REMEDY = (
    "the camera is best effort, which loses large frames: publish reliably or compressed, "
    "or set net.core.rmem_max to 16777216 and start this node again"
)


class Level(enum.IntEnum):
    OK = 0
    WARN = 1
    ERROR = 2


class Camera(NamedTuple):
    topic: str
    is_best_effort: bool = False


class _Frame(NamedTuple):
    arrival: float
    work: float
    lost_before: int


class Health:
    """All times but the stamps are seconds on a steady clock."""

    def __init__(self, now: float) -> None:
        self.problem = ""  # why there is no range or pose
        self._started = self._changed = now
        self._recent: deque[_Frame] = deque(maxlen=WINDOW)
        self._latencies: deque[float] = deque(maxlen=WINDOW)
        self._stamps: deque[int] = deque(maxlen=WINDOW)
        self._info_stamps: deque[int] = deque(maxlen=WINDOW)
        self._number: int | None = None
        self._frames = self._dropped = 0
        self._error, self._error_time = "", -math.inf
        self._fault, self._fault_time = "", -math.inf

    def frame(
        self, stamp: int, arrival: float, done: float, ros_now: int, number: int | None = None
    ) -> None:
        """`number` is the publisher's count of its messages, where the middleware tells it."""
        lost = self._lost_before(stamp, number)
        self._frames, self._dropped, self._number = self._frames + 1, self._dropped + lost, number
        self._recent.append(_Frame(arrival, done - arrival, lost))
        if stamp and ros_now:
            self._latencies.append((ros_now - stamp) / NANOSECONDS)

    def skipped(self, number: int | None) -> None:
        """A malformed frame arrived: it was not lost."""
        self._number = number

    def camera_info(self, stamp: int) -> None:
        """These are small and seldom lost, so they show the camera's rate."""
        self._info_stamps.append(stamp)

    def picture(self, is_repeated: bool, now: float) -> None:
        self._changed = self._changed if is_repeated else now

    def input_error(self, message: str, now: float) -> None:
        self._error, self._error_time = message, now

    def fault(self, message: str, now: float) -> None:
        """Of the node itself."""
        self._fault, self._fault_time = message, now

    def summary(
        self, now: float, camera: Camera, frame_timeout: float, state: str, clock_missing: bool
    ) -> tuple[Level, str]:
        remedy = f"; {BEST_EFFORT_REMEDY}" * camera.is_best_effort
        if clock_missing and now - self._started > START_UP_SECONDS:
            return Level.ERROR, "use_sim_time is set, but nothing has arrived on /clock"
        if now - self._fault_time < ERROR_SHOWN_SECONDS:
            return Level.ERROR, self._fault
        if now - self._error_time < ERROR_SHOWN_SECONDS:
            return Level.WARN, self._error
        if not self._recent:
            return Level.WARN, f"no frame has arrived on {camera.topic}{remedy}"
        if (silence := now - self._recent[-1].arrival) > frame_timeout:
            return Level.ERROR, f"no frame on {camera.topic} for {silence:.0f} s{remedy}"
        repeated = self._recent[-1].arrival - self._changed
        frozen = f"the picture has not changed for {repeated:.0f} s" * (repeated > REPEATED_SECONDS)
        warnings = "LOST" * (state == "LOST"), self.problem, self._losses(now, camera), frozen
        text = "; ".join(filter(None, warnings))
        return (Level.WARN, text) if text else (Level.OK, state)

    def values(self, now: float) -> dict[str, str]:
        recent = self._lately(now)
        span = recent[-1].arrival - recent[0].arrival if recent else 0.0
        return {
            "rate_hz": f"{(len(recent) - 1) / span if span else 0:.1f}",
            "processing_ms": f"{1000 * mean([f.work for f in self._recent] or [math.nan]):.2f}",
            "latency_ms": f"{1000 * mean(self._latencies or [math.nan]):.2f}",
            "frames": str(self._frames),
            "dropped_frames": str(self._dropped),
            "last_input_error": self._error,
        }

    def _lost_before(self, stamp: int, number: int | None) -> int:
        last, gap = self._stamps[-1] if self._stamps else 0, 0
        self._stamps.append(stamp)
        if number is not None and self._number is not None:
            gap = number - self._number
        elif last and 0 < stamp - last < RECENT_SECONDS * NANOSECONDS:
            # The shortest usual step: a steady loss makes the common one longer.
            periods = map(_short_step, (self._stamps, self._info_stamps))
            gap = round((stamp - last) / min(periods))
        return gap - 1 if 1 < gap < LONGEST_LOSS else 0

    def _losses(self, now: float, camera: Camera) -> str:
        recent = self._lately(now)
        lost = sum(each.lost_before for each in recent)
        if lost < max(MANY_LOST * (lost + len(recent)), FEWEST_LOST):
            return ""
        is_busy = sum(each.work for each in recent) > (recent[-1].arrival - recent[0].arrival) / 2
        remedy = "the link loses them: send them compressed, smaller or less often"
        if is_busy and len(recent) > 1:
            remedy = (
                "the tracker is slower than the camera: lower its rate, or follow fewer targets"
            )
        elif camera.is_best_effort:
            remedy = BEST_EFFORT_REMEDY
        return f"{lost} of the last {lost + len(recent)} frames were dropped; {remedy}"

    def _lately(self, now: float) -> list[_Frame]:
        return [each for each in self._recent if now - each.arrival < RECENT_SECONDS]


def _short_step(stamps: deque[int]) -> float:
    steps = sorted(b - a for a, b in pairwise(stamps) if b > a)
    return steps[len(steps) // 5] if steps else math.inf

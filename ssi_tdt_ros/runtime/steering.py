"""The follower's control law, without ROS."""

import math
from typing import Any, NamedTuple

from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.tracking import State
from ssi_tdt_ros.tracking.rates import share

SPEED_GAIN = 1.5  # m/s for each metre off the set distance
TURN_GAIN = 2.0  # rad/s for each radian off centre
ASSUMED_HALF_VIEW = math.radians(30)  # without camera_info
APPROACH_MEMORY = 0.3  # seconds over which the target's own speed toward us is averaged
APPROACH_ABOVE, APPROACH_LEAD = 0.3, 1.0  # m/s; seconds of that approach to leave room for
MAX_STEP = 0.1  # seconds: a late tick must not allow a leap in speed


class Command(NamedTuple):
    speed: float = 0.0
    turn_rate: float = 0.0


class Steering:
    """`steady` is seconds on a steady clock; `ros_now` is nanoseconds on the node's."""

    def __init__(self) -> None:
        self.problem = "no track has arrived"
        self._track: Any = None
        self._received = -math.inf
        self._command = Command()
        self._commanded = -math.inf
        self._approach = 0.0

    def receive(self, track: Any, steady: float) -> None:
        stamp = nanoseconds(track.header.stamp)
        # A frozen camera repeats its stamp, which is no news.
        if self._track is None or not stamp or stamp != nanoseconds(self._track.header.stamp):
            self._note_approach(track, steady - self._received)
            self._received = steady
        self._track = track

    def _note_approach(self, track: Any, seconds: float) -> None:
        nearer = math.nan if self._track is None else self._track.range - track.range
        if not math.isfinite(nearer):
            self._approach = 0.0
        elif seconds > 0:
            approach = nearer / seconds - self._command.speed
            self._approach += share(seconds, APPROACH_MEMORY) * (approach - self._approach)

    def command(self, options: FollowerOptions, steady: float, ros_now: int) -> Command:
        step, self._commanded = min(steady - self._commanded, MAX_STEP), steady
        self.problem = self._why_stop(options, steady, ros_now)
        if self.problem:
            self._command = Command()
            return self._command
        bearing, distance = _bearing(self._track), self._track.range
        turn_rate = _clamp(TURN_GAIN * bearing, -options.max_turn_rate, options.max_turn_rate)
        turn_rate = _toward(
            self._command.turn_rate, turn_rate, options.max_turn_acceleration * step
        )
        speed = 0.0
        if math.isfinite(distance) and distance > 0:
            gap = distance - options.distance
            room = gap - APPROACH_LEAD * self._approach * (self._approach > APPROACH_ABOVE)
            can_brake_from = math.sqrt(options.max_acceleration * max(room, 0.0))
            limit = min(options.max_speed, can_brake_from) * max(math.cos(bearing), 0.0)
            wanted = _clamp(SPEED_GAIN * gap, -options.max_reverse_speed, limit)
            # Inside the set distance nothing drives forwards, however hard that brakes.
            present = self._command.speed if gap > 0 else min(self._command.speed, 0.0)
            speed = _toward(present, wanted, options.max_acceleration * step)
        self._command = Command(speed, turn_rate)
        return self._command

    def _why_stop(self, options: FollowerOptions, steady: float, ros_now: int) -> str:
        if self._track is None:
            return "no track has arrived"
        if self._track.state != State.TRACKING:
            return "the tracker is not TRACKING"
        if steady - self._received > options.track_timeout:
            return "tracks have stopped arriving"
        stamp = nanoseconds(self._track.header.stamp)
        if stamp and abs(ros_now - stamp) / NANOSECONDS > options.track_timeout:
            return "the tracks' stamps are stale, or on another clock than the follower's"
        return "" if math.isfinite(_bearing(self._track)) else "the track has no direction"


def _bearing(track: Any) -> float:
    if math.isfinite(track.bearing) or not track.image_width:
        return float(track.bearing)
    offset = 1 - (2 * track.x + track.width) / track.image_width
    return math.atan(offset * math.tan(ASSUMED_HALF_VIEW))


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _toward(present: float, wanted: float, step: float) -> float:
    return _clamp(wanted, present - step, present + step)

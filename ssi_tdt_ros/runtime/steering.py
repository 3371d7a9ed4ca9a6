"""The follower's control law, without ROS."""

import math
from typing import Any, NamedTuple

from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.runtime.aiming import Aim, straight_ahead
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.tracking import State
from ssi_tdt_ros.tracking.rates import share

SPEED_GAIN = 1.5  # m/s for each metre off the set distance
TURN_GAIN = 2.0  # rad/s for each radian off centre
APPROACH_MEMORY = 0.3  # seconds over which the target's own speed toward us is averaged
APPROACH_ABOVE, APPROACH_LEAD = 0.3, 1.0  # m/s; seconds of that approach to leave room for
MAX_STEP = 0.1  # seconds: a late tick must not allow a leap in speed
FROZEN_AFTER = 0.35  # seconds of commanded motion with one and the same picture
AT_THE_SIDE = 0.2  # of the image's width: a box that reaches into this has left by that side
SEARCH_RATE = 0.5  # rad/s


class Command(NamedTuple):
    speed: float = 0.0
    turn_rate: float = 0.0


class Steering:
    """`steady` is seconds on a steady clock; `ros_now` is nanoseconds on the node's."""

    def __init__(self) -> None:
        self.problem = "no track has arrived"  # why it stands
        self.is_searching = False
        self._track: Any = None
        self._aim = Aim(math.nan, math.nan)
        self._command = Command()
        self._received = self._commanded = self._seen = self._changed = -math.inf
        self._stood = -math.inf  # when it last commanded no motion
        self._repeats = self._is_frozen = False
        self._approach = self._side = 0.0

    def receive(self, track: Any, steady: float, aim: Aim | None = None) -> None:
        stamp, aim, last = (
            nanoseconds(track.header.stamp),
            aim or straight_ahead(track),
            self._track,
        )
        # A frozen camera repeats its stamp, which is no news.
        if last is None or not stamp or stamp != nanoseconds(last.header.stamp):
            is_same = last is not None and last.id == track.id
            nearer = self._aim.distance - aim.distance if is_same else math.nan
            self._note_approach(nearer, steady - self._received)
            self._received = steady
        if track.state == State.TRACKING:
            margin = AT_THE_SIDE * track.image_width
            left, right = track.x < margin, track.x + track.width > track.image_width - margin
            self._side, self._seen = float(left) - float(right), steady
        elif last is not None and last.id != track.id:
            self._side = 0.0
        self._track, self._aim = track, aim

    def forget_track(self) -> None:
        self._track, self._command = None, Command()

    def note_picture(self, is_repeated: bool, steady: float) -> None:
        """Whether the camera's newest frame is exactly the one before."""
        self._repeats = is_repeated
        if not is_repeated:
            self._changed, self._is_frozen = steady, False

    def _note_approach(self, nearer: float, seconds: float) -> None:
        if not math.isfinite(nearer):
            self._approach = 0.0
        elif seconds > 0:
            approach = nearer / seconds - self._command.speed
            self._approach += share(seconds, APPROACH_MEMORY) * (approach - self._approach)

    def command(self, options: FollowerOptions, steady: float, ros_now: int) -> Command:
        step, self._commanded = min(steady - self._commanded, MAX_STEP), steady
        if self._command == Command():
            self._stood = steady
        self._is_frozen |= self._repeats and steady - max(self._changed, self._stood) > FROZEN_AFTER
        self.is_searching = (
            self._track is not None
            and self._track.state in (State.UNCERTAIN, State.LOST)
            and bool(self._side)
            and steady - self._seen < options.search_seconds
        )
        self.problem = self._why_stop(options, steady, ros_now)
        if self.problem:
            self._command = Command()
            return self._command
        wanted = self._side * SEARCH_RATE if self.is_searching else TURN_GAIN * self._aim.bearing
        wanted = _clamp(wanted, -options.max_turn_rate, options.max_turn_rate)
        turn_rate = _toward(self._command.turn_rate, wanted, options.max_turn_acceleration * step)
        self._command = Command(0.0 if self.is_searching else self._speed(options, step), turn_rate)
        return self._command

    def _speed(self, options: FollowerOptions, step: float) -> float:
        bearing, distance, *_ = self._aim
        if not (math.isfinite(distance) and distance > 0):
            return 0.0
        gap, ahead = distance - options.distance, max(math.cos(bearing), 0.0)
        room = gap - APPROACH_LEAD * self._approach * (self._approach > APPROACH_ABOVE)
        can_brake_from = math.sqrt(options.max_acceleration * max(room, 0.0))
        # A target behind the base, as a pan unit can see it, is not backed into.
        backward = options.max_reverse_speed * (ahead > 0)
        wanted = _clamp(SPEED_GAIN * gap, -backward, min(options.max_speed, can_brake_from) * ahead)
        # Inside the set distance nothing drives forwards, however hard that brakes.
        present = self._command.speed if gap > 0 else min(self._command.speed, 0.0)
        return _toward(present, wanted, options.max_acceleration * step)

    def _why_stop(self, options: FollowerOptions, steady: float, ros_now: int) -> str:
        if self._track is None:
            return "no track has arrived"
        if self._track.state != State.TRACKING and not self.is_searching:
            return "the tracker is not TRACKING"
        if steady - self._received > options.track_timeout:
            return "tracks have stopped arriving"
        stamp = nanoseconds(self._track.header.stamp)
        if stamp and abs(ros_now - stamp) / NANOSECONDS > options.track_timeout:
            return "the tracks' stamps are stale, or on another clock than the follower's"
        if self._is_frozen:
            return (
                "the picture did not change while the robot was told to move: the camera is frozen"
            )
        if self.is_searching or math.isfinite(self._aim.bearing):
            return ""
        return self._aim.problem or "the track has no direction"


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _toward(present: float, wanted: float, step: float) -> float:
    return _clamp(wanted, present - step, present + step)

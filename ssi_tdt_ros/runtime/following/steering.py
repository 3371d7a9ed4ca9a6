"""The follower's control law, without ROS."""

import cmath
import math
from typing import Any, NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.runtime.following.aiming import Aim, straight_ahead
from ssi_tdt_ros.runtime.following.odometer import Odometer
from ssi_tdt_ros.runtime.following.pursuit import ARRIVING, Pursuit
from ssi_tdt_ros.runtime.following.surroundings import NO_ROOM, Surroundings, free_bearing, room
from ssi_tdt_ros.runtime.following.trail import Trail
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.tracking import State
from ssi_tdt_ros.tracking.rates import share

NOT_TRACKING = "the tracker is not TRACKING"
SPEED_GAIN = 1.5  # m/s for each metre off the set distance
TURN_GAIN = 2.0  # rad/s for each radian off centre
APPROACH_MEMORY = 0.3  # seconds over which the target's own speed toward us is averaged
APPROACH_ABOVE, APPROACH_LEAD = 0.3, 1.0  # m/s; seconds of that approach to leave room for
MAX_STEP = 0.1  # seconds: a late tick must not allow a leap in speed
FROZEN_AFTER = 0.35  # seconds of commanded motion with one and the same picture
SEARCH_RATE = 0.5  # rad/s
REACTION = 0.35  # seconds from a reading to the brakes
KEPT_IN_VIEW = math.radians(25)  # how far the way may turn the robot from its target
EDGING_BELOW, WAITS_FOR = 0.25, 1.5  # metres of room; seconds
WORTH_A_LOOK = 0.1  # the confidence of a LOST track


class Command(NamedTuple):
    speed: float = 0.0
    turn_rate: float = 0.0


class Steering:
    """`steady` is seconds on a steady clock; `ros_now` is nanoseconds on the node's."""

    def __init__(self) -> None:
        self.problem = "no track has arrived"  # why it stands
        self.is_searching = self.is_pursuing = self.is_blocked = False
        self.odometer, self.trail = Odometer(), Trail()
        self.surroundings = Surroundings(self.odometer)
        self._track: Any = None
        self._aim = Aim(math.nan, math.nan)
        self._command = Command()
        self._received = self._commanded = self._seen = self._changed = -math.inf
        self._stood = -math.inf  # when it last commanded no motion
        self._unhindered = -math.inf
        self._repeats = self._is_frozen = False
        self._approach = self._side = 0.0
        self._pursuit = Pursuit()

    @property
    def state(self) -> int:
        """The target's, as in Track."""
        return int(self._track.state) if self._track else 0

    @property
    def distance(self) -> float:
        return self._aim.distance

    @property
    def status(self) -> str:
        if self.problem or self.is_blocked:
            return f"stopped: {self.problem or 'something is in the way'}"
        if self.is_pursuing and not self.surroundings.is_blind:
            return "going to where the target was last seen"
        return "searching" if self.is_searching or self.is_pursuing else "following"

    def receive(
        self, track: Any, steady: float, aim: Aim | None = None, taken: float | None = None
    ) -> None:
        """`taken` is when its frame was, on the steady clock."""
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
            self._side, self._seen, self._pursuit = aim.side, steady, Pursuit(aim.side)
        elif last is not None and last.id != track.id:
            self._side = 0.0
        if last is None or last.id != track.id or not self.odometer.is_measured:
            self.trail = Trail()
        then = self.odometer.at(steady if taken is None else taken)
        if self.is_pursuing and track.confidence > WORTH_A_LOOK and math.isfinite(aim.bearing):
            self._pursuit.glimpse(then.heading * cmath.rect(1, aim.bearing), steady)
        if track.state == State.TRACKING and aim.distance > 0:
            self.surroundings.target = then.outward(cmath.rect(aim.distance, aim.bearing))
            if self.odometer.is_measured:
                self.trail.add(self.surroundings.target)
        self._track, self._aim = track, aim

    def forget_track(self) -> None:
        self._track, self._command = None, Command()

    def note_picture(self, is_repeated: bool, steady: float) -> None:
        """Whether the camera's newest frame is one that it has sent before."""
        self._repeats = is_repeated
        if not is_repeated:
            self._changed, self._is_frozen = steady, False

    def _note_approach(self, nearer: float, seconds: float) -> None:
        if not math.isfinite(nearer):
            self._approach = 0.0
        elif seconds > 0:
            approach = nearer / seconds - self._command.speed
            self._approach += share(seconds, APPROACH_MEMORY) * (approach - self._approach)

    def command(
        self, options: FollowerOptions, steady: float, ros_now: int, veto: str = ""
    ) -> Command:
        """`veto` is the caller's own reason to stand."""
        elapsed, self._commanded = min(steady - self._commanded, 1.0), steady
        self.odometer.advance(*self._command, elapsed, steady)
        self.trail.pass_by(self.odometer.place.at)
        if self._command == Command():
            self._stood = steady
        self._is_frozen |= self._repeats and steady - max(self._changed, self._stood) > FROZEN_AFTER
        self._note_absence(options, steady)
        self.problem, self.is_blocked = veto or self._why_stop(options, steady, ros_now), False
        if self.problem:
            self._command = Command()
            return self._command
        step, points = min(elapsed, MAX_STEP), self.surroundings.around()
        if self.is_searching:
            speed, wanted = 0.0, self._side * SEARCH_RATE
        else:
            bearing, gap = (
                self._pursued(points, options, step)
                if self.is_pursuing
                else self._followed(points, options)
            )
            speed, wanted = self._speed(bearing, gap, points, options, step), TURN_GAIN * bearing
        wanted = _clamp(wanted, -options.max_turn_rate, options.max_turn_rate)
        turn_rate = _toward(self._command.turn_rate, wanted, options.max_turn_acceleration * step)
        self._command = Command(speed, turn_rate)
        return self._command

    def _note_absence(self, options: FollowerOptions, steady: float) -> None:
        """It pursues a target only where it knows its own way."""
        self.is_pursuing = (
            self.state == State.LOST
            and steady - self._seen < options.pursue_seconds
            and bool(self.trail.points or self.trail.course)
            and self.odometer.is_measured
        )
        self.is_searching = (
            self.state in (State.UNCERTAIN, State.LOST)
            and bool(self._side)
            and steady - self._seen < options.search_seconds
            and not self.is_pursuing
        )

    def _followed(self, points: Array, options: FollowerOptions) -> tuple[float, float]:
        """The bearing to take, and the metres still to go."""
        bearing, gap = self._aim.bearing, self._aim.distance - options.distance
        if not gap > ARRIVING:
            return bearing, gap if self._aim.distance > 0 else math.nan
        way = (
            self.trail.bearing(self.odometer.place, points, options)
            if self.trail.points
            else bearing
        )
        off = math.remainder(free_bearing(points, way, gap, options) - bearing, math.tau)
        kept = bearing + _clamp(off, -KEPT_IN_VIEW, KEPT_IN_VIEW)
        # Someone who passes is waited for. To edge past what stays, it may look away.
        if room(points, kept, options) > EDGING_BELOW:
            self._unhindered = self._commanded
        return kept if self._commanded - self._unhindered < WAITS_FOR else bearing + off, gap

    def _pursued(self, points: Array, options: FollowerOptions, step: float) -> tuple[float, float]:
        """Blind, it only turns."""
        if self.surroundings.is_blind:
            self.trail.points = []
        clock = self._commanded, step
        return self._pursuit.course(self.odometer.place, self.trail, points, options, clock)

    def _speed(
        self, bearing: float, gap: float, points: Array, options: FollowerOptions, step: float
    ) -> float:
        if math.isnan(gap):
            return 0.0
        ahead = max(math.cos(bearing), 0.0)
        spare = gap - APPROACH_LEAD * self._approach * (self._approach > APPROACH_ABOVE)
        can_brake_from = math.sqrt(options.max_acceleration * max(spare, 0.0))
        # A target behind the base, as a pan unit can see it, is not backed into.
        may_reverse = ahead > 0 and (self.surroundings.sees_behind or options.reverse_blind)
        backward = options.max_reverse_speed * may_reverse
        wanted = _clamp(SPEED_GAIN * gap, -backward, min(options.max_speed, can_brake_from) * ahead)
        # Inside the set distance nothing drives forwards, however hard that brakes.
        present = self._command.speed if gap > 0 else min(self._command.speed, 0.0)
        before, behind = (room(points, each, options) for each in (0.0, math.pi))
        self.is_blocked = gap > ARRIVING and max(before, room(points, bearing, options)) < NO_ROOM
        before, behind = (
            min(metres, self.surroundings.room_among_walkers(way, self._commanded, options))
            for metres, way in ((before, 0.0), (behind, math.pi))
        )
        speed = _toward(present, wanted, options.max_acceleration * step)
        return _clamp(speed, -_stoppable(behind, options), _stoppable(before, options)) + 0.0

    def _why_stop(self, options: FollowerOptions, steady: float, ros_now: int) -> str:
        if self._track is None:
            return "no track has arrived"
        if self._track.state != State.TRACKING and not (self.is_searching or self.is_pursuing):
            return NOT_TRACKING
        if steady - self._received > options.track_timeout:
            return "tracks have stopped arriving"
        stamp = nanoseconds(self._track.header.stamp)
        if stamp and abs(ros_now - stamp) / NANOSECONDS > options.track_timeout:
            return "the tracks' stamps are stale, or on another clock than the follower's"
        if self._is_frozen:
            return (
                "the picture did not change while the robot was told to move: the camera is frozen"
            )
        if problem := self._aim.problem or self.surroundings.problem(steady, options.track_timeout):
            return problem
        if self.is_searching or self.is_pursuing or math.isfinite(self._aim.bearing):
            return ""
        return "the track has no direction"


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _toward(present: float, wanted: float, step: float) -> float:
    return _clamp(wanted, present - step, present + step)


def _stoppable(metres: float, options: FollowerOptions) -> float:
    """The speed v for which v · REACTION + v² / 2a is this far."""
    lag = options.max_acceleration * REACTION
    return (
        math.sqrt(lag**2 + 2 * options.max_acceleration * metres) - lag if metres > NO_ROOM else 0.0
    )

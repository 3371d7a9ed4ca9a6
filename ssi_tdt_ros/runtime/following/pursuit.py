"""Where to go for a target that is LOST, and then where to look."""

import cmath
import math

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.runtime.following.odometer import Place
from ssi_tdt_ros.runtime.following.surroundings import NO_ROOM, free_bearing, room
from ssi_tdt_ros.runtime.following.trail import Trail
from ssi_tdt_ros.runtime.options import FollowerOptions

ARRIVING = 0.15  # metres from the set distance, within which it just faces the target
SOMEONE_THERE = 0.35  # metres around the place where the target was last seen
SWEEP, SWEEP_SECONDS = math.radians(80), 9.0
OPEN = 2.0  # metres of room, beyond which a side is no more open
GLIMPSE_SERVES, DWELL = 0.7, 3.0  # seconds; twice the latter once there is nowhere left to go


class Pursuit:
    """One for each loss. `side` is that by which the target left the picture; left is positive."""

    def __init__(self, side: float = 0.0) -> None:
        self._side, self._sweep, self._swept = side, 0.0, 0.0
        self._glimpse, self._glimpsed, self._dwelt = 1 + 0j, -math.inf, 0.0

    def glimpse(self, way: complex, steady: float) -> None:
        """The tracker sees what may be the target that way over the ground. It is only faced."""
        self._dwelt *= steady - self._glimpsed < GLIMPSE_SERVES
        self._glimpse, self._glimpsed = way, steady

    def course(
        self,
        base: Place,
        trail: Trail,
        points: Array,
        options: FollowerOptions,
        clock: tuple[float, float],
    ) -> tuple[float, float]:
        """The bearing to take, and the metres still to go. `clock` is the time, and its step."""
        steady, step = clock
        may_dwell = self._dwelt < DWELL * (1 if trail.points else 2)
        if may_dwell and steady - self._glimpsed < GLIMPSE_SERVES:
            self._dwelt += step
            bearing = cmath.phase(self._glimpse / base.heading)
            self._side = cmath.phase(self._glimpse / (trail.course or base.heading))
            return bearing, 0.0
        onward = cmath.phase(trail.course / base.heading)
        if not trail.points:
            return self._looking_round(onward, points, options, step), 0.0
        end = base.inward(trail.points[-1])
        # What stands there may be the target, whom the tracker does not know from this side.
        places = end, end + cmath.rect(SOMEONE_THERE, onward)
        is_there = any((abs(points - each) < SOMEONE_THERE).any() for each in places)
        gap = abs(end) - options.distance * is_there
        if gap < ARRIVING:
            return cmath.phase(end), 0.0
        return free_bearing(points, trail.bearing(base, points, options), gap, options), gap

    def _looking_round(
        self, course: float, points: Array, options: FollowerOptions, step: float
    ) -> float:
        """To and fro about the target's last course, and first to the more open side."""
        if not self._sweep:
            left, right = (
                min(room(points, course + way, options), OPEN) for way in (SWEEP, -SWEEP)
            )
            self._sweep = math.copysign(SWEEP, left - right + self._side * NO_ROOM)
        self._swept += step
        turned = self._sweep * math.sin(math.tau * self._swept / SWEEP_SECONDS)
        return math.remainder(course + turned, math.tau)

"""The way that the target walked, from the robot on."""

import cmath

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.runtime.following.odometer import Place
from ssi_tdt_ros.runtime.following.surroundings import room
from ssi_tdt_ros.runtime.options import FollowerOptions

SPACING = 0.2  # metres
LOOP = 0.3  # metres: a target that is back so near an older point has undone the way since
PASSED = 0.45  # metres from the robot
STRAYING = 0.2  # metres that a short cut may lie from the way
COURSE = 4  # points over which its last direction is taken
MOST_POINTS = 200


class Trail:
    def __init__(self) -> None:
        self.points: list[complex] = []
        self.course = 0j  # the target's last direction

    def add(self, target: complex) -> None:
        near = (n for n, each in enumerate(self.points[:-2]) if abs(each - target) < LOOP)
        if (undone := next(near, None)) is not None:
            del self.points[undone + 1 :]
        if not self.points or abs(target - self.points[-1]) > SPACING:
            self.points = [*self.points[1 - MOST_POINTS :], target]
            self.course = target - self.points[-COURSE:][0]

    def pass_by(self, robot: complex) -> None:
        """Forgets what the robot has reached, or is nearer to the rest than to."""
        if self.points:
            gaps = np.abs(np.array(self.points) - robot)
            del self.points[: max([gaps.argmin(), *np.flatnonzero(gaps < PASSED) + 1])]

    def bearing(self, base: Place, points: Array, options: FollowerOptions) -> float:
        """Of the farthest short cut that none of these points is in the way of."""
        cuts = [cmath.polar(base.inward(each)) for each in self._short_cuts(base.at)]
        free = (way for far, way in cuts if room(points, way, options) > far - options.distance / 2)
        return next(free, cuts[-1][1])

    def _short_cuts(self, robot: complex) -> list[complex]:
        """The points to which a straight line keeps to the way, the farthest first."""
        ahead: Array = np.array(self.points) - robot
        kept = []
        for index, each in enumerate(ahead):
            if np.abs((ahead[: index + 1] / each).imag * abs(each)).max() > STRAYING:
                break
            kept.append(self.points[index])
        return kept[::-1]

"""Where the base is and was: by its odometry while that is alive, and else by its commands."""

import cmath
from collections import deque
from typing import NamedTuple, TypeVar

from ssi_tdt_ros.arrays import Array

ARM = 0.5  # metres of travel that a radian's turn counts for
UNCONFIRMED = 0.2  # metres of commanded travel, from which odometry that shows none is dead
SILENT_AFTER = 0.5  # seconds
AT_ONCE = 0.02  # seconds
LEAP = 1.0  # metres: odometry was reset
PLACES_KEPT = 200

Points = TypeVar("Points", complex, Array)


class Place(NamedTuple):
    at: complex = 0j
    heading: complex = 1  # of unit length

    def outward(self, points: Points) -> Points:
        """From the base's axes to the ground's."""
        return self.at + self.heading * points

    def inward(self, points: Points) -> Points:
        return (points - self.at) / self.heading

    def then(self, move: "Place") -> "Place":
        heading = self.heading * move.heading
        return Place(self.outward(move.at), heading / abs(heading))

    @property
    def length(self) -> float:
        """As a move."""
        return abs(self.at) + ARM * abs(cmath.phase(self.heading))


class Odometer:
    """Its ground is its own, and does not leap when odometry begins, ends or is reset."""

    def __init__(self) -> None:
        self.place = self._confirmed = Place()
        self.travel = self.measured_travel = 0.0  # metres: by either source, and by odometry alone
        self._reported: Place | None = None
        self._unconfirmed, self._heard, self._now = 0.0, -float("inf"), 0.0
        self._places: deque[tuple[float, Place]] = deque(maxlen=PLACES_KEPT)

    @property
    def is_measured(self) -> bool:
        return self._unconfirmed < UNCONFIRMED and self._now - self._heard < SILENT_AFTER

    def report(self, place: Place, steady: float) -> None:
        last, was_measured = self._reported, self.is_measured
        self._reported, self._heard = place, steady
        if place == last:
            return
        if last is not None and was_measured:
            move = Place(last.inward(place.at), place.heading / last.heading)
            if abs(move.at) < LEAP:
                self.place = self._confirmed.then(move)
                self.measured_travel += move.length
                self.travel += move.length - self._unconfirmed
        self._confirmed, self._unconfirmed = self.place, 0.0
        self._places.append((steady, self.place))

    def advance(self, speed: float, turn_rate: float, seconds: float, steady: float) -> None:
        move = Place(speed * seconds, cmath.exp(1j * turn_rate * seconds))
        self.place, self._now = self.place.then(move), steady
        self.travel += move.length
        self._unconfirmed += move.length
        if not self.is_measured:
            self._places.append((steady, self.place))

    def at(self, steady: float) -> Place:
        """The last known place that is not after this time."""
        earlier = (place for when, place in reversed(self._places) if when < steady + AT_ONCE)
        return next(earlier, self._places[0][1] if self._places else self.place)

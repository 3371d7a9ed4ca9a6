"""What is in the robot's way, by depth and a scan; and whether those two can be believed."""

import cmath
import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.mount import Mount
from ssi_tdt_ros.camera.scans import Beams
from ssi_tdt_ros.runtime.following.newcomers import Newcomers
from ssi_tdt_ros.runtime.following.odometer import Odometer
from ssi_tdt_ros.runtime.following.uprights import TARGETS_OWN, Frame, Uprights
from ssi_tdt_ros.runtime.options import FollowerOptions

SLOWEST = 0.2  # seconds between two readings
FORGOTTEN_AFTER = 3.0  # seconds without depth or odometry: someone else may have driven
NOISE = 0.04  # metres on top of the clearance: of a reading, and of the steering
LEAST_REACH = 2.5  # metres
FROZEN_AFTER = 0.15, 0.04  # metres with the same readings: by commands, and by odometry
WALKING, HALTING = 1.0, 0.4  # m/s of someone who passes; seconds until the base stands
AHEAD_OF_LEGS = 0.2  # metres by which a walker may be nearer than a scan shows them
READINGS_KEPT = 8
REAR, WIDEST_GAP = math.radians(60), math.radians(12)  # each side; between beams
SWERVES = np.radians([0, 5, -5, 10, -10, 16, -16, 23, -23, 31, -31, 40, -40, 52, -52])
SWERVE_COST = 0.3  # metres of room that a radian must gain
COMFORT = 0.12  # metres more that it keeps where it can: a wall may hide something low
NO_ROOM, ENOUGH_ROOM = 0.03, 0.8  # metres


@dataclass
class _Source:
    unseen: float = 0.0  # metres of a walker that it misses
    taken: float = math.nan  # when its newest reading was; NaN if there never was one
    fault: str = ""
    _readings: deque[int] = field(default_factory=lambda: deque(maxlen=READINGS_KEPT))
    newcomers: Newcomers = field(default_factory=Newcomers)
    _travel: Array = field(default_factory=lambda: np.zeros(2))  # at its last change

    def is_news(self, readings: Array, taken: float, travel: tuple[float, float]) -> bool:
        self.taken, self.fault, key = taken, "", hash(readings.tobytes())
        if is_news := key not in self._readings:
            self._readings.append(key)
            self._travel = np.array(travel)
        elif (travel - self._travel > FROZEN_AFTER).any():
            self.fault = "repeats itself while the robot moves: it is frozen"
        return is_news


class Surroundings:
    def __init__(self, odometer: Odometer) -> None:
        self._odometer, self._uprights = odometer, Uprights()
        self._sources = {"depth": _Source(), "the scan": _Source(AHEAD_OF_LEGS)}
        self._hits: Array = np.zeros(0, complex)
        self.sees_behind = False
        self.target = complex(math.nan)  # where it was last seen

    @property
    def is_blind(self) -> bool:
        return all(math.isnan(each.taken) for each in self._sources.values())

    def see_depth(
        self, samples: Array, mount: Mount, taken: float, options: FollowerOptions
    ) -> None:
        """The tracker holds it against the picture, so here only odometry is a witness."""
        if (
            taken - self._sources["depth"].taken > FORGOTTEN_AFTER
            and not self._odometer.is_measured
        ):
            self._uprights = Uprights()
        self._sources["depth"].is_news(samples, taken, (0.0, self._odometer.measured_travel))
        reach = LEAST_REACH + options.footprint_radius + options.max_speed**2
        self._uprights.see(
            samples, mount, Frame(taken, self._odometer.at(taken), self.target, reach)
        )
        self._sources["depth"].newcomers.see(self._uprights.points, taken)

    def see_scan(self, beams: Beams, taken: float, options: FollowerOptions) -> None:
        source, odometer = self._sources["the scan"], self._odometer
        if not source.is_news(beams.ends, taken, (odometer.travel, odometer.measured_travel)):
            source.newcomers.see(self._hits, taken)
            return
        is_own = np.abs(beams.ends) < options.footprint_radius  # the robot's own posts
        self._hits = self._odometer.at(taken).outward(beams.ends[np.isfinite(beams.ends) & ~is_own])
        source.newcomers.see(self._hits, taken)
        angles = np.angle(-beams.directions[~is_own])
        rear = np.sort(np.r_[-REAR, angles[np.abs(angles) < REAR], REAR])
        self.sees_behind = bool(np.diff(rear).max() < WIDEST_GAP)

    def refuse(self, name: str, cause: str, steady: float) -> None:
        self._sources[name].taken, self._sources[name].fault = steady, f"cannot be used: {cause}"

    def problem(self, steady: float, timeout: float) -> str:
        """A source that has once been there is relied on."""
        for name, each in self._sources.items():
            if each.fault or abs(steady - each.taken) > timeout + SLOWEST:
                return f"{name} {each.fault or 'has stopped, is late or is frozen'}"
        return ""

    def room_among_walkers(self, bearing: float, steady: float, options: FollowerOptions) -> float:
        """Each may come on from when it was seen until the base stands. The target has its own
        distance."""
        least = math.inf
        for each in self._sources.values():
            points = each.newcomers.points
            others = self._odometer.place.inward(points[~(abs(points - self.target) < TARGETS_OWN)])
            if len(others):
                reach = each.unseen + WALKING * (HALTING + max(steady - each.taken, 0.0))
                least = min(least, room(others, bearing, options, reach))
        return least

    def around(self) -> Array:
        """From the base."""
        return self._odometer.place.inward(np.concatenate([self._hits, self._uprights.points]))


def room(points: Array, bearing: float, options: FollowerOptions, margin: float = 0.0) -> float:
    """Metres that the base can go that way, before its clearance reaches one of these."""
    radius, turned = (
        options.footprint_radius + options.clearance + NOISE + margin,
        points / cmath.rect(1, bearing),
    )
    met = turned[(turned.real > 0) & (np.abs(turned.imag) < radius)]
    return float((met.real - np.sqrt(radius**2 - met.imag**2)).min(initial=np.inf))


def free_bearing(points: Array, bearing: float, needed: float, options: FollowerOptions) -> float:
    """The nearest to this one with room, which centres the robot in a door. It is no planner."""
    needed = min(needed, ENOUGH_ROOM)
    if room(points, bearing, options, COMFORT) >= needed:
        return bearing

    def merit(swerve: float) -> float:
        least, ample = (
            min(room(points, bearing + swerve, options, each), needed) for each in (0, COMFORT)
        )
        return least + max(ample, 0.0) / 2 - SWERVE_COST * abs(swerve)

    return bearing + float(max(SWERVES.tolist(), key=merit))

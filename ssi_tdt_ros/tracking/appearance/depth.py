"""The target's depth: what is nearer hides it, and what is farther is ground."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array, median, quantiles
from ssi_tdt_ros.tracking.appearance.bodies import Bodies, Segment, segments_around
from ssi_tdt_ros.tracking.candidates.candidate import Candidate, Situation
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

POINTS = 16  # read along each side of a box
INNER_SHARE = 0.7  # of each side: a box's rim is mostly background
MIN_READINGS = 0.15  # of the points
SURFACE_THICKNESS = 0.08  # of the depth: readings this close together are one surface
MIN_SURFACE = 0.25  # of the readings: a nearer surface with fewer is a twig or noise
SENSOR_ERROR = 0.05  # of the depth


class Layers(NamedTuple):
    """For each cell of a window."""

    own: Array  # 1 at the target's depth, 0 elsewhere
    weights: Array


class Reading(NamedTuple):
    """What a box holds."""

    off_depth: float = 0.0  # as in Evidence
    covered: float = 0.0  # the share that is nearer than the target, beyond the usual one


class TargetDepth:
    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self.measured: float | None = None  # in this frame
        self._turn, self._x = 0, 0.0  # where the box should be
        self.forget()

    def forget(self) -> None:
        self._metres: float | None = None
        self._velocity = self._unseen = self._spread = 0.0
        self._usual_own, self._usual_nearer = 0.5, 0.0
        self._others, self._unknown = Bodies(), list[Segment]()
        self._unit_pose: Pose | None = None  # the box, were the target one metre away

    def predict(self, picture: Picture, guess: Pose, shift: complex, seconds: float) -> None:
        self.measured, self._unknown, self._x = None, [], guess.x
        if self._metres is None:
            return
        # Its motion was partly the robot's, which stops when it is unseen.
        self._metres += min(seconds, self._p.course_memory) * self._velocity * (not self._unseen)
        self._others.predict(shift, seconds)
        if picture.depth is not None:
            self._follow_others(picture, guess, seconds)
        self._unseen += seconds
        if self._unseen > self._p.depth_memory:
            self.forget()

    def layers(
        self, picture: Picture, pose: Pose, across: float, down: float, shape: tuple[int, int]
    ) -> Layers | None:
        if picture.depth is None or self._metres is None:
            return None
        metres = picture.metres(pose, across, down, shape)
        own, nearer, farther = self._classes(metres, self._overlapping(pose))
        weights = 1 - self._p.ground_muting * nearer - self._p.depth_muting * farther
        own = np.where(np.isnan(metres), np.float32(0.3), own)  # a hole says nothing
        return Layers(own, weights.astype(np.float32))

    def read(self, picture: Picture, pose: Pose) -> Reading:
        """What is in this box."""
        if self._metres is None or (metres := _readings(picture, pose)) is None:
            return Reading()
        own, nearer, _ = self._classes(metres, self._overlapping(pose))
        off_depth, thickness = ramp(own.mean() / self._usual_own, 0.4, 0.1), self._tolerance(0.0)
        covered = max(float(nearer.mean()) - self._usual_nearer, 0.0)
        if own.any():
            found = median(metres[own])
            seen = Segment(pose.x, pose.w / 2, found)
            is_followed = (
                self._unseen < self._p.motion_baseline and abs(pose.x - self._x) < pose.w / 2
            )
            if not is_followed and self._others.claim(seen, thickness):
                return Reading(1.0, covered)
            # It could have got there, but the nearer to where it was, the likelier.
            reach = self._tolerance(self._unseen) + 1e-3
            off_depth = max(
                off_depth, 0.6 * ramp(abs(found - self._metres), 0.5 * reach, 1.1 * reach)
            )
        return Reading(off_depth, covered)

    def follow(
        self, picture: Picture, pose: Pose, is_tracking: bool, is_learnt: bool, seconds: float
    ) -> None:
        if (metres := _readings(picture, pose)) is None:
            return
        if self._metres is None:
            self._metres = depth_in(picture, pose) if is_learnt else None
            if self._metres is None:
                return
        own, nearer, _ = self._classes(metres, self._overlapping(pose))
        if not is_tracking or own.mean() < max(0.3 * self._usual_own, 0.08):
            return
        low, middle, high = quantiles(metres[own], 0.25, 0.5, 0.75).tolist()
        lasted = max(self._unseen, seconds, 0.01)
        self._velocity += share(lasted, self._p.course_memory) * (middle - self._metres) / lasted
        self._metres = self.measured = middle
        self._unseen = 0.0
        if is_learnt:
            self._unit_pose = pose.reshaped(math.log(middle))
            self._others.drop(Segment(pose.x, pose.w, middle), self._tolerance(0.0))
            rate = share(seconds, self._p.course_memory)
            self._spread += rate * (high - low - self._spread)
            self._usual_own = max(self._usual_own + rate * (own.mean() - self._usual_own), 0.2)
            self._usual_nearer += rate / 4 * (min(nearer.mean(), MIN_SURFACE) - self._usual_nearer)

    def propose(self, situation: Situation) -> Iterator[Candidate]:
        """The things that may be the target, by turns, each at the size that its depth gives."""
        if situation.search_interval or (unit := self._unit_pose) is None:
            return
        thickness = self._tolerance(0.0)
        fitting = [
            each
            for each in self._unknown
            if 0.4 < each.width * each.metres / unit.box.w < 2.5
            and not self._others.claim(each, thickness)
        ]
        if fitting:
            self._turn += 1
            x, _, metres, _ = fitting[self._turn % len(fitting)]
            yield Candidate(unit.reshaped(-math.log(metres)).at(x, situation.guess.y), 0.35)

    def _follow_others(self, picture: Picture, guess: Pose, seconds: float) -> None:
        assert self._metres is not None
        metres, thickness, unseen = self._metres, self._tolerance(0.0), self._unseen

        def is_other(each: Segment) -> bool:
            """The target cannot have got there since it was last seen."""
            gap = (abs(each.x - guess.x) - each.width / 2) / guess.w
            is_off = abs(each.metres - metres) > self._tolerance(unseen + seconds) + thickness / 2
            return is_off or (gap > 0.7 + 6 * unseen)

        segments = segments_around(picture, guess, metres, thickness)
        self._others.follow(segments, seconds, thickness, guess.w * metres, is_other)
        self._unknown = segments

    def _overlapping(self, pose: Pose) -> list[float]:
        """The depths of the others that reach into this box."""
        bodies = self._others.all
        return [b.metres for b in bodies if abs(b.x - pose.x) < (pose.w + b.width) / 2]

    def _tolerance(self, unseen: float) -> float:
        assert self._metres is not None
        thickness = max(self._p.depth_tolerance, SENSOR_ERROR * self._metres, 2 * self._spread)
        return thickness + self._p.depth_drift * unseen * max(self._metres / 8, 1.0)

    def _classes(self, metres: Array, others: list[float]) -> tuple[Array, Array, Array]:
        """Which readings are the target's, which nearer and which farther."""
        assert self._metres is not None
        beyond, thickness = metres - self._metres, self._tolerance(0.0)
        own = np.abs(beyond) < self._tolerance(self._unseen)
        for other in others:
            own &= ~(
                np.abs(metres - other)
                < np.minimum(np.abs(beyond), thickness) * (abs(other - self._metres) > thickness)
            )
        return own, ~own & (beyond < 0), ~own & (beyond > 0)


def _readings(picture: Picture, pose: Pose) -> Array | None:
    """From the middle of a box; None if there are too few."""
    if picture.depth is None:
        return None
    metres = picture.metres(pose, INNER_SHARE, INNER_SHARE, (POINTS, POINTS))
    valid, rim = ~np.isnan(metres), POINTS * 5 // 16
    # A target too near for the sensor is one hole with background around it.
    if min(valid.mean(), valid[rim:-rim, rim:-rim].mean()) < MIN_READINGS:
        return None
    readings: Array = metres[valid]
    return readings


def depth_in(picture: Picture, pose: Pose) -> float | None:
    """Of the nearest surface that fills much of a box."""
    if (metres := _readings(picture, pose)) is None:
        return None
    readings = np.sort(metres)
    ends = np.searchsorted(readings, readings * (1 + SURFACE_THICKNESS), side="right")
    support = ends - np.arange(len(readings))
    surfaces = np.flatnonzero(support >= MIN_SURFACE * len(readings))
    if not len(surfaces):
        return None
    nearest = surfaces[0]
    fullest = nearest + int(support[nearest : ends[nearest]].argmax())
    return median(readings[fullest : ends[fullest]])

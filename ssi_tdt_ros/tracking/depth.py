"""The target's depth: what is nearer hides it, and what is farther is ground."""

import math
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array, median, quantiles
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.point import Point
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.tracks import Observation, Track, Tracks

POINTS = 16  # read along each side of a box
INNER_SHARE = 0.7  # of each side: a box's rim is mostly background
MIN_READINGS = 0.15  # of the points
SURFACE_THICKNESS = 0.08  # of the depth: readings this close together are one surface
MIN_SURFACE = 0.25  # of the readings: a nearer surface with fewer is a twig or noise
SENSOR_ERROR = 0.05  # of the depth
FAR = 8.0  # metres, beyond which an unseen target's depth drifts in proportion
HOLE = 0.3  # how far a cell without a reading counts as the target's
OFF_DEPTH = 0.4, 0.1  # of the usual share of the box at the target's depth: not at all, and wholly
LEAST_OWN, SEEN_FROM = 0.2, 0.3  # the least usual share of a box; of that, to give a range
WIDTHS, HEIGHT, ROWS, PER_WIDTH = 14, 0.4, 5, 8  # of the strip of segments: box sides and points
FARTHEST = 3.0  # metres before or behind the target
NARROWEST, MERGED, WIDEST = 0.2, 1.4, 3.5  # a segment's width, in the target's
TOP_SPEED = 6.0  # box widths a second


class Layers(NamedTuple):
    """For each cell of a window."""

    own: Array  # 1 at the target's depth, 0 elsewhere
    weights: Array


class Reading(NamedTuple):
    """What a box holds, as in Evidence."""

    on_depth: float = 0.0
    off_depth: float = 0.0
    nearer: float = 0.0
    on_other: float = 0.0


class TargetDepth:
    def __init__(self, tracks: Tracks, parameters: Parameters) -> None:
        self._tracks, self._p = tracks, parameters
        self.measured: float | None = None  # in this frame
        self.forget()

    def forget(self) -> None:
        self._point: Point | None = None
        self._spread, self._usual_own, self._usual_nearer = 0.0, 0.5, 0.0
        self._unit = Pose(0, 0, 1, 1)  # the box, were the target one metre away
        self._is_plausible = True

    @property
    def _metres(self) -> float:
        assert self._point is not None
        return self._point.place.real

    def predict(self, picture: Picture, guess: Pose, seconds: float, is_sure: bool) -> None:
        """Also reports the things at about the target's depth and size to the table of tracks."""
        self.measured = None
        if self._point is not None and self._point.unseen > self._p.depth_memory:
            self.forget()
        if self._point is None:
            return
        if self._point.unseen:  # its motion was partly the robot's, which has stopped
            self._point.velocity = 0j
        self._point.predict(0j, min(seconds, self._p.course_memory))
        if picture.depth is None:
            return
        segments = self._segments(picture, guess)
        for track, segment in zip(self._tracks.report(segments), segments, strict=True):
            is_at_depth = abs(segment.metres - self._metres) < self._tolerance(0.0)
            if is_sure and is_at_depth and abs(segment.pose.x - guess.x) < guess.w / 4:
                self._tracks.label(track, True, seconds)
        # Readings that fit neither the target nor anyone else may just be wrong.
        reading = self.read(picture, guess)
        self._is_plausible = reading.off_depth < 1 or bool(self._others_at(guess))

    def layers(
        self, picture: Picture, pose: Pose, across: float, down: float, shape: tuple[int, int]
    ) -> Layers | None:
        if picture.depth is None or self._point is None or not self._is_plausible:
            return None
        metres = picture.metres(pose, across, down, shape)
        own, nearer, farther = self._classes(metres, pose)
        weights = 1 - self._p.ground_muting * nearer - self._p.depth_muting * farther
        return Layers(np.where(np.isnan(metres), np.float32(HOLE), own), weights.astype(np.float32))

    def read(self, picture: Picture, pose: Pose) -> Reading:
        if self._point is None or (metres := _readings(picture, pose)) is None:
            return Reading()
        own, nearer, _ = self._classes(metres, pose)
        shown, thickness = own.mean() / self._usual_own, self._tolerance(0.0)
        # It could have got to any depth within reach, but the nearer to where it was, the likelier.
        found = median(metres[own]) if own.any() else math.inf

        def misfit(track: Track) -> float:
            return 2 * abs(track.pose.x - pose.x) / pose.w + abs(track.metres - found) / thickness

        # Whose track the readings that could be the target's belong to.
        here = [each for each in self._tracks.all if not each.observed and misfit(each) < 2]
        belief = min(here, key=misfit).belief if here else 0.0
        nearness = ramp(abs(found - self._metres), self._tolerance(self._point.unseen), 0)
        return Reading(
            min(shown, 1.0) * nearness * (1 - belief) / 2,
            ramp(shown, *OFF_DEPTH),
            max(float(nearer.mean()) - self._usual_nearer, 0.0),
            max(belief, 0.0),
        )

    def follow(
        self, picture: Picture, pose: Pose, is_tracking: bool, is_sure: bool, seconds: float
    ) -> None:
        if not is_tracking or (metres := _readings(picture, pose)) is None:
            return
        if self._point is None:
            self.measured = depth_in(picture, pose)
            if not is_sure or self.measured is None:  # it gives a range, and is not learnt
                return
            self._point = Point(self.measured, self._p.course_memory, sightings=POINTS)
        own, nearer, _ = self._classes(metres, pose)
        if own.mean() < SEEN_FROM * self._usual_own:
            return
        low, self.measured, high = quantiles(metres[own], 0.25, 0.5, 0.75).tolist()
        self._point.update(self.measured)
        if is_sure:
            self._unit = Pose.of(pose.box).reshaped(math.log(self.measured))
            rate = share(seconds, self._p.course_memory)
            self._spread += rate * (high - low - self._spread)
            self._usual_own += rate * (max(own.mean(), LEAST_OWN) - self._usual_own)
            self._usual_nearer += rate / 4 * (min(nearer.mean(), MIN_SURFACE) - self._usual_nearer)

    def _segments(self, picture: Picture, guess: Pose) -> list[Observation]:
        """Runs of one depth in a strip through this box."""
        assert self._point is not None
        thickness, unseen, upright = (
            self._tolerance(0.0),
            self._point.unseen,
            guess._replace(angle=0),
        )
        strip = np.sort(picture.metres(upright, WIDTHS, HEIGHT, (ROWS, WIDTHS * PER_WIDTH)), axis=0)
        counts = (~np.isnan(strip)).sum(axis=0)
        if not len(columns := np.flatnonzero(counts > 1)):
            return []
        medians = strip[counts[columns] // 2, columns]
        breaks = (np.abs(np.diff(medians)) > thickness) | (np.diff(columns) > PER_WIDTH // 2)
        firsts = np.r_[0, np.flatnonzero(breaks) + 1]
        lengths = np.diff(np.r_[firsts, len(columns)])
        depths = np.add.reduceat(medians, firsts) / lengths
        left, right, step = columns[firsts], columns[firsts + lengths - 1] + 1, guess.w / PER_WIDTH
        middles = guess.x + (left + right - WIDTHS * PER_WIDTH) * step / 2
        widths, beside = (right - left) * step, np.r_[np.inf, depths, np.inf]
        relative = widths * depths / self._unit.w
        is_whole = (np.minimum(beside[:-2], beside[2:]) > depths) & (relative < MERGED)
        # The target cannot have got there since it was last seen. Readings on it may be wrong.
        gaps = (np.abs(middles - guess.x) - widths / 2) / guess.w
        is_off = np.abs(depths - self._metres) > self._tolerance(unseen) + thickness / 2
        is_other = (is_off & (gaps > 0)) | (gaps > self._p.apart_across + TOP_SPEED * unseen)
        kept = (
            (relative > NARROWEST)
            & (relative < WIDEST)
            & (np.abs(depths - self._metres) < FARTHEST)
        )
        rows = np.array([middles, widths, depths, is_whole, is_other]).T[kept & (lengths > 1)]
        return [
            Observation(
                Pose(x, guess.y, w, self._unit.h / z), z, thickness, bool(whole), bool(other)
            )
            for x, w, z, whole, other in rows.tolist()
        ]

    def _others_at(self, pose: Pose) -> list[Track]:
        """Those with a depth that reach into this box."""
        ranged = (each for each in self._tracks.parted if not math.isnan(each.metres))
        return [each for each in ranged if abs(each.pose.x - pose.x) < (pose.w + each.w) / 2]

    def _tolerance(self, unseen: float) -> float:
        thickness = max(self._p.depth_tolerance, SENSOR_ERROR * self._metres, 2 * self._spread)
        return thickness + self._p.depth_drift * unseen * max(self._metres / FAR, 1.0)

    def _classes(self, metres: Array, pose: Pose) -> tuple[Array, Array, Array]:
        """Which readings around this box are the target's, which nearer and which farther."""
        assert self._point is not None
        beyond, thickness = metres - self._metres, self._tolerance(0.0)
        own = np.abs(beyond) < self._tolerance(self._point.unseen)
        for other in self._others_at(pose):
            if abs(other.metres - self._metres) > thickness:
                own &= ~(np.abs(metres - other.metres) < np.minimum(np.abs(beyond), thickness))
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
    """Of the nearest surface that fills much of a box, unless that shows between its parts."""
    if (metres := _readings(picture, pose)) is None:
        return None
    if (middle := _nearest_surface(metres)) is None:
        return None
    wide = picture.metres(pose, 2, INNER_SHARE, (POINTS, 2 * POINTS))
    left, inside, right = np.split(wide, [POINTS // 2, -POINTS // 2], axis=1)
    # What goes on at both sides of the box is the wall behind, if anything stands before it.
    farther = middle * (1 + SURFACE_THICKNESS)
    is_ground = all((each < farther).sum() >= (each > farther).sum() for each in (left, right))
    # Something in front of the target, such as a rail, reaches beyond the box.
    nearer = middle * (1 - 2 * SURFACE_THICKNESS)
    is_nearer = inside < nearer
    is_nearer &= ~(np.fmin(wide[:, :1], wide[:, -1:]) < nearer)
    if is_ground and is_nearer.mean() > MIN_SURFACE / 2:
        return _nearest_surface(inside[is_nearer])
    return middle


def _nearest_surface(metres: Array) -> float | None:
    readings = np.sort(metres)
    ends = np.searchsorted(readings, readings * (1 + SURFACE_THICKNESS), side="right")
    support = ends - np.arange(len(readings))
    surfaces = np.flatnonzero(support >= MIN_SURFACE * len(readings))
    if not len(surfaces):
        return None
    nearest = surfaces[0]
    fullest = nearest + int(support[nearest : ends[nearest]].argmax())
    return median(readings[fullest : ends[fullest]])

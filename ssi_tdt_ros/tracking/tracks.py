"""The one table of everything that is followed beside the target.

Peaks of the search, a detector's boxes, segments of depth and the robot's other targets all feed
it. What has been seen apart from a sure target has *parted*: it is not the target, however alike.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.point import Point
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import share
from ssi_tdt_ros.tracking.sources import Proposal

MOST_KEPT = 24
MISSED_AFTER = 0.2  # seconds
PARTED_ABOVE = 0.15  # belief
FRAGMENT_BELOW = 1.2  # the cost of a segment of depth that is a part of a track
NARROWING = 0.9  # the least that a sighting leaves of a body's width
SAME_HEIGHT = 0.45  # the logarithm of a ratio
SIZE_TRUST = 0.7  # of a track's height, for a search there
PROPOSAL_SPREAD = 0.3  # sizes; and three times that for each second unseen


class Observation(NamedTuple):
    pose: Pose  # upright
    metres: float = math.nan
    thickness: float = math.nan  # metres within which a reading is of the same thing
    is_whole: bool = True  # nothing hides a side of it
    is_other: bool = False  # it cannot be the target


@dataclass
class Recognition:
    """What the person preset's embedder makes of a track."""

    embedding: Array  # the mean of its last few looks
    lasting: Array  # and of many
    looks: int  # in a row that were of one person
    likeness: float  # the cosine with the target's, of that mean or the newest look if it is less
    legible: float
    log_odds: float = 0.0  # of being the target
    age: float = 0.0  # seconds

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-self.log_odds))


@dataclass
class Track:
    point: Point
    w: float
    h: float
    metres: float = math.nan
    belief: float = 0.0  # from −1, the target itself, to 1, another
    observed: float = math.inf  # seconds since a detector, depth or a group last reported it
    tried: float = math.inf  # seconds since the target was looked for there
    template: Array | None = None  # while the search's window follows it
    descriptor: Array | None = None
    recognition: Recognition | None = None

    @property
    def pose(self) -> Pose:
        return Pose(self.point.place.real, self.point.place.imag, self.w, self.h)

    @property
    def has_parted(self) -> bool:
        return self.belief > PARTED_ABOVE

    @property
    def is_missed(self) -> bool:
        """Whether it was looked for, more than once, and not found."""
        return min(self.point.unseen, self.observed) >= MISSED_AFTER


class Tracks:
    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self.all: list[Track] = []

    @property
    def parted(self) -> list[Track]:
        return [each for each in self.all if each.has_parted]

    def predict(self, shift: complex, seconds: float) -> list[Track]:
        """Returns those that have gone."""
        kept, gone = list[Track](), list[Track]()
        for each in self.all:
            each.point.predict(shift, seconds)
            each.observed, each.tried = each.observed + seconds, each.tried + seconds
            if each.recognition is not None:
                each.recognition.age += seconds
            # A peak that has not parted is most likely a piece of the target or of the ground.
            is_known = each.has_parted or each.observed < math.inf
            patience = self._p.track_patience if is_known else MISSED_AFTER
            patience = patience if math.isnan(each.metres) else self._p.ranged_patience
            (kept if min(each.point.unseen, each.observed) < patience else gone).append(each)
        self.all = kept
        return gone

    def observe(self, seen: Sequence[Observation], late: float = 0.0) -> list[Track]:
        """One source's, of this many seconds ago. Returns the track of each, be it old or new."""
        costs = np.array([[self._cost(one, track, late) for track in self.all] for one in seen])
        pairs = zip(*linear_sum_assignment(np.minimum(costs, 1)), strict=True) if costs.size else ()
        matched = {row: self.all[column] for row, column in pairs if costs[row, column] < 1}
        tracks = []
        for row, one in enumerate(seen):
            is_ranged = costs.size and not math.isnan(one.metres)
            if row not in matched and is_ranged and costs[row].min() < FRAGMENT_BELOW:
                tracks.append(self.all[costs[row].argmin()])  # such as its other leg
                continue
            if (track := matched.get(row)) is None:
                point = Point(one.pose.centre, self._p.track_memory, unseen=late)
                self.all.append(track := Track(point, one.pose.w, one.pose.h))
            elif late < track.point.unseen:  # else something newer has placed it
                _move(track, one, late)
            track.metres = track.metres if math.isnan(one.metres) else one.metres
            track.belief = 1.0 if one.is_other else track.belief
            tracks.append(track)
        if len(self.all) > MOST_KEPT:
            self.all = sorted(self.all, key=lambda each: each.point.unseen)[:MOST_KEPT]
        return tracks

    def report(self, seen: Sequence[Observation], late: float = 0.0) -> list[Track]:
        """The same, from a source that finds things by itself."""
        tracks = self.observe(seen, late)
        for each in tracks:
            each.observed = 0.0
        return tracks

    def label(self, track: Track, is_target: bool, seconds: float) -> None:
        """It was seen on a sure target, or clear of one."""
        track.belief += share(seconds, self._p.label_time) * (1 - 2 * is_target - track.belief)

    def release(self, target: Pose) -> None:
        """What is here has turned out to be the target."""
        self.all = [each for each in self.all if self.are_apart(target, each.pose)]

    def proposals(self, home: Pose, count: int) -> Iterator[Proposal]:
        """By turns, the reported things that may be the target; the nearest to home first."""
        fresh = [t for t in self.all if t.observed < min(t.tried, 1.0) and not t.has_parted]
        for each in sorted(fresh, key=lambda t: (-t.tried, t.pose.sizes_from(home)))[:count]:
            # Widths are rough, and the filter knows only its own aspect.
            pose = home.at(*each.pose[:2]).reshaped(SIZE_TRUST * math.log(each.h / home.box.h))
            each.tried = 0.0
            yield Proposal(pose, PROPOSAL_SPREAD * (1 + 3 * each.point.unseen))

    def are_apart(self, a: Pose, b: Pose) -> bool:
        across, down = a.offset_of(b)
        return abs(across) > self._p.apart_across or abs(down) > self._p.apart_down

    def forget(self) -> None:
        self.all = []

    def _cost(self, one: Observation, track: Track, late: float) -> float:
        """Under 1 if that can be this track, or a part of it."""
        pose, unseen = one.pose, max(track.point.unseen - late, 0.0)
        off, reach = pose.centre - track.point.at(late), 1 + self._p.track_drift * unseen
        across = abs(off.real) / ((pose.w + track.w) / 2 * reach)
        if across > FRAGMENT_BELOW:
            return across
        down = abs(off.imag) / ((pose.h + track.h) / 4 * reach)
        if math.isnan(apart := abs(one.metres - track.metres)):
            return math.hypot(across, down, math.log(pose.h / track.h) / SAME_HEIGHT)
        return max(across, apart / one.thickness / reach)


def _move(track: Track, one: Observation, late: float) -> None:
    """A part of it may be hidden, or it may have merged with another: it moves as it must."""
    pose, old = one.pose, track.point.at(late)
    slack = 0.0 if one.is_whole else abs(track.w - pose.w) / 2
    off = pose.x - old.real
    track.point.update(pose.centre - min(max(off, -slack), slack), late)
    width = track.w * pose.h / track.h
    track.w, track.h = max(pose.w, NARROWING * width) if one.is_whole else width, pose.h

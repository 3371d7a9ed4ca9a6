"""The things around the target, followed so that they are known when they touch it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.reference import MAX_DISTANCE, Reference, residual
from ssi_tdt_ros.tracking.candidates.correlation import correlate, peaks, summit
from ssi_tdt_ros.tracking.candidates.match import Match
from ssi_tdt_ros.tracking.candidates.window import Window
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import share

REACH = 4  # cells from its prediction
REMEMBERED = 32  # descriptors of those that have left
MISSED_AFTER = 0.2  # seconds


@dataclass
class Neighbour:
    pose: Pose
    template: Array  # of unit length
    descriptor: Array
    velocity: complex = 0j
    sightings: int = 0
    unseen: float = 0.0  # seconds
    apart: float = 0.0  # seconds for which it and a sure target were both in view

    @property
    def has_parted(self) -> bool:
        """Whether its own path shows that it is not the target."""
        return self.apart > 0.09

    @property
    def is_missed(self) -> bool:
        """Whether it was looked for, more than once, and not found."""
        return self.unseen >= MISSED_AFTER


class Claim(NamedTuple):
    """As in Evidence."""

    overlap: float
    claimed: float
    familiar: float


class Neighbours:
    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self.present: list[Neighbour] = []
        self.crowding = 0.2  # 1 while others that could pass for the target are moving about
        self._departed: Array | None = None
        self._seconds = 0.0  # since they were last looked for

    @property
    def any_parted(self) -> bool:
        return any(each.has_parted for each in self.present)

    def predict(self, shift: complex, seconds: float, is_tracking: bool) -> None:
        self._seconds += seconds
        self.crowding *= math.exp(-is_tracking * seconds / self._p.crowd_memory)
        for each in self.present:
            centre = each.pose.centre + shift + seconds * each.velocity
            each.pose, each.unseen = each.pose.at(centre.real, centre.imag), each.unseen + seconds

    def forget(self) -> None:
        self.present = []

    def follow(self, window: Window, target: Reference, is_sure: bool) -> list[tuple[Array, Array]]:
        """Returns the samples and descriptors of those that are clearly not the target."""
        seconds, self._seconds = self._seconds, 0.0
        parted, kept = [], list[Neighbour]()
        for each in self.present:
            seen = self._find(each, window, target, seconds)
            each.apart += seconds * (is_sure and seen is not None)
            if seen is not None and each.has_parted:
                parted.append(seen)
            if any(_are_one(each, other) for other in kept):
                continue
            if each.unseen < (self._p.neighbour_patience if each.has_parted else 0.1):
                kept.append(each)
            elif each.has_parted:
                self._remember(each.descriptor)
        self.present = kept
        return parted

    def discover(
        self, window: Window, target: Pose, usual_score: float, others: list[Pose]
    ) -> None:
        """At most one new one: a peak of score and motion that is clear of all who are known."""
        known = [each.pose for each in self.present if not each.is_missed]
        if len(known) >= self._p.neighbours:
            return
        salience = window.scores / usual_score
        for other in others:
            row, column = map(round, window.place_of(other))
            if min(row, column) > 0 and max(row, column) < len(salience) - 1:
                salience[row - 1 : row + 2, column - 1 : column + 2] += 1
        if window.figure is not None:
            salience += 1.5 * window.figure.contrast
        for place in peaks(salience, self._p.neighbours + 2, apart=2):
            if salience[place] < self._p.neighbour_above:
                return
            pose, on_rim = (
                window.pose_at(*place),
                min(place) == 0 or max(place) == len(salience) - 1,
            )
            if not on_rim and all(self._are_apart(pose, other) for other in (target, *known)):
                sample, descriptor = window.cut(place)
                self.present.append(Neighbour(pose, _unit(sample), descriptor))
                return

    def release(self, target: Pose) -> None:
        """What is here has turned out to be the target."""
        self.present = [each for each in self.present if self._are_apart(target, each.pose)]

    def claim_on(self, match: Match, target: Reference) -> Claim:
        distance = target.distance(match.descriptor)
        overlap, nearest, remembered = 0.0, math.inf, math.inf
        for each in self.present:
            if each.has_parted:
                across, down = map(abs, match.pose.offset_of(each.pose))
                gap = cv2.norm(each.descriptor, match.descriptor)
                # One that is only predicted here, and of which nothing shows, covers nothing.
                if not (each.is_missed and gap >= MAX_DISTANCE):
                    overlap = max(overlap, match.pose.covered_by(each.pose))
                if across < 1 + 2 * each.unseen and down < self._p.apart:
                    nearest = min(nearest, gap)
        if self._departed is not None:
            gaps = self._departed - match.descriptor
            remembered = math.sqrt(min(np.einsum("ij,ij->i", gaps, gaps).tolist()))
        # A tie goes against the match.
        claimed, familiar = (
            max(distance - d + 0.05, 0.0) * (d < MAX_DISTANCE) for d in (nearest, remembered)
        )
        return Claim(overlap, claimed, familiar)

    def _find(
        self, neighbour: Neighbour, window: Window, target: Reference, seconds: float
    ) -> tuple[Array, Array] | None:
        """Moves it to its template's peak. Returns its sample if it is clear of the target."""
        p, grid, last = self._p, window.grid, 2 * window.radius
        row, column = map(round, window.place_of(neighbour.pose))
        if min(row, column) < -1 or max(row, column) > last + 1:
            return None
        top, left = max(row - REACH, 0), max(column - REACH, 0)
        cells = window.cells[top : row + REACH + grid.rows, left : column + REACH + grid.columns]
        scores = correlate(np.ascontiguousarray(cells), window.tapered(neighbour.template))
        peak, (down, across) = summit(scores, *divmod(int(scores.argmax()), scores.shape[1]))
        place = top + peak[0], left + peak[1]
        sample, descriptor = window.cut(place)
        distance, unit = cv2.norm(descriptor, neighbour.descriptor), _unit(sample)
        if np.vdot(unit, neighbour.template) < p.neighbour_match or distance > p.neighbour_distance:
            return None
        pose, to_target = window.pose_at(top + down, left + across), target.distance(descriptor)
        is_clear = self._are_apart(window.pose, pose)
        misfit = residual(sample, target.snapshot.template)
        if is_clear or distance < to_target or residual(sample, neighbour.template) < misfit:
            neighbour.sightings += 1
            rate = max(share(seconds, p.course_memory * 0.6), 1 / neighbour.sightings)
            neighbour.velocity += rate * (pose.centre - neighbour.pose.centre) / seconds
            neighbour.pose, neighbour.unseen = pose, 0.0
        if not is_clear:
            return None
        rate = share(seconds, p.course_memory)
        neighbour.template = _unit(
            neighbour.template + min(2 * rate, 1) * (unit - neighbour.template)
        )
        neighbour.descriptor = neighbour.descriptor + rate * (descriptor - neighbour.descriptor)
        moves = window.figure is not None and window.figure.contrast[place] > p.clear_motion
        if (
            neighbour.has_parted
            and moves
            and to_target < MAX_DISTANCE
            and misfit < p.same_kind_below
        ):
            self.crowding += rate * (1 - self.crowding)
        return sample, descriptor

    def _remember(self, descriptor: Array) -> None:
        earlier = [] if self._departed is None else list(self._departed[1 - REMEMBERED :])
        self._departed = np.array([*earlier, descriptor])

    def _are_apart(self, a: Pose, b: Pose) -> bool:
        across, down = a.offset_of(b)
        return abs(across) > self._p.apart or abs(down) > self._p.apart - 0.1


def _are_one(a: Neighbour, b: Neighbour) -> bool:
    return a.unseen == b.unseen == 0 and max(map(abs, a.pose.offset_of(b.pose))) < 0.4


def _unit(sample: Array) -> Array:
    unit: Array = sample / np.float32(math.sqrt(np.vdot(sample, sample)) + 1e-6)
    return unit

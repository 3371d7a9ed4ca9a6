"""The target as it was a while ago. A model's own score cannot tell that it has drifted."""

import math
from collections import deque
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import scores as loops
from ssi_tdt_ros.tracking.candidates.match import Match
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import ramp, share

MAX_DISTANCE = 0.45  # a change of light reaches this too, so more says nothing
RESIDUAL_FLOOR = 0.03  # noise
MAX_ANOMALY = 0.7
RENEWAL = 0.6  # the share that a look gets when it is taken up at once


class Snapshot(NamedTuple):
    filter: Array
    usual_score: float
    descriptor: Array
    template: Array  # the mean sample
    usual_residual: float

    def score(self, match: Match) -> float:
        return ramp(float(np.vdot(self.filter, match.sample)), 0, self.usual_score)

    def distance(self, descriptor: Array) -> float:
        return float(cv2.norm(descriptor, self.descriptor))


def residual(sample: Array, template: Array) -> float:
    """1 − their cosine, in the middle of the box, where little is background."""
    top, left = round(0.2 * len(sample)), round(0.27 * sample.shape[1])
    shape = *sample.shape[:2], -1
    return (
        RESIDUAL_FLOOR + 1 - loops.cosine(sample.reshape(shape), template.reshape(shape), top, left)
    )


def _fits_by_part(sample: Array, template: Array) -> Array:
    """Their cosines in the box's top, bottom, left and right thirds."""
    a, b = np.atleast_3d(sample), np.atleast_3d(template)
    products = [np.einsum("ijk,ijk->ij", *pair).ravel() for pair in ((a, b), (a, a), (b, b))]
    shared, own, other = np.array(products) @ _parts(*sample.shape[:2])
    cosines: Array = shared / np.sqrt(own * other + 1e-12)
    return cosines


@lru_cache(maxsize=32)
def _parts(rows: int, columns: int) -> Array:
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in (rows, columns)), indexing="ij")
    inside = (np.abs(down) < 0.9) & (np.abs(across) < 0.75)
    masks = [inside & (side > 0.25) for side in (-down, down, -across, across)]
    return np.array(masks, np.float32).reshape(4, -1).T


class Reference:
    def __init__(self, first: Snapshot, parameters: Parameters) -> None:
        self._p = parameters
        self.snapshot = self._first = first
        self._next_filter = first.filter
        self._recent: deque[tuple[float, float, Snapshot]] = deque()
        self._travel, self._count = 0.0, 1
        self._usual_fits = np.full(4, 0.8)
        self._moved = 0.0  # seconds of frames learnt while the target moved by itself

    def distance(self, descriptor: Array) -> float:
        """From the target's usual look or its first, whichever is nearer."""
        return min(self.snapshot.distance(descriptor), self._first.distance(descriptor) + 0.02)

    def travel(self, seconds: float) -> None:
        """The filter is renewed by travel, not by time: else a slow cover would creep in."""
        self._travel += seconds

    def learn(self, match: Match, present: Array, seconds: float, stamp: float) -> None:
        """A frame counts only once it is old enough for a switch to have shown."""
        old = self.snapshot
        score, misfit = (
            float(np.vdot(old.filter, match.sample)),
            residual(match.sample, old.template),
        )
        seen = Snapshot(present, score, match.descriptor, match.sample, misfit)
        self._moved += seconds * self._moves(match)
        self._recent.append((stamp, seconds, seen))
        while self._recent and stamp - self._recent[0][0] > min(self._p.youth, stamp / 3):
            _, lasted, seen = self._recent.popleft()
            self._count += 1
            self._blend(seen, max(share(lasted, self._p.usual_memory), 1 / self._count))
        is_young = stamp < self._p.youth  # the first filters are poor
        if self._travel > self._p.snapshot_interval or is_young:
            self.snapshot = self.snapshot._replace(filter=self._next_filter)
            self._next_filter, self._travel = present, 0.0

    def _blend(self, seen: Snapshot, rate: float) -> None:
        old = self.snapshot
        misfit = min(seen.usual_residual, 2 * old.usual_residual)  # a cover must not become usual
        fits = np.maximum(_fits_by_part(seen.template, old.template), 0.1)
        self._usual_fits = self._usual_fits + rate * (fits - self._usual_fits)
        self.snapshot = Snapshot(
            old.filter,
            max(old.usual_score + rate * (seen.usual_score - old.usual_score), 0.15),
            old.descriptor + rate * (seen.descriptor - old.descriptor),
            old.template + rate * (seen.template - old.template),
            old.usual_residual + rate * (misfit - old.usual_residual),
        )

    def anomaly(self, match: Match) -> float:
        """The logarithm of how far its residual exceeds what this target's usual one allows.

        A steady target allows little, which tells it from a twin.
        """
        usual = self.snapshot.usual_residual * self._p.tolerance
        excess = math.log(residual(match.sample, self.snapshot.template) / usual)
        # A target that has been only fairly steady may be about to turn or bend.
        limit = self._p.steady_below
        steadiness = ramp(self.snapshot.usual_residual, limit, limit / 2)
        if self._moves(match):  # anything is steady while it rests
            steadiness *= ramp(self._moved, self._p.steady_after / 2, self._p.steady_after)
        steadiness = max(steadiness, 0.13)
        return steadiness * min(max(excess, 0.0), MAX_ANOMALY)

    def is_partly_hidden(self, match: Match) -> bool:
        """Whether one end or side fits the mean sample much worse than usual, and than the rest."""
        fits = _fits_by_part(match.sample, self.snapshot.template) / self._usual_fits
        return bool(fits.min() < self._p.whole_above * min(fits.max(), 1.0))

    def _moves(self, match: Match) -> bool:
        return match.motion is not None and match.motion > self._p.clear_motion / 2

    def renew(self, match: Match, present: Array, usual_score: float) -> None:
        """Take up a look that the target has kept for a while."""
        old = self.snapshot
        misfit = residual(match.sample, old.template)
        self._blend(
            Snapshot(present, old.usual_score, match.descriptor, match.sample, misfit), RENEWAL
        )
        if self._travel > self._p.snapshot_interval:
            self.snapshot = self.snapshot._replace(filter=present, usual_score=usual_score)
            self._next_filter = present

    def adopt(self, match: Match, present: Array, usual_score: float, rate: float) -> None:
        """Take up a look that the user vouches for."""
        misfit = residual(match.sample, self.snapshot.template)
        self._blend(Snapshot(present, usual_score, match.descriptor, match.sample, misfit), rate)
        self.snapshot = self.snapshot._replace(filter=present, usual_score=usual_score)
        self._next_filter = present
        self._recent.clear()

    def catch_up(self) -> None:
        """The view has ended all at once, so its last frames hide no gradual switch."""
        if self._recent:
            latest = self._recent[-1][2]
            self._blend(latest, RENEWAL)
            self.snapshot = self.snapshot._replace(filter=latest.filter)

    def drop_recent(self) -> None:
        self._recent.clear()

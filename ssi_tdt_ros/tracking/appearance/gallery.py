"""The target as it was when it was surely seen, and the others who have been seen beside it.

A model's own score cannot tell that it has drifted: once it has learnt the wrong thing, that scores
well. So the gallery takes in a frame only when that is old enough for a switch to have shown.
"""

import math
from collections import deque
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import scores as loops
from ssi_tdt_ros.tracking.appearance.search import Candidate
from ssi_tdt_ros.tracking.appearance.similarity import distance, part_distances
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import ramp, share

VIEWS, OTHERS = 16, 48  # descriptors
RESIDUAL_FLOOR = 0.03  # noise
CORE_MARGINS = 0.2, 0.27  # of a sample's rows and columns, where much is background
AGED_SCORE = 0.8  # what a filter keeps of the usual score as it ages
LEAST_SCORE = 0.15
FIRST_RESIDUAL, FIRST_DISTANCE, FIRST_FIT = 0.2, 0.15, 0.8  # until frames show the usual ones
SUDDEN_SHARE = 0.6  # of the last frame before a cut


class Look(NamedTuple):
    """One frame's, or a running mean. Its numbers say how it fitted the mean of its time."""

    sample: Array
    descriptor: Array
    score: float  # by the old filter
    residual: float
    distance: float
    fits: Array  # part by part


def residual(sample: Array, template: Array) -> float:
    """1 − their cosine, in the middle of the box."""
    top, left = (round(m * side) for m, side in zip(CORE_MARGINS, sample.shape, strict=False))
    return RESIDUAL_FLOOR + 1 - loops.cosine(sample, template, top, left)


def _score(filter_: Array, candidate: Candidate) -> float:
    return float(np.vdot(filter_, candidate.sample)) / candidate.window.shown


def _fits_by_part(a: Array, b: Array) -> Array:
    """Their cosines in the box's top, bottom, left and right thirds."""
    products = [np.einsum("ijk,ijk->ij", *pair).ravel() for pair in ((a, b), (a, a), (b, b))]
    shared, own, other = np.array(products) @ _parts(*a.shape[:2])
    cosines: Array = shared / np.sqrt(own * other + 1e-12)
    return cosines


@lru_cache(maxsize=32)
def _parts(rows: int, columns: int) -> Array:
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in (rows, columns)), indexing="ij")
    inside, sides = (np.abs(down) < 0.9) & (np.abs(across) < 0.75), (-down, down, -across, across)
    masks = [inside & (side > 0.25) for side in sides]
    return np.array(masks, np.float32).reshape(len(masks), -1).T


class Descriptors:
    """The newest few, of which no two are nearly the same. The first `kept` stay for good."""

    def __init__(self, count: int, apart: float, kept: int = 0) -> None:
        self._count, self._apart, self._kept = count, apart, kept
        self._rows: Array | None = None

    def nearest(self, descriptor: Array) -> float:
        if self._rows is None:
            return 1.0
        gaps = self._rows - descriptor.ravel()
        return math.sqrt(min(np.einsum("ij,ij->i", gaps, gaps).tolist()))

    def add(self, descriptor: Array) -> None:
        if self._rows is None:
            self._rows = descriptor.reshape(1, -1)
        elif self.nearest(descriptor) > self._apart:
            rows = np.vstack([self._rows, descriptor.ravel()])
            self._rows = np.delete(rows, self._kept, axis=0) if len(rows) > self._count else rows

    def drop(self, descriptor: Array, within: float) -> None:
        if self._rows is not None:
            rows = self._rows[np.linalg.norm(self._rows - descriptor.ravel(), axis=1) > within]
            self._rows = rows if len(rows) else None


class Gallery:
    def __init__(self, first: Candidate, filter_: Array, score: float, p: Parameters) -> None:
        self._p = p
        fits = np.full(4, FIRST_FIT)
        self.usual = Look(
            first.sample, first.descriptor, AGED_SCORE * score, FIRST_RESIDUAL, FIRST_DISTANCE, fits
        )
        self.first = self.lifelong = first.descriptor
        self.views = Descriptors(VIEWS, p.view_spacing, kept=1)
        self.views.add(first.descriptor)
        self.others = Descriptors(OTHERS, p.view_spacing)
        self._filter = self._next_filter = self._first_filter = filter_
        self._first_score = self.usual.score
        self._recent: deque[tuple[float, float, Look]] = deque()
        self._travel, self._count = 0.0, 1
        self.moved = 0.0  # seconds of frames taken in while the target moved by itself

    def completed(self, descriptor: Array) -> Array:
        """A part that is out of view says nothing against it."""
        return np.where(descriptor.any(axis=1, keepdims=True), descriptor, self.usual.descriptor)

    def part_distances(self, descriptor: Array) -> list[float]:
        """Each from the usual look or the lifelong one: the last before a loss is often spoilt."""
        each = (part_distances(descriptor, mean) for mean in (self.usual.descriptor, self.lifelong))
        return list(map(min, *each))

    def old_score(self, candidate: Candidate) -> float:
        return ramp(_score(self._filter, candidate), 0, self.usual.score)

    def first_score(self, candidate: Candidate) -> float:
        return ramp(_score(self._first_filter, candidate), 0, self._first_score)

    def fits(self, sample: Array) -> list[float]:
        """Of the box's thirds, each as a share of the usual one."""
        fits: list[float] = (_fits_by_part(sample, self.usual.sample) / self.usual.fits).tolist()
        return fits

    def travel(self, seconds: float) -> None:
        """The old filter is renewed by travel, not by time: else a slow cover would creep in."""
        self._travel += seconds

    def calibrate(self, score: float) -> None:
        self.usual = self.usual._replace(score=AGED_SCORE * score)

    def learn(self, candidate: Candidate, filter_: Array, seconds: float, stamp: float) -> None:
        p = self._p
        self.moved += seconds * self._moves(candidate)
        self._recent.append((stamp, seconds, self._look(candidate)))
        while self._recent and stamp - self._recent[0][0] > min(p.gallery_delay, stamp / 3):
            _, lasted, look = self._recent.popleft()
            self._count += 1
            rate = max(share(lasted, p.life_memory), 1 / self._count)
            self.lifelong = self.lifelong + rate * (look.descriptor - self.lifelong)
            self._blend(look, max(share(lasted, p.usual_memory), 1 / self._count))
        is_young = stamp < p.gallery_delay  # the first filters are poor, and no ground is muted yet
        if self._travel > p.snapshot_interval or is_young:
            self._filter, self._next_filter, self._travel = self._next_filter, filter_, 0.0
        if is_young:
            self._first_filter, self._first_score = self._filter, self.usual.score
            self.first = self.lifelong

    def adopt(self, candidate: Candidate, filter_: Array, score: float, rate: float) -> None:
        """Take in a look that the user vouches for."""
        self._blend(self._look(candidate), rate)
        self.calibrate(score)
        self.first, self.lifelong = (
            candidate.descriptor,
            self.lifelong + rate * (candidate.descriptor - self.lifelong),
        )
        self._first_filter, self._first_score = filter_, self.usual.score
        self.others.drop(candidate.descriptor, 2 * self._p.view_spacing)
        self._filter = self._next_filter = filter_
        self._recent.clear()

    def catch_up(self, filter_: Array) -> None:
        """The view has ended all at once, so its last frames hide no gradual switch."""
        if self._recent:
            self._blend(self._recent[-1][2], SUDDEN_SHARE)
            self._filter = filter_

    def drop_recent(self) -> None:
        self._recent.clear()

    def _moves(self, candidate: Candidate) -> bool:
        return (candidate.motion or 0.0) > self._p.clear_motion / 2

    def _look(self, candidate: Candidate) -> Look:
        sample, descriptor, usual = candidate.sample, candidate.descriptor, self.usual
        # A cover must not become usual. But how a target fits at rest says nothing of its motion.
        limit = (
            1.0
            if 0 < self.moved < self._p.steady_after and self._moves(candidate)
            else 2 * usual.residual
        )
        return Look(
            sample,
            descriptor,
            max(_score(self._filter, candidate), LEAST_SCORE),
            min(residual(sample, usual.sample), limit),
            distance(descriptor, usual.descriptor),
            np.maximum(_fits_by_part(sample, usual.sample), LEAST_SCORE),
        )

    def _blend(self, look: Look, rate: float) -> None:
        self.usual = Look(*(a + rate * (b - a) for a, b in zip(self.usual, look, strict=True)))  # type: ignore[operator]
        self.views.add(look.descriptor)

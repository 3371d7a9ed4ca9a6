"""What a detector's boxes say of the track. They never move it: identity stays with the model."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.candidates.candidate import Candidate, Situation
from ssi_tdt_ros.tracking.management.extent import Extent, Framing
from ssi_tdt_ros.tracking.management.tracklets import Tracklets, overlaps
from ssi_tdt_ros.tracking.management.trail import Moment, Trail
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

MOST_USED = 64  # boxes of a message
DUPLICATE_ABOVE = 0.7  # IoU
ON_IT, CLEAR_OF_IT = 0.45, 0.15  # IoU with the box
STALE_AFTER = 1.5  # seconds without a message: the detector has stopped
LONGEST_STEP = 0.2  # seconds that one message can speak for
CANDIDATE_SPREAD = 0.3  # sizes, and as many more for each second of its age
TRIED_AT_ONCE = 4
SIDE_TRUST = np.array([0.8, 1.0, 0.6, 1.0])  # across, down, width, height: limbs swing sideways
SIZE_TRUST = 0.6  # of a new box's height


class Verdict(NamedTuple):
    """As in Evidence."""

    undetected: float = 0.0
    deserted: float = 0.0  # and that for a second or more, or while the target's is elsewhere
    stranger: float = 0.0
    overlap: float = 0.0


class Detections:
    def __init__(self, parameters: Parameters, extent: Extent, trail: Trail) -> None:
        self._p, self._extent, self._trail = parameters, extent, trail
        self._tracklets, self._framing = Tracklets(parameters), Framing(parameters)
        self._stamp = self._arrived = -math.inf
        self._interval = 0.1  # seconds between messages
        self._hits = self._chances = 0.0  # while TRACKING
        self._pending = 0
        self._trust = 0.0  # stays 0 for a target that this detector does not see
        self._misses = self._missed = 0.0  # messages and seconds since one was on the box
        self._stranger = self._owned = 0.0
        self._untried: list[int] = []
        self._others: list[int] = []

    @property
    def _weight(self) -> float:
        return self._trust if self._trail.stamp - self._arrived < STALE_AFTER else 0.0

    @property
    def _hit_rate(self) -> float:
        return self._hits / (self._chances + 1)

    def take(self, rows: Array, then: Moment) -> None:
        """Rows of x, y, w, h, score, found in the frame of that moment."""
        if then.stamp < self._stamp + 1e-3:  # a repeat, or overtaken
            return
        seconds = min(then.stamp - self._stamp, 0.5 if self._stamp > -math.inf else 0.1)
        self._stamp, self._arrived = then.stamp, self._trail.stamp
        self._interval += (seconds - self._interval) / 2
        rows = _distinct(rows, then.pose)
        places = (rows[:, :2] + rows[:, 2:4] / 2) @ np.array([1, 1j])
        seen = self._tracklets.link(places - then.camera, rows[:, 2:4], then.stamp)
        ious = overlaps(places, rows[:, 2], rows[:, 3], self._framing.theirs(then.pose))
        if then.stretch == self._trail.stretch:
            self._stranger = _strangeness(seen, ious)
            self._owned = float(seen["own"][ious > ON_IT].max(initial=0))
            self._weigh_support(seen, ious, then, seconds)
            self._fit(seen, ious, then, seconds)
        if then.is_sure:
            self._label(seen, ious, seconds)
        distances = np.abs(places - then.pose.centre) / then.pose.size
        order = (3 * (seen["other"] - seen["own"]) + np.log1p(distances)).argsort(kind="stable")
        self._untried = order[ious[order] < DUPLICATE_ABOVE].tolist()
        known = self._tracklets.all
        is_near = np.abs(known["place"] + then.camera - then.pose.centre) < 4 * then.pose.size
        is_large = known["h"] > 0.7 * then.pose.h  # a smaller one is behind the target
        self._others = np.flatnonzero((known["other"] > 0.5) & is_near & is_large).tolist()

    def verdict(self, pose: Pose, is_new: bool) -> Verdict:
        """On a match of the thing that has been followed, or on a new one."""
        if not (weight := self._weight):
            return Verdict()
        overlap = max(map(pose.covered_by, self.others()), default=0.0)
        lasted = ramp(self._missed, self._p.deserted_after / 2, self._p.deserted_after)
        if is_new:
            undetected, stranger = self._on_new(pose)
        else:
            # A detector that often misses the target has to miss it more often in a row.
            surprise = -self._misses * math.log(1.001 - self._hit_rate)
            undetected = ramp(surprise, 1, self._p.miss_patience) * ramp(
                self._missed, 0, self._p.missed_after
            )
            stranger = max(self._stranger, ramp(overlap, 0.5, 0.9) * (1 - self._owned))
        # Links fail where boxes are often missing, or seldom come.
        linked = weight * ramp(self._hit_rate, 0.45, 0.7) * ramp(self._interval, 0.45, 0.2)
        linked *= ramp(self._hits, 1, 6)
        return Verdict(
            linked * undetected,
            linked * undetected * max(lasted, stranger),
            linked * stranger,
            linked * overlap,
        )

    def jump(self, pose: Pose) -> None:
        """The box has gone to another thing."""
        undetected, self._stranger = self._on_new(pose)
        self._misses, self._missed = undetected * self._misses, undetected * self._missed

    def others(self) -> list[Pose]:
        """Where those near the target are now that are known not to be it."""
        return [self._pose(index) for index in self._others] if self._weight else []

    def propose(self, situation: Situation) -> Iterator[Candidate]:
        if situation.search_interval == math.inf or not self._weight:
            return
        count = 1 if situation.search_interval else TRIED_AT_ONCE
        tried, self._untried = self._untried[:count], self._untried[count:]
        for index in tried:
            pose, home = self._framing.ours(self._pose(index)), situation.home
            # A detector's widths are rough, and the filter knows only its own aspect.
            growth = SIZE_TRUST * math.log(pose.h / home.box.h)
            spread = CANDIDATE_SPREAD * (1 + 3 * (self._trail.stamp - self._stamp))
            yield Candidate(home.at(pose.x, pose.y).reshaped(growth), spread)

    def forget(self) -> None:
        self._tracklets.forget()
        self._stranger = self._misses = self._missed = 0.0
        self._untried, self._others = [], []

    def _on_new(self, pose: Pose) -> tuple[float, float]:
        known, box = self._tracklets.all, self._framing.theirs(Pose.of(pose.box))
        places = self._tracklets.places(self._trail.stamp) + self._trail.camera
        ious = overlaps(places, known["w"], known["h"], box)
        return ramp(float(ious.max(initial=0)), 0.3, 0.1), _strangeness(known, ious)

    def _weigh_support(self, seen: Array, ious: Array, then: Moment, seconds: float) -> None:
        iou = float(ious.max(initial=0))
        lack = ramp(iou, self._p.support_above, CLEAR_OF_IT)
        self._misses = lack * (self._misses + 1)
        self._missed = lack * (self._missed + min(seconds, LONGEST_STEP))
        if then.is_tracking:
            kept = math.exp(-seconds / self._p.trust_memory)
            # A box that has left the target is no fault of the detector's.
            hit = max(float(iou > ON_IT), float(seen["own"].max(initial=0)) * self._trust)
            # Misses count against the detector only once it has the target again.
            self._pending, self._trust = self._pending + 1, kept**0.3 * self._trust
            if hit > 0.5:
                kept **= self._pending
                self._hits = kept * self._hits + hit
                self._chances = kept * self._chances + min(
                    self._pending, self._p.trust_memory / seconds
                )
                self._pending, self._trust = 0, max(self._trust, ramp(self._hit_rate, 0.2, 0.6))

    def _label(self, seen: Array, ious: Array, seconds: float) -> None:
        """While the track is sure, the box on it is the target's and those clear of it are not."""
        if not self._trust or ious.max(initial=0) < ON_IT:
            return
        # What contradicts earlier labels may be a switch, so it counts for less.
        rate = max(share(seconds, self._p.label_time), 1 / self._chances) * (1 - self._stranger / 2)
        best, clear, own, other = ious.argmax(), ious < CLEAR_OF_IT, seen["own"], seen["other"]
        own[best] += rate * (1 - own[best])
        other[best] *= 1 - rate
        other[clear] += rate * (1 - other[clear])
        own[clear] *= 1 - rate

    def _fit(self, seen: Array, ious: Array, then: Moment, seconds: float) -> None:
        belief = seen["own"] - seen["other"]
        merits = ious * (1 + belief / 2)
        *_, second, best = np.sort(np.r_[0, 0, merits]).tolist()
        if best < self._p.support_above + 0.05 or belief[index := merits.argmax()] < -0.5:
            return
        place, _, w, h, *_ = seen[index].item()
        place += then.camera
        error = self._framing.error(then, Pose(place.real, place.imag, w, h))
        gain = min(share(seconds, self._p.fit_time), 0.4) * self._trust * ramp(second, 0.5, 0.2)
        self._extent.correct(error, then.fitted, gain * SIDE_TRUST)

    def _pose(self, index: int) -> Pose:
        place, velocity, w, h, seen, *_ = self._tracklets.all[index].item()
        place += (self._trail.stamp - seen) * velocity + self._trail.camera
        return Pose(place.real, place.imag, w, h)


def _strangeness(tracklets: Array, ious: Array) -> float:
    """How surely the box is on another's tracklet, or the target's is somewhere else."""
    if not len(tracklets):
        return 0.0
    on = np.minimum(np.maximum(4 * ious - 0.8, 0), 1) * (ious / max(ious.max(), 1e-6)) ** 3
    on /= max(on.sum(), 1)
    elsewhere = tracklets["own"] * np.minimum(np.maximum(1.75 - 5 * ious, 0), 1)
    against = max(on @ tracklets["other"], elsewhere.max()) - on @ tracklets["own"]
    return ramp(float(against), 0.4, 1)


def _distinct(rows: Array, near: Pose) -> Array:
    """Without duplicates, and without the farthest if they are very many."""
    if len(rows) > MOST_USED:
        distances = np.hypot(*(rows[:, :2] + rows[:, 2:4] / 2 - near[:2]).T)
        rows = rows[distances.argsort(kind="stable")[:MOST_USED]]
    ranks = rows[:, 4].argsort(kind="stable").argsort() + 1.0  # scores may be of any sign
    kept = cv2.dnn.NMSBoxes(rows[:, :4].tolist(), ranks.tolist(), 0, DUPLICATE_ABOVE)
    distinct: Array = rows[np.array(kept, int).ravel()]
    return distinct

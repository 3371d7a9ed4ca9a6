"""A detector's boxes. They feed the table of tracks and fit the box, but never move the track."""

import math

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.extent import Extent, Framing
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.tracks import MOST_KEPT, Observation, Tracks
from ssi_tdt_ros.tracking.trail import Moment, Trail

DUPLICATE_ABOVE, ON_IT, SUPPORTS, CLEAR_OF_IT = 0.7, 0.45, 0.3, 0.15  # IoU
STALE_AFTER = 1.5  # seconds without a message: the detector has stopped
LONGEST_STEP = 0.2  # seconds that one message can speak for
TRUSTED_FROM = 0.2, 0.6  # the share of its messages that find the target
SIDE_TRUST = np.array([0.8, 1.0, 0.6, 1.0])  # across, down, width, height: limbs swing sideways
LARGEST_GAIN = 0.4  # of one box on the extent


class Trust:
    """How often a detector finds the target, while that is TRACKING."""

    def __init__(self, p: Parameters) -> None:
        self._p = p
        self._hits = self._chances = self._pending = 0.0  # messages

    @property
    def value(self) -> float:
        return ramp(self._hits / (self._chances + 1), *TRUSTED_FROM)

    def count(self, iou: float, is_tracking: bool, seconds: float) -> None:
        self._pending += is_tracking
        # A box that has left the target is no fault of the detector's, so its misses count against
        # it only once it has the target again.
        if is_tracking and iou > ON_IT:
            kept = math.exp(-self._pending * seconds / self._p.trust_memory)
            self._hits, self._chances = kept * self._hits + 1, kept * self._chances + self._pending
            self._pending = 0


class Detections:
    def __init__(self, tracks: Tracks, extent: Extent, trail: Trail, p: Parameters) -> None:
        self._p, self._tracks, self._extent, self._trail = p, tracks, extent, trail
        self._framing, self._trust = Framing(p), Trust(p)
        self._stamp = self._arrived = -math.inf
        self._support = self._missed = 0.0  # the last one's IoU; seconds since one was on the box

    @property
    def trust(self) -> float:
        """0 for a target that this detector does not see, and for one that has stopped."""
        is_alive = self._trail.stamp - self._arrived < STALE_AFTER
        return is_alive * self._trust.value

    def take(self, rows: Array, then: Moment) -> None:
        """Rows of x, y, w, h, score, found in the frame of that moment."""
        if then.stamp < self._stamp + 1e-3:  # a repeat, or overtaken
            return
        seconds = min(then.stamp - self._stamp, LONGEST_STEP)
        self._stamp, self._arrived = then.stamp, self._trail.stamp
        theirs = [Pose.of(Box(*row)) for row in _distinct(rows, then.pose)[:, :4].tolist()]
        poses = [self._framing.ours(each) for each in theirs]
        ious = [then.pose.overlap(each) for each in poses]
        *_, second, best = sorted([0.0, 0.0, *ious])
        if then.stretch == self._trail.stretch:
            self._count(best, then, seconds)
        if not self.trust:
            return
        moved = self._trail.camera - then.camera
        seen = [Observation(each.at(each.x + moved.real, each.y + moved.imag)) for each in poses]
        tracks = self._tracks.report(seen, self._trail.stamp - then.stamp)
        for track, iou in zip(tracks, ious, strict=True):
            if then.is_sure and best > ON_IT and (iou == best or iou < CLEAR_OF_IT):
                self._tracks.label(track, iou == best, seconds)
        if then.stretch == self._trail.stretch and best > SUPPORTS:
            index = ious.index(best)
            gain = min(share(seconds, self._p.fit_time), LARGEST_GAIN) * self.trust
            gain *= ramp(second, ON_IT, CLEAR_OF_IT) * (not tracks[index].has_parted)
            self._extent.correct(
                self._framing.error(then, theirs[index]), then.fitted, gain * SIDE_TRUST
            )

    def support(self, pose: Pose, is_new: bool) -> tuple[float, float, float]:
        """As in Evidence: detected, undetected and deserted."""
        if not (trust := self.trust):
            return 0.0, 0.0, 0.0
        iou, missed = self._support, self._missed
        if is_new:
            reported = (t.pose.overlap(pose) for t in self._tracks.all if t.observed < STALE_AFTER)
            iou, missed = max(reported, default=0.0), 0.0
        lack = ramp(iou, SUPPORTS, CLEAR_OF_IT)
        return trust * iou, trust * lack, trust * ramp(missed, 0, self._p.deserted_after)

    def jump(self, pose: Pose) -> None:
        """The box has gone to another thing."""
        self._support, self._missed = self.support(pose, True)[0], 0.0

    def _count(self, iou: float, then: Moment, seconds: float) -> None:
        self._support = iou
        self._missed = ramp(iou, SUPPORTS, CLEAR_OF_IT) * (self._missed + seconds)
        self._trust.count(iou, then.is_tracking, seconds)


def _distinct(rows: Array, near: Pose) -> Array:
    """Without duplicates, and without the farthest if they are very many."""
    distances = np.hypot(*(rows[:, :2] + rows[:, 2:4] / 2 - near[:2]).T)
    rows = rows[distances.argsort(kind="stable")[: 2 * MOST_KEPT]]
    ranks = rows[:, 4].argsort(kind="stable").argsort() + 1.0  # scores may be of any sign
    kept = cv2.dnn.NMSBoxes(rows[:, :4].tolist(), ranks.tolist(), 0, DUPLICATE_ABOVE)
    distinct: Array = rows[np.sort(np.array(kept, int).ravel())[: MOST_KEPT - 4]]
    return distinct

"""The network's say: how far the target reaches, and where it has gone while its look changed.

It cannot tell look-alikes apart. So it starts from the last sure box, and vouches only for what it
has followed from there without a break.
"""

import math
from collections.abc import Iterator

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.candidates.candidate import Candidate, Situation
from ssi_tdt_ros.tracking.candidates.nanotrack import EXEMPLAR, load_network
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.management.extent import misfit
from ssi_tdt_ros.tracking.management.tracklets import overlaps
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp

REACH = 0.55  # sizes, of the prior on its place
RESHAPING = 0.55  # what a logarithm of change in a side costs
BROKEN_BELOW = 0.3


class BoxModel:
    def __init__(self, folder: str, picture: Picture, pose: Pose, parameters: Parameters) -> None:
        self._network, self._p = load_network(folder), parameters
        self._exemplar = self._network.features(picture, pose, EXEMPLAR)
        # Half of how it misses the first box is its own framing, and half the user's hand.
        self._bias = misfit(pose, self._box_near(picture, pose)[0]) / 2
        self.pose, self.chance = pose, 1.0
        self.is_fresh = False  # asked on this frame
        self._unbroken, self._asked = 1.0, 0.0

    def see(
        self,
        picture: Picture,
        ours: Pose,
        moved: complex,
        stamp: float,
        is_sure: bool,
        is_weak: bool,
    ) -> None:
        """`ours` is the upright box expected now, and `moved` how far that is from the last."""
        p, since = self._p, stamp - self._asked
        is_free = self._unbroken > BROKEN_BELOW and not is_sure
        centre = self.pose.centre + moved
        self.pose = self.pose.at(centre.real, centre.imag) if is_free else ours
        self.is_fresh = since > p.model_interval / (3 if is_weak and is_free else 1)
        if self.is_fresh:
            found, self.chance = self._box_near(picture, self.pose)
            self._unbroken = 1.0 if is_sure else self._unbroken * math.exp(-since / p.model_memory)
            self._unbroken *= self._belief * ramp(found.overlap(self.pose), 0.15, 0.35)
            self.pose, self._asked = found, stamp

    def misfit(self, ours: Pose) -> Array:
        """Of an upright box; zero as far as the network doubts, or means another thing."""
        trust = ramp(self.chance, 0.5, 0.8) * ramp(self.pose.overlap(ours), 0.1, 0.25)
        error: Array = trust * (misfit(ours, self.pose) - self._bias)
        return error

    def disputes(self, ours: Pose) -> bool:
        return self._unbroken > BROKEN_BELOW and self.pose.overlap(ours) < self._p.dispute_below

    def vouches(self, pose: Pose) -> float:
        return self._unbroken * ramp(self.pose.overlap(Pose.of(pose.box)), 0.2, 0.45)

    def propose(self, situation: Situation) -> Iterator[Candidate]:
        if self.is_fresh and situation.search_interval < math.inf and self._belief > 0.5:
            yield Candidate(self.pose, 0.3)

    def forget(self) -> None:
        self._unbroken = 0.0

    @property
    def _belief(self) -> float:
        return ramp(self.chance, self._p.model_above - 0.2, self._p.model_above)

    def _box_near(self, picture: Picture, pose: Pose) -> tuple[Pose, float]:
        """Its box for the thing at this upright pose, and the chance that that is the exemplar."""
        found = self._network.boxes(self._exemplar, self._network.features(picture, pose), pose)
        off = np.abs(found.centres - pose.centre) / (REACH * pose.size)
        change = np.abs(np.log(found.w / pose.w)) + np.abs(np.log(found.h / pose.h))
        merits = found.chances * np.exp(-off * off / 2 - RESHAPING * change)
        best = int(merits.argmax())
        # Several places name the same thing, and their mean is steadier than one.
        same = overlaps(found.centres, found.w, found.h, found.pose(best))
        weights = (merits * same) ** 6 + 1e-30
        centre, w, h = (each @ weights / weights.sum() for each in found[:3])
        mean = Pose(float(centre.real), float(centre.imag), float(w), float(h))
        return mean, float(found.chances[best])

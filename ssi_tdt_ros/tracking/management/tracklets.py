"""A detector's boxes, linked from message to message, with whose each one is thought to be.

Links are soft: where two people meet, what was known of each is shared between them, and so says
nothing. Places are x + iy in the scene, that is less the camera's shift.
"""

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose

TRACKLET = np.dtype(
    [
        ("place", complex),
        ("velocity", complex),
        ("w", float),
        ("h", float),
        ("stamp", float),  # when it was last detected
        ("sightings", float),
        ("own", float),  # the belief that it is the target,
        ("other", float),  # and that it is not; the rest is unknown
    ]
)
UNLINKED = 0.03  # the affinity at which a box is as likely new as linked
MOST_KEPT = 128


class Tracklets:
    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self.all: Array = np.zeros(0, TRACKLET)

    def link(self, places: Array, sides: Array, stamp: float) -> Array:
        """Takes one message's boxes. Returns their tracklets, which are the first of `all`."""
        p, old = self._p, self.all
        old = old[stamp - old["stamp"] < p.tracklet_patience]
        new = np.zeros(len(places), TRACKLET)
        new["place"], (new["w"], new["h"]), new["stamp"] = places, sides.T, stamp
        if len(old) and len(new):
            unseen = np.maximum(stamp - old["stamp"], 0.01)
            miss = places[:, None] - old["place"] - unseen * old["velocity"]
            links = self._links(new, old, miss, unseen)
            for field in ("own", "other", "sightings"):
                new[field] = links @ old[field]
            rate = np.maximum(1 - np.exp(-unseen / p.course_memory), 1 / old["sightings"])
            new["velocity"] = (links * (old["velocity"] + rate * miss / unseen)).sum(axis=1)
            old = old[links.sum(axis=0) < 0.5]
        new["sightings"] += 1
        self.all = np.concatenate([new, old])[:MOST_KEPT]
        seen: Array = self.all[: len(new)]
        return seen

    def _links(self, new: Array, old: Array, miss: Array, unseen: Array) -> Array:
        """new × old chances, in which each takes at most one partner (Sinkhorn's scaling)."""
        size = np.sqrt(old["w"] * old["h"])
        drift = self._p.tracklet_drift * (1 + 3 / old["sightings"] ** 2)
        reach = self._p.tracklet_noise + drift * unseen
        growth = np.log(new["h"][:, None] / old["h"]) / (0.2 + 0.1 * unseen)
        affinity = np.exp(-(np.square(np.abs(miss) / (size * reach)) + np.square(growth)) / 2)
        affinity *= self._p.tracklet_noise / reach / UNLINKED**2
        columns = np.ones(len(old))
        for _ in range(6):
            rows = 1 / (affinity @ columns + 1)
            columns = 1 / (rows @ affinity + 1)
        links: Array = affinity * columns / (affinity @ columns + 1)[:, None]
        return links

    def places(self, stamp: float) -> Array:
        places: Array = self.all["place"] + (stamp - self.all["stamp"]) * self.all["velocity"]
        return places

    def forget(self) -> None:
        self.all = self.all[:0]


def overlaps(places: Array, w: Array, h: Array, pose: Pose) -> Array:
    """The IoU of each of these boxes with an upright pose."""
    apart = places - pose.centre
    across = np.minimum((w + pose.w) / 2 - np.abs(apart.real), np.minimum(w, pose.w))
    down = np.minimum((h + pose.h) / 2 - np.abs(apart.imag), np.minimum(h, pose.h))
    shared = np.maximum(across, 0) * np.maximum(down, 0)
    ious: Array = shared / (w * h + pose.w * pose.h - shared)
    return ious

"""The samples that no sure frame has labelled: the neighbours', and the frames of a doubt."""

from collections import deque

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.covariance import heat_kernel
from ssi_tdt_ros.learning.improvement import similarity_pulls
from ssi_tdt_ros.learning.learner import Learner, Unlabelled

KEPT = 8  # of each kind


class UnlabelledSamples:
    def __init__(self, width: float) -> None:
        self._width = width
        # Each is a sample and its descriptor.
        self.held: deque[tuple[Array, Array]] = deque(maxlen=KEPT)  # perhaps the target
        self.parted: deque[tuple[Array, Array]] = deque(maxlen=KEPT)  # on paths of their own

    def pulls(self, learner: Learner, usual_score: float, target: Array) -> Unlabelled | None:
        """For a round. What has parted is not the target, however much it resembles it."""
        if not (self.held or self.parted):
            return None
        samples, descriptors = map(np.array, zip(*self.held, *self.parted, strict=True))
        among, held = heat_kernel(descriptors, descriptors, self._width), len(self.held)
        to_target = heat_kernel(descriptors, target[None], self._width)[:, 0]
        to_others = among[:, held:].max(axis=1, initial=0)
        to_target[held:] = among[held:] = 0
        np.fill_diagonal(among, 0)
        scores = learner.signed_scores(samples, usual_score)
        return Unlabelled(
            samples, *similarity_pulls(scores, to_target, to_others, among, 0.5 / len(samples))
        )

    def label_held(self, target: Array) -> Array | None:
        """The doubt has ended on the target: the held sample that surely showed it, if any did."""
        if not self.held:
            return None
        samples, descriptors = zip(*self.held, strict=True)
        self.held.clear()
        distances = np.linalg.norm(np.array(descriptors) - target, axis=1)
        best: Array = samples[distances.argmin()]
        return best if distances.min() < self._width else None

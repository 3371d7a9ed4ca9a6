"""A bounded memory of labelled samples."""

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.graphs import squared_distances
from ssi_tdt_ros.learning.tensors import flat

TARGET_SLOTS = 24
OTHER_SLOTS = 100
FIRST_WEIGHT = 0.13  # the least that the first sample, the only certain one, ever weighs
OTHER_WEIGHT = 0.17
OTHER_DECAY = 0.96  # at each update
SOFT_LABEL = 0.15  # a sample labelled higher is a near miss, which may also score too low


class Memory:
    """Slots of samples, the target's first. A free slot weighs nothing."""

    def __init__(self, first: Array) -> None:
        size = TARGET_SLOTS + OTHER_SLOTS
        self.samples = np.zeros((size, *first.shape), np.float32)
        self.labels = (np.arange(size) < TARGET_SLOTS).astype(np.float32)
        self._weights = np.zeros(size, np.float32)
        self._usefulness = np.full(OTHER_SLOTS, -np.inf, np.float32)
        self._target_gram = np.zeros((TARGET_SLOTS, TARGET_SLOTS), np.float32)
        self._added = 1
        self._put_target(0, first, 1.0)

    @property
    def weights(self) -> Array:
        weights = self._weights.copy()
        weights[0] = max(weights[0], FIRST_WEIGHT)
        return weights

    def most_useful(self, others: int) -> Array:
        """The slots in use of all target samples, and of at most this many others."""
        best = TARGET_SLOTS + np.argsort(-self._usefulness, kind="stable")[:others]
        slots = np.r_[np.arange(TARGET_SLOTS), best]
        used: Array = slots[self.weights[slots] > 0]
        return used

    def add_target(self, sample: Array, rate: float) -> list[int]:
        """Returns the slots that changed. When all are taken, the two most alike merge."""
        self._added += 1
        rate = max(rate, 1 / self._added)
        weights = self._weights[:TARGET_SLOTS]
        weights *= 1 - rate
        np.maximum(weights, 1e-6 * (weights > 0), out=weights)  # denormal floats are slow
        if self._added <= TARGET_SLOTS:
            self._put_target(self._added - 1, sample, rate)
            return [self._added - 1]
        pair_weights = weights * weights[:, None] / (weights + weights[:, None])
        cost = squared_distances(self._target_gram) * np.sqrt(pair_weights)
        np.fill_diagonal(cost, np.inf)
        cost[0] = cost[:, 0] = np.inf
        kept, freed = divmod(int(cost.argmin()), TARGET_SLOTS)
        total = weights[kept] + weights[freed]
        merged = (weights[kept] * self.samples[kept] + weights[freed] * self.samples[freed]) / total
        self._put_target(kept, merged, total)
        self._put_target(freed, sample, rate)
        return [kept, freed]

    def add_others(self, samples: Array, labels: Array) -> list[int]:
        """They replace those that the classifier leans on least. Returns their slots."""
        replaced = np.argsort(self._usefulness, kind="stable")[: len(samples)]
        self._usefulness[replaced] = max(self._usefulness.max(), 0) / 2
        self._weights[TARGET_SLOTS:] *= OTHER_DECAY
        self._weights[self._weights < 1e-7] = 0
        slots = TARGET_SLOTS + replaced
        self.samples[slots], self.labels[slots], self._weights[slots] = (
            samples,
            labels,
            OTHER_WEIGHT,
        )
        return list(slots)

    def note_use(self, coefficients: Array) -> None:
        """A background sample is of use while it pulls the score down."""
        pull = np.where(self.labels > SOFT_LABEL, np.abs(coefficients), -coefficients)
        self._usefulness = (self._usefulness + pull[TARGET_SLOTS:]) / 2

    def _put_target(self, slot: int, sample: Array, weight: float) -> None:
        self.samples[slot], self._weights[slot] = sample, weight
        products = flat(self.samples[:TARGET_SLOTS]) @ sample.ravel()
        self._target_gram[slot] = self._target_gram[:, slot] = products

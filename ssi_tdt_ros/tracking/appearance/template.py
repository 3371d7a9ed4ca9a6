"""A mean sample to fit the box's size by. The filter learns whatever size it is given."""

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.rates import share

FIRST_SHARE = 0.25  # the first box cannot have drifted


class Template:
    def __init__(self, first: Array, sample_memory: float) -> None:
        self._first, self._mean = first.ravel(), first.ravel().copy()
        self._memory = sample_memory / 2
        self._blend()

    def cosines(self, vectors: Array) -> Array:
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + 1e-6
        cosines: Array = vectors @ self._unit / lengths
        return cosines

    def learn(self, sample: Array, seconds: float) -> None:
        self._mean += share(seconds, self._memory) * (sample.ravel() - self._mean)
        self._blend()

    def anchor(self, sample: Array, rate: float) -> None:
        """A correction takes the first box's place."""
        self._first = sample.ravel()
        self._mean += rate * (self._first - self._mean)
        self._blend()

    def _blend(self) -> None:
        blend = self._mean + FIRST_SHARE * (self._first - self._mean)
        self._unit = blend / (np.linalg.norm(blend) + np.float32(1e-6))

"""What the target and its background look like, by region covariances alone."""

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.covariance import heat_kernel

BACKGROUND_KEPT = 12
RATE = 0.04
FIRST_SHARE = 0.6  # the first frame cannot have drifted
KERNEL_WIDTH = 0.5  # of the distance between target and background


class Likeness:
    def __init__(self, first: Array, background: Array) -> None:
        self.first, self._usual = first, first.copy()
        self._background = background[:BACKGROUND_KEPT].copy()
        self._seen = 1
        self._measure()

    def __call__(self, descriptors: Array) -> Array:
        """1 for the target itself; about ½ for what differs from it as much as background does."""
        likeness: Array = self._gap / (self._gap + self._distances(descriptors))
        return likeness

    def similarities(self, descriptors: Array) -> tuple[Array, Array, Array]:
        """S to the target, to the nearest background, and among the descriptors themselves."""
        width = KERNEL_WIDTH * self._gap
        target = heat_kernel(descriptors, np.stack([self.first, self._usual]), width)
        among = heat_kernel(descriptors, descriptors, width)
        np.fill_diagonal(among, 0)
        return (
            target.mean(axis=1),
            heat_kernel(descriptors, self._background, width).max(axis=1),
            among,
        )

    def learn_target(self, descriptor: Array) -> None:
        self._seen += 1
        self._usual += max(RATE, 1 / self._seen) * (descriptor - self._usual)
        self._measure()

    def learn_background(self, descriptor: Array) -> None:
        """It takes the place of the oldest."""
        self._background = np.concatenate([self._background[1:], descriptor[None]])
        self._measure()

    def _measure(self) -> None:
        self._target = self._usual + FIRST_SHARE * (self.first - self._usual)
        self._gap = max(float(self._distances(self._background).mean()), 1e-3)

    def _distances(self, descriptors: Array) -> Array:
        distances: Array = np.sqrt(np.square(descriptors - self._target).sum(axis=-1))
        return distances

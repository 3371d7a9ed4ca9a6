"""What one sensor shows where it showed nothing a moment ago. That may be walking."""

from collections import deque

import numpy as np
from scipy.spatial import KDTree

from ssi_tdt_ros.arrays import Array

A_MOMENT = 0.4  # seconds
SAME_THING = 0.15  # metres: more than noise, and less than a slow walker goes in that time
READINGS_KEPT = 64


class Newcomers:
    def __init__(self) -> None:
        self.points: Array = np.zeros(0, complex)  # on the ground
        self._past: deque[tuple[float, Array, Array]] = deque(maxlen=READINGS_KEPT)

    def see(self, points: Array, taken: float) -> None:
        pairs = np.c_[points.real, points.imag]
        while len(self._past) > 1 and taken - self._past[1][0] >= A_MOMENT:
            self._past.popleft()
        old = KDTree(self._past[0][1] if self._past else pairs)
        gaps = old.query(pairs, distance_upper_bound=SAME_THING)[0]
        self._past.append((taken, pairs, points[np.isinf(gaps)]))
        # One foot lands where the other has been, so a single reading may show nothing new.
        lately = (new for when, _, new in self._past if taken - when < A_MOMENT / 2)
        self.points = np.concatenate([*lately])

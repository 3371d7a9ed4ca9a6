"""One target's distance over the ground. Where its sources disagree, the nearest counts.

The box is a witness to each of them: once its size and its feet have been seen at a known
distance, they tell the distance themselves.
"""

import math

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.locator import Sight
from ssi_tdt_ros.tracking.rates import share

SIZE_ERROR, FEET_ERROR = 1.35, 1.08  # ratios within which a witness agrees
SIZE_MEMORY = 8.0  # seconds
FIRST_FRAMES = 5
LEAST_DROP = 0.1  # the slope down to feet that are worth measuring
A_STEP, STEP_WEIGHT = 0.1, 0.3  # the logarithm of a change of that slope; of what it then shows
BODY = 0.35  # metres from the nearest of someone's legs to the farthest


class Ranger:
    def __init__(self) -> None:
        # Metres: its width, its height, and the camera's height above its feet.
        self._extents: Array = np.full(3, np.nan)
        self._learnt_at: Array = np.ones(3)
        self._frames = 0

    def legs(self, sight: Sight, hits: Array, expected: float | None) -> float | None:
        """Of the nearest thing in a scan that is in the box's direction, and about as far as
        another source has it, or else its size. `hits` are from the camera."""
        ranges = np.abs(hits[np.abs(np.angle(hits / sight.ground)) < sight.half_width])
        if expected := expected or (self._frames and self._by_size(sight)):
            ranges = ranges[np.abs(np.log(ranges / expected)) < math.log(SIZE_ERROR)]
        return float(ranges[ranges < ranges.min() + BODY].mean()) if len(ranges) else None

    def measured(self, sight: Sight, metres: float, seconds: float) -> float:
        """By depth or a scan, which may be of the wall behind, or of a while ago."""
        nearest = min(metres, SIZE_ERROR * self._by_size(sight)) if self._frames else metres
        self._learn(sight, metres, share(seconds, SIZE_MEMORY))
        return nearest

    def by_height(self, sight: Sight, metres: float) -> float:
        """Someone who crouches seems to leave, but their feet stay. So only steps teach."""
        by_feet = self._witnesses(sight)[2]
        nearest = float(np.fmin(metres, FEET_ERROR * by_feet))
        measures = _measures(sight)
        change = np.abs(np.log(measures / self._learnt_at))
        has_stepped = change[1 if math.isnan(by_feet) else 2] > A_STEP
        if has_stepped or self._frames < FIRST_FRAMES:
            self._learn(sight, nearest, STEP_WEIGHT)
        return nearest

    def by_box(self, sight: Sight) -> float | None:
        """For a target that the frame cuts."""
        return float(np.nanmin(self._witnesses(sight))) if self._frames else None

    def _by_size(self, sight: Sight) -> float:
        return math.sqrt(self._witnesses(sight)[:2].prod())

    def _witnesses(self, sight: Sight) -> Array:
        distances: Array = self._extents / _measures(sight)
        return distances

    def _learn(self, sight: Sight, metres: float, rate: float) -> None:
        self._frames, self._learnt_at = self._frames + 1, _measures(sight)
        seen = metres * self._learnt_at
        old = np.where(np.isnan(self._extents), seen, self._extents)
        rate = max(rate, 1 / self._frames) if self._frames <= FIRST_FRAMES else rate
        self._extents = old + rate * np.nan_to_num(seen - old)


def _measures(sight: Sight) -> Array:
    """Each falls as one over the distance."""
    shows_feet = -sight.bottom > LEAST_DROP and not sight.is_bottom_cut
    sides = 2 * math.tan(min(sight.half_width, 1.0)), sight.top - sight.bottom
    return np.array([*np.maximum(sides, 1e-6), -sight.bottom if shows_feet else math.nan])

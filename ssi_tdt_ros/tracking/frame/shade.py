"""The light on the target alone, as when it goes through a door or into a shadow."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

CORE = 0.5, 0.8  # of the box's shorter side, and of its longer one
BLOCKS, BLOCK = (3, 6), 6  # along those; pixels
RANKS = [3, 9, 14]  # of the blocks' changes: the few beyond may be limbs or background
BLACK = 4.0  # levels: noise has no colour
NOISE = 0.04  # of a logarithm


class Shade:
    """Light changes all its parts by one factor. A turn, a cover or a stranger does not."""

    def __init__(self, pose: Pose, parameters: Parameters) -> None:
        self._p, self._order = parameters, 1 if pose.h > pose.w else -1
        self._usual: Array | None = None

    def forget(self) -> None:
        """The box has been put on something that may have other colours."""
        self._usual = None

    def brightening(self, picture: Picture, pose: Pose, seconds: float, learns: bool) -> Array:
        """The logarithm of each channel's gain that is now to be undone."""
        p, colours = self._p, self._colours(picture, pose)
        self._usual = colours if self._usual is None else self._usual
        changes = colours - self._usual
        low, gain, high = np.sort(changes, axis=0)[RANKS]
        size, spread = float(np.abs(gain).sum()) / 3, float((high - low).sum()) / 3
        is_clear = ramp(size / (spread + NOISE), p.shade_above, 2 * p.shade_above)
        gain = gain * is_clear * ramp(spread, 2 * p.shade_within, p.shade_within)
        self._usual += learns * share(seconds, p.shade_memory) * (changes - gain)
        step: Array = share(seconds, p.shade_time) * gain
        return step

    def _colours(self, picture: Picture, pose: Pose) -> Array:
        (columns, rows), (across, down) = BLOCKS[:: self._order], CORE[:: self._order]
        window = picture.window(pose, across, down, (BLOCK * rows, BLOCK * columns))
        blocks = cv2.resize(window, (columns, rows), interpolation=cv2.INTER_AREA)
        logarithms: Array = np.log(blocks.reshape(-1, 3) + BLACK)
        return logarithms

"""Whether anything has come up to a box at rest. Nothing covers it without crossing its rim."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp

SPAN, BLOCKS, BLOCK = 1.6, 10, 3  # box sides; of a side of that window; pixels
CHANGED = 3.0, 8.0  # levels by which the blocks of one side differ: from noise, and surely
SAME_PLACE = 0.5  # IoU


class Rim:
    """It is compared with the frame in which the rest began, so a slow cover adds up. It keeps
    its place in the image, so a box that wavers on a turning target changes nothing."""

    def __init__(self) -> None:
        self.change = 0.0  # from 0 to 1
        self._first: tuple[Pose, Array] | None = None

    def watch(self, picture: Picture, pose: Pose, is_resting: bool) -> None:
        if not is_resting:
            self._first, self.change = None, 0.0
        elif self._first is None or self._first[0].overlap(Pose.of(pose.box)) < SAME_PLACE:
            self._first, self.change = (place := Pose.of(pose.box), _sides(picture, place)), 0.0
        else:
            place, then = self._first
            gaps = np.abs(_sides(picture, place) - then).mean(axis=1)
            self.change = ramp(float(gaps.max()), *CHANGED)


def _sides(picture: Picture, pose: Pose) -> Array:
    """4 × numbers: the colours of the outermost blocks."""
    window = picture.window(pose, SPAN, SPAN, (BLOCKS * BLOCK,) * 2)
    blocks = cv2.resize(window, (BLOCKS, BLOCKS), interpolation=cv2.INTER_AREA)
    return np.array([blocks[0], blocks[-1], blocks[:, 0], blocks[:, -1]], np.float32).reshape(4, -1)

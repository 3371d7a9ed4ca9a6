"""What the camera did since the last frame: it moved, or changed its exposure or range."""

import math
from dataclasses import replace

import numpy as np

from ssi_tdt_ros.arrays import Array, median, quantiles
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.frame.thumbnail import Thumbnail
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import share

EXPOSURE_JUMP = 0.15  # log of the brightness ratio between two frames
EXPOSURE_MEMORY = 3.3  # seconds: the models learn the new exposure as its correction fades
MAX_GAIN = 4.0
RANGE_MEMORY = 0.65  # seconds
RANGE_SHARES = (0.005, 0.995)  # dead and hot pixels lie beyond these
MIN_RANGE = 16  # 16-bit counts


class CameraMotion:
    def __init__(self) -> None:
        self._last: Thumbnail | None = None
        self._exposure = 0.0
        self._range: Array | None = None
        self._target_range: Array = np.zeros(2)

    def see(
        self, picture: Picture, target: Box | None, seconds: float
    ) -> tuple[Picture, complex | None]:
        """The frame with its levels made steady, and how far its content has shifted, as x + iy.

        There is no shift if it has nothing in common with the frame before. `target` is given
        while it is surely seen.
        """
        now = picture.thumbnail
        before, self._last = self._last or now, now
        shift, is_new = (None, False) if before is now else now.since(before)
        jump = math.log((before.brightness + 1) / (now.brightness + 1)) if shift else 0.0
        self._exposure = self._exposure * math.exp(-seconds / EXPOSURE_MEMORY) + (
            jump if EXPOSURE_JUMP < abs(jump) < math.log(MAX_GAIN) else 0.0
        )
        if is_new:  # the correction was for another view
            self._exposure = 0.0
        if picture.pixels.is_deep:
            picture = self._stretched(picture, target, share(seconds, RANGE_MEMORY))
        elif abs(self._exposure) > 0.02:
            gain = math.exp(self._exposure)
            picture = replace(picture, gain=min(max(gain, 1 / MAX_GAIN), MAX_GAIN))
        x, y = shift or (0.0, 0.0)
        return picture, None if is_new else complex(x * picture.size[0], y * picture.size[1])

    def _stretched(self, picture: Picture, target: Box | None, rate: float) -> Picture:
        """The part of 16 bits in use, a small hot target included, spread over 8."""
        thumbnail = picture.thumbnail.grey
        middle = median(thumbnail)
        if target is not None:
            crop = picture.unlevelled(Pose.of(target), 1, 1, (16, 16))
            self._target_range = quantiles(crop, *RANGE_SHARES) - middle
        ends = np.r_[quantiles(thumbnail, *RANGE_SHARES) - middle, self._target_range]
        # About the median, so that the jumps of a thermal camera's offset cancel at once.
        found = np.array([ends.min(), ends.max()])
        self._range = found if self._range is None else self._range + rate * (found - self._range)
        gain = 255 / max(float(self._range[1] - self._range[0]), MIN_RANGE)
        return replace(picture, gain=gain, offset=-gain * (middle + float(self._range[0])))

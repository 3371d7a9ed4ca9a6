"""What has changed since the last frame, all over it: the view, the light, or the range in use."""

import math
from dataclasses import replace

import numpy as np

from ssi_tdt_ros.arrays import Array, median, quantiles
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.frame.thumbnail import Thumbnail
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

MAX_GAIN = 4.0
LEAST_CHANGE = 0.02  # the logarithm of a gain that is not worth applying
RANGE_MEMORY = 0.65  # seconds
RANGE_SHARES = (0.005, 0.995)  # dead and hot pixels lie beyond these
FOREIGN = 0.8, 0.4  # the likeness of two views: not at all, and wholly
MIN_RANGE = 16  # 16-bit counts


class Camera:
    def __init__(self, light_memory: float) -> None:
        self._last: Thumbnail | None = None
        self._home: Thumbnail | None = None  # in which the target was last sure
        self._light_memory = light_memory
        self._light: Array = np.zeros(3)  # the logarithm of each channel's gain
        self._is_deep = False
        self._range: Array | None = None
        self._target_range: Array = np.zeros(2)

    @property
    def foreign(self) -> float:
        """From 0, in the view in which the target was last sure, to 1 in quite another."""
        return ramp(self._last.likeness(self._home), *FOREIGN) if self._last and self._home else 1.0

    def see(
        self, picture: Picture, target: Box | None, seconds: float
    ) -> tuple[Picture, complex | None]:
        """The frame with its levels made steady, and how far its content has shifted, as x + iy.

        There is no shift if it has nothing in common with the frame before. `target` is given
        while it is surely seen.
        """
        now = picture.thumbnail
        before, self._last = self._last or now, now
        self._home = before if target else self._home
        shift, is_new = (None, False) if before is now else now.since(before)
        if (move := picture.move) is not None and before is not now:
            told = move.across / picture.size[0], move.down / picture.size[1]
            if now.bears_out(before, told, None if is_new else shift):
                shift, is_new = told, False
        x, y = shift or (0.0, 0.0)
        is_comparable = not (self._is_deep or picture.pixels.is_deep or before is now)
        self._is_deep = picture.pixels.is_deep
        # The models learn the new light as its correction fades. A new view has its own.
        self._light = self._light * math.exp(-seconds / self._light_memory) * (not is_new)
        if is_comparable and not is_new:
            self._light -= now.brightening(before, (x, y))
        if self._is_deep:
            picture = self._stretched(picture, target, share(seconds, RANGE_MEMORY))
        elif np.abs(self._light).max() > LEAST_CHANGE:
            picture = replace(
                picture, light=np.diag(np.exp(self._light).clip(1 / MAX_GAIN, MAX_GAIN))
            )
        return picture, None if is_new else complex(x * picture.size[0], y * picture.size[1])

    def undo(self, brightening: Array) -> None:
        """From the next frame on. It is the logarithm of each channel's gain."""
        if not self._is_deep:
            self._light = (self._light - brightening).clip(-math.log(MAX_GAIN), math.log(MAX_GAIN))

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

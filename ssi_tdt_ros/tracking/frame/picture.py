"""One frame, and windows cut from it. No step costs more on a larger frame."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.depth import check_depth, in_metres
from ssi_tdt_ros.camera.egomotion import Move
from ssi_tdt_ros.camera.messages import check_size
from ssi_tdt_ros.camera.pixels import Pixels, scaled
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.frame.thumbnail import Thumbnail
from ssi_tdt_ros.tracking.pose import Pose

FINEST_TARGET = 90  # pixels of a target's size that the tracker has a use for


def _pixels(image: Array) -> Pixels:
    """Without a copy, unless the pixels of a row lie apart."""
    if not isinstance(image, np.ndarray):
        raise InputError(f"an image is a NumPy array; got {type(image).__name__}")
    if (
        image.dtype not in (np.uint8, np.uint16)
        or image.shape[2:] not in ((), (1,), (3,), (4,))
        or image.ndim < 2
    ):
        raise InputError(
            f"an image is BGR or grey, uint8 or uint16; got {image.dtype} of shape {image.shape}"
        )
    check_size(image.shape[1], image.shape[0])
    if not (image[0].flags.c_contiguous and image.strides[0] >= image[0].nbytes):
        image = np.ascontiguousarray(image)
    if image.shape[2:] == (4,):
        return Pixels(image, cv2.COLOR_BGRA2BGR)
    return Pixels(image[..., 0] if image.shape[2:] == (1,) else image)


def window_to_frame(pose: Pose, across: float, down: float, shape: tuple[int, int]) -> Array:
    """3 × 3, from the pixels of a window as `Picture.window` cuts it."""
    rows, columns = shape
    u, v = across * pose.w / columns, down * pose.h / rows
    cos, sin = math.cos(pose.angle), math.sin(pose.angle)
    left, top = u * (columns - 1) / 2, v * (rows - 1) / 2
    x, y = pose.x - 0.5 - cos * left + sin * top, pose.y - 0.5 - sin * left - cos * top
    return np.array((cos * u, -sin * v, x, sin * u, cos * v, y, 0.0, 0.0, 1.0)).reshape(3, 3)


def inverse(matrix: Array) -> Array:
    """NumPy's takes several times as long on so small a one."""
    result: Array = cv2.invert(matrix)[1]
    return result


@dataclass(frozen=True)
class Picture:
    """The tracker sees light · (gain · pixels + offset), in 8 bits."""

    pixels: Pixels
    size: tuple[int, int]  # width and height as boxes count them; the pixels may be fewer
    depth: Array | None = None  # as `check_depth` takes it
    move: Move | None = None
    gain: float = 1.0
    offset: float = 0.0
    light: Array | None = None  # 3 × 3 on BGR, which undoes a change of the light

    @classmethod
    def of(
        cls, image: Array | Pixels, depth: Array | None = None, move: Move | None = None
    ) -> "Picture":
        pixels = image if isinstance(image, Pixels) else _pixels(image)
        if depth is not None:
            check_depth(depth, pixels.size)
        return cls(pixels, pixels.size, depth, move)

    @classmethod
    def copy_of(cls, image: Array, depth: Array | None = None) -> "Picture":
        cls.of(image, depth)  # refuses what is too large before it is copied
        return cls.of(image.copy(), None if depth is None else depth.copy())

    def for_target(self, size: float) -> "Picture":
        """Decoded as finely as a target of this size needs."""
        pixels = self.pixels.reduced_for(size / FINEST_TARGET)
        return self if pixels is self.pixels else replace(self, pixels=pixels)

    @cached_property
    def thumbnail(self) -> Thumbnail:
        """Made once for all the targets in this frame."""
        return Thumbnail(self.pixels)

    def reduced(self, factor: int) -> "Picture":
        """A copy to keep, with sides this many times shorter and no depth."""
        width, height = (max(side // factor, 1) for side in self.size)
        pixels = self.pixels.reduced_for(factor)
        return Picture(
            Pixels(pixels.resized((min(width, pixels.size[0]), min(height, pixels.size[1])))),
            self.size,
        )

    def window(self, pose: Pose, across: float, down: float, shape: tuple[int, int]) -> Array:
        """BGR of this shape, spanning `across` of the pose's widths and `down` of its heights."""
        window = self.levelled(self.unlevelled(pose, across, down, shape))
        window = window if window.ndim == 3 else cv2.cvtColor(window, cv2.COLOR_GRAY2BGR)
        return window if self.light is None else cv2.transform(window, self.light)

    def unlevelled(self, pose: Pose, across: float, down: float, shape: tuple[int, int]) -> Array:
        """That window in the frame's own bits and channels."""
        matrix = self._into(self.pixels.size, window_to_frame(pose, across, down, shape))
        return self.pixels.window(matrix, shape[::-1])

    def metres(self, pose: Pose, across: float, down: float, shape: tuple[int, int]) -> Array:
        """The depth at the middle of each cell of that window; NaN where there is no reading."""
        assert self.depth is not None
        matrix = self._into(self.depth.shape[::-1], window_to_frame(pose, across, down, shape))
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return in_metres(cv2.warpAffine(self.depth, matrix, shape[::-1], None, flags))

    def _into(self, size: tuple[int, ...], to_frame: Array) -> Array:
        """2 × 3, on to the pixels of an array of this size that covers the frame."""
        return scaled(to_frame, size[0] / self.size[0], size[1] / self.size[1])

    def levelled(self, part: Array) -> Array:
        if self.gain == 1 and part.dtype == np.uint8:
            return part
        result: Array = cv2.addWeighted(part, self.gain, part, 0, self.offset, dtype=cv2.CV_8U)
        return result

    def outside(
        self, pose: Pose, across: float, down: float, shape: tuple[int, int]
    ) -> Array | None:
        """Which cells of that window lie beyond the frame; None if none does."""
        width, height = self.size
        cos, sin, w, h = math.cos(pose.angle), math.sin(pose.angle), across * pose.w, down * pose.h
        x, y = pose.x - width / 2, pose.y - height / 2
        if (
            2 * abs(x) + abs(cos * w) + abs(sin * h) < width
            and 2 * abs(y) + abs(sin * w) + abs(cos * h) < height
        ):
            return None
        rows, columns = shape
        u = (np.arange(columns) - (columns - 1) / 2) * (w / columns)
        v = (np.arange(rows) - (rows - 1) / 2)[:, None] * (h / rows)
        mask: Array = (abs(x + cos * u - sin * v) > width / 2) | (
            abs(y + sin * u + cos * v) > height / 2
        )
        return mask

    def share_inside(self, box: tuple[float, float, float, float]) -> float:
        (x, y, w, h), (width, height) = box, self.size
        return (
            max(min(x + w, width) - max(x, 0), 0) * max(min(y + h, height) - max(y, 0), 0) / (w * h)
        )

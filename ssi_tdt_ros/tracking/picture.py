"""One frame, and windows cut from it. No step costs more on a larger frame."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.depth import check_depth, in_metres
from ssi_tdt_ros.camera.messages import check_size
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.thumbnail import Thumbnail


def checked_image(image: Array) -> Array:
    """The image as rows × columns, or × 3, without a copy where it is that already."""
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
    if image.ndim == 3:
        image = image[..., 0] if image.shape[2] == 1 else image[..., :3]
    return np.ascontiguousarray(image)


def window_to_frame(pose: Pose, across: float, down: float, shape: tuple[int, int]) -> Array:
    """3 × 3, from the pixels of a window as `Picture.window` cuts it."""
    rows, columns = shape
    u, v = across * pose.w / columns, down * pose.h / rows
    cos, sin = math.cos(pose.angle), math.sin(pose.angle)
    left, top = u * (columns - 1) / 2, v * (rows - 1) / 2
    return np.array(
        [
            [cos * u, -sin * v, pose.x - 0.5 - cos * left + sin * top],
            [sin * u, cos * v, pose.y - 0.5 - sin * left - cos * top],
            [0, 0, 1],
        ]
    )


@dataclass(frozen=True)
class Picture:
    """The tracker sees gain · pixels + offset, in 8 bits."""

    pixels: Array
    size: tuple[int, int]  # width and height as boxes count them; the pixels may be fewer
    depth: Array | None = None  # as `check_depth` takes it
    gain: float = 1.0
    offset: float = 0.0

    @classmethod
    def of(cls, image: Array, depth: Array | None = None) -> "Picture":
        pixels = checked_image(image)
        size = pixels.shape[1], pixels.shape[0]
        if depth is not None:
            check_depth(depth, size)
        return cls(pixels, size, depth)

    @cached_property
    def thumbnail(self) -> Thumbnail:
        """Made once for all the targets in this frame."""
        return Thumbnail(self.pixels)

    def reduced(self, factor: int) -> "Picture":
        """A copy to keep, with sides this many times shorter and no depth."""
        height, width = (max(side // factor, 1) for side in self.pixels.shape[:2])
        return Picture(cv2.resize(self.pixels, (width, height)), self.size)

    def window(self, pose: Pose, across: float, down: float, shape: tuple[int, int]) -> Array:
        """BGR of this shape, spanning `across` of the pose's widths and `down` of its heights."""
        matrix = self._into(self.pixels, window_to_frame(pose, across, down, shape))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        window = cv2.warpAffine(self.pixels, matrix, shape[::-1], None, flags, cv2.BORDER_REPLICATE)
        window = self.levelled(window)
        result: Array = window if window.ndim == 3 else cv2.cvtColor(window, cv2.COLOR_GRAY2BGR)
        return result

    def metres(self, pose: Pose, across: float, down: float, shape: tuple[int, int]) -> Array:
        """The depth at the middle of each cell of that window; NaN where there is no reading."""
        assert self.depth is not None
        matrix = self._into(self.depth, window_to_frame(pose, across, down, shape))
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return in_metres(cv2.warpAffine(self.depth, matrix, shape[::-1], None, flags))

    def _into(self, array: Array, to_frame: Array) -> Array:
        """2 × 3, on to the pixels of an array that covers the frame."""
        matrix = to_frame[:2]
        if array.shape[1::-1] != self.size:
            zoom = np.divide(array.shape[1::-1], self.size)
            matrix = matrix * zoom[:, None]
            matrix[:, 2] += (zoom - 1) / 2
        return matrix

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

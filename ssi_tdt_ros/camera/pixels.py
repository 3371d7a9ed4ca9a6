"""A frame as it came. Of a large one, only what is read is converted."""

from collections.abc import Callable, Sequence
from functools import cached_property

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array

LARGE = 1920 * 1200  # pixels: up to here, converting them all costs less than reading planes
SPARSE = 16  # pixels between samples, from which blending them only costs cache misses
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
# BT.601, as cv2.cvtColor has it, from Y, U and V.
_YUV = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_YUV_TO_BGR = np.c_[_YUV, -_YUV @ (16, 128, 128)]

Plane = tuple[Array, tuple[int, int]]  # and the frame's pixels that one of its own spans


class Pixels:
    """Rows × columns [× channels] of 8 or 16 bits. `to_bgr` reorders the channels."""

    def __init__(self, samples: Array, to_bgr: int | None = None) -> None:
        self._samples, self._to_bgr = samples, to_bgr
        self.size = samples.shape[1], samples.shape[0]
        self.is_deep = samples.dtype == np.uint16
        self.nbytes = samples.nbytes

    @cached_property
    def array(self) -> Array:
        """All of it, in BGR or grey."""
        return self._converted(self._samples)

    def window(self, matrix: Array, size: tuple[int, int]) -> Array:
        """BGR or grey. The matrix leads from its pixels to these, whose rim is repeated."""
        return self._converted(_warped(self._samples, matrix, size))

    def resized(self, size: tuple[int, int]) -> Array:
        """BGR or grey, with no smoothing."""
        is_sparse = self.size[0] > SPARSE * size[0]
        method = cv2.INTER_NEAREST_EXACT if is_sparse else cv2.INTER_LINEAR
        return self._converted(cv2.resize(self._samples, size, interpolation=method))

    def reduced_for(self, factor: float) -> "Pixels":
        """Ready to be read, where sides this many times shorter would do."""
        return self

    def _converted(self, samples: Array) -> Array:
        result: Array = samples if self._to_bgr is None else cv2.cvtColor(samples, self._to_bgr)
        return result


class Planes(Pixels):
    """YUV or a mosaic."""

    def __init__(
        self,
        size: tuple[int, int],
        planes: Sequence[Plane],
        mix: Array,
        whole: Callable[[], Array],
    ) -> None:
        """`mix` leads from all the planes' channels, and a one, to BGR."""
        self.size, self._planes, self._mix, self._whole = size, planes, mix, whole
        self.is_deep = planes[0][0].dtype == np.uint16
        self.nbytes = 3 * size[0] * size[1] * planes[0][0].itemsize

    @cached_property
    def array(self) -> Array:
        return self._whole()

    def window(self, matrix: Array, size: tuple[int, int]) -> Array:
        return self._mixed(
            [_warped(plane, scaled(matrix, 1 / x, 1 / y), size) for plane, (x, y) in self._planes]
        )

    def resized(self, size: tuple[int, int]) -> Array:
        nearest = cv2.INTER_NEAREST_EXACT
        return self._mixed([cv2.resize(p, size, interpolation=nearest) for p, _ in self._planes])

    def _mixed(self, parts: list[Array]) -> Array:
        used = np.flatnonzero(self._mix[:, :-1].any(axis=0)).tolist()
        picked = np.empty((*parts[0].shape[:2], len(used)), parts[0].dtype)
        cv2.mixChannels(
            parts, [picked], [at for pair in zip(used, range(4), strict=False) for at in pair]
        )
        result: Array = cv2.transform(picked, self._mix[:, [*used, -1]])
        return result


class Jpeg(Pixels):
    """Decoded when it is first read, and no finer than is needed."""

    def __init__(self, size: tuple[int, int], decode: Callable[[int], Array]) -> None:
        """`decode` takes the factor by which to shorten the sides."""
        self.size, self._decode, self._decoded = size, decode, dict[int, Pixels]()
        self.is_deep, self.nbytes, self._to_bgr = False, 3 * size[0] * size[1], None

    @cached_property
    def _samples(self) -> Array:  # type: ignore[override]
        return self.reduced_for(1).array

    def reduced_for(self, factor: float) -> Pixels:
        factor = max(each for each in (1, 2, 4) if each <= max(factor, 1))
        if factor not in self._decoded:
            self._decoded[factor] = Pixels(self._decode(factor))
        return self._decoded[factor]


def yuv_mix(channels: int, y: int, u: int, v: int) -> Array:
    mix = np.zeros((3, channels + 1))
    mix[:, [y, u, v, -1]] = _YUV_TO_BGR
    return mix


def scaled(matrix: Array, across: float, down: float) -> Array:
    """2 × 3, on to an array that has so many pixels for each of those that the matrix leads to."""
    if across == down == 1:
        return matrix[:2]
    (a, b, x), (c, d, y) = matrix[:2].tolist()
    return np.array(
        [
            [across * a, across * b, across * (x + 0.5) - 0.5],
            [down * c, down * d, down * (y + 0.5) - 0.5],
        ]
    )


def _warped(samples: Array, matrix: Array, size: tuple[int, int]) -> Array:
    window: Array = cv2.warpAffine(samples, matrix, size, None, _WARP, cv2.BORDER_REPLICATE)
    return window

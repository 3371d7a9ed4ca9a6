"""A frame in a few pixels, and how far its content has shifted since another."""

from itertools import product

import cv2
import numpy as np
from scipy.fft import irfft2, rfft2

from ssi_tdt_ros.arrays import Array, median
from ssi_tdt_ros.camera.pixels import Pixels

THUMBNAIL = (64, 48)
MIN_AGREEMENT = 0.2  # of the phase correlation: below it, there is no shift
NEW_VIEW = 0.4  # frames that correlate less, shifted or not, show different things
BORNE_OUT, LEAST_SHARED = 0.6, 0.25  # the correlation at odometry's shift, in so much of the view
OUTLYING, LEAST_REACH = 6, 8  # median deviations; 16-bit counts
BLOCKS, DISSENTING = (4, 3), 2  # of the view; and how many need not show a change of light
LEAST_CHANGE = 0.007  # the logarithm of a block's brightening in one frame

_TAPER = cv2.createHanningWindow(THUMBNAIL, cv2.CV_32F)

Shift = tuple[float, float]


class Thumbnail:
    def __init__(self, pixels: Pixels) -> None:
        twice = (2 * THUMBNAIL[0], 2 * THUMBNAIL[1])
        small = cv2.resize(pixels.resized(twice), THUMBNAIL, interpolation=cv2.INTER_AREA)
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) if small.ndim == 3 else small
        self.grey = grey.astype(np.float32)
        if pixels.is_deep:  # a stove or a lamp would outweigh everything else
            middle = median(self.grey)
            reach = OUTLYING * median(np.abs(self.grey - middle)) + LEAST_REACH
            self.grey = np.clip(self.grey, middle - reach, middle + reach)
        self._colours = np.atleast_3d(small + np.float32(0.5))  # black has a logarithm
        self._detail = (self.grey - cv2.mean(self.grey)[0]) * _TAPER
        self._phases = _phases(self._detail)
        self._compared: tuple[Array, tuple[Shift | None, bool]] | None = None

    def since(self, before: "Thumbnail") -> tuple[Shift | None, bool]:
        """The shift as shares of the sides, if they agree on one; and whether the view is new."""
        if self._compared is None or self._compared[0] is not before._phases:
            shift, is_new = _shift(before._phases, self._phases), False
            # Unrelated pictures often agree on a shift by chance, so it has to be borne out.
            if _cosine(before._detail, self._detail) < NEW_VIEW:
                shifted = np.roll(before._detail, np.rint(shift or (0, 0)).astype(int), (1, 0))
                is_new = _cosine(shifted, self._detail) < NEW_VIEW
            shift = shift and (shift[0] / THUMBNAIL[0], shift[1] / THUMBNAIL[1])
            self._compared = before._phases, (shift, is_new)
        return self._compared[1]

    def bears_out(self, before: "Thumbnail", told: Shift, found: Shift | None) -> bool:
        """Whether a shift that odometry tells of fits these two, and better than the one found."""
        ours, theirs = (_whole(each) for each in (found or (0.0, 0.0), told))
        if found and max(abs(a - b) for a, b in zip(ours, theirs, strict=True)) <= 1:
            return False
        return self._fit(before, *theirs) > max(self._fit(before, *ours), BORNE_OUT)

    def _fit(self, before: "Thumbnail", across: int, down: int) -> float:
        now, then = _shared(self.grey, across, down), _shared(before.grey, -across, -down)
        if now.size < LEAST_SHARED * self.grey.size:
            return 0.0
        return _cosine(now - now.mean(), then - then.mean())

    def likeness(self, other: "Thumbnail") -> float:
        """Their correlation, with no shift."""
        return _cosine(self._detail, other._detail)

    def brightening(self, before: "Thumbnail", shift: Shift) -> Array:
        """The logarithm by which each channel has brightened, if most of the view agrees.

        A frame's mean would also change with whatever comes into view, and a pixel with any motion.
        """
        across, down = _whole(shift)
        now, then = self._blocks(across, down), before._blocks(-across, -down)
        changes = np.sort(np.log(now / then), axis=0)
        low, high = changes[DISSENTING].max(), changes[-1 - DISSENTING].min()
        middle = (changes[len(changes) // 2 - 1] + changes[len(changes) // 2]) / 2
        agreed: Array = middle * (low > LEAST_CHANGE or high < -LEAST_CHANGE)
        return agreed

    def _blocks(self, across: int, down: int) -> Array:
        """Blocks × channels: the mean colours of what was also in view before this shift."""
        shared = _shared(self._colours, across, down)
        means: Array = cv2.resize(shared, BLOCKS, interpolation=cv2.INTER_AREA)
        return means.reshape(-1, shared.shape[2])


def _whole(shift: Shift) -> tuple[int, int]:
    return round(shift[0] * THUMBNAIL[0]), round(shift[1] * THUMBNAIL[1])


def _shared(pixels: Array, across: int, down: int) -> Array:
    """What was also in view before this shift."""
    columns, rows = (
        slice(max(each, 0), max(side + min(each, 0), 0))
        for each, side in zip((across, down), THUMBNAIL, strict=True)
    )
    return pixels[rows, columns]


def _cosine(a: Array, b: Array) -> float:
    return float(np.vdot(a, b) / (cv2.norm(a) * cv2.norm(b) + 1e-6))


def _phases(detail: Array) -> Array:
    """The spectrum with every magnitude made 1."""
    spectrum: Array = rfft2(detail)
    spectrum *= 1 / (np.abs(spectrum) + np.float32(0.03))
    return spectrum


def _shift(before: Array, after: Array) -> Shift | None:
    """Phase correlation; None if the two do not agree on a shift."""
    surface = irfft2(after * before.conj(), overwrite_x=True)
    (width, height), (x, y) = THUMBNAIL, cv2.minMaxLoc(surface)[3]
    mass = across = down = 0.0
    for u, v in product((-1, 0, 1), repeat=2):
        value = max(surface.item((y + v) % height, (x + u) % width), 0.0)
        mass, across, down = mass + value, across + u * value, down + v * value
    if mass < MIN_AGREEMENT:
        return None
    x, y = (x + width // 2) % width - width // 2, (y + height // 2) % height - height // 2
    return x + across / mass, y + down / mass

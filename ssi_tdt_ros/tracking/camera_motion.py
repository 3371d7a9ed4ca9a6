"""What the camera did since the last frame: it moved, or changed its exposure or range."""

import math
from itertools import product

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.rates import share

THUMBNAIL = (64, 48)
MIN_AGREEMENT = 0.2  # of the phase correlation: below it, there is no shift
NEW_VIEW = 0.4  # frames that correlate less, shifted or not, show different things
EXPOSURE_JUMP = 0.15  # log of the brightness ratio between two frames
EXPOSURE_MEMORY = 3.3  # seconds: the models learn the new exposure as its correction fades
MAX_GAIN = 4.0
RANGE_MEMORY = 0.65  # seconds
RANGE_PERCENTILES = (0.5, 99.5)  # dead and hot pixels lie beyond these
MIN_RANGE = 16  # 16-bit counts

_TAPER = cv2.createHanningWindow(THUMBNAIL, cv2.CV_32F)


class CameraMotion:
    def __init__(self) -> None:
        self._last: tuple[Array, Array] | None = None  # the thumbnail's detail, and its phases
        self._brightness = 0.0
        self._exposure = 0.0
        self._range: Array | None = None

    def see(self, image: Array, target: Box, seconds: float) -> tuple[Picture, complex | None]:
        """The frame with its levels made steady, and how far its content has shifted, as x + iy.

        There is no shift if it has nothing in common with the frame before.
        """
        twice = (2 * THUMBNAIL[0], 2 * THUMBNAIL[1])
        small = cv2.resize(cv2.resize(image, twice), THUMBNAIL, interpolation=cv2.INTER_AREA)
        grey = (cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) if small.ndim == 3 else small).astype(
            np.float32
        )
        brightness = cv2.mean(grey)[0]
        detail = (grey - brightness) * _TAPER
        phases, shift, is_new = _phases(detail), None, False
        if self._last is not None:
            shift = _shift(self._last[1], phases)
            before = self._last[0]
            # Unrelated pictures often agree on a shift by chance, so it has to be borne out.
            if _cosine(before, detail) < NEW_VIEW:
                shifted = np.roll(before, np.rint(shift or (0, 0)).astype(int), (1, 0))
                is_new = _cosine(shifted, detail) < NEW_VIEW
        jump = math.log((self._brightness + 1) / (brightness + 1)) if shift else 0.0
        self._last, self._brightness = (detail, phases), brightness
        self._exposure = self._exposure * math.exp(-seconds / EXPOSURE_MEMORY) + (
            jump if EXPOSURE_JUMP < abs(jump) < math.log(MAX_GAIN) else 0.0
        )
        if is_new:  # the correction was for another view
            self._exposure = 0.0
        if image.dtype == np.uint16:
            picture = self._stretched(image, grey, target, share(seconds, RANGE_MEMORY))
        else:
            gain = math.exp(self._exposure) if abs(self._exposure) > 0.02 else 1.0
            picture = Picture(image, min(max(gain, 1 / MAX_GAIN), MAX_GAIN))
        x, y = shift or (0.0, 0.0)
        moved = complex(x * image.shape[1] / THUMBNAIL[0], y * image.shape[0] / THUMBNAIL[1])
        return picture, None if is_new else moved

    def _stretched(self, image: Array, thumbnail: Array, target: Box, rate: float) -> Picture:
        """The part of 16 bits in use, a small hot target included, spread over 8."""
        x, y, w, h = (max(round(side), 0) for side in target)
        crop = image[y : y + h : max(h // 16, 1), x : x + w : max(w // 16, 1)]
        ends = np.array(
            [np.percentile(part, RANGE_PERCENTILES) for part in (thumbnail, crop) if part.size]
        )
        middle = float(np.median(thumbnail))
        # About the median, so that the jumps of a thermal camera's offset cancel at once.
        found = np.array([ends.min(), ends.max()]) - middle
        self._range = found if self._range is None else self._range + rate * (found - self._range)
        gain = 255 / max(float(self._range[1] - self._range[0]), MIN_RANGE)
        return Picture(image, gain, -gain * (middle + float(self._range[0])))


def _cosine(a: Array, b: Array) -> float:
    return float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))


def _phases(detail: Array) -> Array:
    """The spectrum with every magnitude made 1, as rows × columns × (real, imaginary)."""
    spectrum = cv2.dft(detail, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)
    spectrum *= 1 / np.sqrt(np.square(spectrum.real) + np.square(spectrum.imag) + 1e-3)
    phases: Array = spectrum.view(np.float32)
    return phases


def _shift(before: Array, after: Array) -> tuple[float, float] | None:
    """Phase correlation; None if the two do not agree on a shift."""
    cross = cv2.mulSpectrums(after, before, 0, conjB=True)
    surface = cv2.idft(cross, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
    (width, height), (x, y) = THUMBNAIL, cv2.minMaxLoc(surface)[3]
    mass = across = down = 0.0
    for u, v in product((-1, 0, 1), repeat=2):
        value = max(surface.item((y + v) % height, (x + u) % width), 0.0)
        mass, across, down = mass + value, across + u * value, down + v * value
    if mass < MIN_AGREEMENT:
        return None
    x, y = (x + width // 2) % width - width // 2, (y + height // 2) % height - height // 2
    return x + across / mass, y + down / mass

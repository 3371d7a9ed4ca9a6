"""What the camera did since the last frame: it moved, or changed its exposure or range."""

import math

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.picture import Picture

THUMBNAIL = (64, 48)
MIN_AGREEMENT = 0.2  # of the phase correlation: below it, the frames show different things
NEW_VIEW = 0.4  # unless they still correlate this well unshifted
EXPOSURE_JUMP = 0.15  # log of the brightness ratio between two frames
EXPOSURE_MEMORY = 0.99  # a frame: the models learn the new exposure as its correction fades
MAX_GAIN = 4.0
RANGE_RATE = 0.05
RANGE_PERCENTILES = (0.5, 99.5)  # dead and hot pixels lie beyond these
MIN_RANGE = 16  # 16-bit counts

_TAPER = cv2.createHanningWindow(THUMBNAIL, cv2.CV_32F)


class CameraWatch:
    def __init__(self) -> None:
        self._spectrum: Array | None = None
        self._brightness = 0.0
        self._exposure = 0.0
        self.view_is_new = False  # the last frame had nothing in common with the one before
        self._range: Array | None = None

    def see(self, image: Array, target: Box) -> tuple[Picture, tuple[float, float]]:
        """The frame with its levels made steady, and how far its content has shifted."""
        twice = (2 * THUMBNAIL[0], 2 * THUMBNAIL[1])
        small = cv2.resize(cv2.resize(image, twice), THUMBNAIL, interpolation=cv2.INTER_AREA)
        grey = (cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) if small.ndim == 3 else small).astype(
            np.float32
        )
        brightness = cv2.mean(grey)[0]
        spectrum = cv2.dft((grey - brightness) * _TAPER, flags=cv2.DFT_COMPLEX_OUTPUT).view(
            np.complex64
        )[..., 0]
        shift = None if self._spectrum is None else _shift(self._spectrum, spectrum)
        self.view_is_new = (
            shift is None
            and self._spectrum is not None
            and _cosine(self._spectrum, spectrum) < NEW_VIEW
        )
        jump = math.log((self._brightness + 1) / (brightness + 1)) if shift else 0.0
        self._spectrum, self._brightness = spectrum, brightness
        self._exposure = self._exposure * EXPOSURE_MEMORY + (
            jump if EXPOSURE_JUMP < abs(jump) < math.log(MAX_GAIN) else 0.0
        )
        if image.dtype == np.uint16:
            picture = self._stretched(image, grey, target)
        else:
            gain = math.exp(self._exposure) if abs(self._exposure) > 0.02 else 1.0
            picture = Picture(image, min(max(gain, 1 / MAX_GAIN), MAX_GAIN))
        x, y = shift or (0.0, 0.0)
        return picture, (x * image.shape[1] / THUMBNAIL[0], y * image.shape[0] / THUMBNAIL[1])

    def _stretched(self, image: Array, thumbnail: Array, target: Box) -> Picture:
        """The part of 16 bits in use, a small hot target included, spread over 8."""
        x, y, w, h = (max(round(side), 0) for side in target)
        crop = image[y : y + h : max(h // 16, 1), x : x + w : max(w // 16, 1)]
        ends = np.array(
            [np.percentile(part, RANGE_PERCENTILES) for part in (thumbnail, crop) if part.size]
        )
        middle = float(np.median(thumbnail))
        # About the median, so that the jumps of a thermal camera's offset cancel at once.
        found = np.array([ends.min(), ends.max()]) - middle
        self._range = (
            found if self._range is None else self._range + RANGE_RATE * (found - self._range)
        )
        gain = 255 / max(float(self._range[1] - self._range[0]), MIN_RANGE)
        return Picture(image, gain, -gain * (middle + float(self._range[0])))


def _cosine(a: Array, b: Array) -> float:
    return float(np.vdot(a, b).real / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))


def _shift(before: Array, after: Array) -> tuple[float, float] | None:
    """Phase correlation that reuses the last frame's spectrum."""
    cross = after * before.conj()
    cross /= np.abs(cross) + np.float32(1e-3)
    surface = cv2.idft(cross[..., None].view(np.float32), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
    x, y = cv2.minMaxLoc(surface)[3]
    near = np.arange(-1, 2)
    peak = np.maximum(
        surface.take(y + near, axis=0, mode="wrap").take(x + near, axis=1, mode="wrap"), 0
    )
    mass = float(peak.sum())
    if mass < MIN_AGREEMENT:
        return None
    width, height = THUMBNAIL
    x, y = (x + width // 2) % width - width // 2, (y + height // 2) % height - height // 2
    return x + float(peak.sum(axis=0) @ near) / mass, y + float(peak.sum(axis=1) @ near) / mass

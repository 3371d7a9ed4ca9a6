"""A window's cells as channels: gradient orientations and colour."""

from functools import lru_cache

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.colour import ColourModel

CELL = 3  # window pixels
SIGNED, UNSIGNED, PALETTE = 12, 6, 6
GRADIENTS = SIGNED + UNSIGNED
LIKELIHOOD = GRADIENTS + 3  # after Y, Cr and Cb
CHANNELS = LIKELIHOOD + 1 + PALETTE
CUES = np.s_[SIGNED : LIKELIHOOD + 1]  # the channels that region covariances are taken of

UNSIGNED_GAIN = 1.3
NOISE_FLOOR = 2.5  # grey levels: weaker gradients are not normalised up
CLIP = 0.4
CENTRE = 1.3  # times a typical cell's response, which is taken off so that clutter scores zero
COLOUR_GATE = 0.5  # how far gradients in background colours are muted
LUMA_GAIN, CHROMA_GAIN = 0.25 / 128, 1.2 / 40
LIKELIHOOD_GAIN = 0.8
PALETTE_GAIN = 0.6
PALETTE_WIDTH = 20.0
OUTSIDE_LIKELIHOOD = 0.3

_FINE_BINS = 24
_SLOTS = _FINE_BINS + 1  # an angle can round up to a whole turn
_TYPICAL = np.array([[0.13]] * SIGNED + [[0.25]] * UNSIGNED, np.float32)
_PALETTE_METRIC = np.array([[0.35], [1], [1]], np.float32)  # lighting changes luma most


def _soft_bins(count: int, period: float) -> Array:
    """count × fine bins: each fine bin is shared between its two nearest orientations."""
    angles = (np.arange(_SLOTS) + 0.5) * 360 / _FINE_BINS
    apart = np.abs(
        (angles - np.arange(count)[:, None] * period / count + period / 2) % period - period / 2
    )
    weights: Array = np.maximum(0, 1 - apart * count / period) / CELL**2
    return weights.astype(np.float32)


@lru_cache(maxsize=8)
def _first_slots(height: int, width: int) -> Array:
    cells = np.arange(height)[:, None] // CELL * (width // CELL) + np.arange(width) // CELL
    slots: Array = cells * _SLOTS
    return slots


class Features:
    def __init__(self, colours: ColourModel, first_window: Array) -> None:
        self.colours = colours
        self._orientations = np.vstack(
            [_soft_bins(SIGNED, 360), UNSIGNED_GAIN * _soft_bins(UNSIGNED, 180)]
        )
        self._palette = _palette(_ycc(_cell_means(first_window)) * _PALETTE_METRIC)

    def __call__(self, window: Array) -> tuple[Array, Array]:
        """rows × columns × CHANNELS, and each cell's colour likelihood."""
        rows, columns = window.shape[0] // CELL, window.shape[1] // CELL
        likelihood = _cell_means(self.colours.likelihood(window))
        colour = _ycc(_cell_means(window))
        planes = np.empty((CHANNELS, rows * columns), np.float32)  # long rows are quick in NumPy
        self._gradients(window, planes[:GRADIENTS])
        planes[:GRADIENTS] *= 1 - COLOUR_GATE + 1.4 * COLOUR_GATE * likelihood.ravel()
        planes[GRADIENTS] = LUMA_GAIN * colour[0]
        planes[GRADIENTS + 1 : LIKELIHOOD] = CHROMA_GAIN * colour[1:]
        planes[LIKELIHOOD] = LIKELIHOOD_GAIN * (likelihood.ravel() - 0.5)
        distances = _squared_distances(self._palette, colour * _PALETTE_METRIC)
        # Past 30 the exponential would go denormal, which is slow.
        planes[-PALETTE:] = PALETTE_GAIN * np.exp(
            -np.minimum(distances * (0.5 / PALETTE_WIDTH**2), 30)
        )
        return cv2.transpose(planes).reshape(rows, columns, CHANNELS), likelihood

    def _gradients(self, window: Array, planes: Array) -> None:
        grey = cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
        across, down = (cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
        # OpenCV's own magnitude rounds by where its arrays happen to lie in memory.
        magnitude = np.sqrt(across * across + down * down)
        angle = cv2.phase(across, down, angleInDegrees=True)
        angle *= _FINE_BINS / 360
        slots = angle.astype(np.intp)
        slots += _first_slots(*grey.shape)
        fine = np.bincount(slots.ravel(), magnitude.ravel(), planes.shape[1] * _SLOTS)
        np.matmul(self._orientations, fine.astype(np.float32).reshape(-1, _SLOTS).T, out=planes)
        energy = np.square(planes[SIGNED:]).sum(axis=0).reshape(len(grey) // CELL, -1)
        planes *= 1 / np.sqrt(cv2.blur(energy, (3, 3)).ravel() / UNSIGNED_GAIN**2 + NOISE_FLOOR**2)
        cv2.threshold(planes, CLIP, 0, cv2.THRESH_TRUNC, planes)
        planes -= CENTRE * _TYPICAL


def _cell_means(image: Array) -> Array:
    means: Array = cv2.blur(image, (CELL, CELL))[CELL // 2 :: CELL, CELL // 2 :: CELL]
    return np.ascontiguousarray(means)


def _ycc(image: Array) -> Array:
    """3 × pixels, about zero."""
    planes = cv2.transpose(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb).reshape(-1, 3))
    centred: Array = planes.astype(np.float32) - 128
    return centred


def _squared_distances(centres: Array, colours: Array) -> Array:
    """k × 3 and 3 × n give k × n."""
    distances: Array = (-2 * centres) @ colours
    distances += np.square(colours).sum(axis=0)
    distances += np.square(centres).sum(axis=1, keepdims=True)
    return distances


def _palette(colours: Array) -> Array:
    """k-means from the farthest points; OpenCV's would draw on its global random state."""
    centres = colours.mean(axis=1)[None]
    while len(centres) < PALETTE:
        centres = np.vstack(
            [centres, colours[:, _squared_distances(centres, colours).min(axis=0).argmax()]]
        )
    for _ in range(6):
        members = _squared_distances(centres, colours).argmin(axis=0) == np.arange(PALETTE)[:, None]
        sums = members.astype(np.float32) @ colours.T + centres
        centres = (sums / (members.sum(axis=1, keepdims=True) + 1)).astype(np.float32)
    palette: Array = centres
    return palette

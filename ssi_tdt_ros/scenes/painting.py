"""Seeded backdrops and figures, and putting one on the other."""

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking import Box

FIGURE_SIZE = (64, 160)
MIN_VISIBLE = 0.15  # of a figure's pixels: with less, it is labelled absent
_NOISE_LEVEL = 3
_NOISE_OF_BYTE = (np.arange(256) % (2 * _NOISE_LEVEL + 1)).astype(np.uint8)


def backdrop(seed: int, width: int, height: int) -> Array:
    """Soft colour with shapes of all sizes on it, so that there is clutter to be confused by."""
    rng = np.random.default_rng(seed)
    coarse = rng.integers(70, 190, (height // 60 + 2, width // 60 + 2, 1))
    coarse = coarse + rng.integers(-25, 25, (*coarse.shape[:2], 3))
    image = cv2.resize(coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(width * height // 2500):
        x, y, w, h = rng.integers((0, 0, 5, 5), (width, height, 50, 50)).tolist()
        colour = (rng.integers(50, 200) + rng.integers(-35, 35, 3)).tolist()
        if rng.random() < 0.5:
            cv2.rectangle(image, (x, y), (x + w, y + h), colour, cv2.FILLED)
        else:
            cv2.circle(image, (x, y), w // 2, colour, cv2.FILLED, cv2.LINE_AA)
    result: Array = cv2.GaussianBlur(image, (0, 0), 1.0)
    return result


def figure(seed: int, pattern: int = 0) -> Array:
    """A BGRA person. The same seed with another pattern is a look-alike: same build and colours."""
    rng = np.random.default_rng(seed)
    hue = int(rng.integers(180))
    shades = np.array(
        [[[hue, 210, 210], [(hue + 50) % 180, 120, 245], [(hue + 90) % 180, 150, 80]]]
    )
    coat, trim, legs = (
        [*bgr, 255] for bgr in cv2.cvtColor(shades.astype(np.uint8), cv2.COLOR_HSV2BGR)[0].tolist()
    )
    sprite = np.zeros((FIGURE_SIZE[1], FIGURE_SIZE[0], 4), np.uint8)
    for left in (10, 35):
        cv2.rectangle(sprite, (left, 95), (left + 18, 159), legs, cv2.FILLED)
    cv2.rectangle(sprite, (0, 32), (63, 100), coat, cv2.FILLED)
    cv2.circle(sprite, (32, 16), 16, (140, 170, 220, 255), cv2.FILLED)
    cv2.ellipse(sprite, (32, 14), (16, 14), 0, 180, 360, (30, 40, 60, 255), cv2.FILLED)
    marks = np.random.default_rng((seed, pattern)).integers(
        (6, 38, 6, 38), (58, 95, 58, 95), (4, 4)
    )
    for x1, y1, x2, y2 in marks.tolist():
        cv2.line(sprite, (x1, y1), (x2, y2), trim, 5)
    return sprite


def pillar(seed: int) -> Array:
    """An opaque BGRA wall of bricks."""
    rng = np.random.default_rng(seed)
    sprite = np.full((320, 96, 4), (175, 180, 185, 255), np.uint8)
    for row, y in enumerate(range(0, 320, 16)):
        for x in range(-16 * (row % 2), 96, 32):
            colour = [*(np.array([85, 100, 125]) + rng.integers(-15, 15)).tolist(), 255]
            cv2.rectangle(sprite, (x + 1, y + 1), (x + 29, y + 13), colour, cv2.FILLED)
    return sprite


def paste(image: Array, sprite: Array, box: Box) -> Array:
    """Draws the sprite into the box, and returns the mask of the pixels that it covers."""
    height, width = image.shape[:2]
    left, top = max(int(box.x), 0), max(int(box.y), 0)
    right, bottom = min(int(box.x + box.w) + 1, width), min(int(box.y + box.h) + 1, height)
    covered = np.zeros((height, width), bool)
    if right <= left or bottom <= top:
        return covered
    sx, sy = box.w / sprite.shape[1], box.h / sprite.shape[0]
    matrix = np.array([[sx, 0, box.x - left + (sx - 1) / 2], [0, sy, box.y - top + (sy - 1) / 2]])
    drawn = cv2.warpAffine(sprite, matrix, (right - left, bottom - top))
    region = image[top:bottom, left:right]
    region[:] = np.minimum(drawn[..., :3] + region * (1 - drawn[..., 3:] / np.float32(255)), 255)
    covered[top:bottom, left:right] = drawn[..., 3] > 127
    return covered


def is_visible(pixels: Array, sprite: Array, box: Box) -> bool:
    return bool(pixels.sum() >= MIN_VISIBLE * box.w * box.h * (sprite[..., 3] > 127).mean())


def with_noise(image: Array, rng: np.random.Generator) -> Array:
    """Drawn as raw bytes: `integers` would take longer than tracking the frame."""
    drawn = rng.bit_generator.random_raw(image.size // 8 + 1).view(np.uint8)[: image.size]
    result: Array = cv2.add(image, cv2.LUT(drawn.reshape(image.shape), _NOISE_OF_BYTE))
    return result

"""A standing target that disappears by degrees, each of which is small enough to be learnt."""

from collections.abc import Iterator

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.scenes.painting import paste, with_noise
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))  # that a board comes from
BEFORE, AFTER = 1.0, 2.0  # seconds


def slid_over(
    image: Array, target: Box, texture: Array, side: tuple[int, int], seconds: float
) -> Iterator[tuple[Array, bool]]:
    """Frames of a board that slides over the target, and whether all of that is hidden."""
    rng, size = np.random.default_rng(0), np.array([2 * target.w + 20, 1.6 * target.h + 20])
    board = cv2.resize(texture, size.round().astype(int).tolist(), interpolation=cv2.INTER_AREA)
    board = cv2.cvtColor(board, cv2.COLOR_BGR2BGRA)
    end, way = target[:2] + (target[2:] - size) / 2, side * ((size + target[2:]) / 2 + 4)
    for done in _progress(seconds):
        frame = image.copy()
        paste(frame, board, Box(*(end + (1 - done) * way), *size))
        yield with_noise(frame, rng), done == 1


def faded(image: Array, other: Array, seconds: float) -> Iterator[tuple[Array, bool]]:
    """Frames of one picture fading into another, and whether the first has gone."""
    rng, other = np.random.default_rng(0), cv2.resize(other, image.shape[1::-1])
    for done in _progress(seconds):
        yield with_noise(cv2.addWeighted(image, 1 - done, other, done, 0), rng), done == 1


def _progress(seconds: float) -> list[float]:
    times = np.arange(0, BEFORE + seconds + AFTER, 1 / DEFAULT_FPS)
    shares: list[float] = np.clip((times - BEFORE) / seconds, 0, 1).tolist()
    return shares

"""A detector's boxes as rows of x, y, w, h, score."""

import math
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError

MAX_BOXES = 1000
_MAX_PIXELS = 1e6
_MIN_PIXELS = 1e-6


def checked_rows(rows: Any) -> Array:
    """A copy, n × 5."""
    if isinstance(rows, list | tuple):
        _check_count(len(rows))
    try:
        array = np.array(rows, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError("detections are rows of five numbers: x, y, w, h, score") from None
    if array.ndim and not len(array):
        return array.reshape(0, 5)
    if array.shape[1:] != (5,):
        raise InputError(f"detections are rows of x, y, w, h, score; got the shape {array.shape}")
    _check_count(len(array))
    sound = (np.abs(array[:, :4]) < _MAX_PIXELS).all(axis=1) & np.isfinite(array[:, 4])
    sound &= (array[:, 2:4] > _MIN_PIXELS).all(axis=1)
    if not sound.all():
        values = ",".join(f"{value:g}" for value in array[sound.argmin()])
        raise InputError(f"the detection {values} is not a finite box of positive size and a score")
    return array


def rows_of(message: Any) -> Array:
    """From a vision_msgs/Detection2DArray. Classes do not matter: the boxes' paths tell."""
    _check_count(len(message.detections))
    return checked_rows([_row(detection) for detection in message.detections])


def _row(detection: Any) -> tuple[float, ...]:
    centre, w, h = detection.bbox.center, detection.bbox.size_x, detection.bbox.size_y
    if centre.theta and math.isfinite(centre.theta) and min(w, h) > 0:
        cos, sin = abs(math.cos(centre.theta)), abs(math.sin(centre.theta))
        w, h = cos * w + sin * h, sin * w + cos * h
    score = max((result.hypothesis.score for result in detection.results), default=1.0)
    return centre.position.x - w / 2, centre.position.y - h / 2, w, h, score


def _check_count(count: int) -> None:
    if count > MAX_BOXES:
        raise InputError(f"{count} detections in one frame are over the limit of {MAX_BOXES}")

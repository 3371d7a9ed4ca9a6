"""A simulated detector."""

from collections.abc import Iterable

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking import Box

JITTER = 0.04  # of a box's sides
MISSED = 0.1  # of the boxes


def detect(boxes: Iterable[Box | None], rng: np.random.Generator) -> Array:
    """Rows of x, y, w, h, score for the things that can be seen."""
    found = np.array([box for box in boxes if box and rng.random() > MISSED]).reshape(-1, 4)
    found += rng.normal(0, JITTER, found.shape) * found[:, [2, 3, 2, 3]]
    return np.column_stack([found, rng.uniform(0.6, 1, len(found))])

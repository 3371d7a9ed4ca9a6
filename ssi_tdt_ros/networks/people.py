"""YOLOX-nano finds people, and Intel's 0288 gives each an embedding."""

import math
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.networks import files
from ssi_tdt_ros.networks.runtime import Network, planes

VIEW = 416  # pixels of the longer side of what the detector is shown
CROP = 256, 128  # rows and columns of what the embedder is
EMBEDDING = 256  # numbers
STRIDES, PADDING = (8, 16, 32), 114
LEAST_SCORE, DUPLICATE_ABOVE = 0.2, 0.55  # the latter an IoU


class PersonNetworks:
    def __init__(self, folder: Path) -> None:
        self._detector_file = files.DETECTOR.checked_in(folder)
        files.EMBEDDER_WEIGHTS.checked_in(folder)
        self._embedder = Network(files.EMBEDDER.checked_in(folder))

    def detect(self, image: Array) -> Array:
        """Rows of x, y, w, h, score, in BGR of at most `VIEW` pixels a side."""
        rows, columns = (STRIDES[-1] * math.ceil(side / STRIDES[-1]) for side in image.shape[:2])
        padded = np.full((rows, columns, 3), PADDING, np.uint8)
        padded[: len(image), : image.shape[1]] = image
        network, cells = _detector(self._detector_file, rows, columns)
        output = network(planes(padded))[0][0]
        scores = output[:, 4] * output[:, 5]
        output, cells, scores = (each[scores > LEAST_SCORE] for each in (output, cells, scores))
        sides = np.exp(output[:, 2:4]) * cells[:, 2:]
        boxes = np.c_[(output[:, :2] + cells[:, :2]) * cells[:, 2:] - sides / 2, sides]
        kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, DUPLICATE_ABOVE)
        found: Array = np.c_[boxes, scores][np.array(kept, int).ravel()]
        return found

    def embed(self, crop: Array) -> Array:
        """Of unit length, for one person's box stretched to `CROP`."""
        embedding = self._embedder(planes(crop))[0][0]
        unit: Array = embedding / np.linalg.norm(embedding)
        return unit


@lru_cache(maxsize=2)
def load_person_networks(folder: str) -> PersonNetworks:
    """Once for all targets."""
    return PersonNetworks(files.models_folder(folder))


@lru_cache(maxsize=4)
def _detector(path: Path, rows: int, columns: int) -> tuple[Network, Array]:
    """Cut to the picture's shape, which spares it the padding; with each output's x, y, stride."""
    cells = [
        (x, y, stride)
        for stride in STRIDES
        for y in range(rows // stride)
        for x in range(columns // stride)
    ]
    return Network(path, (rows, columns)), np.array(cells, float)

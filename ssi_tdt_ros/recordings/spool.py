"""What is too much for memory, in a file that has no name and so cannot be left behind."""

import math
import os
import pickle
import tempfile
from array import array
from collections.abc import Iterator
from typing import Generic, TypeVar

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.tracking.frame.picture import Picture

Item = TypeVar("Item")

WIDEST = 1280  # pixels that a kept frame has at most
JPEG_QUALITY = 90


class Spool(Generic[Item]):
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._ends = array("q", [0])

    def append(self, item: Item) -> None:
        pickle.dump(item, self._file)
        self._file.flush()
        self._ends.append(self._file.tell())

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: int) -> Item:
        start, end = self._ends[index], self._ends[index + 1]
        item: Item = pickle.loads(os.pread(self._file.fileno(), end - start, start))
        return item

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))

    def close(self) -> None:
        self._file.close()


class Reel:
    """Frames that can be read again in any order."""

    def __init__(self) -> None:
        self._spool = Spool[tuple[Array, tuple[int, int]]]()
        self.indices, self.stamps, self.seconds = array("q"), array("q"), array("d")

    def append(self, picture: Picture, index: int, stamp: int, seconds: float) -> None:
        factor = math.ceil(max(picture.size) / WIDEST)
        pixels = (picture.reduced(factor) if factor > 1 else picture).pixels.array
        if pixels.dtype == np.uint8:
            packed = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
        else:
            packed = cv2.imencode(".png", pixels)[1]
        self._spool.append((packed, picture.size))
        self.indices.append(index)
        self.stamps.append(stamp)
        self.seconds.append(seconds)

    def __len__(self) -> int:
        return len(self.seconds)

    def __getitem__(self, row: int) -> Picture:
        packed, size = self._spool[row]
        return Picture(Pixels(cv2.imdecode(packed, cv2.IMREAD_UNCHANGED)), size)

    def close(self) -> None:
        self._spool.close()

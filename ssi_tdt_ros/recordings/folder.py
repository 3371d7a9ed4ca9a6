"""Image files as a recording."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import Frame, Recording, regular_stamp
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")


class ImageFiles(Recording):
    def __init__(self, files: list[Path], fps: float | None = None) -> None:
        self._files, self._fps = files, fps or DEFAULT_FPS
        self.count = len(files)

    def frames(self) -> Iterator[Frame]:
        for index, path in enumerate(self._files):
            yield Frame(index, regular_stamp(index, self._fps), partial(_read, path))


def _read(path: Path) -> Array:
    image: Array | None = cv2.imread(str(path), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    if image is None:
        raise InputError(f"{path} is damaged or not an image")
    return image

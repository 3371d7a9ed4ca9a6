"""Image files as a recording."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.compressed import is_known, large_jpeg, payload_size
from ssi_tdt_ros.camera.messages import MAX_SIDE
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_bytes
from ssi_tdt_ros.recordings.frames import Frame, Recording, regular_stamp
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
MAX_FILE_MEGABYTES = 256


class ImageFiles(Recording):
    def __init__(self, files: list[Path], fps: float | None = None) -> None:
        self._files, self._fps = files, fps or DEFAULT_FPS
        self.count, self.names = len(files), [file.name for file in files]

    def read(self) -> Iterator[Frame]:
        for index, path in enumerate(self._files):
            yield Frame(index, regular_stamp(index, self._fps), partial(_read, path))

    def stored(self) -> Iterator[bytes]:
        for path in self._files:
            with suppress(InputError):
                yield _payload(path)


def _payload(path: Path) -> bytes:
    return read_bytes(path, MAX_FILE_MEGABYTES, "an image file")


def _read(path: Path) -> Array | Pixels:
    payload = _payload(path)
    try:
        if b"Exif" not in payload[:64] and (jpeg := large_jpeg(payload)):  # a tag may turn it
            return jpeg
        if is_known(payload):
            payload_size(payload)
        flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
        image: Array | None = cv2.imdecode(np.frombuffer(payload, np.uint8), flags)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except cv2.error as error:  # empty, or past the size that the entry point has told OpenCV
        raise InputError(f"{path} is empty, or over the limit of {MAX_SIDE} px a side") from error
    if image is None:
        raise InputError(f"{path} is damaged or not an image")
    return image

"""Two people who cross, at any size and in each form that a user may bring."""

import math
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.encodings import ENCODINGS
from ssi_tdt_ros.recordings.bag_writer import new_bag
from ssi_tdt_ros.recordings.frames import regular_stamp
from ssi_tdt_ros.recordings.message_types import IMAGES, MESSAGES, blank
from ssi_tdt_ros.recordings.video_writer import new_video
from ssi_tdt_ros.scenes.clips import HEIGHT, WIDTH, Clip
from ssi_tdt_ros.scenes.detector import detect
from ssi_tdt_ros.tracking import Box

RATE, DETECTION_EVERY, BYSTANDERS = 30, 3, 18
SEED = 4021  # of a scene that nothing was tuned or tested on
SMALL, LARGE, LARGEST = (640, 480), (1920, 1080), (3840, 2160)
_CLIP = Clip(150, ((0, 90, 135, 90), (150, 400, 135, 100)), ((0, 400, 165, 85), (150, 90, 165, 85)))


class Timing(NamedTuple):
    interface: str
    case: str
    size: tuple[int, int]
    cpu_ms: float


class Footage:
    def __init__(self, size: tuple[int, int], count: int) -> None:
        self.size, self.count = size, count
        self._frames = list(replace(_CLIP, length=count).people(SEED))
        self._scale = np.tile(np.divide(size, (WIDTH, HEIGHT)), 2)

    def image(self, index: int) -> Array:
        image: Array = cv2.resize(self._frames[index][0], self.size)
        return image

    def boxes(self, index: int) -> list[Box | None]:
        """The target's and the other's."""
        return [box and Box(*(self._scale * box).tolist()) for box in self._frames[index][1:]]

    @cached_property
    def first_boxes(self) -> list[Box]:
        return [box for box in self.boxes(0) if box]

    def depth(self, index: int) -> Array:
        depth = np.full(self.size[::-1], 8000, np.uint16)
        for box, millimetres in zip(self.boxes(index), (4000, 3000), strict=True):
            if box:
                cv2.rectangle(depth, tuple(map(round, box)), millimetres, cv2.FILLED)
        return depth

    def detections(self, index: int) -> Array:
        row = [Box(*(self._scale * (26 * k + 5, 10, 20, 50))) for k in range(BYSTANDERS)]
        return detect([*self.boxes(index), *row], np.random.default_rng(index))

    def message(self, index: int, encoding: str) -> Any:
        """With the fields of an Image, or for "jpeg" of a CompressedImage."""
        image, header = self.image(index), MESSAGES.header(stamp_of(index), "camera")
        if encoding == "jpeg":
            data = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 80))[1]
            return replace(blank(IMAGES[1]), header=header, format=encoding, data=data)
        (width, height), layout = self.size, ENCODINGS[encoding]
        samples = np.ascontiguousarray(_encoded(image, encoding))
        if layout.sample == "u2":
            samples = samples * np.uint16(257)
        return replace(
            blank(IMAGES[0]),
            header=header,
            width=width,
            height=height,
            encoding=encoding,
            step=width * layout.channels * samples.itemsize,
            data=samples.reshape(-1).view(np.uint8),
        )

    def write_video(self, path: Path) -> None:
        with new_video(path) as video:
            for index in range(self.count):
                video.write(self.image(index), stamp_of(index))

    def write_bag(self, path: Path, encoding: str) -> None:
        with new_bag(path) as bag:
            for index in range(self.count):
                bag.write_message("/image", stamp_of(index), self.message(index, encoding))

    def write_labels(self, path: Path) -> None:
        rows = [self.boxes(index)[0] or [math.nan] * 4 for index in range(self.count)]
        np.savetxt(path, rows, delimiter=",")

    def write_detections(self, path: Path) -> None:
        frames = range(0, self.count, DETECTION_EVERY)
        rows = [[index + 1, -1, *row] for index in frames for row in self.detections(index)]
        np.savetxt(path, rows, delimiter=",")


def stamp_of(index: int) -> int:
    return regular_stamp(index + 1, RATE)


def _encoded(image: Array, encoding: str) -> Any:
    """The 8-bit samples of a BGR image in this encoding."""
    name, height = encoding.removesuffix("8").removesuffix("16"), len(image)
    if name.startswith("bayer"):
        mosaic = np.empty(image.shape[:2], np.uint8)
        for at, colour in enumerate(name[-4:]):
            part = np.s_[at // 2 :: 2, at % 2 :: 2]
            mosaic[part] = image[part][..., "bgr".index(colour)]
        return mosaic
    if name in ("mono", "rgb", "bgra", "rgba"):
        return cv2.cvtColor(
            image, getattr(cv2, f"COLOR_BGR2{name.replace('mono', 'gray').upper()}")
        )
    if name == "bgr":
        return image
    planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    luma, (u, v) = planes[:height], planes[height:].reshape(2, height // 2, -1)
    chroma = cv2.merge([v, u] if encoding == "nv21" else [u, v])
    if encoding == "nv24":
        chroma = cv2.resize(chroma, luma.shape[::-1])
    if encoding.startswith("nv"):
        return np.concatenate([luma.ravel(), chroma.ravel()])
    chroma = np.repeat(chroma.reshape(height // 2, -1), 2, axis=0)
    return cv2.merge([chroma, luma] if encoding in ("uyvy", "yuv422") else [luma, chroma])

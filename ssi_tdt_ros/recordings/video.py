"""Video files, read and written."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import CutOffError, Frame, Recording, regular_stamp
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".m4v", ".webm", ".mpg", ".mpeg")
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
# A frame count is often a guess from the duration, which sound can outlast.
_MISSING_SECONDS = 1.0
_MISSING_SHARE = 0.1


class Video(Recording):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        self._path, self._fps = path, fps
        capture = self._open()
        self.count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        own_fps = capture.get(cv2.CAP_PROP_FPS)
        self._own_fps = own_fps if own_fps > 0 else DEFAULT_FPS
        capture.release()

    def _open(self) -> Any:
        capture = cv2.VideoCapture(str(self._path.resolve()), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise InputError(f"{self._path} is damaged, or is not a video, a bag or a folder")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture

    def frames(self) -> Iterator[Frame]:
        capture, index, stamp = self._open(), 0, 0
        try:
            while (image := capture.read()[1]) is not None:
                # Phones vary their frame rate, so each frame's own time counts.
                own = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
                if self._fps:
                    stamp = regular_stamp(index, self._fps)
                elif own > stamp or index == 0:
                    stamp = max(own, 0)
                else:
                    stamp += regular_stamp(1, self._own_fps)
                yield Frame(index, stamp, image.view)
                index += 1
        finally:
            capture.release()
        if index == 0:
            raise InputError(f"{self._path} holds no frame that decodes")
        claimed = self.count or 0
        reached = index if self._fps else max(index, stamp / NANOSECONDS * self._own_fps)
        if claimed - reached > min(_MISSING_SECONDS * self._own_fps, 0.4 * claimed) and (
            claimed - reached > _MISSING_SHARE * claimed
        ):
            raise CutOffError(f"{self._path} is damaged: {index} of its {claimed} frames decode")


class VideoWriter:
    """Takes its size from the first frame and its rate from the first stamps."""

    _FRAMES_FOR_RATE = 8

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _CODECS:
            raise InputError(f"a video's name must end in {', '.join(_CODECS)}; got {path.name}")
        self._path = path
        self._writer: Any = None
        self._size = (0, 0)
        self._waiting: list[tuple[Array, int]] = []

    def write(self, image: Array, stamp: int) -> None:
        self._waiting.append((image, stamp))
        if self._writer is not None or len(self._waiting) >= self._FRAMES_FOR_RATE:
            self._flush()

    def close(self) -> None:
        if self._waiting:
            self._flush()
        if self._writer is not None:
            self._writer.release()

    def _flush(self) -> None:
        if self._writer is None:
            (first, start), (_, end) = self._waiting[0], self._waiting[-1]
            steps = len(self._waiting) - 1
            fps = steps * NANOSECONDS / (end - start) if end > start else DEFAULT_FPS
            self._size = (first.shape[1], first.shape[0])
            codec = cv2.VideoWriter_fourcc(*_CODECS[self._path.suffix.lower()])
            rate = min(max(round(fps, 2), 1), 240)
            self._writer = cv2.VideoWriter(str(self._path), codec, rate, self._size)
            if not self._writer.isOpened():
                raise InputError(f"OpenCV cannot write the video {self._path.name}")
        for image, _ in self._waiting:
            self._writer.write(cv2.resize(image, self._size))
        self._waiting.clear()

"""New video files."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.outputs import finished
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

_CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska", ".avi": "avi"}
_FRAMES_FOR_RATE = 8
_QUANTISER = "3"  # of 1 to 31


class VideoWriter:
    """Takes its size from the first frame and its rate from the first stamps."""

    def __init__(self, container: Any) -> None:
        self._container = container
        self._stream: Any = None
        self._waiting: list[tuple[Array, int]] = []

    def write(self, image: Array, stamp: int) -> None:
        self._waiting.append((image, stamp))
        if self._stream is not None or len(self._waiting) >= _FRAMES_FOR_RATE:
            self._encode_waiting()

    def flush(self) -> None:
        if self._waiting:
            self._encode_waiting()
        if self._stream is not None:
            self._container.mux(self._stream.encode())

    def _encode_waiting(self) -> None:
        stream = self._stream = self._stream or self._new_stream()
        size = stream.codec_context.width, stream.codec_context.height
        for image, _ in self._waiting:
            if image.shape[1::-1] != size:
                image = cv2.resize(image, size)
            planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
            # PyAV 17's from_numpy_buffer garbles a height that is no multiple of four.
            self._container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        self._waiting.clear()

    def _new_stream(self) -> Any:
        stamps = [stamp for _, stamp in self._waiting]
        stamps = stamps[len(stamps) > 2 :]  # a camera's first stamp may be zero
        span = stamps[-1] - stamps[0]
        fps = (len(stamps) - 1) * NANOSECONDS / span if span > 0 else DEFAULT_FPS
        rate = Fraction(round(100 * min(max(fps, 1), 240)), 100)
        stream = self._container.add_stream("mpeg4", rate, {"qmin": _QUANTISER, "qmax": _QUANTISER})
        codec, sides = stream.codec_context, self._waiting[0][0].shape[:2]
        codec.height, codec.width = (side + side % 2 for side in sides)
        codec.thread_count = 1
        return stream


@contextmanager
def new_video(path: Path) -> Iterator[VideoWriter]:
    if path.suffix.lower() not in _CONTAINERS:
        raise InputError(f"a video's name must end in {', '.join(_CONTAINERS)}; got {path.name}")
    with finished(path) as file:
        container = av.open(file, "w", _CONTAINERS[path.suffix.lower()])
        try:
            yield (writer := VideoWriter(container))
            writer.flush()
            container.close()
        except av.FFmpegError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        finally:
            with suppress(av.FFmpegError, OSError):
                container.close()

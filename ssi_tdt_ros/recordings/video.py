"""A video file as a recording."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av

from ssi_tdt_ros.camera.messages import NANOSECONDS, check_size
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.ffmpeg import DECODER_OPTIONS, OPEN_OPTIONS, image_of
from ssi_tdt_ros.recordings.frames import CutOffError, Frame, Recording, regular_stamp, unreadable
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

UNKNOWN_COUNT = 2**30  # as an AVI has it that was written to a pipe
SLACK_SECONDS, SLACK_FRAMES = 0.25, 3  # by which a stated duration may outlast the packets


class Video(Recording):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        self._path, self._fps = path, fps
        with self._open() as stream:
            self.count = stream.frames if 0 < stream.frames < UNKNOWN_COUNT else None
            self._own_fps = float(stream.guessed_rate or DEFAULT_FPS)
            self._tick = stream.time_base * NANOSECONDS
            # AVI has no times of showing, and FFmpeg's guesses fail where frames are reordered.
            self._is_avi = stream.container.format.name == "avi"
            self._has_times = not (self._is_avi and stream.codec_context.has_b_frames)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        path = self._path
        try:
            # A playlist must not lead out of this computer.
            container = av.open(
                str(path.resolve()),
                options={"protocol_whitelist": "file", **DECODER_OPTIONS},
                **OPEN_OPTIONS,
            )
        except av.FFmpegError as error:
            with path.open("rb") as file:
                if file.read(8)[4:] == b"ftyp":
                    cause = "is damaged or unfinished: the index that an MP4 ends with is missing"
                else:
                    cause = "is damaged, or is not a video, a bag or a folder"
            raise InputError(f"{path} {cause}") from error
        with container:
            stream: Any = container.streams.best("video")
            if stream is None:
                raise InputError(f"{path} holds no video stream")
            if stream.codec_context is None:
                raise InputError(f"this PyAV has no decoder for the codec of {path}")
            check_size(stream.codec_context.width or 1, stream.codec_context.height or 1)
            stream.codec_context.thread_count = 1
            stream.codec_context.options = dict(DECODER_OPTIONS)
            yield stream

    def read(self) -> Iterator[Frame]:
        clock, index, has_picture = _Clock(self._tick, self._own_fps, self._fps), -1, False
        with self._open() as stream:
            for packet in self._packets(stream):
                try:
                    pictures = [(each.pts, partial(image_of, each)) for each in packet.decode()]
                    has_picture |= bool(pictures)
                except av.FFmpegError:
                    cause = f"{self._path} has a damaged frame"
                    pictures = [(packet.pts, unreadable(cause))] * has_picture  # type: ignore[list-item]
                for time, load in pictures:
                    index += 1
                    yield Frame(index, clock.stamp(time if self._has_times else None), load)
            if not has_picture:
                codec = stream.codec_context.codec.canonical_name
                raise InputError(f"{self._path} holds no frame that decodes; its codec is {codec}")
        if self._missing:
            raise CutOffError(
                f"{self._path} is damaged: it is cut off after {index + 1} of its "
                f"{self.count or index + 1 + self._missing} frames"
            )

    def stamps(self) -> list[int]:
        times: list[Any] = []
        with self._open() as stream:
            first = None  # nothing decodes that is shown before the first key frame
            for packet in self._packets(stream):
                if packet.is_keyframe and first is None:
                    first = packet
                if first is not None and packet.size and not packet.is_discard:
                    times.append(packet.pts if self._has_times else None)
        if first is not None and None not in times:
            times = sorted(time for time in times if time >= first.pts)
        return list(map(_Clock(self._tick, self._own_fps, self._fps).stamp, times))

    def stored(self) -> Iterator[bytes]:
        with self._open() as stream:
            yield from (bytes(packet) for packet in self._packets(stream) if packet.size)

    def _packets(self, stream: Any) -> Iterable[Any]:
        """The stream's, and an empty one to end on. Notes how many frames the file lacks."""
        container, reached, last = stream.container, 0.0, -1
        try:
            for packet in container.demux():  # sound can outlast the picture
                if (time := packet.dts if packet.pts is None else packet.pts) is not None:
                    reached = max(reached, (time + (packet.duration or 0)) * packet.time_base)
                if packet.stream is stream and packet.size:
                    last = packet.dts or 0
                    yield packet
        except av.FFmpegError:
            pass  # what is missing is counted below
        end = av.Packet()
        end.stream = stream
        yield end
        if self._is_avi:  # FFmpeg shortens its duration to fit the file
            lacking = ((self.count or 0) - last - 1) * float(stream.time_base)
        else:
            lacking = ((container.duration or 0) + min(container.start_time or 0, 0)) / av.time_base
            lacking -= float(reached)
        slack = max(SLACK_SECONDS, SLACK_FRAMES / self._own_fps)
        self._missing = round(lacking * self._own_fps) if lacking > slack else 0


class _Clock:
    """Each frame's own time counts, since phones vary their rate. The first is zero."""

    def __init__(self, tick: Any, own_fps: float, fps: float | None) -> None:
        self._tick, self._own_fps, self._fps = tick, own_fps, fps
        self._index, self._first = -1, None

    def stamp(self, time: Any) -> int:
        self._index += 1
        if self._fps or time is None:
            return regular_stamp(self._index, self._fps or self._own_fps)
        self._first = time if self._first is None else self._first
        stamp: int = round((time - self._first) * self._tick)
        return stamp

"""A bag's topic of H.264 or other video packets, decoded to a picture for each."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import av

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.camera.streams import holds_picture
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.bag import Entry
from ssi_tdt_ros.recordings.ffmpeg import DECODER_OPTIONS, image_of
from ssi_tdt_ros.recordings.frames import CutOffError, unreadable

LONGEST_DELAY = 32  # packets by which a codec may reorder its pictures, and some to spare
MAX_HEADER_BYTES = 100_000

_log = logging.getLogger(__name__)


class Decoded(NamedTuple):
    """Stands in an entry for its packet."""

    header: Any
    load: Callable[[], Array]


class VideoTopic:
    def __init__(self, topic: str, codec: str) -> None:
        self._topic, self._codec = topic, codec
        self._has_warned = False

    def decoded(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Other topics' entries pass through. A recorder joins a stream anywhere, so the pictures
        begin at its first key frame."""
        decoder, cut_off = _Decoder(self._codec), None
        try:
            for entry in entries:
                yield from decoder.take(entry) if entry.topic == self._topic else [entry]
                if decoder.skipped and decoder.has_begun and not self._has_warned:
                    self._has_warned = True
                    _log.warning(
                        "%s begins %d packets before its first key frame, which is frame 0",
                        *(self._topic, decoder.skipped),
                    )
        except CutOffError as error:
            cut_off = error
        yield from decoder.finish()
        if not decoder.has_begun:
            raise cut_off or InputError(
                f"{self._topic} holds no {self._codec} key frame that decodes; "
                "record for longer, or have the encoder send key frames more often"
            )
        if cut_off:
            raise cut_off


class _Decoder:
    def __init__(self, codec: str) -> None:
        self._context: Any = av.CodecContext.create(codec, "r")
        self._context.thread_count, self._context.options = 1, dict(DECODER_OPTIONS)
        self._codec, self._headers, self._count = codec, b"", 0
        self._waiting: dict[int, Entry] = {}  # for their pictures, by their numbers
        self.has_begun, self.skipped = False, 0

    def take(self, entry: Entry) -> Iterator[Entry]:
        payload = b"" if entry.message is None else bytes(entry.message.data)
        if entry.message is not None and not holds_picture(payload, self._codec):
            self._headers = (self._headers + payload)[-MAX_HEADER_BYTES:]
            return
        self._count += 1
        self._waiting[self._count] = entry
        if payload:
            packet, self._headers = av.Packet(self._headers + payload), b""
            packet.pts = self._count
            yield from self._pictures(packet)
        yield from self._given_up(self._count - LONGEST_DELAY)

    def finish(self) -> Iterator[Entry]:
        yield from self._pictures(None)
        yield from self._given_up(self._count + 1)

    def _pictures(self, packet: Any) -> Iterator[Entry]:
        try:
            pictures = self._context.decode(packet)
        except av.FFmpegError:
            pictures = []  # its entry is given up on, once it is clear that no picture is coming
        for picture in pictures:
            if picture.pts not in self._waiting:
                continue
            if not (self._context.has_b_frames and self.has_begun):
                yield from self._given_up(picture.pts)
            self.has_begun = True
            # Reordered packets bear either their picture's stamp or the time of sending.
            # Either way the pictures, which come in order, take the stamps in order.
            own = self._waiting[picture.pts]
            first = min(self._waiting, key=self._order) if self._context.has_b_frames else None
            if first is not None and first != picture.pts:
                own, self._waiting[first] = self._waiting[first], own
            del self._waiting[picture.pts]
            yield own._replace(message=Decoded(own.message.header, partial(image_of, picture)))

    def _order(self, number: int) -> tuple[bool, int, int]:
        entry = self._waiting[number]
        stamp = 0 if entry.message is None else nanoseconds(entry.message.header.stamp)
        return entry.message is None, stamp, entry.time

    def _given_up(self, before: int) -> Iterator[Entry]:
        for number in [each for each in self._waiting if each < before]:
            entry = self._waiting.pop(number)
            if not self.has_begun:
                self.skipped += 1
            elif entry.message is None:
                yield entry
            else:
                load = unreadable(f"its {self._codec} packet does not decode")
                yield entry._replace(message=Decoded(entry.message.header, load))

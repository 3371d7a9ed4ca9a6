"""An image topic of a bag as a recording, with what the other sensors and TF gave beside it."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.compressed import is_known
from ssi_tdt_ros.camera.depth import ASPECT_TOLERANCE, decode_depth
from ssi_tdt_ros.camera.images import image_size, is_compressed, pixels_of
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.camera.streams import has_start_code, named_codec
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.bag import Bag, Entry
from ssi_tdt_ros.recordings.frames import Companion, CutOffError, Frame, Recording, unreadable
from ssi_tdt_ros.recordings.message_types import (
    CAMERA_INFO,
    IMAGES,
    ODOMETRY,
    SCAN,
    TRANSFORMS,
    VIDEOS,
)

LATE = NANOSECONDS // 10  # by which what was taken with an image may be recorded after it
NO_DEPTH = "none"
_TRANSPORTS = ("compressed", "compressedDepth", "zstd", "ffmpeg", "foxglove", "h264")

_log = logging.getLogger(__name__)


class BagImages(Recording):
    def __init__(self, bag: Bag, topic: str | None, depth: str | None = None) -> None:
        self._bag = bag
        topics = bag.topics(IMAGES)
        has_several = len(bag.topics(IMAGES + VIDEOS)) > 1
        depths = {name: image for name in topics if has_several and (image := self._depth(name))}
        colours = [name for name in topics if name not in depths]
        colours = colours or bag.topics(VIDEOS)  # an image is better than its packed copy
        lone = colours[0] if len(colours) == 1 else None
        self.topic = bag.choose(topic or lone, IMAGES + VIDEOS, "image")
        self._video = None
        if codec := self._codec():
            from ssi_tdt_ros.recordings.bag_video import VideoTopic  # only this needs PyAV

            self._video = VideoTopic(self.topic, codec)
        self.count = bag.counts[self.topic]
        # One zero stamp is a simulation's first frame; only all of them mean "not stamped".
        self._stamped = any(nanoseconds(each.header.stamp) for each in self._first(self.topic, 30))
        folder = _without_transport(self.topic).rpartition("/")[0]
        infos = [n for n in bag.topics((CAMERA_INFO,)) if n.rpartition("/")[0] == folder]
        self._roles = dict.fromkeys(infos[:1], "camera_info")
        for name in bag.topics((TRANSFORMS,)) if infos else ():
            if (role := f"/{name.rpartition('/')[2]}") in ("/tf", "/tf_static"):
                self._roles[name] = role
        for role, kind in (("scan", SCAN), ("odom", ODOMETRY)) if infos else ():
            self._roles |= dict.fromkeys(self._serving(role, kind), role)
        if depth not in (None, NO_DEPTH):
            self._roles[bag.choose(depth, IMAGES, "depth")] = "depth"
        elif depth is None and self.topic not in depths:
            self._roles |= dict.fromkeys(self._registered(depths), "depth")
        self.roles = set(self._roles.values())

    def read(self) -> Iterator[Frame]:
        waiting: deque[Frame] = deque()
        early: list[tuple[int, int, Companion]] = []  # when it was recorded, and its stamp
        index, cut_off = 0, None
        try:
            for entry in self._entries(*self._roles):
                if entry.topic == self.topic:
                    waiting.append(self._frame(index, entry))
                    index += 1
                elif entry.message is not None:
                    companion = Companion(self._roles[entry.topic], entry.message)
                    early.append((entry.time, self._restamp(entry), companion))
                while waiting and (
                    not self._roles or abs(entry.time - (waiting[0].recorded or 0)) > LATE
                ):
                    yield _accompanied(waiting.popleft(), early)
        except CutOffError as error:
            cut_off = error
        yield from (_accompanied(frame, early) for frame in waiting)
        if cut_off:
            raise cut_off

    def stored(self) -> Iterator[bytes]:
        messages = (entry.message for entry in self._bag.entries(self.topic))
        return (bytes(message.data) for message in messages if message is not None)

    def _entries(self, *others: str) -> Iterator[Entry]:
        entries = self._bag.entries(self.topic, *others)
        return self._video.decoded(entries) if self._video else entries

    def _codec(self) -> str | None:
        """None for images."""
        is_video = self._bag.types[self.topic] in VIDEOS
        for message in self._first(self.topic, 1):
            start = bytes(message.data[:8])
            if not is_video and (not is_compressed(message) or is_known(start)):
                return None
            if codec := named_codec(message) or ("h264" if has_start_code(start) else None):
                return codec
        if is_video:
            raise InputError(f"{self.topic} is not H.264, H.265, VP9 or AV1 video, or is damaged")
        return None

    def _frame(self, index: int, entry: Entry) -> Frame:
        if entry.message is None:
            cause = f"frame {index} of {self.topic} is a damaged message"
            return Frame(index, entry.time, unreadable(cause), recorded=entry.time)
        load = partial(self._decode, index, entry.message)
        return Frame(index, self._restamp(entry), load, entry.message.header.frame_id, entry.time)

    def _restamp(self, entry: Entry) -> int:
        """Its stamp, which is the bag's own time where the camera gives none."""
        parts = getattr(entry.message, "transforms", [entry.message])
        for stamp in (part.header.stamp for part in parts if not self._stamped):
            stamp.sec, stamp.nanosec = divmod(entry.time, NANOSECONDS)
        return min((nanoseconds(part.header.stamp) for part in parts), default=0)

    def _decode(self, index: int, message: Any) -> Array | Pixels:
        try:
            return message.load() if self._video else pixels_of(message)
        except InputError as error:
            raise InputError(f"frame {index} of {self.topic}: {error}") from error

    def _first(self, topic: str, count: int) -> Iterator[Any]:
        with suppress(CutOffError):
            yield from (message for _, message in islice(self._bag.messages(topic), count))

    def _depth(self, topic: str) -> tuple[str, float] | None:
        """Its frame and aspect, if it is depth. A thermal camera's 16 bits are not."""
        for message in self._first(topic, 1):
            kind = getattr(message, "encoding", None) or message.format
            if "depth" in (topic + kind).lower() or kind.lower().startswith("32fc1"):
                with suppress(InputError):
                    height, width = decode_depth(message).shape
                    return message.header.frame_id.lstrip("/"), width / height
        return None

    def _size(self, first: Any) -> tuple[int, int]:
        if self._video is None:
            return image_size(first)
        height, width = next(self._entries()).message.load().shape[:2]
        return width, height

    def _serving(self, role: str, kind: str) -> list[str]:
        """The one topic of this type, or else the one with the role's name. A tracker's own
        odometry is the target's."""
        topics = self._bag.topics((kind,))
        topics = [name for name in topics if not name.endswith("/odometry")]
        named = [name for name in topics if name.rpartition("/")[2] == role] or topics
        if len(named) > 1:
            _log.warning(
                "none of these is used, since any may be the %s: %s", role, ", ".join(named)
            )
        return named if len(named) == 1 else []

    def _registered(self, depths: dict[str, tuple[str, float]]) -> list[str]:
        """The depth topic that is registered to the images, if there is just one."""
        fitting: dict[str, str] = {}
        for image in self._first(self.topic, 1) if depths else ():
            with suppress(InputError):
                (width, height), own = self._size(image), image.header.frame_id.lstrip("/")
                for name, (frame, aspect) in depths.items():
                    if frame == own and abs(aspect * height / width - 1) <= ASPECT_TOLERANCE:
                        fitting.setdefault(_without_transport(name), name)
        if depths and len(fitting) != 1:
            _log.warning(
                "%s depth topic is registered to %s, so none is used; --depth names one of: %s",
                "more than one" if fitting else "no",
                self.topic,
                ", ".join(depths),
            )
        return list(fitting.values()) if len(fitting) == 1 else []


def _without_transport(topic: str) -> str:
    base, _, last = topic.rpartition("/")
    return base if last in _TRANSPORTS else topic


def _accompanied(frame: Frame, early: list[tuple[int, int, Companion]]) -> Frame:
    """Takes out of `early` what was recorded before the frame, or taken no later."""
    later = []
    for each in early:
        if each[0] <= (frame.recorded or 0) or each[1] <= frame.stamp:
            frame.companions.append(each[2])
        else:
            later.append(each)
    early[:] = later
    return frame

"""A recording is a stream of stamped frames."""

import hashlib
import logging
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from natsort import natsort_keygen, ns

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.timeline import Timeline

# Of each role's messages in skipped frames, the newest so many still bear on the next.
_CARRIED = {"camera_info": 1, "depth": 2, "scan": 1, "odom": 10, "/tf": 500, "/tf_static": None}
MOST_NAMED = 10  # frames that were left out

_log = logging.getLogger(__name__)


class CutOffError(InputError):
    """A part of the recording is missing. Raised after the frames that it does hold."""


class Offer(NamedTuple):
    """A detector's boxes."""

    stamp: int | None  # of the frame that they were found in; None for the newest
    rows: Array


class Companion(NamedTuple):
    """A bag's message that goes with the images."""

    role: str  # the node's name for its topic
    message: Any


@dataclass
class Frame:
    index: int
    stamp: int  # nanoseconds
    load: Callable[[], Array | Pixels]
    frame_id: str = "camera"
    recorded: int | None = None  # when a bag received it
    seconds: float = 0.0  # since the first frame; these always rise
    # These arrived just before it.
    offers: list[Offer] = field(default_factory=list)
    companions: list[Companion] = field(default_factory=list)

    @classmethod
    def of(cls, index: int, seconds: float, picture: Picture) -> "Frame":
        frame = cls(index, round(seconds * NANOSECONDS), lambda: picture.pixels, seconds=seconds)
        frame.picture = picture
        return frame

    @cached_property
    def picture(self) -> Picture:
        """Decoded on first use, so that skipped frames cost little."""
        return Picture.of(self.load())

    @property
    def image(self) -> Array:
        return self.picture.pixels.array


def unreadable(cause: str) -> Callable[[], Array]:
    """The `load` of a frame that keeps its number, and has no picture."""

    def load() -> NoReturn:
        raise InputError(cause)

    return load


class Omissions:
    """Says which frames were left out, without flooding the terminal."""

    def __init__(self) -> None:
        self.count, self._last = 0, -1

    def note(self, frame: Frame, error: InputError) -> None:
        if frame.index == self._last:  # several trackers have met it
            return
        self.count, self._last = self.count + 1, frame.index
        if self.count <= MOST_NAMED:
            _log.warning("left out frame %d: %s", frame.index, error)

    def close(self) -> None:
        if self.count > MOST_NAMED:
            _log.warning("left out %d frames in all", self.count)


def readable(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Those that decode; what came with another goes with the next. The first must decode."""
    with closing(Omissions()) as omissions:
        missed = None
        for count, frame in enumerate(frames):
            if missed is not None:
                frame.offers[:0], frame.companions[:0] = missed.offers, missed.companions
            try:
                missed, _ = None, frame.image
            except InputError as error:
                if not count:
                    raise
                omissions.note(missed := frame, error)
            else:
                yield frame


class Recording(ABC):
    count: int | None = None  # as the container claims; for progress only
    topic = ""  # of a bag's images
    roles: Iterable[str] = ()  # of its frames' companions
    names: Sequence[str] = ()  # of its frames' files

    @abstractmethod
    def read(self) -> Iterator[Frame]:
        """Every frame, from the start, each time that it is called."""

    @abstractmethod
    def stored(self) -> Iterator[bytes]:
        """The pictures' bytes as they are stored."""

    def fingerprint(self) -> str:
        """The same on any computer, under any name. A letter keeps it text in a spreadsheet."""
        digest = hashlib.sha256()
        with suppress(CutOffError):
            for piece in self.stored():
                digest.update(piece)
        return f"r{digest.hexdigest()[:12]}"

    def frames(self) -> Iterator[Frame]:
        timeline = Timeline()
        for frame in self.read():
            frame.seconds = timeline.advance(frame.stamp)
            yield frame

    def stamps(self) -> list[int]:
        """Of the frames that it holds. Decodes no more than it must."""
        stamps: list[int] = []
        with suppress(CutOffError):
            stamps.extend(frame.stamp for frame in self.read())
        return stamps

    def between(self, start: float = 0.0, end: float | None = None) -> Iterator[Frame]:
        """The frames from start to end, in seconds after the first."""
        frame, found = None, False
        carried = {role: deque[Companion](maxlen=most) for role, most in _CARRIED.items()}
        for frame in self.frames():
            if end is not None and frame.seconds > end + 1e-6:
                break
            if not found:
                for companion in frame.companions:
                    carried[companion.role].append(companion)
                frame.companions = [each for role in carried.values() for each in role]
            if found := frame.seconds >= start - 1e-6:
                yield frame
        if frame is None:
            raise InputError("the recording holds no frames")
        if not found and frame.seconds < start:
            raise InputError(
                f"the recording ends at {frame.seconds:.3f} s, before --start {start:g}"
            )
        if not found:
            raise InputError("no frame lies between --start and --end")


def in_order(paths: Iterable[Path]) -> list[Path]:
    """2 before 10, and 2.535 before 2.57; unless a dot only parts two counters, as in 1.10."""
    by_counters = natsort_keygen(lambda path: path.name, ns.IGNORECASE)
    by_decimals = natsort_keygen(lambda path: path.stem, ns.IGNORECASE | ns.FLOAT | ns.NOEXP)
    paths = sorted(paths, key=by_counters)
    stems = {path.stem for path in paths}
    points = max((len(re.findall(r"(?<=\d)\.(?=\d)", stem)) for stem in stems), default=0)
    if points == 1 and len(set(map(by_decimals, paths))) == len(stems):
        paths.sort(key=by_decimals)
    return paths


def visible_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    files = (path for path in folder.iterdir() if not path.name.startswith("."))
    return in_order(path for path in files if path.name.lower().endswith(suffixes))


def regular_stamp(index: int, fps: float) -> int:
    return round(index * NANOSECONDS / fps)

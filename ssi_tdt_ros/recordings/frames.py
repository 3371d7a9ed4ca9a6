"""A recording is a stream of stamped frames."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError


class CutOffError(InputError):
    """The recording ends early. Raised after the frames that it does hold."""


class Offer(NamedTuple):
    """A detector's boxes."""

    stamp: int | None  # of the frame that they were found in; None for the newest
    rows: Array


@dataclass
class Frame:
    index: int
    stamp: int  # nanoseconds
    load: Callable[[], Array]
    frame_id: str = "camera"
    recorded: int | None = None  # when a bag received it
    offers: list[Offer] = field(default_factory=list)  # that arrived just before it

    @cached_property
    def image(self) -> Array:
        """Decoded on first use, so that skipped frames cost little."""
        return self.load()


class Recording(ABC):
    count: int | None = None  # as the container claims; for progress only

    @abstractmethod
    def frames(self) -> Iterator[Frame]:
        """Every frame, from the start, each time that it is called."""

    def between(self, start: float = 0.0, end: float | None = None) -> Iterator[Frame]:
        """The frames from start to end, in seconds after the first."""
        first, elapsed, found = None, 0.0, False
        for frame in self.frames():
            first = frame.stamp if first is None else first
            elapsed = (frame.stamp - first) / NANOSECONDS
            if end is not None and elapsed > end + 1e-6:
                break
            if found or elapsed >= start - 1e-6:
                found = True
                yield frame
        if first is None:
            raise InputError("the recording holds no frames")
        if not found and elapsed < start:
            raise InputError(f"the recording ends at {elapsed:.3f} s, before --start {start:g}")
        if not found:
            raise InputError("no frame lies between --start and --end")


def natural_key(path: Path) -> list[tuple[int, str]]:
    """Orders 2 before 10."""
    parts = re.findall(r"(\d+)|(\D+)", path.name.lower())
    return [(int(digits) if digits else -1, text) for digits, text in parts]


def visible_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    files = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted((path for path in files if path.name.lower().endswith(suffixes)), key=natural_key)


def regular_stamp(index: int, fps: float) -> int:
    return round(index * NANOSECONDS / fps)

"""The longest stretches of frames of some kind, noted as the frames go by."""

from collections.abc import Callable
from dataclasses import dataclass

from ssi_tdt_ros.evaluation.page import Thumbnail

KEPT = 3


@dataclass
class Stretch:
    first: int  # frame numbers
    last: int
    picture: Thumbnail | None  # of the first


class Stretches:
    def __init__(self) -> None:
        self._kept: list[Stretch] = []
        self._is_open = False

    def add(self, frame: int, is_in: bool, picture: Callable[[], Thumbnail | None]) -> None:
        if is_in and not self._is_open:
            self._kept = [*self.longest, Stretch(frame, frame, picture())]
        elif is_in:
            self._kept[-1].last = frame
        self._is_open = is_in

    @property
    def longest(self) -> list[Stretch]:
        """In the order of time."""
        longest = sorted(self._kept, key=lambda each: each.first - each.last)[:KEPT]
        return sorted(longest, key=lambda each: each.first)

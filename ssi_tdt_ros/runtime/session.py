"""A track's life in the node, from init to its end, without ROS."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.images import decode_image, image_size
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.history import Entry, History
from ssi_tdt_ros.tracking import Estimate, Settings, State, Tracker

MAX_CATCH_UP_FRAMES = 30
MAX_LABEL_CHARACTERS = 256
MAX_COUNTED_STEP = 1.0  # seconds: a clock that leaps ahead must not use up lost_timeout


@dataclass(frozen=True)
class Answer:
    header: Any
    size: tuple[int, int]
    id: int = 0
    label: str = ""
    estimate: Estimate | None = None  # None while IDLE
    image: Array | None = None  # if it had to be decoded

    @property
    def is_tracking(self) -> bool:
        return self.estimate is not None and self.estimate.state == State.TRACKING


@dataclass
class _ActiveTrack:
    tracker: Tracker
    id: int
    label: str
    estimate: Estimate
    seconds_lost: float = 0.0


class Session:
    def __init__(self, settings: Settings, history_bytes: int) -> None:
        self._settings = settings
        self._history = History(history_bytes)
        self._track: _ActiveTrack | None = None
        self._last_id = 0
        self._last: Answer | None = None
        self._last_seconds = 0.0
        self._seconds_silent = 0.0
        self._silence_told = False

    @property
    def state_name(self) -> str:
        return self._track.estimate.state.name if self._track else "IDLE"

    def start(
        self, box: Iterable[float], label: str = "", stamp: int = 0, image: Any = None
    ) -> int:
        """Returns the new id. If it raises, the present track goes on."""
        if len(label) > MAX_LABEL_CHARACTERS:
            raise InputError(
                f"the label has {len(label)} characters; the limit is {MAX_LABEL_CHARACTERS}"
            )
        tracker = Tracker(self._settings)
        if image is None:
            first, *later = self._history.since(stamp)
            estimate = tracker.init(decode_image(first.message), box, first.seconds)
        elif stamp and self._history.holds(stamp):
            first, *later = self._history.since(stamp)
            estimate = tracker.init(decode_image(image), box, first.seconds)
        else:
            tracker.init(decode_image(image), box)
            estimate, later = tracker.search(), []
        for entry in _thinned(later):
            with suppress(InputError):  # a frame that arrived while IDLE was never decoded
                estimate = tracker.update(decode_image(entry.message), entry.seconds)
        self._last_id += 1
        self._track = _ActiveTrack(tracker, self._last_id, label, estimate)
        self._silence_told = False
        return self._last_id

    def stop(self) -> bool:
        """Whether there was a track to end."""
        track, self._track = self._track, None
        return track is not None

    def process(self, message: Any, arrival: int, lost_timeout: float) -> Answer:
        """Answer a frame. A malformed one raises, and changes nothing."""
        size, track = image_size(message), self._track
        image = decode_image(message) if track else None
        seconds = self._history.add(message, arrival).seconds
        if track is not None and image is not None:
            was_lost = track.estimate.state == State.LOST
            track.estimate = track.tracker.update(image, seconds)
            if track.estimate.state == State.TRACKING:
                track.seconds_lost = 0.0
            elif was_lost:
                self._count_lost(seconds - self._last_seconds, lost_timeout)
        self._last_seconds, self._seconds_silent, self._silence_told = seconds, 0.0, False
        self._last = Answer(message.header, size)
        return replace(self.answer(), image=image)

    def answer(self) -> Answer:
        """The present track on the newest frame."""
        assert self._last is not None
        if self._track is None:
            return self._last
        track = self._track
        return replace(self._last, id=track.id, label=track.label, estimate=track.estimate)

    def wait(self, seconds: float, frame_timeout: float, lost_timeout: float) -> Answer | None:
        """Let time pass without a frame. Returns LOST, once, when that has gone on too long."""
        self._seconds_silent += min(max(seconds, 0.0), MAX_COUNTED_STEP, frame_timeout)
        if self._track is None or self._seconds_silent <= frame_timeout:
            return None
        if self._silence_told or self._last is None:
            self._count_lost(seconds, lost_timeout)
            return None
        self._silence_told = True
        self._track.estimate = Estimate(self._track.estimate.box, 0.0, State.LOST)
        return self.answer()

    def _count_lost(self, seconds: float, lost_timeout: float) -> None:
        if self._track is not None:
            self._track.seconds_lost += min(max(seconds, 0.0), MAX_COUNTED_STEP)
            if 0 < lost_timeout <= self._track.seconds_lost:
                self._track = None


def _thinned(entries: list[Entry]) -> list[Entry]:
    if len(entries) <= MAX_CATCH_UP_FRAMES:
        return entries
    return [
        entries[round(i)] for i in np.linspace(-1, len(entries) - 1, MAX_CATCH_UP_FRAMES + 1)[1:]
    ]

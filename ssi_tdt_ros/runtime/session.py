"""A track's life in the node, from init to its end, without ROS."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.images import decode_image, image_size
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.history import MessageHistory, picture_of
from ssi_tdt_ros.tracking import Estimate, Settings, State, Tracker
from ssi_tdt_ros.tracking.picture import Picture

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
        Tracker(settings)  # fails now if the box model is missing
        self._history = MessageHistory(history_bytes)
        self._track: _ActiveTrack | None = None
        self._last_id = 0
        self._last: Answer | None = None
        self._last_seconds = 0.0
        self._depth: Array | None = None  # of the newest frame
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
        history, tracker = self._history, Tracker(self._settings, history=self._history)
        if image is None or history.holds(stamp):
            first, *later = history.since(history.seconds_of(stamp))
            picture = first.load() if image is None else picture_of(image)
            if (
                not later
                and self._depth is not None
                and self._last
                and picture.size == self._last.size
            ):
                picture = replace(picture, depth=self._depth)
            tracker.init(picture, box, first.stamp)
            estimate = tracker.catch_up(later)
        else:
            tracker.init(picture_of(image), box)
            estimate = tracker.search()
        self._last_id += 1
        self._track = _ActiveTrack(tracker, self._last_id, label, estimate)
        self._silence_told = False
        return self._last_id

    def correct(self, box: Iterable[float], stamp: int = 0, image: Any = None) -> int:
        """Returns the id, which stays. If it raises, the track goes on as it was."""
        if (track := self._track) is None:
            raise InputError("there is no track to correct; start one with ~/init")
        seconds = self._history.seconds_of(stamp)
        own = None if image is None else decode_image(image)
        track.estimate = track.tracker.correct(box, seconds, own)
        track.seconds_lost = 0.0
        return track.id

    def offer(self, rows: Array, stamp: int) -> None:
        if self._track is not None and self._last is not None:
            self._track.tracker.offer(rows, self._history.seconds_of(stamp))

    @property
    def is_behind(self) -> bool:
        return self._track is not None and self._track.tracker.is_behind

    def catch_up(self) -> None:
        """A little more of the way from a late box to the newest frame."""
        if self._track is not None and self.is_behind:
            self._track.estimate = self._track.tracker.catch_up()

    def stop(self) -> bool:
        """Whether there was a track to end."""
        track, self._track = self._track, None
        return track is not None

    def process(
        self, message: Any, arrival: int, lost_timeout: float, depth: Array | None = None
    ) -> Answer:
        """Answer a frame. A malformed one raises, and changes nothing."""
        size, track = image_size(message), self._track
        picture = Picture.of(decode_image(message), depth) if track else None
        seconds = self._history.receive(message, arrival, picture)
        if track is not None and picture is not None:
            was_lost = track.estimate.state == State.LOST
            track.estimate = track.tracker.update(picture, seconds)
            if track.estimate.state == State.TRACKING:
                track.seconds_lost = 0.0
            elif was_lost:
                self._count_lost(seconds - self._last_seconds, lost_timeout)
        self._last_seconds, self._seconds_silent, self._silence_told = seconds, 0.0, False
        self._last, self._depth = Answer(message.header, size), depth
        return replace(self.answer(), image=picture.pixels if picture else None)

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

"""The targets' lives in the node, from init to their ends, without ROS."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.egomotion import Move
from ssi_tdt_ros.camera.images import decode_image, image_size, pixels_of
from ssi_tdt_ros.errors import InputError, cause_of
from ssi_tdt_ros.interface.messages import Target
from ssi_tdt_ros.interface.pointing import box_around, detection_at
from ssi_tdt_ros.runtime.bystanders import Bystanders
from ssi_tdt_ros.runtime.history import MessageHistory, picture_of
from ssi_tdt_ros.tracking import Box, Estimate, Settings, State, Tracker
from ssi_tdt_ros.tracking.estimate import Reason
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.group import on_same_thing, update_together
from ssi_tdt_ros.tracking.history import MAX_FRAMES
from ssi_tdt_ros.tracking.lost_time import MAX_COUNTED_STEP, LostTime
from ssi_tdt_ros.tracking.tracker import NO_PERSON

MAX_TARGETS = 16
MAX_LABEL_CHARACTERS = 256

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    header: Any
    size: tuple[int, int]
    targets: tuple[Target, ...] = ()
    selected: Target | None = None
    picture: Picture | None = None  # if it had to be decoded


@dataclass
class _Followed:
    tracker: Tracker
    label: str
    is_whole: bool = True  # false where the box was guessed from a point
    is_recalled: bool = False
    lost_time: LostTime = field(default_factory=LostTime)
    has_failed: bool = False  # on the newest frame


class Session:
    """What one target's tracker raises goes to `complain`, and leaves only that target LOST."""

    def __init__(
        self, settings: Settings, history_bytes: int, complain: Callable[[str], None] = _log.warning
    ) -> None:
        self._settings, self._complain = settings, complain
        Tracker(settings)  # fails now if a model is missing
        self._history = MessageHistory(history_bytes)
        self._followed: dict[int, _Followed] = {}
        self._selected = self._last_id = 0
        self._last: Answer | None = None
        self._last_seconds = self._seconds_silent = 0.0
        self._is_silent = False
        self._depth: Array | None = None  # of the newest frame
        self._bystanders = Bystanders(settings)
        self._boxes: deque[tuple[float, dict[int, Box]]] = deque(maxlen=MAX_FRAMES)

    @property
    def is_idle(self) -> bool:
        return not self._followed

    @property
    def is_behind(self) -> bool:
        return any(each.tracker.is_behind for each in self._followed.values())

    @property
    def selected(self) -> int:
        """Its id, or zero."""
        return self._selected

    @property
    def state_name(self) -> str:
        return self._target(self._selected).estimate.state.name if self._selected else "IDLE"

    @property
    def reason(self) -> str:
        """For the selected target's state."""
        reason = self._target(self._selected).estimate.reason if self._selected else None
        return reason.value if reason else ""

    def start(
        self, box: Iterable[float], label: str = "", stamp: int = 0, image: Any = None
    ) -> int:
        """In place of the selected target. Returns the new id. If it raises, nothing changes."""
        self._selected = self._follow(box, label, stamp, image, replacing=self._selected)
        return self._selected

    def add(self, box: Iterable[float], label: str = "", stamp: int = 0, image: Any = None) -> int:
        """Beside the others. Only a first target is selected by this."""
        if self.is_idle:
            return self.start(box, label, stamp, image)
        return self._follow(box, label, stamp, image, replacing=0)

    def start_at(self, x: float, y: float, stamp: int = 0) -> int:
        """On what is at this point of that frame; a target that was there is selected."""
        history = self._history
        if stamp and history.seconds_of(stamp) > history.seconds_of(0):  # the time of the click
            stamp = 0
        frame = history.since(history.seconds_of(stamp))[0]
        then = min(self._boxes, key=lambda each: abs(each[0] - frame.stamp))[1]
        for number, known in (then if stamp else self._tracked_boxes()).items():
            if number in self._followed and detection_at(np.array([known]), x, y):
                self.select(number)
                return number
        box = self._bystanders.at(frame, x, y)
        number = self.start(box or box_around(frame.load(), x, y), stamp=stamp)
        self._followed[number].is_whole = box is not None
        return number

    def correct(self, box: Iterable[float], stamp: int = 0, image: Any = None) -> int:
        """Returns the id, which stays. If it raises, the track goes on as it was."""
        followed = self._chosen("correct")
        self._check_camera()
        own = None if image is None else decode_image(image)
        followed.tracker.correct(box, self._history.seconds_of(stamp), own)
        followed.lost_time, followed.is_whole = LostTime(), True
        return self._selected

    def remember(self, name: str) -> int:
        self._chosen("remember").tracker.remember(name)
        return self._selected

    def recall(self, name: str) -> int:
        """In place of the selected target. It needs no frame yet, and `lost_timeout` spares it."""
        self._check_room(self._selected)
        tracker = Tracker(self._settings, history=self._history)
        tracker.recall(name)
        self._selected = self._enter(_Followed(tracker, name, is_recalled=True), self._selected)
        return self._selected

    def confirm(self) -> int:
        """Yes to the selected target's offered return."""
        followed = self._chosen("confirm")
        self._check_camera()
        followed.tracker.confirm()
        return self._selected

    def people(self) -> Array | None:
        """Those in the newest frame, now and then while no target is selected."""
        return None if self._selected else self._bystanders.listed(self._history.frames[-1])

    def note_on(self, number: int) -> str:
        """What the user should know about this track."""
        followed = self._followed.get(number)
        is_plain = (
            followed and self._settings.preset == "person" and not followed.tracker.knows_person
        )
        return NO_PERSON if is_plain else ""

    def select(self, number: int) -> None:
        self._check_id(number)
        self._selected = number

    def drop(self, number: int) -> None:
        """No other takes the selected one's place: the robot would follow someone unasked."""
        self._check_id(number)
        del self._followed[number]
        self._selected *= number != self._selected

    def stop(self) -> bool:
        """Whether there was a selected track to end."""
        if number := self._selected:
            self.drop(number)
        return bool(number)

    def clear(self) -> None:
        self._followed.clear()
        self._selected = 0

    def offer(self, rows: Array, stamp: int) -> None:
        if self._last is not None:
            self._bystanders.offer(rows, self._last_seconds)
            seconds = self._history.seconds_of(stamp)
            for number, each in self._followed.items():
                with self._confined_to(number):
                    each.tracker.offer(rows, seconds)

    def catch_up(self) -> None:
        """A little more of the way from a late box to the newest frame."""
        for number, each in self._followed.items():
            with self._confined_to(number):
                each.tracker.catch_up()

    def process(
        self,
        message: Any,
        arrival: int,
        lost_timeout: float,
        depth: Array | None = None,
        move: Move | None = None,
    ) -> Answer:
        """Answer a frame. A malformed one raises, and changes nothing."""
        size = image_size(message)
        picture, trackers = None, [each.tracker for each in self._followed.values()]
        if trackers:
            smallest = min(tracker.target_size for tracker in trackers)
            picture = Picture.of(pixels_of(message), depth, move).for_target(smallest)
        seconds = self._history.receive(message, arrival, picture)
        before = self._states()
        failures = {} if picture is None else update_together(trackers, picture, seconds)
        self._is_silent = False
        for number, each in self._followed.items():
            each.has_failed = False
            if each.tracker in failures:
                self._fail(number, failures[each.tracker])
        self._count_lost(before, seconds - self._last_seconds, lost_timeout)
        self._last_seconds, self._seconds_silent = seconds, 0.0
        self._last, self._depth = Answer(message.header, size), depth
        self._boxes.append((seconds, self._tracked_boxes()))
        return replace(self.answer(), picture=picture)

    def answer(self) -> Answer:
        """The present targets on the newest frame."""
        assert self._last is not None
        targets = {number: self._target(number) for number in self._followed}
        return replace(
            self._last, targets=tuple(targets.values()), selected=targets.get(self._selected)
        )

    def wait(self, seconds: float, frame_timeout: float, lost_timeout: float) -> Answer | None:
        """Let time pass without a frame. Returns LOST, once, when that has gone on too long."""
        self._seconds_silent += min(max(seconds, 0.0), MAX_COUNTED_STEP, frame_timeout)
        if self._seconds_silent <= frame_timeout:
            return None
        if self._is_silent or self._last is None:
            self._count_lost(self._states(), seconds, lost_timeout)
            return None
        return self.interrupt()

    def interrupt(self) -> Answer | None:
        """No more frames are coming for now. Returns the targets as LOST, if there are any."""
        self._is_silent = self._last is not None
        return self.answer() if self._is_silent and self._followed else None

    def _follow(
        self, box: Iterable[float], label: str, stamp: int, image: Any, replacing: int
    ) -> int:
        if len(label) > MAX_LABEL_CHARACTERS:
            raise InputError(
                f"the label has {len(label)} characters; the limit is {MAX_LABEL_CHARACTERS}"
            )
        self._check_room(replacing)
        self._check_camera()
        tracker = self._started(box, stamp, image)
        for number, each in self._followed.items():
            if number != replacing and on_same_thing(tracker, each.tracker):
                raise InputError(f"that box is on track {number} already; select it with ~/select")
        return self._enter(_Followed(tracker, label), replacing)

    def _enter(self, followed: _Followed, replacing: int) -> int:
        self._followed.pop(replacing, None)
        self._last_id += 1
        self._followed[self._last_id] = followed
        return self._last_id

    def _chosen(self, verb: str) -> _Followed:
        if not self._selected:
            raise InputError(f"there is no track to {verb}; start one with ~/init")
        return self._followed[self._selected]

    def _check_room(self, replacing: int) -> None:
        if not replacing and len(self._followed) >= MAX_TARGETS:
            raise InputError(f"there are {MAX_TARGETS} targets, which is the limit; drop one")

    def _started(self, box: Iterable[float], stamp: int, image: Any) -> Tracker:
        history, tracker = self._history, Tracker(self._settings, history=self._history)
        if image is not None and not history.holds(stamp):
            tracker.init(picture_of(image), box)
            tracker.search()
            return tracker
        first, *later = history.since(history.seconds_of(stamp))
        picture = first.load() if image is None else picture_of(image)
        if not later and self._last and picture.size == self._last.size:
            picture = replace(picture, depth=self._depth)
        tracker.init(picture, box, first.stamp)
        tracker.catch_up(later)
        return tracker

    def _target(self, number: int) -> Target:
        followed = self._followed[number]
        estimate = followed.tracker.estimate
        if self._is_silent or followed.has_failed:
            estimate = Estimate(estimate.box, 0.0, State.LOST, reason=Reason.NO_FRAME)
        elif not followed.is_whole:  # its height is not the target's
            estimate = replace(estimate, partly_hidden=True)
        return Target(number, followed.label, estimate)

    def _tracked_boxes(self) -> dict[int, Box]:
        targets = map(self._target, self._followed)
        return {each.id: each.estimate.box for each in targets if each.is_tracking}

    def _check_camera(self) -> None:
        if self._is_silent:
            raise InputError("the camera has stopped sending frames, so the newest one is stale")

    def _check_id(self, number: int) -> None:
        if number not in self._followed:
            known = ", ".join(map(str, self._followed)) or "none"
            raise InputError(f"there is no track {number}; the present ids are: {known}")

    @contextmanager
    def _confined_to(self, number: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._fail(number, error)

    def _fail(self, number: int, error: Exception) -> None:
        self._followed[number].has_failed = True
        self._complain(f"track {number} reads LOST: {cause_of(error)}")

    def _states(self) -> dict[int, State]:
        return {number: self._target(number).estimate.state for number in self._followed}

    def _count_lost(self, before: dict[int, State], seconds: float, lost_timeout: float) -> None:
        for number, state in self._states().items():
            lost_time = self._followed[number].lost_time
            lost_time.step(before[number], state, seconds)
            if lost_time.has_reached(lost_timeout) and not self._followed[number].is_recalled:
                self.drop(number)

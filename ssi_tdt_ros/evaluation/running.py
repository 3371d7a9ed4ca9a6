"""Trackers run over recordings: one pass, never reset."""

import logging
import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import cache, partial
from typing import Any, Protocol, TypeVar

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.one_core import use_one_core
from ssi_tdt_ros.recordings.frames import Frame, Omissions
from ssi_tdt_ros.recordings.results import ENDED, Result
from ssi_tdt_ros.recordings.sensors import Sensors
from ssi_tdt_ros.tracking import Estimate, Reason, State, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.lost_time import LostTime

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class AnyTracker(Protocol):
    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate: ...

    def update(self, image: Array, stamp: float | None = None) -> Estimate: ...


class Running:
    """One tracker on its way through a recording. It starts on the first frame that it sees."""

    def __init__(self, tracker: AnyTracker, box: Iterable[float] | None) -> None:
        """With no box, it has recalled someone."""
        self._tracker, self._box = tracker, box
        self._last: Result | None = None
        self.has_answered = False  # the newest frame

    def see(self, frame: Frame, sensed: Callable[[], Picture], omissions: Omissions) -> Result:
        """Only a first frame that cannot be read is an error."""
        try:
            self._last, self.has_answered = self._answer(frame, sensed()), True
        except InputError as error:
            if self._last is None:
                raise
            omissions.note(frame, error)
            self.offer(frame)
            box, state = self._last.estimate.box, max(self._last.estimate.state, State.UNCERTAIN)
            self._last = Result(
                frame.index, frame.stamp, Estimate(box, 0.0, state, reason=Reason.NO_FRAME)
            )
            self.has_answered = False
        return self._last

    def offer(self, frame: Frame) -> None:
        """The detections that came before this frame. Peers take none."""
        if isinstance(self._tracker, Tracker):
            for stamp, rows in frame.offers:
                late = None if stamp is None else (frame.stamp - stamp) / NANOSECONDS
                self._tracker.offer(rows, None if late is None else frame.seconds - late)

    def _answer(self, frame: Frame, picture: Picture) -> Result:
        image: Any
        tracker = self._tracker
        if isinstance(tracker, Tracker):
            image = picture.for_target(tracker.target_size) if self._last else picture
        else:
            image = frame.image
        began = time.perf_counter()
        if self._last or self._box is None:
            self.offer(frame)
            estimate = tracker.update(image, frame.seconds)
        else:
            estimate = tracker.init(image, self._box, frame.seconds)
            self.offer(frame)
        return Result(frame.index, frame.stamp, estimate, time.perf_counter() - began)


class Timeout:
    """Ends a run's answers where the node would end its track."""

    def __init__(self, lost_timeout: float) -> None:
        self._timeout, self._lost_time = lost_timeout, LostTime()
        self._state, self._seconds = State.TRACKING, 0.0
        self.ended_on: int | None = None  # the frame

    def __call__(self, frame: Frame, result: Result) -> Result:
        state = result.estimate.state
        self._lost_time.step(self._state, state, frame.seconds - self._seconds)
        self._state, self._seconds = state, frame.seconds
        if self.ended_on is None and self._lost_time.has_reached(self._timeout):
            self.ended_on = frame.index
        return result if self.ended_on is None else result._replace(estimate=ENDED)


def track_frames(
    tracker: AnyTracker,
    frames: Iterable[Frame],
    box: Iterable[float] | None,
    sensors: Sensors | None = None,
) -> Iterator[tuple[Frame, Picture | None, Result]]:
    """A frame that cannot be read has no picture. The first must have one."""
    running, sensors = Running(tracker, box), sensors or Sensors()
    with closing(Omissions()) as omissions:
        for frame in frames:
            sensors.take(frame)
            sensed = cache(partial(sensors.picture, frame))
            result = running.see(frame, sensed, omissions)
            yield frame, sensed() if running.has_answered else None, result


def _start_worker() -> None:
    logging.basicConfig(format="ssi-tdt: %(message)s")
    use_one_core()


def in_parallel(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], processes: int
) -> Iterator[Outcome]:
    """Outcomes in the order of the jobs."""
    if processes == 1 or len(jobs) == 1:
        yield from map(work, jobs)
        return
    # A forked process would inherit the video decoder's locks.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)

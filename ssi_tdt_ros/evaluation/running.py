"""Trackers run over recordings: one pass, never reset."""

import logging
import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.one_core import use_one_core
from ssi_tdt_ros.recordings.frames import Frame, Omissions
from ssi_tdt_ros.recordings.results import ENDED, Result
from ssi_tdt_ros.recordings.sensors import Sensors
from ssi_tdt_ros.tracking import Estimate, State, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.lost_time import LostTime

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class AnyTracker(Protocol):
    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate: ...

    def update(self, image: Array, stamp: float | None = None) -> Estimate: ...


def answer(
    tracker: AnyTracker, frame: Frame, depth: Array | None, box: Iterable[float] | None = None
) -> Result:
    """The tracker's answer to a frame, timed. Given a box, it starts there."""
    image: Any
    if isinstance(tracker, Tracker):
        image = frame.picture if depth is None else replace(frame.picture, depth=depth)
        image = image if box is not None else image.for_target(tracker.target_size)
    else:
        image = frame.image
    began = time.perf_counter()
    if box is None:
        offer(tracker, frame)
        estimate = tracker.update(image, frame.seconds)
    else:
        estimate = tracker.init(image, box, frame.seconds)
        offer(tracker, frame)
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


def unanswered(frame: Frame, last: Result) -> Result:
    """For a frame that cannot be read."""
    state = max(last.estimate.state, State.UNCERTAIN)
    return Result(frame.index, frame.stamp, Estimate(last.estimate.box, 0.0, state))


def offer(tracker: AnyTracker, frame: Frame) -> None:
    """The detections that came before this frame. Peers take none."""
    if isinstance(tracker, Tracker):
        for stamp, rows in frame.offers:
            when = None if stamp is None else frame.seconds + (stamp - frame.stamp) / NANOSECONDS
            tracker.offer(rows, when)


def track_frames(
    tracker: AnyTracker, frames: Iterable[Frame], box: Iterable[float], sensors: Sensors
) -> Iterator[tuple[Frame, Picture | None, Result]]:
    """A frame that cannot be read has no picture. The first must have one."""
    result = None
    with closing(Omissions()) as omissions:
        for frame in frames:
            sensors.take(frame)
            try:
                result = answer(tracker, frame, sensors.depth(frame), None if result else box)
            except InputError as error:
                if result is None:
                    raise
                omissions.note(frame, error)
                offer(tracker, frame)
                yield frame, None, (result := unanswered(frame, result))
            else:
                yield frame, frame.picture, result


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

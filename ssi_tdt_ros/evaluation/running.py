"""Trackers run over recordings: one pass, never reset."""

import logging
import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Protocol, TypeVar

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels import Truth, nearest_frames
from ssi_tdt_ros.evaluation.scores import Run
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.one_core import use_one_core
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.recordings.results import NO_ANSWER, Result
from ssi_tdt_ros.tracking import Estimate, Tracker
from ssi_tdt_ros.tracking.timeline import Timeline

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class AnyTracker(Protocol):
    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate: ...

    def update(self, image: Array, stamp: float | None = None) -> Estimate: ...


def answer(
    tracker: AnyTracker, frame: Frame, seconds: float, box: Iterable[float] | None = None
) -> Result:
    """The tracker's answer to a frame, timed. Given a box, it starts there."""
    image, began = frame.image, time.perf_counter()
    if box is None:
        offer(tracker, frame, seconds)
        estimate = tracker.update(image, seconds)
    else:
        estimate = tracker.init(image, box, seconds)
        offer(tracker, frame, seconds)
    return Result(frame.index, frame.stamp, estimate, time.perf_counter() - began)


def offer(tracker: AnyTracker, frame: Frame, seconds: float) -> None:
    """The detections that came before this frame. Peers take none."""
    if isinstance(tracker, Tracker):
        for stamp, rows in frame.offers:
            when = None if stamp is None else seconds + (stamp - frame.stamp) / NANOSECONDS
            tracker.offer(rows, when)


def track_frames(
    tracker: AnyTracker, frames: Iterable[Frame], box: Iterable[float]
) -> Iterator[tuple[Frame, Result]]:
    timeline = Timeline()
    for count, frame in enumerate(frames):
        yield frame, answer(tracker, frame, timeline.advance(frame.stamp), None if count else box)


def stamps_and_truth(sequence: LabelledSequence) -> tuple[list[int], Truth]:
    labels = sequence.read_labels()
    labels.first_box()  # there must be one
    stamps = [frame.stamp for frame in sequence.open().frames()]
    return stamps, labels.align(stamps)


def earlier_run(sequence: LabelledSequence, results: Sequence[Result]) -> Run:
    """Results made earlier. A frame that has none counts as lost, as it would on a robot."""
    stamps, truth = stamps_and_truth(sequence)
    if any(result.frame is None for result in results):
        rows = nearest_frames([result.stamp for result in results], stamps)
    else:
        rows = np.array([result.frame for result in results])
    known = {int(row): result for row, result in zip(rows, results, strict=True)}
    if not known or min(known) < 0 or max(known) >= len(stamps):
        raise InputError(
            f"the {len(results)} results are not of the {len(stamps)} frames of {sequence.name}: "
            "their stamps or frame numbers lie outside it"
        )
    first = int(truth.present.argmax())
    end = sequence.person.last if sequence.person else len(stamps)
    filled = [
        Result(row, stamps[row], known[row].estimate if row in known else NO_ANSWER)
        for row in range(first, end)
    ]
    return Run(filled, truth[first:end])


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

"""Trackers run over recordings: one pass, never reset."""

import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import Protocol, TypeVar

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels import Truth, nearest_frames, read_labels
from ssi_tdt_ros.evaluation.scores import Run
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.one_core import use_one_core
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.recordings.results import NO_ANSWER, Result
from ssi_tdt_ros.tracking import Estimate
from ssi_tdt_ros.tracking.timeline import Timeline

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class AnyTracker(Protocol):
    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate: ...

    def update(self, image: Array, stamp: float | None = None) -> Estimate: ...


def track_frames(
    trackers: Sequence[AnyTracker], frames: Iterable[Frame], box: Iterable[float]
) -> Iterator[tuple[Frame, list[Result]]]:
    """Each frame with every tracker's answer. They take turns, so that times compare."""
    timeline, box = Timeline(), tuple(box)
    for count, frame in enumerate(frames):
        image, seconds, results = frame.image, timeline.advance(frame.stamp), []
        for tracker in trackers:
            began = time.perf_counter()
            estimate = (
                tracker.update(image, seconds) if count else tracker.init(image, box, seconds)
            )
            results.append(Result(frame.index, frame.stamp, estimate, time.perf_counter() - began))
        yield frame, results


def stamps_and_truth(sequence: LabelledSequence) -> tuple[list[int], Truth]:
    """A pass of its own, so that labels that do not fit are refused before any tracking."""
    labels = read_labels(sequence.labels)
    stamps = [frame.stamp for frame in sequence.open().frames()]
    truth = labels.align(stamps)
    if not truth.present.any():
        raise InputError(f"{sequence.labels} has no box to start from")
    return stamps, truth


def run_sequence(
    sequence: LabelledSequence,
    trackers: Mapping[str, Callable[[], AnyTracker]],
    shift: tuple[float, float] = (0, 0),
) -> dict[str, Run]:
    """From the first labelled box, moved by `shift` pixels."""
    _, truth = stamps_and_truth(sequence)
    first = int(truth.present.argmax())
    frames = islice(sequence.open().frames(), first, None)
    box = truth.boxes[first] + (*shift, 0, 0)
    try:
        rows = [row for _, row in track_frames([new() for new in trackers.values()], frames, box)]
    except InputError as error:
        raise InputError(f"{sequence.name}: {error}") from error
    truth = Truth(truth.boxes[first:], truth.labelled[first:])
    return {name: Run([row[i] for row in rows], truth) for i, name in enumerate(trackers)}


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
    filled = [
        Result(row, stamps[row], known[row].estimate if row in known else NO_ANSWER)
        for row in range(first, len(stamps))
    ]
    return Run(filled, Truth(truth.boxes[first:], truth.labelled[first:]))


def in_parallel(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], processes: int
) -> Iterator[Outcome]:
    """Outcomes in the order of the jobs."""
    if processes == 1 or len(jobs) == 1:
        yield from map(work, jobs)
        return
    # A forked process would inherit the video decoder's locks.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), use_one_core)
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)

"""Many runs over one recording, which is decoded once for all of them."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.highlights import Highlights
from ssi_tdt_ros.evaluation.labels.truth import nearest_frames
from ssi_tdt_ros.evaluation.peers import Refusal
from ssi_tdt_ros.evaluation.running import (
    AnyTracker,
    Running,
    Timeout,
    in_parallel,
)
from ssi_tdt_ros.evaluation.scores import Run
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.recordings.frames import CutOffError, Frame, Omissions, Recording, unreadable
from ssi_tdt_ros.recordings.results import NO_ANSWER, Result, read_results
from ssi_tdt_ros.recordings.sensors import Sensors
from ssi_tdt_ros.tracking import Estimate, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture

# Pixels by which each start moves the first box.
SHIFTS = ((0, 0), (1, 1), (-1, 1), (-1, -1), (1, -1), (2, 0), (0, 2), (-2, 0), (0, -2))

Runs = dict[str, list[Run]]  # by tracker, one for each start

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    trackers: Mapping[str, Callable[[int], AnyTracker]]  # each is made from the start's number
    starts: int = 1
    every: int = 1  # only every so-manyth frame is shown and scored
    shifted: bool = True  # false where the starts differ by a seed
    earlier: Mapping[str, Path] = field(default_factory=dict)  # results, or folders of NAME.csv
    earlier_topic: str | None = None
    pictures: bool = False  # of the highlights
    one_by_one: bool = False  # for timing: a crowd's runs would share the caches
    lost_timeouts: Mapping[str, float] = field(default_factory=dict)  # by tracker


class _Trials:
    """All the runs of one target."""

    def __init__(self, sequence: LabelledSequence, recording: Recording, plan: Plan) -> None:
        self._sequence, self._plan = sequence, plan
        self._labels = sequence.read_labels(recording)
        self._first, self._box = self._labels.first_box()
        self._last = sequence.person.last - 1 if sequence.person else None
        self._earlier = [
            _by_frame(read_results(sequence.results_in(path), plan.earlier_topic), recording)
            for path in plan.earlier.values()
        ]
        self._names = [*plan.earlier, *(n for n in plan.trackers for _ in range(plan.starts))]
        self._trackers: list[Running] = []
        self._results: list[list[Result]] = [[] for _ in self._names]
        self._timeouts = [Timeout(plan.lost_timeouts.get(name, 0.0)) for name in self._names]
        self._highlights = Highlights(self._labels, plan.pictures)
        self._size = (0, 0)

    def see(self, frame: Frame, sensed: Callable[[], Picture], omissions: Omissions) -> None:
        if self._last is not None and frame.index > self._last:
            self._trackers.clear()
        elif frame.index >= self._first and (frame.index - self._first) % self._plan.every == 0:
            known = (each.get(frame.index, NO_ANSWER) for each in self._earlier)
            answers = [Result(frame.index, frame.stamp, estimate) for estimate in known]
            if frame.index == self._first:
                answers += self._start(frame, sensed, omissions)
            else:
                answers += [each.see(frame, sensed, omissions) for each in self._trackers]
            answers = [end(frame, each) for end, each in zip(self._timeouts, answers, strict=True)]
            firsts: dict[str, Estimate] = {}
            for name, results, result in zip(self._names, self._results, answers, strict=True):
                results.append(result)
                firsts.setdefault(name, result.estimate)
            self._highlights.see(frame, firsts)
        else:
            for tracker in self._trackers:
                tracker.offer(frame)

    def _start(
        self, frame: Frame, sensed: Callable[[], Picture], omissions: Omissions
    ) -> Iterator[Result]:
        if self._plan.trackers or self._sequence.benchmark:
            self._size = frame.picture.size
        for new, start in product(self._plan.trackers.values(), range(self._plan.starts)):
            box, tracker = self._box.copy(), new(start)
            box[:2] += SHIFTS[start * self._plan.shifted]
            try:
                result = (running := Running(tracker, box)).see(frame, sensed, omissions)
            except InputError as error:
                if isinstance(tracker, Tracker):
                    raise
                _log.warning("%s: %s; it counts as lost throughout", self._sequence.name, error)
                result = (running := Running(Refusal(), box)).see(frame, sensed, omissions)
            self._trackers.append(running)
            yield result

    def runs(self, stamps: Sequence[int], is_cut_off: bool) -> Runs:
        labels = self._labels.before(len(stamps)) if is_cut_off else self._labels
        truth = labels.align(stamps)[self._first :: self._plan.every]
        if not self._results[0]:
            raise InputError("the recording ends before the first labelled frame")
        if not is_cut_off and any(min(k) < 0 or max(k) >= len(stamps) for k in self._earlier):
            raise InputError(
                f"the results are not of these {len(stamps)} frames: "
                "their stamps or frame numbers lie outside them"
            )
        runs, seen = defaultdict(list), self._highlights
        for name, results in zip(self._names, self._results, strict=True):
            moments = seen.breaks[name].longest, seen.partings[name].longest
            benchmark = self._sequence.benchmark if self._plan.every == 1 else ""
            runs[name].append(Run(results, truth[: len(results)], *moments, benchmark, self._size))
        return dict(runs)


def _by_frame(results: Sequence[Result], recording: Recording) -> dict[int, Estimate]:
    if not results:
        raise InputError("the results hold no frame")
    if results[0].frame is None:
        rows = nearest_frames([result.stamp for result in results], recording.stamps()).tolist()
    else:
        rows = [result.frame for result in results]
    return {row: result.estimate for row, result in zip(rows, results, strict=True)}


def evaluate(
    plan: Plan, sequences: Sequence[LabelledSequence], processes: int = 1
) -> Iterator[tuple[LabelledSequence, Runs]]:
    """A sequence that cannot be scored is left out with a warning, unless none can."""
    groups: dict[object, list[LabelledSequence]] = defaultdict(list)
    for each in sequences:
        groups[each if plan.one_by_one else (each.source, each.image_range)].append(each)
    failures = 0
    for outcomes in in_parallel(partial(_run_recording, plan), list(groups.values()), processes):
        for sequence, outcome in outcomes.items():
            if not isinstance(outcome, str):
                yield sequence, outcome
            elif (failures := failures + 1) < len(sequences):
                _log.warning("left out %s: %s", sequence.name, outcome)
            else:
                raise InputError(f"{sequence.name}: {outcome}")


def _run_recording(
    plan: Plan, sequences: Sequence[LabelledSequence]
) -> dict[LabelledSequence, Runs | str]:
    """Each one's runs, or why it has none. Trackers take turns, so that times compare."""
    outcomes: dict[LabelledSequence, Runs | str] = dict.fromkeys(sequences, "")
    targets: dict[LabelledSequence, _Trials] = {}

    def attempt(
        sequence: LabelledSequence, action: Callable[..., object], *given: object
    ) -> object:
        try:
            return action(*given)
        except (InputError, OSError) as error:
            outcomes[sequence] = str(error)
            return targets.pop(sequence, None) and None

    stamps, is_cut_off, sensors = [], False, Sensors()
    try:
        recording = sequences[0].open()
        for sequence in sequences:
            if isinstance(trials := attempt(sequence, _Trials, sequence, recording, plan), _Trials):
                targets[sequence] = trials
        with closing(Omissions()) as omissions:
            for frame in _frames(recording, plan, sequences[0]) if targets else ():
                stamps.append(frame.stamp)
                sensors.take(frame)
                sensed = cache(partial(sensors.picture, frame))
                for sequence, trials in list(targets.items()):
                    attempt(sequence, trials.see, frame, sensed, omissions)
    except CutOffError as error:
        if not stamps:
            return dict.fromkeys(sequences, str(error))
        is_cut_off = True
        _log.warning("%s; scoring the %d frames that could be read", error, len(stamps))
    except (InputError, OSError) as error:
        return dict.fromkeys(sequences, str(error))
    for sequence, trials in list(targets.items()):
        if isinstance(runs := attempt(sequence, trials.runs, stamps, is_cut_off), dict):
            outcomes[sequence] = runs
    return outcomes


def _frames(recording: Recording, plan: Plan, sequence: LabelledSequence) -> Iterable[Frame]:
    if plan.trackers or plan.pictures or sequence.benchmark:
        return recording.frames()
    load = unreadable("earlier results need no picture")
    return (Frame(index, stamp, load) for index, stamp in enumerate(recording.stamps()))

"""Many runs over one recording, which is decoded once for all of them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any, TypeVar

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels import Labels
from ssi_tdt_ros.evaluation.running import AnyTracker, answer, in_parallel, offer
from ssi_tdt_ros.evaluation.scores import Run
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.recordings.results import Result
from ssi_tdt_ros.tracking import Settings, Tracker
from ssi_tdt_ros.tracking.history import History
from ssi_tdt_ros.tracking.parameters import Parameters, parameters_of
from ssi_tdt_ros.tracking.pipeline import StageEnded
from ssi_tdt_ros.tracking.settings import SEEDS
from ssi_tdt_ros.tracking.timeline import Timeline

# Pixels by which each start moves the first box.
SHIFTS = ((0, 0), (1, 1), (-1, 1), (-1, -1), (1, -1), (2, 0), (0, 2), (-2, 0), (0, -2))

Values = TypeVar("Values", Settings, Parameters)
Runs = dict[str, list[Run]]  # by tracker, one for each start


def seeded(
    settings: Settings,
    start: int,
    on_stage: StageEnded | None = None,
    parameters: Parameters | None = None,
) -> Tracker:
    """Each start has a seed of its own."""
    settings = replace(settings, seed=(settings.seed + start) % SEEDS)
    # Nothing corrects these runs, and a crowd's would keep hundreds of copies of each frame.
    history = None if on_stage else History(0)
    return Tracker(settings, on_stage, parameters=parameters, history=history)


@dataclass(frozen=True)
class Plan:
    trackers: Mapping[str, Callable[[int], AnyTracker]]  # each is made from the start's number
    starts: int = 1
    every: int = 1  # only every so-manyth frame is shown and scored
    shifted: bool = True  # false where the starts differ by a seed


@dataclass
class _Trials:
    """All the runs of one target."""

    sequence: LabelledSequence
    labels: Labels
    plan: Plan
    _trackers: list[AnyTracker] = field(default_factory=list)
    _results: list[list[Result]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._first, self._box = self.labels.first_box()
        self._last = self.sequence.person.last - 1 if self.sequence.person else None

    def see(self, frame: Frame, seconds: float) -> None:
        if self._last is not None and frame.index > self._last:
            self._trackers.clear()
        elif frame.index == self._first:
            self._start(frame, seconds)
        elif (frame.index - self._first) % self.plan.every == 0:
            for tracker, results in zip(self._trackers, self._results, strict=True):
                results.append(answer(tracker, frame, seconds))
        else:
            for tracker in self._trackers:
                offer(tracker, frame, seconds)

    def _start(self, frame: Frame, seconds: float) -> None:
        for new, start in product(self.plan.trackers.values(), range(self.plan.starts)):
            box = self._box.copy()
            box[:2] += SHIFTS[start * self.plan.shifted]
            self._trackers.append(new(start))
            self._results.append([answer(self._trackers[-1], frame, seconds, box)])

    def runs(self, stamps: Sequence[int]) -> Runs:
        truth = self.labels.align(stamps)[self._first :: self.plan.every]
        runs = iter(Run(results, truth[: len(results)]) for results in self._results)
        return {name: [next(runs) for _ in range(self.plan.starts)] for name in self.plan.trackers}


def _by_recording(sequences: Iterable[LabelledSequence]) -> list[list[LabelledSequence]]:
    groups: dict[object, list[LabelledSequence]] = defaultdict(list)
    for each in sequences:
        groups[each.source, each.image_range].append(each)
    return list(groups.values())


def evaluate(
    plan: Plan, sequences: Iterable[LabelledSequence], processes: int = 1
) -> Iterator[tuple[LabelledSequence, Runs]]:
    groups = _by_recording(sequences)
    outcomes = in_parallel(partial(_run_recording, plan), groups, processes)
    for group, runs in zip(groups, outcomes, strict=True):
        yield from zip(group, runs, strict=True)


def _run_recording(plan: Plan, sequences: Sequence[LabelledSequence]) -> list[Runs]:
    """For sequences of one recording. Trackers take turns on each frame, so that times compare."""
    targets = [_Trials(each, each.read_labels(), plan) for each in sequences]
    timeline, stamps = Timeline(), []
    for frame in sequences[0].open().frames():
        stamps.append(frame.stamp)
        seconds = timeline.advance(frame.stamp)
        for target in targets:
            try:
                target.see(frame, seconds)
            except InputError as error:
                raise InputError(f"{target.sequence.name}: {error}") from error
    return [target.runs(stamps) for target in targets]


def changed(settings: Settings, changes: str) -> Callable[[int], Tracker]:
    """A maker of trackers with "name=value,…" of the settings or the parameters changed."""
    given = dict(
        each.partition("=")[::2]
        for each in re.split(r"\s*,\s*", re.sub(r"\s*=\s*", "=", changes.strip()))
    )
    settings = _with(settings, given)
    parameters = _with(parameters_of(settings), given)
    if given:
        raise InputError(
            f"there is no setting or parameter {next(iter(given))!r}; expected NAME=VALUE, "
            "such as variant=tdt"
        )
    return partial(seeded, settings, parameters=parameters)


def _with(values: Values, given: dict[str, str]) -> Values:
    """Takes those that it has out of `given`."""
    for name, old in vars(values).items():
        if name in given and isinstance(old, str | int | float):
            text = given.pop(name)
            try:
                new: Any = type(old)(text)
            except ValueError:
                raise InputError(f"{name} is {text!r}; expected a {type(old).__name__}") from None
            values = replace(values, **{name: new})
    return values

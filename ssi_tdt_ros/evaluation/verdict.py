"""Where a run is probably wrong, with no labels to go by."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.highlights import fit
from ssi_tdt_ros.evaluation.looks import Looks
from ssi_tdt_ros.evaluation.retracing import Frames, retraced
from ssi_tdt_ros.evaluation.scores import ON_TARGET, SURE, overlap
from ssi_tdt_ros.tracking import Estimate, Settings
from ssi_tdt_ros.tracking.estimate import MIN_SIDE

ASTRAY = 1.2  # seconds for which the backward track does not bear the run out
SETTLED = 0.3  # seconds: it starts on the surest box of so long
ON_SCENERY, UNDETECTED = 1.5, 3.0  # seconds from which either is flagged
# Distances between colour signatures.
SAME_COLOURS, CHANGED_COLOURS, SUDDEN_COLOURS, OTHER_COLOURS = 0.2, 0.25, 0.3, 0.38
AT_REST, UNLIKE_FIRST = 0.9, 0.5  # correlations
SUPPORT, INTRODUCTION = 0.3, 2.0  # IoU; seconds that show whether a detector sees the target

Estimates = Sequence[Estimate]


class Suspicion(NamedTuple):
    first: int  # rows of the run
    last: int
    reason: str
    before: int = 0  # a row where the box was on something else


class _Break(NamedTuple):
    """Tracking backwards from the later row does not reach the box of the earlier."""

    before: int
    after: int
    leads_elsewhere: bool  # it holds another thing, and has not just lost its way


def suspicions(
    frames: Frames,
    run: Estimates,
    settings: Settings,
    detections: Mapping[int, Array] | None = None,
    watched: Callable[[range], Iterable[int]] = iter,
) -> list[Suspicion]:
    """In the order of time. `watched` may show the progress of the slow part."""
    if len(run) < 2:
        return []
    looks = Looks(frames, run)
    breaks = list(_breaks(frames, run, settings, watched(range(len(run))[::-1])))[::-1]
    found = [
        *_switches(breaks, frames.seconds, run, looks),
        *_on_scenery(looks),
        *_in_other_colours(looks),
        *_undetected(frames.seconds, run, detections or {}),
    ]
    return _joined(found)


def _breaks(
    frames: Frames, run: Estimates, settings: Settings, rows: Iterable[int]
) -> Iterator[_Break]:
    back, agreed, astray = None, 0, 0.0
    for row in rows:
        if back is not None:
            other = next(back)[1]
            is_on, is_held = fit(other.box, run[row].box) > ON_TARGET, other.is_tracking
            if run[row].is_tracking and is_on and is_held:
                agreed, astray = row, 0.0
            elif run[row].is_tracking:
                # To be sure of something else says the most, and to doubt the same box the least.
                weight = 2 if is_held else 0.5 if is_on else 1
                astray += weight * (frames.seconds[row + 1] - frames.seconds[row])
            if astray >= ASTRAY:
                yield _Break(row, agreed, is_held)
                back = None
        if back is None and _is_good_start(frames, run, row):
            back = retraced(frames, row, run[row].box, range(row)[::-1], settings)
            agreed, astray = row, 0.0


def _is_good_start(frames: Frames, run: Estimates, row: int) -> bool:
    estimate, seconds, earlier = run[row], frames.seconds, row - 1
    while earlier > 0 and seconds[row] - seconds[earlier] < SETTLED:
        if run[earlier].confidence > estimate.confidence + 0.01:
            return False
        earlier -= 1
    is_large = min(estimate.box[2:]) > 1.25 * MIN_SIDE
    return estimate.is_tracking and is_large and frames[row].share_inside(estimate.box) > 0.8


def _switches(
    breaks: list[_Break], seconds: Sequence[float], run: Estimates, looks: Looks
) -> Iterator[Suspicion]:
    """The backward track errs too, so a break counts only with a doubt or a change of colours."""
    switches: list[tuple[int, int, bool]] = []
    for before, after, leads_elsewhere in breaks:
        old = looks.colours(seconds[before] - 1, seconds[before])
        new = looks.colours(seconds[after], seconds[after] + 1)
        since = bisect_left(seconds, seconds[before] - 0.5)
        was_doubted = min(each.confidence for each in run[since : after + 2]) < SURE
        change = math.dist(new, old)
        if change > SUDDEN_COLOURS or (was_doubted and (leads_elsewhere or change > SAME_COLOURS)):
            is_back = bool(switches) and math.dist(new, looks.first_colours) < SAME_COLOURS
            switches.append((before, after, is_back))
    ends = [*(before for before, _, _ in switches[1:]), len(run) - 1]
    for (before, after, is_back), end in zip(switches, ends, strict=False):
        if not is_back:
            last = next(row for row in range(end, after - 1, -1) if run[row].is_tracking)
            yield Suspicion(
                after, last, "tracked backwards, it does not lead to the earlier box", before
            )


def _on_scenery(looks: Looks) -> Iterator[Suspicion]:
    is_other = (looks.like_first < UNLIKE_FIRST) & (looks.colour_change > CHANGED_COLOURS)
    if looks.durations[resting := is_other & (looks.stillness > AT_REST)].sum() > ON_SCENERY:
        first, last = looks.rows[resting][[0, -1]].tolist()
        yield Suspicion(first, last, "the box rests on something unlike the first one")


def _in_other_colours(looks: Looks) -> Iterator[Suspicion]:
    changed = looks.colour_change > OTHER_COLOURS
    if looks.durations[changed].sum() > max(1.0, looks.durations.sum() / 2):
        first, last = looks.rows[changed][[0, -1]].tolist()
        yield Suspicion(first, last, "its colours are mostly not those of the first box")


def _undetected(
    seconds: Sequence[float], run: Estimates, detections: Mapping[int, Array]
) -> Iterator[Suspicion]:
    supported = {
        row: bool((overlap(np.array([run[row].box]), boxes[:, :4]) > SUPPORT).any())
        for row, boxes in sorted(detections.items())
        if run[row].is_tracking
    }
    early = [is_on for row, is_on in supported.items() if seconds[row] - seconds[0] < INTRODUCTION]
    if 2 * sum(early) <= len(early):  # it is no thing that this detector finds
        return
    for is_on, group in groupby(supported, supported.get):
        rows = list(group)
        if not is_on and len(rows) > 2 and seconds[rows[-1]] - seconds[rows[0]] > UNDETECTED:
            yield Suspicion(rows[0], rows[-1], "the detector saw the target, but nothing here")


def _joined(found: list[Suspicion]) -> list[Suspicion]:
    """Those that overlap become one."""
    joined: list[Suspicion] = []
    for each in sorted(found):
        if joined and each.first <= (old := joined[-1]).last:
            reason = old.reason if each.reason in old.reason else f"{old.reason}; {each.reason}"
            joined[-1] = old._replace(last=max(old.last, each.last), reason=reason)
        else:
            joined.append(each)
    return joined

"""Where a run is probably wrong, with no labels to go by.

The tracker is asked again, by ways that the run did not take: backwards, and on fewer frames. What
is the same thing is for its fitted identity to say; here is only how long they must disagree.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.highlights import fit
from ssi_tdt_ros.evaluation.retracing import Frames, Rest, recalled, retraced
from ssi_tdt_ros.evaluation.scores import LONG_SECONDS, ON_TARGET
from ssi_tdt_ros.tracking import Estimate, Reason, Settings
from ssi_tdt_ros.tracking.estimate import MIN_SIDE
from ssi_tdt_ros.tracking.pipeline import WHOLLY_INSIDE

SETTLED = 0.3  # seconds: a track starts on the surest box of so long
SECOND_RATE = 12  # frames a second, at least, for the run that is made again
# A look that it does not know may still be the target's; these say that the box holds nobody.
_EMPTY = Reason.ON_BACKGROUND, Reason.UNDETECTED

Estimates = Sequence[Estimate]


class Suspicion(NamedTuple):
    first: int  # rows of the run
    last: int
    reason: str
    before: int = 0  # a row where the box was on something else


def suspicions(
    frames: Frames,
    run: Estimates,
    settings: Settings,
    detections: Mapping[int, Array] | None = None,
    watched: Callable[[range], Iterable[int]] = iter,
) -> list[Suspicion]:
    """In the order of time. `watched` may show the progress of the slow part."""
    start = next((row for row, each in enumerate(run) if each.is_tracking), len(run))
    if len(run) - start < 2:
        return []
    if start:  # a recalled person had no box until then
        later = {row - start: rows for row, rows in (detections or {}).items() if row >= start}
        return [
            Suspicion(first + start, last + start, reason, before + start)
            for first, last, reason, before in suspicions(
                Rest(frames, start), run[start:], settings, later, watched
            )
        ]
    breaks = list(_breaks(frames, run, settings, watched(range(len(run))[::-1])))[::-1]
    found = [
        *_switches(frames, run, settings, breaks),
        *_disputed(frames, run, settings, detections),
    ]
    return _joined(found)


def _is_on(a: Estimate, b: Estimate) -> bool:
    return fit(a.box, b.box) > ON_TARGET


def _breaks(
    frames: Frames, run: Estimates, settings: Settings, rows: Iterable[int]
) -> Iterator[tuple[int, int]]:
    """Pairs of rows: tracking backwards from the later one does not reach the earlier one's box."""
    back, agreed, astray = None, 0, 0.0
    for row in rows:
        if back is not None:
            other = next(back)[1]
            if run[row].is_tracking and other.is_tracking and _is_on(other, run[row]):
                agreed, astray = row, 0.0
            elif run[row].is_tracking:
                # The chance that it has not come to the run's thing, and that it is on another.
                chance = 1 + other.confidence * (-1 if _is_on(other, run[row]) else 1)
                astray += chance * (frames.seconds[row + 1] - frames.seconds[row])
            if astray >= LONG_SECONDS:
                yield row, agreed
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
    return (
        estimate.is_tracking and is_large and frames[row].share_inside(estimate.box) > WHOLLY_INSIDE
    )


def _switches(
    frames: Frames, run: Estimates, settings: Settings, breaks: list[tuple[int, int]]
) -> Iterator[Suspicion]:
    """The backward track errs too. So a break counts only if a tracker that has learnt the run's
    first second, or the one before the break, does not take up the later box as a return."""
    ends, seconds = [*(before for before, _ in breaks[1:]), len(run) - 1], frames.seconds
    is_wrong = False

    def second_from(row: int, last: int) -> range:
        return range(row, min(bisect_left(seconds, seconds[row] + LONG_SECONDS), last) + 1)

    for (before, after), end in zip(breaks, ends, strict=False):
        earlier = bisect_left(seconds, seconds[before] - LONG_SECONDS)
        starts = {0, earlier * (not is_wrong and _is_good_start(frames, run, earlier))}
        is_wrong = not any(
            each.is_tracking and _is_on(each, run[row])
            for start in sorted(starts)
            for row, each in recalled(
                frames,
                run[start].box,
                second_from(start, before),
                second_from(after, end),
                settings,
            )
        )
        if is_wrong:
            last = next(row for row in range(end, after - 1, -1) if run[row].is_tracking)
            yield Suspicion(
                after, last, "tracked backwards, it does not lead to the earlier box", before
            )


def _disputed(
    frames: Frames, run: Estimates, settings: Settings, detections: Mapping[int, Array] | None
) -> Iterator[Suspicion]:
    seconds = frames.seconds
    every = max(int((len(run) - 1) / (seconds[len(run) - 1] - seconds[0]) / SECOND_RATE), 1)
    # A message goes with the nearest frame that is shown.
    shown = {row - row % every: rows for row, rows in sorted((detections or {}).items())[::-1]}

    def objection(answer: tuple[int, Estimate]) -> str:
        row, other = answer
        if run[row].is_tracking and other.is_tracking and not _is_on(other, run[row]):
            return "tracked again, the target is elsewhere"
        is_empty = run[row].is_tracking and other.reason in _EMPTY
        return (
            f"tracked again, the box is {other.reason.value}" if is_empty and other.reason else ""
        )

    again = retraced(frames, 0, run[0].box, range(every, len(run), every), settings, shown)
    for text, answers in groupby(again, objection):
        rows = [row for row, _ in answers]
        if text and seconds[rows[-1]] - seconds[rows[0]] > LONG_SECONDS:
            yield Suspicion(rows[0], min(rows[-1] + every, len(run)) - 1, text)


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

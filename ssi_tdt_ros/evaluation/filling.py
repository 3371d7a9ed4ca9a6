"""Labels for the frames between two that a person has labelled, by tracking from both sides."""

from itertools import takewhile
from typing import NamedTuple

from ssi_tdt_ros.evaluation.highlights import fit
from ssi_tdt_ros.evaluation.labels.truth import DOUBTFUL, DRAWN, FILLED
from ssi_tdt_ros.evaluation.retracing import Frames, Rest, retraced
from ssi_tdt_ros.evaluation.verdict import suspicions
from ssi_tdt_ros.tracking import Box, Estimate, Settings, State

AGREE = 0.3  # IoU


class Label(NamedTuple):
    box: Box | None  # None where the target is absent
    source: str = DRAWN


# A tracker that finds nothing does not show that nothing is there. Were that taken for an absence,
# its own misses would count as right.
UNSEEN = Label(None, DOUBTFUL)


class Gap(NamedTuple):
    """The rows after one drawn label, up to the next or the end."""

    rows: range
    before: Box | None  # None where the target is absent, or the recording begins
    after: Box | None
    is_first: bool
    is_last: bool
    look: tuple[int, Box] | None  # the newest drawn box up to here


def filled(frames: Frames, gap: Gap, settings: Settings) -> dict[int, Label]:
    rows = gap.rows
    if gap.before is None and gap.after is None and not (gap.is_last and gap.look):
        return dict.fromkeys(rows, UNSEEN)
    forward: dict[int, Estimate] = {}
    backward: dict[int, Estimate] = {}
    if gap.look and (gap.before or gap.is_last):
        forward = dict(
            retraced(frames, *gap.look, range(rows.start, rows.stop + bool(gap.after)), settings)
        )
    if gap.after:
        back = range(rows.stop - 1, rows.start - 1 - bool(gap.before), -1)
        backward = dict(retraced(frames, rows.stop, gap.after, back, settings))
    if gap.before and gap.after:
        arrives = (
            _is_on(forward[rows.stop], gap.after),
            _is_on(backward[rows.start - 1], gap.before),
        )
        return {
            row: _merged(
                forward[row], backward[row], (row + 1 - rows.start) / (len(rows) + 1), arrives
            )
            for row in rows
        }
    run = forward or backward
    labels = {row: Label(e.box, FILLED if e.is_tracking else DOUBTFUL) for row, e in run.items()}
    # An absence lasts until the tracker has the target.
    for absence, order in (
        (gap.before is None and not gap.is_first, rows),
        (gap.after is None and not gap.is_last, rows[::-1]),
    ):
        stretch = list(takewhile(lambda row: not run[row].is_tracking, order)) if absence else []
        labels |= dict.fromkeys(stretch, UNSEEN)
        if absence and not stretch:  # it holds something right up to the absence
            labels[order[0]] = labels[order[0]]._replace(source=DOUBTFUL)
    if gap.before:  # nothing at the far end bears the track out, so it is checked against itself
        own = [Estimate(gap.before, 1.0, State.TRACKING), *forward.values()]
        for first, last, *_ in suspicions(Rest(frames, rows.start - 1), own, settings):
            for row in rows[max(first - 1, 0) : last]:
                labels[row] = labels[row]._replace(source=DOUBTFUL)
    return labels


def _is_on(estimate: Estimate, box: Box) -> bool:
    return estimate.is_tracking and fit(estimate.box, box) > AGREE


def _merged(
    forward: Estimate, backward: Estimate, along: float, arrives: tuple[bool, bool]
) -> Label:
    """`arrives` tells whether each track ends on the other's drawn box."""
    if forward.is_tracking and _is_on(backward, forward.box):
        sides = zip(forward.box, backward.box, strict=True)
        return Label(Box(*(a + along * (b - a) for a, b in sides)), FILLED)
    claims = [
        (each.is_tracking and has_arrived, each.is_tracking, nearness, each.box)
        for each, has_arrived, nearness in zip(
            (forward, backward), arrives, (1 - along, along), strict=True
        )
    ]
    other, best = sorted(claims)
    return Label(best[-1], FILLED if best[0] and not other[0] else DOUBTFUL)

"""The report of `ssi-tdt eval`: curves, tables, timelines and where each track broke."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ssi_tdt_ros.evaluation.benchmarks import own_scores
from ssi_tdt_ros.evaluation.charts import TIMELINE, chart
from ssi_tdt_ros.evaluation.comparison import COMPARED, Difference, paired_differences
from ssi_tdt_ros.evaluation.page import Chart, Heading, Part, Table, Text, page
from ssi_tdt_ros.evaluation.scores import (
    ERROR_THRESHOLDS,
    OVERLAP_THRESHOLDS,
    PRECISION_AT,
    Run,
    precision_curve,
    reliability,
    scores,
    success_curve,
)
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.evaluation.trials import Runs

SAME_BOX, FEWEST_SAME = 0.999, 10  # IoU; frames
_KEY = (
    "In the pictures, the label is white and the answer has its state's colour. "
    "Where two trackers part, the first one's box is blue."
)

Evaluation = Sequence[tuple[LabelledSequence, Runs]]


def runs_by_tracker(evaluation: Evaluation) -> dict[str, list[Run]]:
    return {
        name: [run for _, runs in evaluation for run in runs[name]] for name in evaluation[0][1]
    }


def all_scores(runs: Sequence[Run]) -> dict[str, float]:
    return scores(runs) | own_scores(runs)


def score_rows(heading: str, runs: Mapping[str, Sequence[Run]]) -> list[list[str]]:
    """A header and one row of scores for each name."""
    values = {name: all_scores(each) for name, each in runs.items()}
    columns = list(dict.fromkeys(score for row in values.values() for score in row))
    rows = [[heading, *columns]]
    for name, row in values.items():
        cells = (row.get(score, math.nan) for score in columns)
        rows.append([name, *("-" if math.isnan(cell) else f"{cell:.3f}" for cell in cells)])
    return rows


def differences(evaluation: Evaluation) -> dict[str, dict[str, Difference]]:
    """Of each other tracker from the first."""
    first, *others = evaluation[0][1]
    ours = [runs[first] for _, runs in evaluation]
    return {
        name: paired_differences(ours, [runs[name] for _, runs in evaluation]) for name in others
    }


def difference_rows(evaluation: Evaluation) -> list[list[str]]:
    """A header and each other tracker's lead ± its standard error; nothing for one tracker."""
    rows = [
        [
            name,
            *(f"{mean:+.3f} ± {error:.3f}".removesuffix(" ± nan") for mean, error in each.values()),
        ]
        for name, each in differences(evaluation).items()
    ]
    return [[f"less {next(iter(evaluation[0][1]))}", *COMPARED], *rows] if rows else []


def parting_rows(evaluation: Evaluation) -> list[list[str]]:
    """A header and the frames where each other tracker parts from the first, the longest first."""
    found = [
        (each.first - each.last, [name, sequence.name, str(each.first), str(each.last)])
        for sequence, runs in evaluation
        for name, starts in runs.items()
        for each in starts[0].partings
    ]
    header = [f"parts from {next(iter(evaluation[0][1]))}", "in", "from frame", "to frame"]
    return [header, *(row for _, row in sorted(found))] if found else []


def cautions(evaluation: Evaluation) -> Iterator[str]:
    """Where the labels are a tracker's own output, or leave out its doubts, and so flatter it."""
    for sequence, runs in evaluation:
        truth = next(iter(runs.values()))[0].truth
        same = [
            name
            for name, (run, *_) in runs.items()
            if len(fits := run.overlaps[run.truth.present]) >= FEWEST_SAME
            and (fits > SAME_BOX).mean() > 0.9
        ]
        if truth.doubtful:
            yield (
                f"{truth.doubtful} doubtful frames in {sequence.labels} are not scored, and are "
                "where a tracker is likeliest to fail; settle them with ssi-tdt label"
            )
        if truth.filled:
            yield (
                f"{truth.filled} labels in {sequence.labels} are a tracker's own output, so the "
                "scores flatter it; --drawn-only leaves those out"
            )
        elif same:
            yield f"{sequence.labels} repeats the boxes of {same[0]}: is it a tracker's own output?"


def reliability_chart(runs: Sequence[Run]) -> Chart:
    said, was, _ = reliability(runs)
    ideal = np.array([0.0, 1.0])
    curves = {"measured": (said, was), "ideal": (ideal, ideal)}
    return chart(curves, "confidence", "share of frames on the target")


def evaluation_report(title: str, evaluation: Evaluation, notes: Sequence[str]) -> str:
    trackers = runs_by_tracker(evaluation)
    success, precision = {}, {}
    for name, runs in trackers.items():
        curve = np.mean([success_curve(run) for run in runs], axis=0)
        success[f"{name} {curve.mean():.3f}"] = OVERLAP_THRESHOLDS, curve
        curve = np.mean([precision_curve(run) for run in runs], axis=0)
        precision[f"{name} {curve[PRECISION_AT]:.3f}"] = ERROR_THRESHOLDS, curve
    parts: list[Part] = [
        *(Text(note, is_alert=True) for note in notes),
        Table(score_rows("tracker", trackers)),
        Table(difference_rows(evaluation)),
        chart(success, "overlap threshold", "success"),
        chart(precision, "centre error threshold (px)", "precision"),
        reliability_chart(next(iter(trackers.values()))),
        Text(_KEY),
    ]
    for sequence, runs_of in evaluation:
        answers = {name: starts[0] for name, starts in runs_of.items()}
        parts += Heading(sequence.name), Table(score_rows("tracker", runs_of)), _timeline(answers)
        parts += (s.picture for run in answers.values() for s in run.breaks if s.picture)
        parts.append(Table(parting_rows([(sequence, runs_of)])))
        parts += (s.picture for run in answers.values() for s in run.partings if s.picture)
    return page(title, parts)


def _timeline(answers: Mapping[str, Run]) -> Chart:
    first_name, first = next(iter(answers.items()))
    frames = np.array([result.frame for result in first.results])
    curves = {f"{first_name} confidence": (frames, first.confidence)}
    for name, run in answers.items():
        curves[f"{name} overlap"] = frames, np.where(run.truth.labelled, run.overlaps, np.nan)
    states = [result.estimate.state for result in first.results]
    return chart(curves, "frame", "overlap, confidence", size=TIMELINE, states=states)

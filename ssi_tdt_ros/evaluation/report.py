"""The report of `ssi-tdt eval`: curves, tables, timelines and where each track broke."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from ssi_tdt_ros.evaluation import page
from ssi_tdt_ros.evaluation.comparison import COMPARED, Difference, paired_differences
from ssi_tdt_ros.evaluation.scores import (
    ERROR_THRESHOLDS,
    ON_TARGET,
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
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.drawing import STATE_COLOURS, displayable, draw_box

BREAKS_SHOWN = 3  # for each tracker and sequence
TIMELINE_SIZE = (980, 190)

Evaluation = Sequence[tuple[LabelledSequence, Runs]]


def runs_by_tracker(evaluation: Evaluation) -> dict[str, list[Run]]:
    return {
        name: [run for _, runs in evaluation for run in runs[name]] for name in evaluation[0][1]
    }


def score_rows(heading: str, runs: Mapping[str, Sequence[Run]]) -> list[list[str]]:
    """A header and one row of scores for each name."""
    values = {name: scores(each) for name, each in runs.items()}
    rows = [[heading, *next(iter(values.values()))]]
    for name, row in values.items():
        rows.append([name, *("-" if math.isnan(v) else f"{v:.3f}" for v in row.values())])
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


def reliability_plot(runs: Sequence[Run]) -> str:
    said, was, _ = reliability(runs)
    ideal = np.array([0.0, 1.0])
    curves = {"measured": (said, was), "ideal": (ideal, ideal)}
    return page.plot(curves, "confidence", "share of frames on the target")


def evaluation_report(title: str, evaluation: Evaluation) -> str:
    trackers = runs_by_tracker(evaluation)
    success, precision = {}, {}
    for name, runs in trackers.items():
        curve = np.mean([success_curve(run) for run in runs], axis=0)
        success[f"{name} {curve.mean():.3f}"] = OVERLAP_THRESHOLDS, curve
        curve = np.mean([precision_curve(run) for run in runs], axis=0)
        precision[f"{name} {curve[PRECISION_AT]:.3f}"] = ERROR_THRESHOLDS, curve
    parts = [
        page.table(score_rows("tracker", trackers)),
        page.table(difference_rows(evaluation)),
        page.plot(success, "overlap threshold", "success"),
        page.plot(precision, "centre error threshold (px)", "precision"),
        reliability_plot(next(iter(trackers.values()))),
        page.text(
            "p", "In the pictures, the label is white and the answer has its state's colour."
        ),
    ]
    for sequence, runs_of in evaluation:
        answers = {name: starts[0] for name, starts in runs_of.items()}
        parts += [
            page.text("h2", sequence.name),
            page.table(score_rows("tracker", runs_of)),
            _timeline(answers),
            "<div>",
            *_break_pictures(sequence, answers),
            "</div>",
        ]
    return page.page(title, parts)


def _timeline(answers: Mapping[str, Run]) -> str:
    first_name, first = next(iter(answers.items()))
    frames = np.array([result.frame for result in first.results])
    curves = {f"{first_name} confidence": (frames, first.confidence)}
    for name, run in answers.items():
        curves[f"{name} overlap"] = frames, np.where(run.truth.labelled, run.overlaps, np.nan)
    states = [result.estimate.state for result in first.results]
    return page.plot(curves, "frame", "overlap, confidence", size=TIMELINE_SIZE, states=states)


def breaks(run: Run) -> list[int]:
    """The rows where the longest failures begin: off a present target, or on an absent one."""
    rows = np.flatnonzero(run.truth.labelled)
    held = run.tracking & (run.overlaps >= ON_TARGET)
    failing = np.where(run.truth.present, ~held, run.tracking & ~held)[rows]
    starts, ends = np.flatnonzero(np.diff(np.r_[0, failing, 0])).reshape(-1, 2).T
    return sorted(rows[starts[np.argsort(starts - ends, kind="stable")[:BREAKS_SHOWN]]].tolist())


def _break_pictures(sequence: LabelledSequence, answers: Mapping[str, Run]) -> Iterator[str]:
    wanted: dict[int, list[tuple[str, int]]] = {}
    for name, run in answers.items():
        for row in breaks(run):
            wanted.setdefault(run.results[row].frame or 0, []).append((name, row))
    for frame in islice(sequence.open().frames(), max(wanted, default=-1) + 1):
        for name, row in wanted.get(frame.index, ()):
            run, canvas = answers[name], displayable(frame.image)
            estimate = run.results[row].estimate
            if run.truth.present[row]:
                draw_box(canvas, Box(*run.truth.boxes[row]), (255, 255, 255))
            if np.isfinite(estimate.box).all():
                draw_box(canvas, estimate.box, STATE_COLOURS[estimate.state])
            fit = f"overlap {run.overlaps[row]:.2f}" if run.truth.present[row] else "target absent"
            yield page.thumbnail(
                canvas, f"{name}, frame {frame.index}: {estimate.state.name}, {fit}"
            )

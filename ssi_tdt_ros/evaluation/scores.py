"""Scores as pure functions of answers and labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.evaluation.labels.truth import Truth
from ssi_tdt_ros.evaluation.stretches import Stretch
from ssi_tdt_ros.recordings.results import Result

ON_TARGET = 0.2  # IoU
OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS = np.arange(51)  # pixels
PRECISION_AT = 20
CONFIDENCE_THRESHOLDS = np.linspace(0, 1, 101)
CALIBRATION_BINS = 10
SURE = 0.9  # confidence
LONG_SECONDS = 1.0


def overlap(a: Array, b: Array) -> Array:
    """IoU of n × 4 boxes; 0 where either is NaN."""
    low, high = np.maximum(a[:, :2], b[:, :2]), np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:])
    shared = np.clip(high - low, 0, None).prod(axis=1)
    union = a[:, 2:].prod(axis=1) + b[:, 2:].prod(axis=1) - shared
    result: Array = np.clip(np.nan_to_num(shared / np.maximum(union, 1e-12)), 0, 1)
    return result


@dataclass(frozen=True)
class Run:
    """One tracker's answers to one sequence, from the frame that it started on."""

    results: Sequence[Result]
    truth: Truth
    breaks: Sequence[Stretch] = ()  # the longest, in which it was off a present target or misled
    partings: Sequence[Stretch] = ()  # and in which it differed from the first tracker
    benchmark: str = ""  # whose own scores apply
    size: tuple[int, int] = (0, 0)  # of the frames

    @cached_property
    def boxes(self) -> Array:
        return np.array([result.estimate.box for result in self.results], float)

    @cached_property
    def confidence(self) -> Array:
        return np.array([result.estimate.confidence for result in self.results])

    @cached_property
    def tracking(self) -> Array:
        return np.array([result.estimate.is_tracking for result in self.results])

    @cached_property
    def overlaps(self) -> Array:
        return overlap(self.boxes, self.truth.boxes)

    @property
    def centre_errors(self) -> Array:
        difference = self.boxes - self.truth.boxes
        errors: Array = np.linalg.norm(difference[:, :2] + difference[:, 2:] / 2, axis=1)
        return errors

    @property
    def update_seconds(self) -> Array:
        return np.array([result.seconds for result in self.results[1:]])


def success_curve(run: Run) -> Array:
    curve: Array = (run.overlaps[run.truth.present, None] > OVERLAP_THRESHOLDS).mean(axis=0)
    return curve


def precision_curve(run: Run) -> Array:
    curve: Array = (run.centre_errors[run.truth.present, None] <= ERROR_THRESHOLDS).mean(axis=0)
    return curve


def followed(run: Run) -> float:
    return float((run.tracking & (run.overlaps >= ON_TARGET))[run.truth.present].mean())


def misled(run: Run) -> float:
    return float((run.tracking & (run.overlaps < ON_TARGET))[run.truth.labelled].mean())


def is_long_misled(run: Run) -> bool:
    """Whether its misled frames add up to over a second."""
    steps = np.diff([result.stamp for result in run.results]) / NANOSECONDS
    return len(steps) > 0 and bool(
        misled(run) * len(run.results) * np.median(steps) > LONG_SECONDS + 1e-6
    )


def sure_on_target(runs: Sequence[Run]) -> float:
    """Of the frames with a confidence over SURE, the share that is on the target."""
    fits = np.concatenate([r.overlaps[r.truth.labelled & (r.confidence > SURE)] for r in runs])
    return float((fits >= ON_TARGET).mean()) if len(fits) else math.nan


def long_term_f_score(runs: Sequence[Run]) -> float:
    """VOT's long-term F: overlap-weighted precision and recall, at the best one threshold."""
    precisions, recalls = [], []
    for run in runs:
        labelled = run.truth.labelled & ~run.truth.hidden
        claimed = run.confidence[labelled, None] >= CONFIDENCE_THRESHOLDS
        earned, claims = run.overlaps[labelled] @ claimed, claimed.sum(axis=0)
        precisions.append(np.where(claims > 0, earned / np.maximum(claims, 1), 1.0))
        recalls.append(earned / run.truth.present.sum())
    precision, recall = np.mean(precisions, axis=0), np.mean(recalls, axis=0)
    return float((2 * precision * recall / np.maximum(precision + recall, 1e-12)).max())


def reliability(runs: Sequence[Run]) -> tuple[Array, Array, Array]:
    """For each confidence bin in use: mean confidence, share on the target, share of frames."""
    confidence = np.concatenate([run.confidence[run.truth.labelled] for run in runs])
    on_target = np.concatenate([run.overlaps[run.truth.labelled] >= ON_TARGET for run in runs])
    bins = np.clip((confidence * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    said, was = (np.bincount(bins, each)[used] / counts[used] for each in (confidence, on_target))
    return said, was, counts[used] / len(bins)


def calibration_error(runs: Sequence[Run]) -> float:
    said, was, share = reliability(runs)
    return float(share @ np.abs(said - was))


def update_milliseconds(runs: Sequence[Run]) -> Array:
    """Of every update; one NaN if there was none."""
    milliseconds: Array = 1000 * np.concatenate([run.update_seconds for run in runs])
    milliseconds = milliseconds[np.isfinite(milliseconds)]
    return milliseconds if len(milliseconds) else np.array([np.nan])


def scores(runs: Sequence[Run]) -> dict[str, float]:
    """Accuracy is averaged over sequences; calibration and times over all their frames."""
    milliseconds = update_milliseconds(runs)
    return {
        "auc": float(np.mean([success_curve(run) for run in runs])),
        "followed": float(np.mean([followed(run) for run in runs])),
        "misled": float(np.mean([misled(run) for run in runs])),
        "long_misled": float(np.mean([is_long_misled(run) for run in runs])),
        "sure_on_target": sure_on_target(runs),
        "precision": float(np.mean([precision_curve(run)[PRECISION_AT] for run in runs])),
        "f_score": long_term_f_score(runs),
        "calibration_error": calibration_error(runs),
        "mean_ms": float(milliseconds.mean()),
        "p99_ms": float(np.percentile(milliseconds, 99)),
    }

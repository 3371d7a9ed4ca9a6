"""Time per frame, ours beside the peers', from one interleaved run."""

import platform
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import cv2
import numpy as np

from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.progress import progress
from ssi_tdt_ros.evaluation.running import AnyTracker
from ssi_tdt_ros.evaluation.scores import Run, followed, update_milliseconds
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.evaluation.trials import Plan, evaluate
from ssi_tdt_ros.tracking import Settings

REFERENCES = ("csrt", "nanotrack")


class StageClock:
    """Adds up the time between the stage ends that the tracker announces."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._last = 0.0

    def __call__(self, stage: str | None) -> None:
        now = time.perf_counter()
        if stage is not None:
            self.seconds[stage] += now - self._last
        self._last = now


def benchmark(
    sequences: Sequence[LabelledSequence],
    settings: Settings,
    peers: Mapping[str, Callable[[int], AnyTracker]],
) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
    """Each tracker's figures, and our mean milliseconds a frame by stage."""
    clock = StageClock()
    runs: dict[str, list[Run]] = defaultdict(list)
    ours = {settings.variant: partial(seeded, settings, on_stage=clock)}
    plan = Plan({**ours, **peers}, one_by_one=True)
    for _, answers in progress(evaluate(plan, sequences), len(sequences), "sequence"):
        for name, each in answers.items():
            runs[name] += each
    figures = {name: _figures(each) for name, each in runs.items()}
    for name in (each for each in REFERENCES if each in figures):
        unit = figures[name]["mean_ms"]
        for row in figures.values():
            row |= {f"{k}/{name}": row[f"{k}_ms"] / unit for k in ("mean", "p99", "init")}
    frames = max(1, sum(len(run.update_seconds) for run in runs[settings.variant]))
    return figures, {stage: 1000 * seconds / frames for stage, seconds in clock.seconds.items()}


def _figures(runs: Sequence[Run]) -> dict[str, float]:
    milliseconds = update_milliseconds(runs)
    return {
        "followed": float(np.mean([followed(run) for run in runs])),
        "mean_ms": float(milliseconds.mean()),
        "median_ms": float(np.median(milliseconds)),
        "p99_ms": float(np.percentile(milliseconds, 99)),
        "worst_ms": float(milliseconds.max()),
        "init_ms": 1000 * float(np.mean([run.results[0].seconds for run in runs])),
    }


def environment() -> Mapping[str, str]:
    return {
        "machine": platform.machine(),
        "Python": platform.python_version(),
        "NumPy": np.__version__,
        "OpenCV": cv2.__version__,
    }

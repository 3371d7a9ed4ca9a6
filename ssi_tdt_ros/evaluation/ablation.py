"""The paper's variants on the same sequences, over several starts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ssi_tdt_ros.evaluation import page
from ssi_tdt_ros.evaluation.report import TIMELINE_SIZE
from ssi_tdt_ros.evaluation.running import run_sequence
from ssi_tdt_ros.evaluation.scores import Run, scores
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.tracking import Settings, Tracker
from ssi_tdt_ros.tracking.settings import VARIANTS

PAPER_SEQUENCES = ("coke", "coupon", "david", "deer", "football", "skating1", "sylvester", "woman")
# The default preset has no randomness, so its starts differ by the first box.
SHIFTS = ((0, 0), (1, 1), (-1, 1), (-1, -1), (1, -1), (2, 0), (0, 2), (-2, 0), (0, -2))
MAX_PLOTTED_ERROR = 100  # pixels


@dataclass(frozen=True)
class Trial:
    sequence: LabelledSequence
    settings: Settings
    start: int


def run_trial(trial: Trial) -> dict[str, Run]:
    seeded = trial.settings.preset == "paper"
    settings = replace(trial.settings, seed=trial.start) if seeded else trial.settings
    trackers = {name: partial(Tracker, replace(settings, variant=name)) for name in VARIANTS}
    return run_sequence(trial.sequence, trackers, SHIFTS[0 if seeded else trial.start])


class Ablation:
    def __init__(self, outcomes: Iterable[tuple[Trial, dict[str, Run]]]) -> None:
        self._runs: dict[LabelledSequence, list[dict[str, Run]]] = {}
        for trial, runs in outcomes:
            self._runs.setdefault(trial.sequence, []).append(runs)

    def rows(self) -> list[list[str]]:
        """Mean ± standard deviation over the starts: each sequence's auc, then overall scores."""
        rows = [["auc", *VARIANTS]]
        for sequence, starts in self._runs.items():
            cells = (_spread([scores([runs[v]])["auc"] for runs in starts]) for v in VARIANTS)
            rows.append([sequence.name, *cells])
        by_start = list(zip(*self._runs.values(), strict=True))
        overall = {v: [scores([runs[v] for runs in start]) for start in by_start] for v in VARIANTS}
        for score in ("auc", "followed", "misled", "mean_ms"):
            cells = (_spread([each[score] for each in overall[v]]) for v in VARIANTS)
            rows.append([f"all: {score}", *cells])
        return rows

    def html(self, title: str) -> str:
        return page.page(title, [page.table(self.rows()), *self._error_plots()])

    def _error_plots(self) -> Iterator[str]:
        for sequence, starts in self._runs.items():
            curves = {}
            for variant in VARIANTS:
                errors = np.median([runs[variant].centre_errors for runs in starts], axis=0)
                curves[variant] = np.arange(len(errors)), errors
            yield page.text("h2", sequence.name)
            yield page.plot(
                curves,
                "frame",
                "median centre error (px)",
                y_max=MAX_PLOTTED_ERROR,
                size=TIMELINE_SIZE,
            )


def _spread(values: Sequence[float]) -> str:
    deviation = np.std(values, ddof=1) if len(values) > 1 else 0.0
    return f"{np.mean(values):.3f} ± {deviation:.3f}"

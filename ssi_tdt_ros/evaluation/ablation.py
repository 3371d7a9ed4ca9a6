"""The paper's variants on the same sequences, over several starts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ssi_tdt_ros.evaluation.charts import TIMELINE, chart
from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.page import Heading, Part, Table, page
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.evaluation.trials import Plan, Runs
from ssi_tdt_ros.tracking import Settings
from ssi_tdt_ros.tracking.settings import VARIANTS

PAPER_SEQUENCES = ("coke", "coupon", "david", "deer", "football", "skating1", "sylvester", "woman")
MAX_PLOTTED_ERROR = 100  # pixels


def ablation_plan(settings: Settings, starts: int) -> Plan:
    """The default preset has no randomness, so its starts differ by the first box."""
    trackers = {name: partial(seeded, replace(settings, variant=name)) for name in VARIANTS}
    return Plan(trackers, starts, shifted=settings.preset != "paper")


class Ablation:
    def __init__(self, outcomes: Iterable[tuple[LabelledSequence, Runs]]) -> None:
        self._runs = {
            sequence: [
                dict(zip(runs, start, strict=True)) for start in zip(*runs.values(), strict=True)
            ]
            for sequence, runs in outcomes
        }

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
        return page(title, [Table(self.rows()), *self._error_plots()])

    def _error_plots(self) -> Iterator[Part]:
        for sequence, starts in self._runs.items():
            curves = {}
            for variant in VARIANTS:
                errors = np.median([runs[variant].centre_errors for runs in starts], axis=0)
                curves[variant] = np.arange(len(errors)), errors
            yield Heading(sequence.name)
            yield chart(
                curves,
                "frame",
                "median centre error (px)",
                y_max=MAX_PLOTTED_ERROR,
                size=TIMELINE,
            )


def _spread(values: Sequence[float]) -> str:
    deviation = np.std(values, ddof=1) if len(values) > 1 else 0.0
    return f"{np.mean(values):.3f} ± {deviation:.3f}"

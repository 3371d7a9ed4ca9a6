"""The paired difference between two trackers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.evaluation.scores import Run, scores

COMPARED = ("auc", "followed", "misled")


class Difference(NamedTuple):
    mean: float
    standard_error: float  # NaN for one run


def paired_differences(
    ours: Sequence[Sequence[Run]], others: Sequence[Sequence[Run]]
) -> dict[str, Difference]:
    """Theirs less ours, from each sequence's runs.

    The starts of a sequence are not independent, so its mean counts as one observation. Only a
    lone sequence is judged by its starts.
    """
    pairs = list(zip(ours, others, strict=True))
    if len(pairs) == 1 and len(ours[0]) == len(others[0]):
        pairs = [([a], [b]) for a, b in zip(*pairs[0], strict=True)]
    scored = [(scores(a), scores(b)) for a, b in pairs]
    differences = {}
    for name in COMPARED:
        gaps = np.array([b[name] - a[name] for a, b in scored])
        error = gaps.std(ddof=1) / math.sqrt(len(gaps)) if len(gaps) > 1 else math.nan
        differences[name] = Difference(float(gaps.mean()), float(error))
    return differences

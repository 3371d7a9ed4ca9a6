"""What a tracker is built from, and who watches it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.similarity import ColourBands, NewSimilarity
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.manager import Decision
from ssi_tdt_ros.tracking.parameters import Parameters

StageEnded = Callable[[str | None], None]


class Step(NamedTuple):
    """All that the fitted models saw and said in one frame."""

    candidates: list[Box]
    evidence: list[Evidence]
    decision: Decision
    probability: float
    seconds: float  # since the frame before
    box: Box  # before its sides were moved
    sides: Array  # their features


@cache
def shipped_weights() -> Mapping[str, Any]:
    """As `tools/fit.py` wrote them."""
    weights: Mapping[str, Any] = json.loads((files(__package__) / "weights.json").read_bytes())
    return weights


def _unwatched(stage: str | None) -> None:
    """No lambda, since parts are pickled for other processes."""


@dataclass(frozen=True)
class Parts:
    parameters: Parameters = field(default_factory=Parameters)
    similarity: NewSimilarity = ColourBands
    weights: Mapping[str, Any] = field(default_factory=shipped_weights)
    on_stage: StageEnded = _unwatched
    on_decision: Callable[[Step], None] | None = None

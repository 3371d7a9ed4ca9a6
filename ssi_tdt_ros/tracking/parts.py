"""What a tracker is built from, and who watches it."""

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from typing import Any, NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.networks.people import load_person_networks
from ssi_tdt_ros.tracking.appearance.similarity import ColourBands, NewSimilarity
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.manager import Decision
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.people.lookout import Look
from ssi_tdt_ros.tracking.people.sight import Networks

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
    looks: list[Look]  # of the person preset


@cache
def shipped_weights(name: str = "weights.json") -> Mapping[str, Any]:
    """As `tools/fit.py` wrote them."""
    weights: Mapping[str, Any] = json.loads((files(__package__) / name).read_bytes())
    return weights


def unwatched(_: str | None) -> None:
    """No lambda, since parts are pickled for other processes."""


@dataclass(frozen=True)
class Parts:
    parameters: Parameters = field(default_factory=Parameters)
    similarity: NewSimilarity = ColourBands
    weights: Mapping[str, Any] = field(default_factory=shipped_weights)
    person_weights: Mapping[str, Any] = field(
        default_factory=partial(shipped_weights, "person_weights.json")
    )
    networks: Callable[[str], Networks] = load_person_networks  # from the setting `models`
    on_stage: StageEnded = unwatched
    on_note: Callable[[str], None] = logging.getLogger(__name__).warning  # for the user
    on_decision: Callable[[Step], None] | None = None

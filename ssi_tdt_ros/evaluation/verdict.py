"""Where a run is probably wrong, with no labels to go by."""

from collections.abc import Sequence
from typing import NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.retracing import Frames
from ssi_tdt_ros.tracking import Estimate, Settings


class Suspicion(NamedTuple):
    first: int  # rows of the run
    last: int
    reason: str
    before: int  # a row where the box was on something else


def suspicions(
    reel: Frames,
    run: Sequence[Estimate],
    settings: Settings,
    detections: dict[int, Array] | None = None,
) -> list[Suspicion]:
    return []

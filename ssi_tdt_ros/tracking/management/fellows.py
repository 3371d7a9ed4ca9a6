"""What the other targets of the same camera say of a match."""

from collections.abc import Sequence
from typing import NamedTuple

from ssi_tdt_ros.tracking.management.detections import Verdict
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp

SAME_THING_ABOVE = 0.55  # IoU


class Fellow(NamedTuple):
    """Another target, which is TRACKING."""

    pose: Pose  # upright
    claim: float  # how well what is there fits it, as a logit


def among_fellows(verdict: Verdict, fellows: Sequence[Fellow], pose: Pose, claim: float) -> Verdict:
    """A place belongs to whoever has the better claim on it."""
    for other in fellows:
        if not 0.5 < other.pose.size / pose.size < 2:  # a part of the other, or far behind it
            continue
        taken = ramp(other.pose.overlap(pose), SAME_THING_ABOVE - 0.2, SAME_THING_ABOVE)
        verdict = verdict._replace(
            overlap=max(verdict.overlap, pose.covered_by(other.pose)),
            stranger=max(verdict.stranger, taken * (other.claim > claim)),
        )
    return verdict

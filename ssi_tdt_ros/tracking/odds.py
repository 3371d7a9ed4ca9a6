"""Logistic models of "the box is on the target". tools/fit_confidence.py fits them."""

from typing import NamedTuple

from ssi_tdt_ros.tracking.evidence import Evidence


class Odds(NamedTuple):
    bias: float
    weights: Evidence

    def __call__(self, evidence: Evidence) -> float:
        """The logarithm of the odds."""
        return self.bias + sum(w * value for w, value in zip(self.weights, evidence, strict=True))


class OddsPair(NamedTuple):
    holding: Odds  # while the target is followed from frame to frame
    seeking: Odds  # for a candidate, after it was let go


ODDS = OddsPair(
    Odds(
        -20.46,
        Evidence(
            rival=-1.58,
            colour=3.64,
            usual_likeness=10.73,
            first_score=7.15,
            inside=10.44,
            usual_score=4.71,
            steadiness=3.20,
        ),
    ),
    Odds(-17.91, Evidence(score=9.87, rival=-4.87, likeness=14.15, inside=10.71, surprise=-0.76)),
)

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
    Odds(-21.0, Evidence(first_score=7.5, usual_likeness=20.5, colour=6.2, rival=-3.3, inside=8.5)),
    Odds(-25.0, Evidence(likeness=23, score=15, surprise=-1.3, inside=10)),
)

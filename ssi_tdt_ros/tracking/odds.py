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


ODDS = {
    "default": OddsPair(
        Odds(
            -17.9,
            Evidence(
                first_score=5.5, likeness=7, usual_likeness=10.5, colour=2.5, rival=-3.8, inside=9
            ),
        ),
        Odds(
            -16.6,
            Evidence(
                likeness=17.5,
                first_score=6,
                score=3,
                elder_belief=3,
                rival=-3.5,
                surprise=-1.5,
                inside=6.5,
            ),
        ),
    ),
    "paper": OddsPair(
        Odds(
            -21.0,
            Evidence(first_score=7.5, usual_likeness=20.5, colour=6.2, rival=-3.3, inside=8.5),
        ),
        Odds(-25.0, Evidence(likeness=23, score=15, surprise=-1.3, inside=10)),
    ),
}

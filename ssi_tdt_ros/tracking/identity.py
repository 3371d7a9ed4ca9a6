"""The fitted model of which candidate is the target, and of how sure that is.

`tools/fit.py` writes its weights. Each cause of the box being off the target has the odds

    g · exp(w · x),

where x is the evidence and the gate g is that part of it without which the cause cannot hold. The
probability of being on the target is 1 / (1 + the sum of those odds): with one cause, that is
logistic regression. The largest odds name the reason.

The person preset scales those odds by what its networks say, and adds causes of its own. Someone
whom they recognise is the target with at least that probability, whatever the path.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import Reason
from ssi_tdt_ros.tracking.evidence import Evidence

LARGEST_EXPONENT = 12.0


def weight_vector(weights: Mapping[str, float]) -> Array:
    return np.array(Evidence(**{"bias": 0.0, **weights}), float)


class _Causes:
    def __init__(self, terms: Sequence[Mapping[str, Any]]) -> None:
        self.reasons = [Reason(each["name"]) for each in terms]
        self._gates = [Evidence._fields.index(each["gate"]) for each in terms]
        self._weights = np.array([weight_vector(each["weights"]) for each in terms])

    def odds(self, values: Array) -> Array:
        """Of each cause, for one row of evidence or many."""
        exponents = np.minimum(values @ self._weights.T, LARGEST_EXPONENT)
        odds: Array = values[..., self._gates] * np.exp(exponents)
        return odds


class Identity:
    def __init__(self, fitted: Mapping[str, Any], person: Mapping[str, Any] | None = None) -> None:
        """The `person` preset's weights are on evidence that is zero without its networks."""
        self.causes, self._choice = _Causes(fitted["causes"]), weight_vector(fitted["choice"])
        self._person = person and (_Causes(person["causes"]), weight_vector(person["scale"]))
        if person:
            self._choice += weight_vector(person["choice"])

    def choose(self, candidates: Sequence[Evidence]) -> int:
        return int((np.array(candidates) @ self._choice).argmax()) if len(candidates) > 1 else 0

    def weigh(self, evidence: Evidence) -> tuple[float, Reason]:
        """The probability that this is the target, and the likeliest cause if it is not."""
        values = np.array(evidence, float)
        odds, reasons = self.causes.odds(values), self.causes.reasons
        if self._person:
            causes, scale = self._person
            odds = np.concatenate([odds * np.exp(scale @ values), causes.odds(values)])
            reasons = reasons + causes.reasons
        return max(1 / (1 + float(odds.sum())), evidence.recognised), reasons[odds.argmax()]

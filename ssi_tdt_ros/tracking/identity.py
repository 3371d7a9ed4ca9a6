"""The fitted model of which candidate is the target, and of how sure that is.

`tools/fit.py` writes its weights. Each cause of the box being off the target has the odds

    g · exp(w · x),

where x is the evidence and the gate g is that part of it without which the cause cannot hold. The
probability of being on the target is 1 / (1 + the sum of those odds): with one cause, that is
logistic regression. The largest odds name the reason.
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


class Identity:
    def __init__(self, fitted: Mapping[str, Any]) -> None:
        terms = fitted["causes"]
        self._causes = [Reason(each["name"]) for each in terms]
        self._gates = [Evidence._fields.index(each["gate"]) for each in terms]
        self._weights = np.array([weight_vector(each["weights"]) for each in terms])
        self._choice = weight_vector(fitted["choice"])

    def choose(self, candidates: Sequence[Evidence]) -> int:
        return int((np.array(candidates) @ self._choice).argmax()) if len(candidates) > 1 else 0

    def weigh(self, evidence: Evidence) -> tuple[float, Reason]:
        """The probability that this is the target, and the likeliest cause if it is not."""
        values = np.array(evidence, float)
        odds = values[self._gates] * np.exp(np.minimum(self._weights @ values, LARGEST_EXPONENT))
        return 1 / (1 + float(odds.sum())), self._causes[odds.argmax()]

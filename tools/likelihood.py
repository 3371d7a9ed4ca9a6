"""Maximum likelihood for the identity's weights; `tracking/identity.py` has the model.

A term names its inputs, each with the sign that its weight may have. So the model is monotone: a
worse match can never make the tracker surer, whatever the footage happened to hold.
"""

from functools import partial

from common import np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.identity import LARGEST_EXPONENT, weight_vector

FIELDS = Evidence._fields
SHRINKAGE = 1e-3  # of the weights, against the mean loss
SPARSITY = 6e-5
ANCHORING, BIAS_ANCHORING = 1e-3, 0.3
OPEN_ABOVE = 0.05  # a gate
RIDGE, EXACT_WITHIN = 2e-3, 0.04  # the latter in box sides
FLOOR = 5e-3  # some labels are wrong, and some wrong boxes look right in every way


class Terms:
    """Rows of weights over the evidence, of which only the named ones are free."""

    def __init__(self, inputs, values, fields=FIELDS):
        signed = [
            (row, word) for row, words in enumerate(inputs) for word in ["~bias", *words.split()]
        ]
        self.places = tuple(np.array([(row, fields.index(word[1:])) for row, word in signed]).T)
        self.bounds = [{"+": (0, None), "-": (None, 0), "~": (None, None)}[w[0]] for _, w in signed]
        self._signs = np.array([{"+": 1, "-": -1, "~": 0}[word[0]] for _, word in signed])
        self._shape, self._is_bias = (len(inputs), len(fields)), self.places[1] == 0
        # Inputs are compared at the same spread; that of a rare one is taken where it occurs.
        spread = [np.sqrt(np.mean(each[each != 0] ** 2)) if each.any() else 1 for each in values.T]
        self._scales = np.array(spread)[self.places[1]]

    def matrix(self, free):
        weights = np.zeros(self._shape)
        weights[self.places] = free / self._scales
        return weights

    def fit(self, loss_and_gradient, first=None, shrinkage=SHRINKAGE):
        """With `first`, the weights are drawn toward those, and not toward zero."""
        free = 0.0 * self._signs if first is None else first[self.places] * self._scales
        strength = (
            shrinkage * ~self._is_bias
            if first is None
            else ANCHORING * np.where(self._is_bias, BIAS_ANCHORING, 1)
        )

        def penalised(now):
            loss, gradient = loss_and_gradient(self.matrix(now))
            loss += strength @ (now - free) ** 2 + SPARSITY * self._signs @ now
            by_penalty = 2 * strength * (now - free) + SPARSITY * self._signs
            return loss, gradient[self.places] / self._scales + by_penalty

        options = {"maxiter": 400, "maxcor": 40, "ftol": 1e-8, "gtol": 1e-6}
        return self.matrix(
            minimize(penalised, free, jac=True, bounds=self.bounds, options=options).x
        )


def named(weights, fields=FIELDS):
    return {
        name: round(float(each), 2)
        for name, each in zip(fields, weights, strict=True)
        if abs(each) >= 0.05
    }


def fit_choice(inputs, values, wanted, weights, given=0.0, first=None):
    """A softmax over the candidates, whose weights are added to those `given`.

    values: frames × candidates × evidence, NaN-padded.
    """
    padding, values = np.where(np.isnan(values[..., 0]), -1e3, 0), np.nan_to_num(values)
    weights, rows = weights[:, None] / weights.sum(), values.reshape(-1, len(FIELDS))

    def loss(matrix):
        logs = log_softmax((rows @ (given + matrix[0])).reshape(padding.shape) + padding, axis=1)
        return -(weights * wanted * logs).sum(), (
            (weights * (np.exp(logs) - wanted)).ravel() @ rows
        )[None]

    return named(Terms([inputs], rows).fit(loss, first)[0] * (np.arange(len(FIELDS)) > 0))


def fit_causes(causes, values, right, wrong, before=()):
    """`right` and `wrong` weigh each frame as one on the target, and as one off it.

    Failures are few, so a free fit lets one cause stand in for another, and differs much from round
    to round. So each cause is drawn toward its weights `before`, or else toward its fit alone.
    """
    right, wrong = (np.float32(each / (right.sum() + wrong.sum())) for each in (right, wrong))

    def fitted(some, first=None):
        gates = values[:, [FIELDS.index(gate) for _, gate, _ in some]]
        rows = np.flatnonzero(gates.max(axis=1) > OPEN_ABOVE)[:: 2 if len(some) > 1 else 4]
        share = right[rows].sum() + wrong[rows].sum()
        loss = partial(
            odds_loss, gates[rows], values[rows], right[rows] / share, wrong[rows] / share
        )
        return Terms([inputs for *_, inputs in some], values).fit(loss, first)

    def prior(cause):
        for each in before:
            if (each["name"], each["gate"]) == cause[:2]:
                return weight_vector(each["weights"])
        return fitted([cause])[0] - weight_vector({"bias": 1})  # it took the others' blame too

    rows = zip(causes, fitted(causes, np.array(list(map(prior, causes)))), strict=True)
    return [{"name": name, "gate": gate, "weights": named(row)} for (name, gate, _), row in rows]


def odds_loss(gates, values, right, wrong, matrix, least=0.0):
    """`least` is a probability under which that of a frame cannot fall."""
    odds = gates * np.exp(np.clip(values @ matrix.T.astype(np.float32), -30, LARGEST_EXPONENT))
    chances = 1 / (1 + odds.sum(axis=1))
    on, off = np.maximum(chances, least) + FLOOR, 1 - np.maximum(chances, least) + FLOOR
    by_odds = (right / on - wrong / off) * chances**2 * (chances > least)
    total = -(right * np.log(on) + wrong * np.log(off)).sum(dtype=float)
    return total, ((by_odds[:, None] * odds).T @ values).astype(float)


def fit_moves(features, moves, weights):
    """Ridge regression that minimises the absolute error, by reweighting."""
    kept = weights
    for _ in range(4):
        weighted = features.T * (kept / kept.sum())
        solved = np.linalg.solve(
            weighted @ features + RIDGE * np.eye(len(weighted)), weighted @ moves
        )
        kept = weights / np.maximum(np.abs(features @ solved - moves), EXACT_WITHIN)
    return solved.round(4).tolist()

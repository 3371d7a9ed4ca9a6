"""The learner that both presets share. It ends in one filter the size of a sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.classifier import ridge_coefficients
from ssi_tdt_ros.learning.embedding import Embedding
from ssi_tdt_ros.learning.improvement import margin_pulls, step_size
from ssi_tdt_ros.learning.memory import SOFT_LABEL, Memory
from ssi_tdt_ros.learning.tensors import flat

EMBEDDING_OTHERS = 40
ROUND_TARGETS = 6
ROUND_OTHERS = 22
ROUND_UNLABELLED = 4
UNLABELLED_WEIGHT = 0.15
OTHERS_WEIGHT = 2.0  # in a round, against the target's 1
_MAX_SCORE = 3.0  # keeps the exponentials finite
_MIN_SCALE = 0.05


@dataclass(frozen=True)
class Recipe:
    ranks: tuple[int, ...]
    regulariser: float
    ridge: float


@dataclass(frozen=True)
class Member:
    """One embedding with its classifier: h(X) = ⟨direction, embedding(X)⟩ = ⟨filter, X⟩."""

    embedding: Embedding
    direction: Array
    filter: Array
    weight: float


@dataclass(frozen=True)
class Unlabelled:
    samples: Array
    p: Array  # how strongly each should be called the target
    q: Array  # and not the target


class Learner:
    def __init__(self, first: Array, recipe: Recipe, as_vectors: bool = False) -> None:
        self._shape, self._recipe = first.shape, recipe
        self._own_shape = (first.size,) if as_vectors else first.shape
        ranks = (math.prod(recipe.ranks),) if as_vectors else recipe.ranks
        self._memory = Memory(first.reshape(self._own_shape))
        self._embedding = Embedding.unsolved(self._own_shape, ranks, recipe.regulariser)
        self._next_embedding = self._embedding
        self._next_mode = len(ranks) - 1
        self._rounds: list[Member] = []
        self._embedded = flat(self._memory.samples)  # a view, for as long as no mode is solved
        self._gram: Array = np.zeros((len(self._embedded),) * 2, np.float32)
        self._gram[0, 0] = np.vdot(first, first)
        self._fit()

    @property
    def order(self) -> int:
        return len(self._own_shape)

    @property
    def members(self) -> list[Member]:
        return [self._base, *self._rounds]

    @property
    def labelled_filter(self) -> Array:
        """Without the rounds."""
        return self._base.filter

    def add_others(self, others: Array, labels: Array) -> None:
        self.add([], 0.0, others, labels)

    def add(self, targets: Sequence[Array], rate: float, others: Array, labels: Array) -> None:
        """Remember labelled samples, and refit the classifier in the present embedding.

        `rate` is the weight of each new target sample.
        """
        slots = []
        for target in targets:
            slots += self._memory.add_target(target.reshape(self._own_shape), rate)
        slots += self._memory.add_others(others.reshape(-1, *self._own_shape), labels)
        if self.order == 1 and self._embedding.factors[0] is not None:
            # A vector's embedding spans the old samples only, and would not see the new ones.
            self.refine_embedding()
            self.adopt_embedding()
            return
        embedded = self._embedding(self._memory.samples[slots])
        self._embedded[slots] = embedded
        products = self._embedded @ embedded.T
        self._gram[:, slots], self._gram[slots] = products, products.T
        self._fit()

    def refine_embedding(self) -> None:
        """Solve the next mode. It takes effect with `adopt_embedding`, on another frame."""
        memory = self._memory
        # A vector's embedding must span every sample; a tensor's is steady on the weightiest.
        used = memory.most_useful(len(memory.samples) if self.order == 1 else EMBEDDING_OTHERS)
        self._next_embedding, _ = self._next_embedding.refined(
            memory.samples[used], memory.labels[used] > 0.5, self._next_mode
        )
        self._next_mode = (self._next_mode + 1) % self.order

    def adopt_embedding(self) -> None:
        self._embedding = self._next_embedding
        self._embedded = self._embedding(self._memory.samples)
        self._gram = self._embedded @ self._embedded.T
        self._fit()

    def restart_rounds(self) -> None:
        self._rounds = []
        self._fold()

    def signed_scores(self, samples: Array, scale: float) -> Array:
        """H: +1 at the target's usual score `scale`, −1 at zero."""
        return _signed(flat(samples) @ self.filter.ravel(), scale)

    def improve(self, scale: float, unlabelled: Unlabelled | None) -> float:
        """One round: learn a new member on the samples that pull hardest, and add α of it."""
        memory, weights = self._memory, self._memory.weights
        is_target = memory.labels > 0.5
        weights[~is_target & (memory.labels > SOFT_LABEL)] = 0  # near misses are of neither class
        scores = self.signed_scores(memory.samples, scale)
        p, q = margin_pulls(scores, is_target, weights)
        chosen = np.r_[_strongest(p, ROUND_TARGETS), _strongest(q, ROUND_OTHERS)]
        samples, labels, p, q = memory.samples[chosen], memory.labels[chosen], p[chosen], q[chosen]
        weights = p / p.sum() + OTHERS_WEIGHT * q / max(q.sum(), 1e-12)
        if unlabelled is not None:
            sure = _strongest(np.abs(unlabelled.p - unlabelled.q), ROUND_UNLABELLED)
            more_p, more_q = unlabelled.p[sure], unlabelled.q[sure]
            # The unlabelled samples together have as much say in α as the labelled ones.
            share = (p.sum() + q.sum()) / max(more_p.sum() + more_q.sum(), 1e-12)
            samples = np.concatenate(
                [samples, unlabelled.samples[sure].reshape(-1, *self._own_shape)]
            )
            labels = np.r_[labels, more_p > more_q].astype(np.float32)
            weights = np.r_[weights, np.full(len(sure), UNLABELLED_WEIGHT)]
            p, q = np.r_[p, share * more_p], np.r_[q, share * more_q]

        embedding, gram = self._embedding.refined(samples, labels > 0.5, self.order - 1)
        coefficients = ridge_coefficients(gram, labels, weights, self._recipe.ridge)
        coefficients *= scale / max(float((gram @ coefficients)[labels > 0.5].mean()), _MIN_SCALE)
        alpha = step_size(p, q, _signed(gram @ coefficients, scale))
        if alpha > 0:
            blend = (coefficients @ flat(samples)).reshape(1, *self._own_shape)
            self._rounds.append(self._member(embedding, embedding(blend)[0], alpha))
            self._fold()
        return alpha

    def _fit(self) -> None:
        memory = self._memory
        coefficients = ridge_coefficients(
            self._gram, memory.labels, memory.weights, self._recipe.ridge
        )
        memory.note_use(coefficients)
        self._base = self._member(self._embedding, coefficients @ self._embedded, 1.0)
        self._fold()

    def _member(self, embedding: Embedding, direction: Array, weight: float) -> Member:
        return Member(
            embedding, direction, embedding.pull_back(direction).reshape(self._shape), weight
        )

    def _fold(self) -> None:
        """H = Σ αₜhₜ / Σ αₜ. Every member is linear in the sample, so their sum is one filter."""
        total = sum(member.weight for member in self.members)
        self.filter: Array = self._base.filter / total
        for member in self._rounds:
            self.filter += member.weight / total * member.filter


def _signed(scores: Array, scale: float) -> Array:
    signed: Array = np.clip(2 * scores / max(scale, _MIN_SCALE) - 1, -_MAX_SCORE, _MAX_SCORE)
    return signed


def _strongest(pulls: Array, count: int) -> Array:
    order = np.argsort(-pulls, kind="stable")[:count]
    strongest: Array = order[pulls[order] > 0]
    return strongest

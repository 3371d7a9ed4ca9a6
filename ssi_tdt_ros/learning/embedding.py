"""The discriminant tensor embedding: one factor a mode, each from a generalised eigenproblem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.graphs import laplacian, neighbour_graphs
from ssi_tdt_ros.learning.tensors import flat, mode_product, project

_SPAN_TOLERANCE = 1e-6  # of the largest eigenvalue: less is float32's rounding


def scatter(unfolded: Array, weights: Array) -> Array:
    """Σᵢⱼ (D − W)ᵢⱼ ZᵢᵀZⱼ, which is D_V − W_V for Zᵢ = (XᵢV)ᵀ. From n × k × m, m × m."""
    size = unfolded.shape[2]
    mixed = laplacian(weights) @ flat(unfolded)
    result: Array = mixed.reshape(-1, size).T @ unfolded.reshape(-1, size)
    return result


def regularised(intrinsic: Array, regulariser: float) -> Array:
    """(A/ā + εI) / (1 + ε), ā being A's mean eigenvalue. It is positive definite for any A."""
    size = len(intrinsic)
    # Where the samples of a class are all alike, A is only rounding, and may be indefinite.
    intrinsic = intrinsic - min(np.linalg.eigvalsh(intrinsic)[0], 0.0) * np.eye(size)
    unit = np.trace(intrinsic) / size
    if unit < 1e-10:
        return np.eye(size)
    result: Array = (intrinsic / unit + regulariser * np.eye(size)) / (1 + regulariser)
    return result


def solve_mode(intrinsic: Array, penalty: Array, rank: int, regulariser: float) -> Array:
    """The U (m × rank) that minimises tr((UᵀBU)⁻¹ UᵀÃU), normalised so that UᵀÃU = I.

    Its columns solve Bu = λÃu for the largest λ. That way round only Ã must be invertible.
    """
    _, vectors = eigh(
        penalty.astype(float), regularised(intrinsic.astype(float), regulariser), check_finite=False
    )
    factor: Array = vectors[:, -rank:]
    return factor


@dataclass(frozen=True)
class Embedding:
    """Y = X ×₁ U₁ᵀ ×₂ U₂ᵀ … A mode that has not been solved yet has None, the identity."""

    shape: tuple[int, ...]
    ranks: tuple[int, ...]
    regulariser: float
    factors: tuple[Array | None, ...]

    @classmethod
    def unsolved(
        cls, shape: Sequence[int], ranks: Sequence[int], regulariser: float
    ) -> "Embedding":
        return cls(tuple(shape), tuple(ranks), regulariser, (None,) * len(shape))

    def __call__(self, samples: Array) -> Array:
        """n samples to n flat vectors."""
        return flat(project(samples, self.factors))

    def pull_back(self, direction: Array) -> Array:
        """The tensor F with ⟨F, X⟩ = ⟨direction, Y⟩: F = v ×₁ U₁ ×₂ U₂ …"""
        shape = [
            m if u is None else u.shape[1] for m, u in zip(self.shape, self.factors, strict=True)
        ]
        back = [None if factor is None else factor.T for factor in self.factors]
        tensor: Array = project(direction.reshape(1, *shape), back)[0]
        return tensor

    def refined(self, samples: Array, is_target: Array, mode: int) -> tuple["Embedding", Array]:
        """One alternating step: solve this mode with the others held fixed.

        The graphs are drawn in the present embedding. Returns the new one, and the samples' Gram
        matrix in it.
        """
        unfolded = unfold(project(samples, self.factors, skip=mode), mode)
        before = _embedded(unfolded, self.factors[mode])
        graphs = neighbour_graphs(before @ before.T, is_target)
        factor = solve_unfolded(unfolded, graphs, self.ranks[mode], self.regulariser)
        after = _embedded(unfolded, factor)
        # Scale is free. Keeping the first sample's length keeps the ridge's meaning.
        length = float(np.linalg.norm(after[0]))
        scale = float(np.linalg.norm(samples[0])) / length if length > 1e-6 else 1.0
        factors = (*self.factors[:mode], scale * factor, *self.factors[mode + 1 :])
        return replace(self, factors=factors), scale**2 * (after @ after.T)


def unfold(samples: Array, mode: int) -> Array:
    """n × k × m: the fibres along this mode, as rows."""
    fibres = np.ascontiguousarray(np.moveaxis(samples, mode + 1, -1))
    return fibres.reshape(len(samples), -1, samples.shape[mode + 1])


def solve_unfolded(
    unfolded: Array, graphs: tuple[Array, Array], rank: int, regulariser: float
) -> Array:
    """A mode's factor. With fewer fibres than dimensions, it is solved in their span."""
    fibres = unfolded.reshape(-1, unfolded.shape[2])
    span = _span(fibres.T) if len(fibres) < fibres.shape[1] else None
    if span is not None:
        unfolded = mode_product(unfolded, span, 1)
    # Scatter ignores a common offset, but rounding does not: it could turn A indefinite.
    unfolded = unfolded - unfolded[0]
    intrinsic, penalty = (scatter(unfolded, graph) for graph in graphs)
    factor = solve_mode(intrinsic, penalty, rank, regulariser).astype(unfolded.dtype)
    return factor if span is None else span @ factor


def _embedded(unfolded: Array, factor: Array | None) -> Array:
    return flat(unfolded if factor is None else mode_product(unfolded, factor, 1))


def _span(columns: Array) -> Array:
    """An orthonormal basis of what the columns span; one axis if they are all zero."""
    values, vectors = np.linalg.eigh((columns.T @ columns).astype(float))
    kept = values > max(_SPAN_TOLERANCE * values[-1], 1e-12)
    if not kept.any():
        return np.eye(len(columns), 1, dtype=columns.dtype)
    basis: Array = columns @ (vectors[:, kept] / np.sqrt(values[kept])).astype(columns.dtype)
    return basis

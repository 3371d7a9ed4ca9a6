"""The discriminant tensor embedding: one factor a mode, each from a generalised eigenproblem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.graphs import laplacian
from ssi_tdt_ros.learning.tensors import flat, project

_SPAN_TOLERANCE = 1e-6  # of the largest eigenvalue: less is float32's rounding


def scatter(unfolded: Array, weights: Array) -> Array:
    """Σᵢⱼ (D − W)ᵢⱼ ZᵢZⱼᵀ, which is D_V − W_V for Zᵢ = XᵢV. From m × n × k, m × m."""
    result: Array = flat(laplacian(weights) @ unfolded) @ flat(unfolded).T
    return result


def regularised(intrinsic: Array, regulariser: float) -> Array:
    """(A/ā + εI) / (1 + ε), ā being A's mean eigenvalue. It is positive definite for any A."""
    size = len(intrinsic)
    # Rounding can leave the scatter of identical samples slightly indefinite.
    unit = max(np.trace(intrinsic) / size, 1e-6 * np.abs(intrinsic).max())
    if np.trace(intrinsic) < 0.5 * np.linalg.norm(intrinsic) or unit < 1e-12:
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
    """Y = X ×₁ U₁ᵀ ×₂ U₂ᵀ …"""

    factors: tuple[Array, ...]
    ranks: tuple[int, ...]
    regulariser: float

    @classmethod
    def neutral(cls, shape: Sequence[int], ranks: Sequence[int], regulariser: float) -> "Embedding":
        """Changes nothing until its modes are solved. At order one, I would not fit in memory."""
        factors = tuple(np.eye(size, dtype=np.float32) for size in shape) if len(shape) > 1 else ()
        return cls(factors, tuple(ranks), regulariser)

    def __call__(self, samples: Array) -> Array:
        """n samples to n flat vectors."""
        return flat(project(samples, self.factors))

    def pull_back(self, direction: Array) -> Array:
        """The tensor F with ⟨F, X⟩ = ⟨direction, Y⟩: F = v ×₁ U₁ ×₂ U₂ …"""
        shape = [factor.shape[1] for factor in self.factors] or [-1]
        tensor: Array = project(direction.reshape(1, *shape), [each.T for each in self.factors])[0]
        return tensor

    def refined(self, samples: Array, graphs: tuple[Array, Array], mode: int) -> "Embedding":
        """One alternating step: solve this mode with the others held fixed."""
        partial = project(samples, self.factors, skip=mode)
        size = partial.shape[mode + 1]
        unfolded = np.moveaxis(partial, mode + 1, 0).reshape(size, len(samples), -1)
        span = _span(flat(unfolded)) if size > flat(unfolded).shape[1] else None
        if span is not None:
            unfolded = (span.T @ flat(unfolded)).reshape(-1, *unfolded.shape[1:])
        intrinsic, penalty = (scatter(unfolded, graph) for graph in graphs)
        factor = solve_mode(intrinsic, penalty, self.ranks[mode], self.regulariser)
        factor = factor.astype(samples.dtype)
        # The objective leaves scale free. Keeping the first sample's length keeps the ridge's meaning.
        length = float(np.linalg.norm(factor.T @ unfolded[:, 0]))
        if length > 1e-6:
            factor *= float(np.linalg.norm(samples[0])) / length
        if span is not None:
            factor = span @ factor
        return replace(self, factors=(*self.factors[:mode], factor, *self.factors[mode + 1 :]))


def _span(columns: Array) -> Array:
    """An orthonormal basis of what the columns span; one axis if they are all zero."""
    values, vectors = np.linalg.eigh((columns.T @ columns).astype(float))
    kept = values > max(_SPAN_TOLERANCE * values[-1], 1e-12)
    if not kept.any():
        return np.eye(len(columns), 1, dtype=columns.dtype)
    basis: Array = columns @ (vectors[:, kept] / np.sqrt(values[kept])).astype(columns.dtype)
    return basis

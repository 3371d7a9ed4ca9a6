"""A linear classifier in the embedding."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from ssi_tdt_ros.arrays import Array

_ROUNDING = 1e-5  # of a float32 Gram matrix's trace: a smaller ridge would be lost in it


def ridge_coefficients(gram: Array, labels: Array, weights: Array, ridge: float) -> Array:
    """The a (n) for which v = Σ aᵢyᵢ minimises Σ wᵢ(⟨v, yᵢ⟩ − labelᵢ)² + ridge·‖v‖².

    a = √w (√w G √w + ridge·I)⁻¹ √w labels. A sample of weight zero gets a = 0.
    """
    root = np.sqrt(weights).astype(gram.dtype)
    system = gram * root * root[:, None]
    system.flat[:: len(system) + 1] += max(ridge, _ROUNDING * float(system.trace()))
    solve = get_lapack_funcs("posv", (system,))  # scipy.linalg.solve's checks cost more than this
    _, solution, failed = solve(system.T, root * labels, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the ridge system is not positive definite")
    coefficients: Array = (solution * root).astype(gram.dtype)
    return coefficients

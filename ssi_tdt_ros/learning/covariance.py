"""Block-wise region covariances: a similarity that owes nothing to the embedding."""

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.tensors import flat

FLOOR = 3e-4  # added to every eigenvalue, so that a blank block has a logarithm


def log_covariances(cues: Array, blocks: Array) -> Array:
    """log(Σₚ bₚ zₚzₚᵀ + εI) for each block b. Euclidean distance on these is log-Euclidean.

    cues: n × places × d, about a fixed origin, so that a block's mean counts too.
    blocks: k × places, rows summing to 1. Returns n × kd².
    """
    weighted = cues.transpose(0, 2, 1)[:, None] * blocks[:, None]
    values, vectors = np.linalg.eigh(weighted @ cues[:, None])
    logs = np.log(np.maximum(values, 0) + FLOOR)
    return flat((vectors * logs[..., None, :]) @ vectors.swapaxes(-1, -2))


def heat_kernel(a: Array, b: Array, width: float) -> Array:
    """Sᵢⱼ = exp(−‖aᵢ − bⱼ‖² / width²)."""
    squared = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    similarity: Array = np.exp(-np.maximum(squared, 0) / width**2)
    return similarity

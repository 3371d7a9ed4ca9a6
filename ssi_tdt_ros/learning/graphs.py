"""The intrinsic and penalty graphs over the samples."""

import numpy as np

from ssi_tdt_ros.arrays import Array

NEIGHBOURS = 4
SCALING_NEIGHBOUR = 7
MIN_SCALE = 1e-3  # duplicates have no distance to scale by


def squared_distances(gram: Array) -> Array:
    """‖yᵢ − yⱼ‖² = Gᵢᵢ + Gⱼⱼ − 2Gᵢⱼ."""
    norms = gram.diagonal()
    distances: Array = np.maximum(norms[:, None] + norms - 2 * gram, 0)
    return distances


def neighbour_graphs(gram: Array, is_target: Array) -> tuple[Array, Array]:
    """W links nearest neighbours within a class, Wᵖ across classes. Both are symmetric, n × n.

    A link weighs exp(−‖yᵢ − yⱼ‖² / σᵢσⱼ), σᵢ being the distance to i's 7th neighbour, divided by
    the size of i's class, so that the few target samples count as much as the many others.
    """
    count = len(gram)
    distances = squared_distances(gram)
    np.fill_diagonal(distances, np.inf)
    if count < 2:
        return np.zeros_like(gram), np.zeros_like(gram)
    rank = min(SCALING_NEIGHBOUR, count - 1) - 1
    scale = np.maximum(np.sqrt(np.partition(distances, rank, axis=1)[:, rank]), MIN_SCALE)
    same = is_target[:, None] == is_target
    class_size = same.sum(axis=1, keepdims=True)
    rows, kept = np.arange(count)[:, None], min(NEIGHBOURS, count - 1)

    def graph(allowed: Array) -> Array:
        candidates = np.where(allowed, distances, np.inf)
        nearest = np.argpartition(candidates, kept - 1, axis=1)[:, :kept]
        weights = np.zeros_like(distances)
        heat = np.exp(-candidates[rows, nearest] / (scale[rows] * scale[nearest]))
        weights[rows, nearest] = heat / class_size
        symmetric: Array = weights + weights.T
        return symmetric

    return graph(same), graph(~same)


def laplacian(weights: Array) -> Array:
    """D − W, with Dᵢᵢ = Σⱼ Wᵢⱼ."""
    result: Array = np.diag(weights.sum(axis=1)) - weights
    return result

"""Mode products for stacks of samples of any order. Axis 0 counts the samples."""

import math
from collections.abc import Sequence

from ssi_tdt_ros.arrays import Array


def mode_product(samples: Array, factor: Array, mode: int) -> Array:
    """X ×ₖ Uᵀ for each sample: n × … × m × … and m × l give n × … × l × …"""
    before, (size, *after) = samples.shape[: mode + 1], samples.shape[mode + 1 :]
    product: Array
    if after:
        product = factor.T @ samples.reshape(math.prod(before), size, math.prod(after))
    else:
        product = samples.reshape(-1, size) @ factor
    return product.reshape(*before, factor.shape[1], *after)


def project(samples: Array, factors: Sequence[Array | None], skip: int | None = None) -> Array:
    """Y = X ×₁ U₁ᵀ ×₂ U₂ᵀ …, which for matrices is UᵀXV. It passes over `skip` and any None."""
    for mode in reversed(range(len(factors))):  # the last mode shrinks most
        if mode != skip and (factor := factors[mode]) is not None:
            samples = mode_product(samples, factor, mode)
    return samples


def flat(samples: Array) -> Array:
    return samples.reshape(len(samples), math.prod(samples.shape[1:]))

"""Rates in seconds, so that a slow camera and a fast one behave alike."""

import math


def share(seconds: float, time_constant: float) -> float:
    """How far a running mean moves toward a value that has held for this long."""
    return 1 - math.exp(-seconds / time_constant)


def ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)

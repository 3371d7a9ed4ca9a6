"""The formulas of one improvement round. Scores H and h are scaled to about ±1."""

import numpy as np

from ssi_tdt_ros.arrays import Array

MAX_STEP = 0.5
_STEPS = np.linspace(0, 1, 21)


def margin_pulls(scores: Array, is_target: Array, weights: Array) -> tuple[Array, Array]:
    """Labelled samples: pᵢ = wᵢe^(−2Hᵢ) for the target's, qᵢ = wᵢe^(2Hᵢ) for the others.

    w sums to 1 in each class.
    """
    totals = np.where(is_target, weights[is_target].sum(), weights[~is_target].sum())
    shares = weights / np.maximum(totals, 1e-12)
    return shares * is_target * np.exp(-2 * scores), shares * ~is_target * np.exp(2 * scores)


def similarity_pulls(
    scores: Array, to_target: Array, to_others: Array, among: Array, balance: float
) -> tuple[Array, Array]:
    """Unlabelled samples, as in SemiBoost, with C = balance:

    pᵢ = e^(−2Hᵢ) Σ_{j target} Sᵢⱼ + (C/2) Σ_{j unlabelled} Sᵢⱼ e^(Hⱼ−Hᵢ)
    qᵢ = e^(2Hᵢ) Σ_{j other} Sᵢⱼ + (C/2) Σ_{j unlabelled} Sᵢⱼ e^(Hᵢ−Hⱼ)

    to_target and to_others are the first sums (n); among is S (n × n).
    """
    rise = np.exp(scores)
    p = to_target / rise**2 + balance / 2 * (among @ rise) / rise
    q = to_others * rise**2 + balance / 2 * (among @ (1 / rise)) * rise
    return p, q


def step_size(p: Array, q: Array, scores: Array) -> float:
    """The α in [0, MAX_STEP] that minimises Σ pᵢe^(−2αhᵢ) + qᵢe^(2αhᵢ).

    For h = ±1 that is SemiBoost's ¼ ln(agreeing / disagreeing), which has no bound.
    """
    steps = MAX_STEP * _STEPS
    growth = np.exp(2 * steps[:, None] * scores)
    return float(steps[((1 / growth) @ p + growth @ q).argmin()])

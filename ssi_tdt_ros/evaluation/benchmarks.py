"""A benchmark's own scores, by the rules of its own toolkit, quirks included."""

from collections.abc import Sequence

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.scores import OVERLAP_THRESHOLDS, PRECISION_AT, Run, overlap

NORMALISED_PRECISION_AT = 0.2  # of the label's sides


def own_scores(runs: Sequence[Run]) -> dict[str, float]:
    """Nothing unless all the runs are of one benchmark that has rules of its own."""
    names = {run.benchmark for run in runs}
    if names == {"lasot"}:
        keys = "lasot_success", "lasot_precision", "lasot_norm_precision"
        return dict(zip(keys, np.mean([_lasot(run) for run in runs], axis=0).tolist(), strict=True))
    if names == {"got10k"} and len(fits := np.concatenate([_got10k(run) for run in runs])):
        return {
            "got10k_ao": float(fits.mean()),
            "got10k_sr50": float((fits > 0.5).mean()),
            "got10k_sr75": float((fits > 0.75).mean()),
        }
    return {}


def _lasot(run: Run) -> Array:
    """Absent frames fail. A label with a number that is not positive fails, yet is precise."""
    boxes, truth = run.boxes.copy(), run.truth
    boxes[0] = truth.boxes[0]
    is_answer = boxes[:, 2:].min(axis=1) > 0
    boxes = boxes[np.maximum.accumulate(np.arange(len(boxes)) * is_answer)]  # the last box stands
    is_sound: Array = truth.boxes.min(axis=1) > 0
    is_unsound = ~is_sound & (truth.present | ~truth.labelled)
    gaps = boxes - truth.boxes
    offsets = gaps[:, :2] + gaps[:, 2:] / 2
    success = is_sound[:, None] & (overlap(boxes, truth.boxes)[:, None] > OVERLAP_THRESHOLDS)
    near = np.hypot(*offsets.T) <= PRECISION_AT
    near_in_sides = np.hypot(*(offsets / truth.boxes[:, 2:]).T) <= NORMALISED_PRECISION_AT
    return np.array(
        [success.mean(), (near | is_unsound).mean(), (near_in_sides | is_unsound).mean()]
    )


def _got10k(run: Run) -> Array:
    """The overlaps within the image, after the first frame, where some of the target shows."""
    bounded = []
    for boxes in (run.boxes, run.truth.boxes):
        corners = np.clip(boxes[:, :2], 0, run.size)
        bounded.append(np.c_[corners, np.clip(boxes[:, 2:], 0, run.size - corners)])
    fits: Array = overlap(*bounded)[1:][run.truth.present[1:]]
    return fits

"""An episode's evidence beside its truth, and what each frame of it weighs in a fit."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import likelihood
from common import np

from ssi_tdt_ros.evaluation.scores import ON_TARGET, overlap, scores
from ssi_tdt_ros.scenes.walkers import STORIES
from ssi_tdt_ros.tracking.manager import IDLE
from ssi_tdt_ros.tracking.parameters import Parameters

# What a frame on the target weighs, and one off it. To follow the wrong person is the worst fault,
# and the generated lessons are few and exact.
ANYTHING, PEOPLE, EXACT = (1.6, 0.45), (1.3, 1.1), (1.5, 7.0)
WEIGHT_OF = {
    **dict.fromkeys(("crowds", "crowd excerpt", "detections", "return", "splice"), PEOPLE),
    **dict.fromkeys(("drive", "clip", "cover", "poster", *(s.__name__ for s in STORIES)), EXACT),
    "swap": (1.0, 3.0),
    "cut": (1.0, 12.0),
}
OFF_BELOW, ON_ABOVE = 0.1, 0.4  # IoU: a box that slips is to be doubted before it is off
TAUGHT_WRONG = 0.5  # seconds
LEAST_BLAME, MOST_BLAME = 0.3, 4.0
OUTLINED, OUTLINED_ABOVE = (
    ("sequences", "crowds", "excerpt", "crowd excerpt", "thinned", "clip"),
    0.3,
)
MOST_CANDIDATES = 8
PREFERENCE = 0.08  # a candidate whose IoU is this much higher is wanted e times as much
STAYING = 0.1  # the weight of a frame in which no candidate is the target


class Log(NamedTuple):
    """One episode's. Each array has a row for each frame after the first."""

    kind: str
    name: str
    is_held_out: bool
    scores: dict
    values: np.ndarray  # × candidates × evidence, NaN-padded
    overlaps: np.ndarray  # × candidates
    choices: np.ndarray
    seconds: np.ndarray
    after: np.ndarray  # the probability
    fits: np.ndarray  # of the box that was reported
    hidden: np.ndarray
    sides: np.ndarray  # × 4 × features, in those frames where the box was on the target
    moves: np.ndarray  # × 4, that would have put its sides on the label's
    looks: np.ndarray  # a row for each embedded person: IoU with the label, doubt, and likeness


def logged(kind, name, is_held_out, episode, parts, start=0):
    steps = []
    run = episode.run(replace(parts, on_decision=steps.append), start)
    labels, truth = run.truth.boxes[1:], run.truth[1:]
    values = np.full((len(steps), MOST_CANDIDATES, len(likelihood.FIELDS)), np.nan, np.float32)
    overlaps, choices = np.zeros(values.shape[:2]), np.zeros(len(steps), int)
    for row, (boxes, evidence, decision, *_) in enumerate(steps):
        kept = sorted({*range(min(len(boxes), MOST_CANDIDATES - 1)), decision.choice})
        values[row, : len(kept)], choices[row] = (
            np.array(evidence)[kept],
            kept.index(decision.choice),
        )
        overlaps[row, : len(kept)] = overlap(np.array(boxes)[kept], labels[None, row])
    after, seconds, boxes, sides = map(np.array, list(zip(*steps, strict=True))[3:-1])
    fits, figures = overlap(boxes, labels), scores([run]) if run.results else {}
    is_on = truth.present & (fits > OUTLINED_ABOVE) & (kind in OUTLINED)
    (x, y, w, h), (left, top, width, height) = boxes[is_on].T, labels[is_on].T
    moves = np.c_[
        (x - left) / w, (left + width - x - w) / w, (y - top) / h, (top + height - y - h) / h
    ]
    frames = values, overlaps, choices, seconds, after, fits, truth.hidden
    sure = [True, *(step.decision.is_sure for step in steps)]
    looks = [
        (overlap(np.array([each.pose.box]), label[None])[0], not was_sure, *each.likeness)
        for step, label, is_hidden, was_sure in zip(steps, labels, truth.hidden, sure, strict=False)
        for each in step.looks
        if not is_hidden
    ]
    outline = sides[is_on].astype(np.float16), moves
    return Log(kind, name, is_held_out, figures, *frames, *outline, np.array(looks, np.float32))


def blame(log):
    """Once it has learnt the wrong thing, the evidence is nearly that of a right track. So most of
    the blame for such frames goes to the ones just after the switch. The gallery does not learn a
    box that has come to rest, so there the blame stays."""
    idle = log.values[np.arange(len(log.fits)), log.choices, likelihood.FIELDS.index("idle")]
    weights, is_taught = np.ones(len(idle)), (log.after > Parameters.learn_above) & (idle < IDLE)
    for first, end in np.flatnonzero(np.diff(np.r_[0, log.fits < OFF_BELOW, 0])).reshape(-1, 2):
        learns = is_taught[first:end]
        kept = np.exp(-np.cumsum(learns * log.seconds[first:end]) / TAUGHT_WRONG)
        factor = np.clip(learns.sum() / max(kept @ learns, 1), 1, MOST_BLAME)
        weights[first:end] = np.maximum(
            kept * np.where(learns, factor, 1),
            np.where(idle[first:end] < IDLE, LEAST_BLAME, MOST_BLAME / 2),
        )
    return weights


def frames_of(logs):
    """The chosen candidates' rows as `fit_causes` takes them."""
    parts = []
    for log in logs:
        values = log.values[np.arange(len(log.choices)), log.choices]
        right = np.clip((log.fits - OFF_BELOW) / (ON_ABOVE - OFF_BELOW), 0, 1)
        hidden = log.hidden & (log.kind != "drive")
        right *= hidden | ~log.hidden  # a robot is not to drive at what hides its target
        on, off = WEIGHT_OF.get(log.kind, ANYTHING)
        wrong = (
            (1 - right)
            * np.where((log.fits < ON_TARGET) | (right == 0), off, ANYTHING[1])
            * blame(log)
        )
        # A hidden target's place is neither right nor wrong. A long run's frames repeat each other.
        weight = ~(hidden & (right > 0)) / np.sqrt(len(right))
        parts.append((values, weight * right * on, weight * wrong))
    values, right, wrong = map(np.concatenate, zip(*parts, strict=True))
    stays = values[:, likelihood.FIELDS.index("elsewhere")] == 0  # a jump is never believed
    return values[stays], right[stays], wrong[stays]


def choices_of(logs):
    values, overlaps = (
        np.concatenate([getattr(log, name) for log in logs]) for name in ("values", "overlaps")
    )
    weights = np.concatenate([~log.hidden / np.sqrt(len(log.hidden)) for log in logs])
    is_there, has_target = ~np.isnan(values[..., 0]), overlaps.max(axis=1) > ON_TARGET
    wanted = np.exp(overlaps / PREFERENCE) * is_there
    wanted[~has_target] = np.eye(MOST_CANDIDATES)[0]
    weights, several = weights * np.where(has_target, 1, STAYING), is_there[:, 1]
    return values[several], (wanted / wanted.sum(axis=1, keepdims=True))[several], weights[several]


def report(logs):
    groups = defaultdict(list)
    for log in logs:
        said, is_on = log.after >= 0.5, log.fits >= ON_TARGET
        figures = log.scores or {
            "auc": np.nan,
            "followed": np.mean(said & is_on),
            "misled": np.mean(said & ~is_on),
        }
        for name in (log.kind, f"{log.kind}, held out")[: 1 + log.is_held_out]:
            groups[name].append([figures[each] for each in ("auc", "followed", "misled")])
    for name, rows in groups.items():
        print(
            f"{name:28} {len(rows):3}",
            *(f"{each:.3f}" for each in np.mean(rows, axis=0)),
            flush=True,
        )

"""Fit the models of tracking/odds.py on every other sequence, and check them on the rest.

usage: fit_confidence.py FOLDER PRESET [PLOT.svg]

It prints new weights, then the calibration of the weights that are in use. The odds steer the
tracker, so paste them in and run it again until they settle.
"""

import sys
from pathlib import Path

from common import answers, load, np, with_cut
from scipy.optimize import minimize
from scipy.special import expit

from ssi_tdt_ros.evaluation.report import reliability_plot
from ssi_tdt_ros.evaluation.running import in_parallel, run_sequence
from ssi_tdt_ros.evaluation.scores import ON_TARGET, overlap, scores
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.tracking import Settings, Tracker
from ssi_tdt_ros.tracking.evidence import Evidence

# Each clue with the sign that it must have: a chance correlation must not make worse look better.
CLUES = {
    "holding": {
        "likeness": 1,
        "usual_likeness": 1,
        "first_score": 1,
        "colour": 1,
        "rival": -1,
        "inside": 1,
    },
    "seeking": {
        "likeness": 1,
        "first_score": 1,
        "score": 1,
        "elder_belief": 1,
        "rival": -1,
        "surprise": -1,
        "inside": 1,
    },
}
RIDGE = 2e-3  # on standardised clues
MAX_FRAMES = 600


def observe(job):
    """Rows of evidence, held, on target and weight: forwards, backwards, thinned and cut."""
    sequence, other, settings = job
    images, labels, step = load(sequence, MAX_FRAMES)
    present = np.flatnonzero(np.isfinite(labels[:, 0]))
    backwards, thinned = slice(present[-1], None, -1), slice(present[len(present) // 3], None, 3)
    rows = []
    for film in (
        (images, labels, step),
        (images[backwards], labels[backwards], step),
        (images[thinned], labels[thinned], 3 * step),
        with_cut(sequence, other)[0],
    ):
        if film[1][0, 2:].min() < 4:
            continue
        tracker = Tracker(settings)
        for estimate, label in zip(answers(tracker, *film), film[1][1:], strict=True):
            held, evidence = tracker.explain()
            on_target = overlap(np.array([estimate.box]), label[None])[0] >= ON_TARGET
            rows.append([*evidence, held, on_target, 1 / len(film[0])])
    return rows


def fit(rows, clues):
    x, y, weights = (
        rows[:, [Evidence._fields.index(name) for name in clues]],
        rows[:, -2],
        rows[:, -1],
    )
    mean, spread, weights = x.mean(axis=0), x.std(axis=0) + 1e-6, weights / weights.sum()
    x = (x - mean) / spread

    def loss(b):
        z = x @ b[1:] + b[0]
        error = weights * (expit(z) - y)
        value = weights @ np.logaddexp(0, z * (1 - 2 * y)) + RIDGE / 2 * b[1:] @ b[1:]
        return value, np.r_[error.sum(), error @ x + RIDGE * b[1:]]

    bounds = [(None, None), *((0, None) if sign > 0 else (None, 0) for sign in clues.values())]
    b = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    slopes = b[1:] / spread
    named = ", ".join(
        f"{name}={w:.2f}" for name, w in zip(clues, slopes, strict=True) if abs(w) > 0.005
    )
    return f"Odds({b[0] - slopes @ mean:.2f}, Evidence({named})),"


def plain_run(job):
    sequence, _, settings = job
    return run_sequence(sequence, {"ours": lambda: Tracker(settings)})["ours"]


if __name__ == "__main__":
    sequences, settings = find_sequences(Path(sys.argv[1])), Settings(preset=sys.argv[2])
    fitted, held_out = (
        [(each, half[(i + 7) % len(half)], settings) for i, each in enumerate(half)]
        for half in (sequences[::2], sequences[1::2])
    )
    rows = np.concatenate(list(in_parallel(observe, fitted, 2)))
    held = rows[:, -3] > 0
    print(fit(rows[held], CLUES["holding"]), fit(rows[~held], CLUES["seeking"]), sep="\n")
    runs = list(in_parallel(plain_run, held_out, 2))
    print("held out:", {name: round(value, 3) for name, value in scores(runs).items()})
    if len(sys.argv) > 3:
        Path(sys.argv[3]).write_text(reliability_plot(runs) + "\n")

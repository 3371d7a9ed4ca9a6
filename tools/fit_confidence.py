"""Fit the models of tracking/odds.py, and cross-validate their calibration.

usage: fit_confidence.py FOLDER [PLOT.svg]

It prints the weights fitted to all sequences. With a plot's name, it also tracks each
half of the sequences with weights fitted to the other half, and reports that calibration.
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
from ssi_tdt_ros.tracking import Tracker, track
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.odds import Odds, OddsPair

# Each clue with the sign that it must have: a chance correlation must not make worse look better.
CLUES = {
    "holding": {
        "usual_likeness": 1,
        "usual_score": 1,
        "steadiness": 1,
        "first_score": 1,
        "colour": 1,
        "rival": -1,
        "inside": 1,
    },
    "seeking": {"likeness": 1, "score": 1, "rival": -1, "surprise": -1, "inside": 1},
}
RIDGE = 1e-3  # on standardised clues
MAX_FRAMES = 600


def observe(job):
    """Rows of evidence, held, on target and weight: forwards, backwards, thinned and cut."""
    sequence, other = job
    images, labels, step = load(sequence, MAX_FRAMES)
    present = np.flatnonzero(np.isfinite(labels[:, 0]))
    backwards, thinned = slice(present[-1], None, -1), slice(present[len(present) // 3], None, 3)
    rows = []
    for weight, film in (  # the plain run is what users have most of
        (2.0, (images, labels, step)),
        (1.0, (images[backwards], labels[backwards], step)),
        (1.0, (images[thinned], labels[thinned], 3 * step)),
        (0.3, with_cut(sequence, other)[0]),
    ):
        if film[1][0, 2:].min() < 4:
            continue
        tracker = Tracker()
        for estimate, label in zip(answers(tracker, *film), film[1][1:], strict=True):
            held, evidence = tracker.explain()
            on_target = overlap(np.array([estimate.box]), label[None])[0] >= ON_TARGET
            rows.append([*evidence, held, on_target, weight / len(film[0])])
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
    return Odds(b[0] - slopes @ mean, Evidence(**dict(zip(clues, slopes.tolist(), strict=True))))


def fit_pair(observed):
    rows = np.concatenate(observed)
    held = rows[:, -3] > 0
    return OddsPair(fit(rows[held], CLUES["holding"]), fit(rows[~held], CLUES["seeking"]))


def run_with(job):
    sequence, odds = job
    track.ODDS = odds
    return run_sequence(sequence, {"ours": Tracker})["ours"]


if __name__ == "__main__":
    sequences = find_sequences(Path(sys.argv[1]))
    jobs = [(each, sequences[(i + 7) % len(sequences)]) for i, each in enumerate(sequences)]
    observed = list(in_parallel(observe, jobs, 2))
    for bias, weights in fit_pair(observed):
        named = (f"{name}={w:.2f}" for name, w in weights._asdict().items() if abs(w) > 0.005)
        print(f"Odds({bias:.2f}, Evidence({', '.join(named)})),")
    if len(sys.argv) > 2:
        other_half = fit_pair(observed[1::2]), fit_pair(observed[::2])
        jobs = [(each, other_half[i % 2]) for i, each in enumerate(sequences)]
        runs = list(in_parallel(run_with, jobs, 2))
        print("held out:", {name: round(value, 3) for name, value in scores(runs).items()})
        Path(sys.argv[2]).write_text(reliability_plot(runs) + "\n")

"""Log the evidence with the truth, fit the identity and the outline, and write their weights.

The evidence depends on what the tracker does, so each round runs with the last one's weights, and
the fit is on all rounds so far. The first runs with the weights that ship. They are also the fit's
prior, unless it is made afresh: a round holds only a few dozen failures.
"""

import argparse
import json
import pickle
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import episodes
import lessons
import likelihood
from common import np

from ssi_tdt_ros import tracking
from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.scores import ON_TARGET, overlap, scores
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.scenes.walkers import STORIES
from ssi_tdt_ros.tracking.manager import IDLE
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.parts import Parts

WEIGHTS = Path(tracking.__file__).with_name("weights.json")
PAINTED, DRIVES = 10, 30  # seeds in a round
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

FILTER = "-score -old_score -first_score +misfit +anomaly +lately_weak +lately_anomalous -unsteady "
COLOURS = (
    "+view_distance +first_distance +life_distance +mean_distance +unusual +worst_part +best_part "
)
OTHERS = "+claimed +familiar +crowding +taken +distractor +competitor +closer +lately_touched "
AIDS = "-on_depth -detected +undetected -agreed +disputed "
PATH = "-on_path -from_path +leap +shrunk +innovation +broken +hopped +absent +returned "
LOOK, ALL = FILTER + COLOURS, FILTER + COLOURS + OTHERS + AIDS + PATH + "-motion "
RETURN = ALL + "+exited +outside +overlap +idle -anywhere"
# A name, the gate, and the inputs with their signs.
CAUSES = (
    ("covered", "lately_weak", ALL + "+partial +stopped +nearer -cropped +outside"),
    (
        "covered",
        "intruded",
        LOOK + "+intruded +partial +returned -detected -on_depth -cropped",
    ),
    ("look changed", "bias", ALL + "-cropped"),
    ("covered", "lately_anomalous", ALL + "+partial +idle +overlap -resting -cropped"),
    ("look changed", "anomaly", ALL + "+partial +overlap +intruded ~resting"),
    ("new view", "foreign", LOOK + "+outside +distractor +familiar -motion -agreed -detected"),
    ("covered", "sudden", ALL + "+sudden +overlap -cropped"),
    ("contact", "overlap", ALL + "+overlap"),
    (
        "left the view",
        "outside",
        LOOK + "+outside -cropped -motion +crowding -on_depth +undetected",
    ),
    ("on the background", "idle", ALL + "+idle +stopped +intruded ~resting"),
    ("on the background", "stranded", ALL + "+stranded +stopped +intruded +resting"),
    ("unconfirmed return", "returned", RETURN),
    ("unconfirmed return", "hopped", RETURN),
    ("undetected", "undetected", "+undetected +deserted +resting -motion -score +view_distance"),
    ("contact", "on_other", "+returned +broken"),
    ("at another depth", "off_depth", FILTER + "+nearer +overlap +broken"),
)
AGAINST = (
    ALL
    + "+overlap +outside +exited +idle +intruded +off_depth +on_other +nearer +deserted +partial "
)
FOR = AGAINST.translate(str.maketrans("+-", "-+"))
CHOICE = FOR + "-merit ~searched ~elsewhere"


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


def logged(kind, name, is_held_out, episode, fitted, start=0):
    steps = []
    run = episode.run(Parts(weights=fitted, on_decision=steps.append), start)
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
    after, seconds, boxes, sides = map(np.array, list(zip(*steps, strict=True))[3:])
    fits, figures = overlap(boxes, labels), scores([run]) if run.results else {}
    is_on = truth.present & (fits > OUTLINED_ABOVE) & (kind in OUTLINED)
    (x, y, w, h), (left, top, width, height) = boxes[is_on].T, labels[is_on].T
    moves = np.c_[
        (x - left) / w, (left + width - x - w) / w, (y - top) / h, (top + height - y - h) / h
    ]
    frames = values, overlaps, choices, seconds, after, fits, truth.hidden
    return Log(kind, name, is_held_out, figures, *frames, sides[is_on].astype(np.float16), moves)


def study(job):
    """The logs of one sequence's lessons, or of one seed's painted scenes."""
    fitted, seed, box_model, source = job
    if source == "painted":
        return [
            logged(kind, str(seed), False, each, fitted) for kind, each in lessons.painted(seed)
        ]
    if source == "drive":
        return [logged(source, str(seed), False, lessons.Drive(seed), fitted)]
    index, sequence, other = source
    rng, is_held_out = np.random.default_rng((seed, index)), lessons.is_held_out(index, sequence)
    kind = "crowds" if sequence.person else "sequences"
    logs = [logged(kind, sequence.name, is_held_out, episodes.whole(sequence), fitted, seed % 9)]
    if not is_held_out:
        more = (
            lessons.of_crowd(sequence, rng, box_model)
            if sequence.person
            else lessons.of_sequence(sequence, other, rng, box_model)
        )
        logs += [
            logged(kind, sequence.name, False, each, fitted)
            for kind, each in more
            if len(each.boxes) > 10
        ]
    return logs


def one_round(footage, fitted, seed, box_model, processes):
    sequences, crowds = (find_sequences(footage / name) for name in ("sequences", "crowds"))
    known = [each for index, each in enumerate(sequences) if not lessons.is_held_out(index, each)]
    others = np.random.default_rng(seed).integers(1, len(known) - 1, len(sequences))
    sources = [(index, each, None) for index, each in enumerate(crowds)]
    for index, each in enumerate(sequences):
        sources.append((index, each, [one for one in known if one != each][others[index]]))
    jobs = [(fitted, seed, box_model, source) for source in sources]
    for source, count in (("drive", DRIVES), ("painted", PAINTED)):
        jobs += [(fitted, lessons.FIRST_SEED + seed * count + n, "", source) for n in range(count)]
    return [log for logs in in_parallel(study, jobs, processes) for log in logs]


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


def outline_of(logs):
    """The weights of the upright sides, and of the level ones."""
    logs = [log for log in logs if len(log.moves)]
    sides, moves = (
        np.concatenate([getattr(log, name)[::2] for log in logs]) for name in ("sides", "moves")
    )
    weights = np.concatenate(
        [np.full(len(log.moves[::2]), 1 / max(len(log.moves), 60)) for log in logs]
    )
    return [
        likelihood.fit_moves(
            np.vstack(sides[:, pair]).astype(np.float32), moves[:, pair].ravel(), weights.repeat(2)
        )
        for pair in (slice(0, 2), slice(2, 4))
    ]


def fit(logs, before):
    logs = [log for log in logs if not log.is_held_out]
    return {
        "choice": likelihood.fit_choice(CHOICE, *choices_of(logs)),
        "causes": likelihood.fit_causes(CAUSES, *frames_of(logs), before),
        "outline": outline_of(logs),
    }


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, help="a folder with sequences/ and crowds/")
    parser.add_argument("--box-model", default="", help="without it, its evidence gets no weight")
    parser.add_argument("--seed", type=int, default=0, help="of the first round")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument(
        "--logs", type=Path, help="a folder that keeps each round, and is read again"
    )
    parser.add_argument("--afresh", action="store_true", help="with no prior; it needs many rounds")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    fitted, logs = json.loads(WEIGHTS.read_text("utf-8")), []
    before = [] if arguments.afresh else fitted["causes"]
    for seed in range(arguments.seed, arguments.seed + arguments.rounds):
        kept = arguments.logs and arguments.logs / f"{seed}.pickle"
        if kept and kept.exists():
            logs += map(Log._make, pickle.loads(kept.read_bytes()))
            continue
        fitted = fit(logs, before) if logs else fitted
        new = one_round(arguments.footage, fitted, seed, arguments.box_model, arguments.jobs)
        if kept:
            kept.write_bytes(pickle.dumps(list(map(tuple, new))))
        print(f"round {seed}: episodes, auc, followed, misled")
        report(new)
        logs += new
    WEIGHTS.write_text(json.dumps(fit(logs, before), indent=2) + "\n", "utf-8")

"""Which way each parameter should move: what a step up gains over a step down, ± its error.

Every run gets a random high or low value of each, and then the opposite ones. So all runs speak of
every parameter, and a few minutes say more than hours of single comparisons. The held-out footage
is not used.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import lessons
from common import np
from tabulate import tabulate
from worth import shortened

from ssi_tdt_ros.evaluation.comparison import COMPARED
from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.evaluation.trials import SHIFTS
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.parts import Parts

# The factor of a step. A probability's is that of its odds.
PROBABILITIES = {"learn_above": 1.8, "sure_above": 1.8, "enter_above": 1.5}
STEPS = PROBABILITIES | {
    "trial_time": 2.5, "hold_above": 1.4, "contact_above": 1.6, "clear_above": 1.3,
    "template_mix": 1.8, "sample_memory": 1.6, "first_colour_share": 1.5, "spread": 1.3,
    "gallery_delay": 1.8, "aspect_memory": 1.8, "colour_mix": 1.4,
    "motion_mix": 1.6, "neighbour_above": 1.3, "track_patience": 1.8, "usual_memory": 1.6,
    "course_memory": 1.6, "colour_memory": 2, "ridge": 1.8, "spread_growth": 3, "life_memory": 3,
}  # fmt: skip


def stepped(signs):
    changes = {}
    for (name, step), sign in zip(STEPS.items(), signs.tolist(), strict=True):
        old = getattr(Parameters, name)
        new = old * step**sign
        changes[name] = new / (new + 1 - old) if name in PROBABILITIES else new
    return Parts(replace(Parameters(), **changes))


def pairs_of(job):
    sequence, seed, count = job
    episode, rng, pairs = shortened(sequence), np.random.default_rng(seed), []
    for index in range(count):
        signs = rng.choice((-1, 1), len(STEPS))
        up, down = (
            scores([episode.run(stepped(way * signs), index % len(SHIFTS))]) for way in (1, -1)
        )
        pairs.append(np.outer(signs, [up[name] - down[name] for name in COMPARED]))
        if (
            min(up["followed"], down["followed"]) > 0.99
            and max(up["misled"], down["misled"]) < 0.01
            and index
        ):
            break  # an easy run has little more to tell
    return np.mean(pairs, axis=0), np.mean(np.square(pairs), axis=0) / len(pairs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pairs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    known = [
        pair
        for pair in enumerate(find_sequences(arguments.folder))
        if not lessons.is_held_out(*pair)
    ]
    jobs = [(each, (arguments.seed, index), arguments.pairs) for index, each in known]
    means, variances = np.mean(list(in_parallel(pairs_of, jobs, arguments.jobs)), axis=0)
    errors = np.sqrt(variances / len(jobs))
    rows = [
        [name, *map("{:+.3f} ± {:.3f}".format, *pair)]
        for name, *pair in zip(STEPS, means, errors, strict=True)
    ]
    print(tabulate(rows, ["", *COMPARED], "github", disable_numparse=True))

"""What each mechanism is worth: the scores without it less those with it, ± the standard error.

A run is cut ten seconds after its start, or in a crowd five seconds after the person's last label.
With --aids, it is what each aid adds to the whole runs of the crowds.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import episodes
from common import np
from tabulate import tabulate

from ssi_tdt_ros.evaluation.comparison import COMPARED, paired_differences
from ssi_tdt_ros.evaluation.makers import with_changes
from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.tracking import Settings

AS_IT_IS = "seed=0"
MECHANISMS = {
    "neighbours": "neighbours=0",
    "rounds and unlabelled samples": "variant=tdt",
    "muting the ground": "ground_muting=0",
    "the outline": "outline_mix=0",
    "flow": "flow_above=2",
    "undoing the light": "light_memory=0.001",
    "the trial of a return": "trial_time=0.001",
    "the contact mode": "contact_above=2",
    "the standing mode": "intruded_above=2",
    "narrow windows": "plain_above=2",
}
AIDS = {
    "detections at 10 Hz": episodes.detected,
    "the same, half of them false": lambda each: episodes.detected(each, false_share=0.5),
    "detections at 2 Hz": lambda each: episodes.detected(each, rate=2),
    "corrections": lambda each: replace(episodes.whole(each), is_corrected=True),
}


def shortened(sequence):
    episode = episodes.whole(sequence)
    last = np.flatnonzero(episode.boxes[:, 2] > 0)[-1] * episode.step
    return episode[: round((last + 5 if sequence.person else 10) / episode.step)]


def runs_of(job):
    """For each trial, a run from each start."""
    sequence, trials, starts, are_whole = job
    plain, runs = episodes.whole(sequence) if are_whole else shortened(sequence), []
    for trial in trials:
        settings, parts = with_changes(Settings(), AS_IT_IS if trial in AIDS else trial)
        episode = AIDS[trial](sequence) if trial in AIDS else plain
        runs.append([episode.run(parts, start, settings) for start in range(starts)])
    return runs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("trials", nargs="*", help="NAME=VALUE,… in place of the mechanisms")
    parser.add_argument("--aids", action="store_true")
    parser.add_argument("--starts", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_intermixed_args()
    named = {each: each for each in [*AIDS] * arguments.aids + arguments.trials} or MECHANISMS
    trials = [AS_IT_IS, *named.values()]
    jobs = [
        (each, trials, arguments.starts, arguments.aids)
        for each in find_sequences(arguments.folder)
    ]
    base, *others = zip(*in_parallel(runs_of, jobs, arguments.jobs), strict=True)
    figures = scores([run for runs in base for run in runs])
    rows = [["as it is", *(f"{figures[name]:.3f}" for name in COMPARED)]]
    for name, runs in zip(named, others, strict=True):
        gaps = paired_differences(base, runs).values()
        rows.append([name, *(f"{gap.mean:+.3f} ± {gap.standard_error:.3f}" for gap in gaps)])
    print(tabulate(rows, ["", *COMPARED], "github", disable_numparse=True))

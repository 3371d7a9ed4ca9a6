"""Cut each sequence to another and back. usage: cuts.py FOLDER"""

import sys
from pathlib import Path

from common import answers, np, with_cut

from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.scores import ON_TARGET, overlap
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.tracking import State, Tracker

CUTS = ((60, 11), (120, 23))  # the frame of the cut, and how far down the list the other lies
BACK_WITHIN = 15


def one_cut(job):
    (images, labels, step), foreign = with_cut(*job)
    estimates = list(answers(Tracker(), images, labels, step))
    tracking = np.array([True, *(each.state == State.TRACKING for each in estimates)])
    fits = overlap(np.array([labels[0], *(each.box for each in estimates)]), labels)
    held = tracking & (fits >= ON_TARGET)
    return (
        tracking[foreign].mean(),
        held[foreign.stop :][:BACK_WITHIN].any(),
        held[foreign.start - 1],
    )


if __name__ == "__main__":
    sequences = find_sequences(Path(sys.argv[1]))
    jobs = [
        (sequence, sequences[(index + further) % len(sequences)], at)
        for at, further in CUTS
        for index, sequence in enumerate(sequences)
    ]
    wrong, back, held_before = np.array(list(in_parallel(one_cut, jobs, 2))).T
    print(f"{len(jobs)} cuts: {wrong.mean():.1%} of foreign frames read TRACKING")
    print(f"back within {BACK_WITHIN} frames: {back.mean():.1%}")
    print(f"of the {held_before.sum():.0f} held at the cut: {back[held_before > 0].mean():.1%}")

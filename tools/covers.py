"""Slide a board over each sequence's first frame, and fade that away. usage: covers.py FOLDER"""

import sys
from pathlib import Path

from common import load, np

from ssi_tdt_ros.evaluation.highlights import fit
from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.scenes.covers import SIDES, faded, slid_over
from ssi_tdt_ros.tracking import Box, State, Tracker

BACK_WITHIN = 15  # frames


def outcomes(job):
    """For a board and a fade: whether it reads TRACKING once the target has gone, and whether it
    misses the target's return."""
    index, sequence, other = job
    ((image,), (box,), _), ((foreign,), _, _) = load(sequence, 1), load(other, 1)
    seconds, verdicts = 2 + index % 9, []
    for frames in (
        slid_over(image, Box(*box), foreign, SIDES[index % 4], seconds),
        faded(image, foreign, seconds),
    ):
        tracker = Tracker()
        tracker.init(next(frames)[0], box)
        states = [(tracker.update(frame).state, gone) for frame, gone in frames]
        back = [tracker.update(image) for _ in range(BACK_WITHIN)][-1]
        is_back = back.is_tracking and fit(back.box, Box(*box)) > 0.5
        verdicts.append(((State.TRACKING, True) in states, not is_back))
    return verdicts


if __name__ == "__main__":
    sequences = find_sequences(Path(sys.argv[1]))
    jobs = [(i, each, sequences[(i + 17) % len(sequences)]) for i, each in enumerate(sequences)]
    verdicts = np.array(list(in_parallel(outcomes, jobs, 2)))
    for kind, faults in zip(("boards", "fades"), verdicts.transpose(1, 2, 0), strict=True):
        for fault, flags in zip(("stay TRACKING", "are not found again"), faults, strict=True):
            names = [sequences[index].name for index in np.flatnonzero(flags)]
            print(f"{kind}: {len(names)} of {len(flags)} {fault}", *names)

"""Slide a board over each sequence's first frame, and fade that away. usage: covers.py FOLDER"""

import sys
from pathlib import Path

from common import load, np

from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.scenes.covers import SIDES, faded, slid_over
from ssi_tdt_ros.tracking import Box, State, Tracker


def stays_tracking(job):
    """Whether any frame reads TRACKING once the target has gone: under a board, in a fade."""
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
        verdicts.append((State.TRACKING, True) in states)
    return verdicts


if __name__ == "__main__":
    sequences = find_sequences(Path(sys.argv[1]))
    jobs = [(i, each, sequences[(i + 17) % len(sequences)]) for i, each in enumerate(sequences)]
    verdicts = np.array(list(in_parallel(stays_tracking, jobs, 2)))
    for kind, stays in zip(("boards", "fades"), verdicts.T, strict=True):
        names = [sequences[index].name for index in np.flatnonzero(stays)]
        print(f"{kind}: {len(names)} of {len(stays)} stay TRACKING", *names)

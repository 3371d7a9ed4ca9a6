"""A folder of crowds, with an operator or a poor detector; three starts.

usage: aids.py corrections|noisy FOLDER

corrections: the label, as a correction once a second.
noisy: det.txt at 10 Hz and 0.1 s late, with half its boxes dropped and as many false ones added.
"""

import math
import sys
import tempfile
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import common
import numpy as np

from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.evaluation.trials import Plan, evaluate
from ssi_tdt_ros.recordings.detections import Detector
from ssi_tdt_ros.tracking import Settings

STARTS = 3


def corrected(job):
    last = math.nan

    def operator(tracker, frame, label):
        nonlocal last
        if math.isnan(last):
            last = frame.seconds
        elif label is not None and frame.seconds - last > 0.999:
            last = frame.seconds
            tracker.correct(label)

    return common.one_pass(*job, operator)


def spoilt(sequence, folder):
    """A dropped box turns up at a random place in its frame."""
    rows = np.loadtxt(Detector("det.txt").file_for(sequence.source), delimiter=",")
    rng, size = np.random.default_rng(0), next(sequence.open().frames()).picture.size
    moved = rng.random(len(rows)) < 0.5
    rows[moved, 2:4] = rng.random((moved.sum(), 2)) * np.maximum(size - rows[moved, 4:6], 0)
    np.savetxt(path := folder / f"{sequence.source.name}.txt", rows, delimiter=",")
    return replace(sequence, detector=Detector(str(path), rate=10, delay=0.1))


def with_poor_detector(sequences):
    with tempfile.TemporaryDirectory() as folder:
        plan = Plan({"": partial(seeded, Settings())}, STARTS)
        outcomes = evaluate(plan, [spoilt(each, Path(folder)) for each in sequences], 2)
        return [run for _, runs in outcomes for run in runs[""]]


if __name__ == "__main__":
    sequences = find_sequences(Path(sys.argv[2]))
    if sys.argv[1] == "noisy":
        runs = with_poor_detector(sequences)
    else:
        runs = list(in_parallel(corrected, list(product(sequences, range(STARTS))), 2))
    print({name: round(value, 3) for name, value in scores(runs).items()})

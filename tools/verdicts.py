"""How many misled and clean runs the report's verdict flags.

usage: verdicts.py FOLDER [START]
"""

import sys
from contextlib import closing
from pathlib import Path

import episodes
from common import np

from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.scores import is_long_misled, misled
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.evaluation.verdict import suspicions
from ssi_tdt_ros.recordings.spool import Reel
from ssi_tdt_ros.tracking import Settings

CLEAN_BELOW = 0.25  # seconds misled


def judged(sequence):
    episode = episodes.whole(sequence)
    run = episode.run(start=int([*sys.argv, 0][2]))
    with closing(Reel()) as reel:
        for frame in episode.frames():
            reel.append(frame.picture, frame.index, frame.stamp, frame.seconds)
        found = suspicions(reel, [each.estimate for each in run.results], Settings())
    is_clean = misled(run) * np.ptp(reel.seconds) < CLEAN_BELOW
    return "misled" if is_long_misled(run) else "clean" if is_clean else "neither", bool(found)


if __name__ == "__main__":
    sequences = find_sequences(Path(sys.argv[1]))
    verdicts = dict(zip(sequences, in_parallel(judged, sequences, 2), strict=True))
    for kind in ("misled", "clean"):
        flags = {each.name: flag for each, (was, flag) in verdicts.items() if was == kind}
        wrong = [name for name, flag in flags.items() if flag == (kind == "clean")]
        print(f"{kind}: {sum(flags.values())} of {len(flags)} flagged; wrong on {wrong}")

"""The simulated robot among crossing people, on 100 seeds. usage: closed_loop.py [FIRST_SEED]"""

import sys

import common  # noqa: F401

from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.harness.closed_loop import closed_loop, has_arrived
from ssi_tdt_ros.scenes.world import World


def one_run(seed):
    return closed_loop(World(seed, passers_by=2))


if __name__ == "__main__":
    first = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    seeds = range(first, first + 100)
    scores = dict(zip(seeds, in_parallel(one_run, seeds, 2), strict=True))
    print(f"{sum(map(has_arrived, scores.values()))} of {len(scores)} ended at the set distance")
    print("drove at the wrong thing:", [seed for seed in seeds if scores[seed].wrong_frames])

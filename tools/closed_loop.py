"""The simulated robot among crossing people, on 100 seeds.

usage: closed_loop.py colour|twins|throng|mounts [FIRST_SEED [COUNT]]

colour: no depth; a look-alike in another pattern, and two passers-by in other clothes.
twins: noisy, holed depth; one exact look-alike crosses in front, and one behind.
throng: as twins, with two more of them, who may walk beside the target.
mounts: depth, and by turns a tilted, an offset and a panning camera; it must end within 0.15 m.
"""

import sys

import common  # noqa: F401

from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.harness.closed_loop import closed_loop, has_arrived
from ssi_tdt_ros.scenes.world import MOUNTS, World


def one_run(seed):
    if sys.argv[1] == "mounts":
        return closed_loop(World(seed, mount=MOUNTS[seed % len(MOUNTS)]))
    twins, passers_by = {"colour": (False, 2), "twins": (True, 0), "throng": (True, 2)}[sys.argv[1]]
    return closed_loop(World(seed, passers_by=passers_by, twins=twins), with_depth=twins)


if __name__ == "__main__":
    first, count = map(int, [*sys.argv[2:], *("0", "100")[len(sys.argv) - 2 :]])
    seeds = range(first, first + count)
    scores = dict(zip(seeds, in_parallel(one_run, seeds, 2), strict=True))
    within = 0.15 if sys.argv[1] == "mounts" else 0.3
    print(
        "did not end at the set distance:", [s for s in seeds if not has_arrived(scores[s], within)]
    )
    print("drove at the wrong thing:", [seed for seed in seeds if scores[seed].wrong_frames])
    print("gave another's range:", [seed for seed in seeds if scores[seed].wrong_ranges])

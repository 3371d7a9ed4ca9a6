"""The simulated robot in the building: by turns with RGB-D, a lidar, and a camera alone."""

import argparse

import common  # noqa: F401

from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.harness.drive import Drive
from ssi_tdt_ros.harness.judge import TOO_NEAR, WRONG_FOR
from ssi_tdt_ros.harness.robot import Fault
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.scenes.building.world import World


def one_run(job):
    seed, has_fault = job
    world = World(seed)
    judge = Drive(world, Fault.random(seed, world.robot.kit) if has_fault else None).run()
    return f"{seed} ({world.robot.kit}, {world.layout})", judge


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--faults", action="store_true", help="one sensor freezes, lags or goes")
    given = parser.parse_args()
    jobs = [(seed, given.faults) for seed in range(given.first, given.first + given.count)]
    judges = dict(in_parallel(one_run, jobs, 2))
    checks = {
        "drove too near": lambda each: each.gap < TOO_NEAR and f"{each.gap:.2f} m",
        "too near to what it could not see": lambda each: (
            each.unseen_gap < TOO_NEAR and f"{each.unseen_gap:.2f} m"
        ),
        "drove at the wrong person": lambda each: (
            each.wrong_seconds > WRONG_FOR and f"{each.wrong_seconds:.1f} s"
        ),
        "did not end at the set distance": lambda each: (
            not each.has_arrived(FollowerOptions().distance) and f"{each.distance:.1f} m"
        ),
        "stopped for a fault": lambda each: "; ".join(each.stops),
    }
    for name, check in list(checks.items())[: 3 if given.faults else None]:
        failed = [f"{run}: {check(each)}" for run, each in judges.items() if check(each)]
        print(f"{name}: {len(failed)} of {len(judges)}", *failed, sep="\n  ")

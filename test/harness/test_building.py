"""The tracker and the follower in the 3-D world, whose own truth judges them."""

import numpy as np
import pytest

pytest.importorskip("panda3d", reason="needs the simulator's engine: use ./run test")

from ssi_tdt_ros.harness.drive import Drive
from ssi_tdt_ros.harness.judge import TOO_NEAR, WRONG_FOR, Judge
from ssi_tdt_ros.harness.robot import Fault
from ssi_tdt_ros.scenes.building.plan import Block
from ssi_tdt_ros.scenes.building.world import Robot, World

CRATE = Block(2.3 - 1.5j, 2.3 + 1.5j, 0.2, 0.3)  # across the way, behind the target's back


def test_depth_and_the_scan_measure_the_same_wall():
    wall = (Block(2 - 3j, 2 + 3j, 0.2),)
    depth = World(0, Robot("rgbd"), "open", wall).view().depth[60:100, 80:130]
    assert np.median(depth[depth > 0]) == pytest.approx(1900, abs=15)
    assert World(0, Robot("lidar"), "open", wall).view().scan[180] == pytest.approx(1.9, abs=0.04)


def test_the_judge_sees_a_robot_that_just_drives():
    world, judge = World(0, Robot(), "open", (CRATE,)), Judge()
    view = world.view()
    for _ in range(60):
        world.step(0.5, 0)
        judge.watch(world, view, None)
    assert judge.gap < TOO_NEAR < judge.unseen_gap


def test_the_judge_tells_apart_what_depth_never_showed():
    world, judge = World(0, Robot(), "open", (Block(0.7 - 0.2j, 0.7 + 0.2j, 0.1, 0.2),)), Judge()
    for _ in range(12):
        world.step(0.5, 0)
        judge.watch(world, world.view(), None)
    assert judge.unseen_gap < TOO_NEAR < judge.gap


def test_it_follows_through_the_building_with_each_kit():
    judges = [Drive(World(seed)).run() for seed in range(6)]
    assert min(each.gap for each in judges) >= TOO_NEAR
    assert max(each.wrong_seconds for each in judges) <= WRONG_FOR
    assert sum(each.has_arrived(1.5) for each in judges) >= 4
    assert not any(each.stops for each in judges)


def test_it_keeps_clear_of_walkers_who_cross_close_before_it():
    assert Drive(World(1090)).run(seconds=12).gap >= TOO_NEAR


@pytest.mark.parametrize(
    ("kit", "fault"),
    [("rgbd", None), ("lidar", None), ("rgbd", ("depth", "frozen")), ("rgbd", ("odom", "frozen")),
     ("lidar", ("scan", "frozen")), ("lidar", ("scan", "late")), ("rgbd", ("image", "frozen"))],
)  # fmt: skip
def test_it_stops_short_of_a_low_crate_whatever_fails(kit, fault):
    """The crate leaves the picture long before it is reached. A scan takes it for the legs."""
    world = World(0, Robot(kit), "open", (CRATE,))
    judge = Drive(world, fault and Fault(*fault, 1.5, 1.0)).run(seconds=7)
    assert judge.gap >= TOO_NEAR
    assert world.place.real > (0.4 if fault or kit == "lidar" else 1.5)

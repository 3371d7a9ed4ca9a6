import pytest

from ssi_tdt_ros.harness.closed_loop import closed_loop, has_arrived
from ssi_tdt_ros.scenes.world import MOUNTS, World


def test_twenty_runs_past_an_occluder_a_look_alike_and_passers_by():
    scores = [closed_loop(World(seed, passers_by=2), False) for seed in range(20)]
    assert sum(map(has_arrived, scores)) >= 19
    assert sum(not score.wrong_frames for score in scores) >= 19


def test_odometry_does_not_open_the_way_to_a_look_alike():
    """In these it does, if a robot that drives excuses every change of the target's look."""
    worlds = [World(seed, passers_by=2) for seed in (0, 4, 10, 23)]
    scores = [closed_loop(each, False, with_odometry=True) for each in worlds]
    assert sum(bool(score.wrong_frames) for score in scores) <= 1


@pytest.mark.parametrize("seed", range(6))
def test_a_tilted_offset_or_panning_camera_ends_at_the_set_distance_from_the_base(seed):
    score = closed_loop(World(seed, mount=MOUNTS[seed % len(MOUNTS)]))
    assert has_arrived(score, within=0.15)
    assert not score.wrong_frames


def test_depth_tells_the_target_from_its_twins():
    scores = [closed_loop(World(seed, twins=True)) for seed in range(12)]
    # Where a twin walks beside it at its own depth, as under seed 0, rounding decides.
    assert sum(has_arrived(s) and not (s.wrong_frames or s.wrong_ranges) for s in scores) >= 10


@pytest.mark.parametrize("with_depth", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_target_that_walks_up_is_not_driven_into(seed, with_depth):
    score = closed_loop(World(seed, approaching=True), with_depth)
    assert score.nearest_distance > 0.7
    assert has_arrived(score)

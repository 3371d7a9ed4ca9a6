import math
from types import SimpleNamespace

import numpy as np
import pytest

from helpers import EPOCH, header, raw
from ssi_tdt_ros.camera.locator import Locator
from ssi_tdt_ros.evaluation.following import FollowingScore
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.runtime.steering import Steering
from ssi_tdt_ros.scenes.world import CAMERA_MATRIX, SIZE, World
from ssi_tdt_ros.tracking import State, Tracker

OPTIONS = FollowerOptions()


def tell(steering, seconds, delay=0.0, state=State.TRACKING, bearing=0.3, distance=5.0):
    now = EPOCH + round(seconds * 1e9)
    track = SimpleNamespace(
        header=header(now - round(delay * 1e9)),
        state=state,
        bearing=bearing,
        range=distance,
        x=0,
        width=10,
        image_width=100,
    )
    steering.receive(track, seconds)
    return steering.command(OPTIONS, seconds, now)


@pytest.fixture
def driving():
    steering = Steering()
    commands = np.array([tell(steering, i / 20, bearing=0.9) for i in range(40)])
    assert np.diff(commands[:, 0]).max() == pytest.approx(OPTIONS.max_acceleration / 20)
    assert np.diff(commands[:, 1]).max() == pytest.approx(OPTIONS.max_turn_acceleration / 20)
    assert 0 < commands[-1, 0] <= OPTIONS.max_speed
    assert commands[-1, 1] == OPTIONS.max_turn_rate
    return steering


@pytest.mark.parametrize(
    "change",
    [{"state": State.UNCERTAIN}, {"state": State.LOST}, {"state": 0}, {"delay": 1}, {"delay": -9}],
)
def test_zero_at_once(driving, change):
    assert tell(driving, 2.0, **change) == (0, 0)


def test_zero_when_only_the_steady_clock_moves(driving):
    assert driving.command(OPTIONS, 2.5, EPOCH + 2 * 10**9) == (0, 0)


def test_without_range_it_only_turns(driving):
    speed, turn_rate = tell(driving, 2.0, distance=math.nan, bearing=math.nan)
    assert speed == 0
    assert turn_rate > 0


def test_never_forwards_inside_the_set_distance(driving):
    assert tell(driving, 2.0, distance=1.4).speed <= 0


def closed_loop(world):
    tracker, locator, steering, score = Tracker(), Locator(), Steering(), FollowingScore()
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    locator.info = SimpleNamespace(
        k=CAMERA_MATRIX,
        p=[0] * 12,
        d=[],
        distortion_model="",
        roi=roi,
        width=SIZE[0],
        height=SIZE[1],
        binning_x=0,
        binning_y=0,
    )
    while not world.finished:
        view, seconds = world.view(), world.seconds
        estimate = (
            tracker.update(view.image, seconds)
            if seconds
            else tracker.init(view.image, view.target, 0.0)
        )
        locator.add_depth(raw(view.depth, "16UC1"))
        place = locator.locate(
            estimate.box, header(), SIZE, rectified=False, target_height=0, max_depth_age=1
        )
        command = tell(steering, seconds, 0, estimate.state, place.bearing, place.range)
        score.add(world.target_distance, view.target, estimate, command.speed)
        world.step(*command)
    return score


def test_twenty_runs_past_an_occluder_and_a_look_alike():
    """A floor against regressions: a few runs in a hundred fail, and rounding decides which."""
    scores = [closed_loop(World(seed)) for seed in range(20)]
    arrived = sum(abs(score.final_distance - OPTIONS.distance) <= 0.3 for score in scores)
    strayed = sum(score.wrong_frames > 0 for score in scores)
    print(f"{arrived} of 20 ended at the set distance; {strayed} drove at the wrong thing")
    assert arrived >= 18
    assert strayed <= 2


@pytest.mark.parametrize("seed", range(3))
def test_a_target_that_walks_up_is_not_driven_into(seed):
    score = closed_loop(World(seed, approaching=True))
    assert score.nearest_distance > 0.5
    assert score.final_distance == pytest.approx(OPTIONS.distance, abs=0.3)

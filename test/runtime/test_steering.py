import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import EPOCH, header
from ssi_tdt_ros.camera.mount import OPTICAL_TO_BODY, Mount
from ssi_tdt_ros.camera.scans import Beams
from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.interface.messages import TRACK
from ssi_tdt_ros.recordings.message_types import blank
from ssi_tdt_ros.runtime.following.aiming import aim_at
from ssi_tdt_ros.runtime.following.odometer import Place
from ssi_tdt_ros.runtime.following.pursuit import Pursuit
from ssi_tdt_ros.runtime.following.steering import Steering
from ssi_tdt_ros.runtime.following.trail import Trail
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.tracking import State

OPTIONS = FollowerOptions()


def tell(
    steering, seconds, delay=0.0, state=State.TRACKING, bearing=0.3, distance=5.0, options=OPTIONS
):
    now = EPOCH + round(seconds * 1e9)
    track = SimpleNamespace(
        header=header(now - round(delay * 1e9)),
        id=1,
        state=state,
        confidence=float(state == State.TRACKING),
        bearing=bearing,
        range=distance,
        x=0,
        width=10,
        image_width=100,
    )
    steering.receive(track, seconds)
    return steering.command(options, seconds, now)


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


def test_a_repeated_picture_stops_it_only_while_it_commands_motion():
    steering, commands = Steering(), []
    for index in range(80):
        steering.note_picture(index > 0, index / 20)
        commands.append(tell(steering, index / 20, bearing=0.0, distance=1.5 if index < 40 else 3))
        assert index > 45 or not steering.problem
    assert all(speed > 0 for speed, _ in commands[40:46])
    assert set(commands[50:]) == {(0, 0)}
    steering.note_picture(False, 4.0)
    assert tell(steering, 4.0).speed > 0


def test_a_near_target_behind_the_base_is_not_backed_into():
    steering, given = Steering(), {"options": FollowerOptions(reverse_blind=True), "distance": 0.8}
    assert [tell(steering, i / 20, bearing=2.5, **given) for i in range(20)][-1] == (0, 1)


def test_never_forwards_inside_the_set_distance(driving):
    assert tell(driving, 2.0, distance=1.4).speed <= 0


def backs_away(beams=None, options=OPTIONS):
    steering, rng = Steering(), np.random.default_rng(0)
    for index in range(20):
        if beams is not None:
            ways, metres = beams
            ends = ways * (metres + rng.normal(0, 0.003, len(ways)))
            steering.surroundings.see_scan(Beams(ways, ends, True), index / 20, options)
        command = tell(steering, index / 20, bearing=0.0, distance=0.9, options=options)
    return command.speed < 0


def test_it_backs_away_only_into_room_that_a_scan_shows():
    around, front = (np.exp(1j * np.linspace(-half, half, 200)) for half in (math.pi, 2.0))
    assert backs_away((around, 3.0))
    assert not backs_away((around, np.where(around.real < 0, 0.4, 3.0)))
    assert not backs_away((front, 3.0))
    assert not backs_away()
    assert backs_away(options=FollowerOptions(reverse_blind=True))


def speeds_beside(places):
    """Of a robot that is told to drive, while a scan shows something at each of these in turn."""
    steering, rng, speeds = Steering(), np.random.default_rng(0), []
    for index, place in enumerate(places):
        ends = place + rng.normal(0, 0.003, 5)
        steering.odometer.report(Place(1e-6 * index), index / 20)  # its wheels slip
        steering.surroundings.see_scan(Beams(ends / abs(ends), ends, True), index / 20, OPTIONS)
        speeds.append(tell(steering, index / 20, bearing=0.0).speed)
    return speeds


def test_it_stops_for_someone_who_walks_up_beside_its_way_and_not_for_a_post_there():
    assert speeds_beside([0.6 + 0.6j] * 30)[-1] == OPTIONS.max_speed
    speeds = speeds_beside(0.6 + 1j * np.linspace(2.1, 0.6, 30))
    assert (max(speeds), speeds[-1]) == (OPTIONS.max_speed, 0)


@pytest.mark.parametrize(
    ("roll", "corner", "side"),
    [(0, (0, 40), 1), (180, (0, 40), -1), (90, (40, 0), -1), (-90, (40, 0), 1), (90, (0, 40), 0)],
)
def test_the_side_that_a_target_leaves_by_is_the_robots(roll, corner, side):
    to_base = OPTICAL_TO_BODY.copy()
    to_base[:3, :3] = to_base[:3, :3] @ Rotation.from_euler("z", roll, degrees=True).as_matrix()
    sizes = {"width": 20, "height": 20, "image_width": 100, "image_height": 100}
    track = replace(blank(TRACK), x=corner[0], y=corner[1], bearing=math.nan, **sizes)
    aim = aim_at(track, None, Mount(to_base, is_known=True), Transforms(), "base_link")
    assert aim.side == side == np.sign(round(aim.bearing, 6))


def test_a_pursuit_faces_a_glimpse_for_a_while_and_does_not_drive_at_it():
    pursuit, trail, courses = Pursuit(), Trail(), []
    trail.add(2 + 0j)
    for index in range(100):
        pursuit.glimpse(1j, index / 20)
        courses.append(pursuit.course(Place(), trail, np.zeros(0), OPTIONS, (index / 20, 0.05)))
    assert set(courses[:50]) == {(math.pi / 2, 0)}
    assert courses[-1] == (0, 2)


def test_a_blind_robot_with_odometry_only_turns_for_a_lost_target():
    steering, commands = Steering(), []
    for index in range(420):
        steering.odometer.report(Place(1e-6 * index), index / 20)
        state = State.TRACKING if index < 20 else State.LOST
        commands.append(tell(steering, index / 20, state=state, distance=3 + index / 20))
    speeds, turn_rates = np.transpose(commands[21:])
    assert not speeds.any()
    assert turn_rates[:100].any()
    assert not turn_rates[300:].any()

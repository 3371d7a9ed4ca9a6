"""What changes beside the target: the light on it, and the camera's own motion."""

import math
from dataclasses import replace

import numpy as np
import pytest

from helpers import header, iou, stamp_of, track
from ssi_tdt_ros.camera.egomotion import Egomotion, Move
from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.message_types import CAMERA_INFO, ODOMETRY, blank
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, with_noise
from ssi_tdt_ros.tracking import Box, Tracker
from ssi_tdt_ros.tracking.escort import Escort
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.frame.shade import Shade
from ssi_tdt_ros.tracking.manager import Decision, Mode
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose

BOX = Box(140, 70, 40, 100)


def scene(sprite, box=BOX, gains=(1, 1, 1)):
    image = backdrop(0, 320, 240)
    paste(image, (sprite * (*gains, 1)).astype(np.uint8), box)
    return image


@pytest.mark.parametrize("seed", range(3))
def test_a_target_that_walks_into_shade_is_kept(seed):
    rng, labels = np.random.default_rng(seed), [BOX._replace(x=30 + 2 * n) for n in range(120)]
    shades = [np.power((0.55, 0.45, 0.4), np.clip(n / 30 - 1, 0, 1)) for n in range(120)]
    images = [
        with_noise(scene(figure(seed), *each), rng) for each in zip(labels, shades, strict=True)
    ]
    run = track(images, labels)
    assert run.tracking.mean() > 0.95
    assert np.min(run.confidence[75:]) > 0.9


def test_other_clothes_are_no_change_of_light():
    def undone(image):
        shade = Shade(pose := Pose.of(BOX), Parameters())
        shade.brightening(Picture.of(scene(figure(0))), pose, 0.03, True)
        return shade.brightening(Picture.of(image), pose, 10.0, True)

    assert undone(scene(figure(0), gains=(0.7,) * 3)) == pytest.approx(
        [math.log(0.7)] * 3, abs=0.05
    )
    assert not any(undone(scene(figure(seed), gains=(0.7,) * 3)).any() for seed in range(1, 20))


def after_a_jerk(seed, pixels, told):
    """The camera turns so far between two frames."""
    panorama, tracker = backdrop(seed, 640, 240), Tracker()
    paste(panorama, figure(seed), box := BOX._replace(x=250))
    tracker.init(panorama[:, :320], box)
    for _ in range(10):
        tracker.update(panorama[:, :320], move=told and (0, 0, 0))
    estimate = tracker.update(panorama[:, pixels : pixels + 320], move=told)
    return estimate.is_tracking and iou(estimate.box, box._replace(x=250 - pixels)) > 0.6


@pytest.mark.parametrize("seed", range(3))
def test_odometry_carries_the_box_through_a_turn_that_the_picture_cannot_measure(seed):
    assert after_a_jerk(seed, 190, (-190, 0, 0))
    assert not after_a_jerk(seed, 190, None)


@pytest.mark.parametrize("told", [(0, 0, 0), (90, 0, 0), (-150, 60, 1), (9e5, -9e5, 0)])
def test_odometry_that_the_picture_does_not_bear_out_is_not_believed(told):
    assert after_a_jerk(0, 30, told)


@pytest.mark.parametrize("move", [(1, 2), (1, 2, math.nan), "abc", 3])
def test_a_bad_move_is_refused_and_the_track_goes_on(move):
    tracker, image = Tracker(), scene(figure(0))
    tracker.init(image, BOX)
    with pytest.raises(InputError, match="move"):
        tracker.update(image, move=move)
    assert tracker.update(image).is_tracking


def test_a_turn_to_the_left_shifts_the_scene_to_the_right():
    egomotion, odometry = Egomotion(Transforms()), blank(ODOMETRY)
    info = replace(blank(CAMERA_INFO), width=640, height=480, k=np.diag((400, 400, 1.0)).ravel())

    def move(index, turn=None):
        if turn is not None:
            odometry.header, pose = header(stamp_of(index), "odom"), odometry.pose.pose
            pose.position.x = index / 60
            pose.orientation.z, pose.orientation.w = math.sin(turn / 2), math.cos(turn / 2)
            egomotion.add(odometry)
        return egomotion.move(header(stamp_of(index)), (320, 240), info, "auto")

    assert move(0, 0.0) is None
    assert move(1, 0.1) == pytest.approx((200 * math.tan(0.1), 0, 0.5), abs=1e-6)
    assert move(30) is None  # the odometry has stopped


@pytest.mark.parametrize(
    ("speed", "seen", "excuse"),
    [(0.5, {}, 1), (0.05, {}, 0), (0.5, {"overlap": 0.3}, 0), (0.5, {"partial": 0.8}, 0),
     (0.5, {"crowding": 0.6}, 0), (0.5, {"elsewhere": 1}, 0)],
)  # fmt: skip
def test_a_turn_is_excused_only_behind_a_target_that_has_been_alone(speed, seen, excuse):
    escort = Escort(Parameters())
    for each in [{}] * 40 + [seen, {}]:
        decision = Decision(0, Evidence(**each), Mode.FOLLOWING, *[None] * 5)
        escort.note(Move(0, 0, speed), decision, 0.05)
    assert escort.excuse == pytest.approx(excuse, abs=0.05)

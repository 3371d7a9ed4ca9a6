import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import EPOCH, header
from ssi_tdt_ros.camera.transforms import Transforms, UnconnectedError
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.aiming import aim_at
from ssi_tdt_ros.runtime.placing import is_named_rectified

SECOND = 10**9


def add(transforms, parent, child, place, yaw=0.0, stamp=None, sign=1):
    quaternion = sign * Rotation.from_euler("z", yaw).as_quat()
    transform = Fields(
        translation=Fields(**dict(zip("xyz", place, strict=True))),
        rotation=Fields(**dict(zip("xyzw", quaternion, strict=True))),
    )
    link = Fields(header=header(stamp or 0, parent), child_frame_id=child, transform=transform)
    transforms.add(Fields(transforms=[link]), is_static=stamp is None)


@pytest.fixture
def robot():
    transforms = Transforms()
    add(transforms, "odom", "base", (2, 0, 0), math.pi / 2, EPOCH + SECOND, sign=-1)
    add(transforms, "odom", "base", (0, 0, 0), 0, EPOCH)
    add(transforms, "base", "/camera", (1, 0, 1))
    add(transforms, "odom", "dock", (0, 5, 0), math.pi)
    return transforms


def test_lookups_go_up_and_down_the_tree_and_between_stamps(robot):
    assert robot.lookup("odom", "camera", 0)[:3, 3] == pytest.approx((2, 1, 1))
    half = robot.lookup("odom", "camera", EPOCH + SECOND // 2)
    assert half[:3, 3] == pytest.approx((1 + 0.5**0.5, 0.5**0.5, 1))
    there = robot.lookup("dock", "camera", EPOCH)
    assert there[:3, 3] == pytest.approx((-1, 5, 1))
    np.testing.assert_allclose(there @ robot.lookup("camera", "dock", EPOCH), np.eye(4), atol=1e-9)


def test_what_is_unknown_stale_unsound_or_circular_gives_no_wrong_place(robot):
    add(robot, "base", "camera", (math.nan, 0, 0))
    add(robot, "base", "camera", (9, 9, 9), sign=0)
    assert robot.lookup("base", "camera", 5)[:3, 3] == pytest.approx((1, 0, 1))
    with pytest.raises(InputError, match=r"2\.00 s older"):
        robot.lookup("odom", "camera", EPOCH + 3 * SECOND)
    add(robot, "camera", "odom", (0, 0, 0))
    with pytest.raises(UnconnectedError):
        robot.lookup("map", "camera", EPOCH)


def test_a_bag_that_starts_again_replaces_the_old_transforms(robot):
    add(robot, "odom", "base", (7, 0, 0), 0, EPOCH - 60 * SECOND)
    assert robot.lookup("odom", "base", 0)[0, 3] == 7


def test_a_camera_frame_that_is_not_optical_is_read_as_a_body(robot):
    track = Fields(header=header(EPOCH), bearing=0.0, range=2.0, x=0, y=40, width=9, height=20)
    track.image_width = track.image_height = 100
    aim = aim_at(track, None, robot, "base")
    assert (aim.bearing, aim.distance, "no optical frame" in aim.note) == (0, 3, True)
    track.header = header(EPOCH + 9 * SECOND)
    assert "older" in aim_at(track, None, robot, "odom").problem


@pytest.mark.parametrize(
    ("topic", "is_rectified"),
    [("/zed/rect/image", True), ("/c/image_rect_raw", True), ("/Rectified/left", True),
     ("/direct/image_raw", False), ("/c/unrectified", False), ("/c/color_corrected", False)],
)  # fmt: skip
def test_a_rectified_topic_is_known_by_any_word(topic, is_rectified):
    assert is_named_rectified(topic) == is_rectified

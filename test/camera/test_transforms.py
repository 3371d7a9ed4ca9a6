import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import EPOCH, header
from ssi_tdt_ros.camera.mount import mount_of
from ssi_tdt_ros.camera.transforms import Transforms, UnconnectedError
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.placing import is_named_rectified

SECOND = 10**9


def add(transforms, parent, child, place, yaw=0.0, stamp=None, sign=1):
    turn = yaw if isinstance(yaw, Rotation) else Rotation.from_euler("z", yaw)
    quaternion = sign * turn.as_quat()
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
    for step in range(3):
        add(robot, "odom", "base", (7, 0, 0), 0, EPOCH - 60 * SECOND + step)
    assert robot.lookup("odom", "base", 0)[0, 3] == 7


def test_one_late_sample_or_a_long_quaternion_changes_nothing(robot):
    add(robot, "odom", "base", (7, 0, 0), 0, EPOCH - 2 * SECOND)
    add(robot, "base", "camera", (9, 9, 9), sign=1.7)
    assert robot.lookup("odom", "camera", EPOCH + SECOND)[:3, 3] == pytest.approx((2, 1, 1))


def mounted(axes, angles, setting="auto", name="camera"):
    transforms = Transforms()
    add(transforms, "base", name, (0, 0, 1), Rotation.from_euler(axes, angles, degrees=True))
    return mount_of(transforms, "base", name, 0, setting)


@pytest.mark.parametrize(
    ("axes", "angles", "is_body"),
    [("x", 0, True), ("x", 180, True), ("x", 90, True), ("y", 50, True), ("z", 90, True),
     ("ZY", (180, 20), True), ("ZX", (-90, -90), False), ("ZX", (-90, -40), False),
     ("ZX", (90, -110), False), ("ZXZ", (-90, -90, 180), False), ("ZXZ", (-90, -90, 90), False)],
)  # fmt: skip
def test_a_frames_axes_are_read_as_the_more_usual_mount(axes, angles, is_body):
    assert mounted(axes, angles).is_body == is_body


def test_axes_that_are_in_doubt_are_refused_unless_the_name_or_the_user_tells():
    with pytest.raises(InputError, match="set camera_axes"):
        mounted("x", -90)
    assert mounted("x", -90, "body").to_base[:3, 2] == pytest.approx((1, 0, 0))
    assert mounted("x", -90, name="eye_optical").to_base[:3, 2] == pytest.approx((0, 1, 0))


@pytest.mark.parametrize(
    ("topic", "is_rectified"),
    [("/zed/rect/image", True), ("/c/image_rect_raw", True), ("/Rectified/left", True),
     ("/direct/image_raw", False), ("/c/unrectified", False), ("/c/color_corrected", False)],
)  # fmt: skip
def test_a_rectified_topic_is_known_by_any_word(topic, is_rectified):
    assert is_named_rectified(topic) == is_rectified

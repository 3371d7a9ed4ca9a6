import math
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from helpers import EPOCH, compressed, header, raw
from ssi_tdt_ros.camera.locator import Locator
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.depth import depth_in
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

K = np.array([[500.0, 0, 319.5], [0, 500, 239.5], [0, 0, 1]])
BOX = (400.0, 140.0, 80.0, 200.0)  # at 3 m: 0.72 m to the right, and 1.2 m high


def info(d=(), model="plumb_bob", binning=0, roi=(0, 0, 0, 0), k=K):
    region = SimpleNamespace(
        **dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
    )
    p = np.c_[K * [[0.5, 1, 1], [1, 0.5, 1], [1, 1, 1]], np.zeros(3)]
    return SimpleNamespace(
        k=k.ravel(),
        p=p.ravel(),
        d=d,
        distortion_model=model,
        width=640,
        height=480,
        binning_x=binning,
        binning_y=binning,
        roi=region,
    )


def locate(
    depth=None, box=BOX, camera=None, size=(640, 480), height=0.0, rectified=False, hidden=False
):
    locator = Locator()
    locator.info = camera or info()
    if depth is not None:
        locator.add_depth(depth)
    found = locator.depth_for(header(EPOCH), size, 0.25)
    picture = Picture.of(np.zeros(size[::-1], np.uint8), found)
    own = depth_in(picture, Pose.of(Box(*box)))
    return locator.locate(
        box, size, rectified=rectified, target_height=height, depth=own, partly_hidden=hidden
    )


def metres():
    """A target that fills a third of its box, with noise, holes and a twig in front."""
    rng = np.random.default_rng(0)
    depth = np.full((480, 640), 7.0, np.float32)
    depth[140:340, 427:453] = rng.normal(3, 0.02, (200, 26))
    depth[230:240] = 1.0
    depth[rng.random(depth.shape) < 0.3] = np.nan
    return depth


def millimetres():
    return np.nan_to_num(metres() * 1000).astype(np.uint16)


def depth_messages():
    a, b = 10100.0, -1009.0
    inverse = np.nan_to_num(a / metres() + b).astype(np.uint16)
    head = struct.pack("<iff", 0, a, b)
    return {
        "32FC1": raw(metres(), "32FC1", EPOCH),
        "16UC1": raw(millimetres(), "16UC1", EPOCH - 200_000_000, big=True, padding=2),
        "half size": raw(millimetres()[::2, ::2], "16UC1", EPOCH),
        "inverse": compressed(inverse, text="32FC1; compressedDepth png", stamp=EPOCH, prefix=head),
        "png": compressed(millimetres(), text="16UC1; compressedDepth", stamp=EPOCH, prefix=head),
    }


@pytest.mark.parametrize("name", depth_messages())
def test_depth_gives_the_point(name):
    location = locate(depth_messages()[name])
    assert location.point == pytest.approx((0.72, 0, 3), abs=0.02)
    assert location.range == pytest.approx(math.hypot(0.72, 3), rel=0.01)
    assert location.bearing == pytest.approx(-math.atan(0.24))


@pytest.mark.parametrize(
    ("depth", "problem"),
    [
        (None, "no depth"),
        (raw(millimetres(), "16UC1", EPOCH - 10**9), "stale"),
        (raw(millimetres(), "16UC1", EPOCH, frame_id="depth"), "not registered"),
        (raw(millimetres()[:360], "16UC1", EPOCH), "not registered"),
        (raw(millimetres() * 0, "16UC1", EPOCH), "too few readings"),
        (raw(millimetres(), "rgb8", EPOCH), "expected 16UC1"),
        (compressed(np.zeros((480, 640), np.uint8), ".jpg", stamp=EPOCH), "JPEG"),
    ],
)
def test_unsound_depth_gives_a_bearing_and_a_reason(depth, problem):
    location = locate(depth)
    assert location.point is None
    assert problem in location.problem
    assert math.isfinite(location.bearing)


def test_a_target_too_near_to_read_does_not_take_the_background():
    depth = np.full((480, 640), 7000, np.uint16)
    depth[140:340, 425:455] = 0
    assert locate(raw(depth, "16UC1", EPOCH)).point is None


def test_height_gives_range_unless_the_box_is_cut_or_partly_hidden():
    assert locate(height=1.2).point == pytest.approx((0.72, 0, 3))
    assert "hidden" in locate(height=1.2, hidden=True).problem
    for y in (-20.0, 0.0, 280.0):
        assert "cut" in locate(box=(400, y, 80, 200), height=1.2).problem


def test_binning_roi_and_rectification():
    camera = info(binning=2, roi=(100, 40, 400, 400))
    assert locate(None, (150, 50, 40, 100), camera, (200, 200), 1.2).point == pytest.approx(
        (0.72, 0, 3)
    )
    assert locate(None, camera=info([0.3] * 5), height=1.2, rectified=True).point[
        2
    ] == pytest.approx(1.5)
    assert "640×480" in locate(size=(320, 240)).problem
    assert "uncalibrated" in locate(camera=info(k=K * 0)).problem


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_distortion(model):
    d = np.array([-0.3, 0.1, 0.001, 0.002])
    project = cv2.projectPoints if model == "plumb_bob" else cv2.fisheye.projectPoints
    x, y = project(np.array([[[1.8, 0.9, 3.0]]]), np.zeros(3), np.zeros(3), K, d)[0].ravel() + 0.5
    depth = raw(np.full((480, 640), 3000, np.uint16), "16UC1", EPOCH)
    point = locate(depth, (x - 9, y - 9, 18, 18), info(d, model)).point
    assert point == pytest.approx((1.8, 0.9, 3), abs=1e-3)


def test_the_wall_between_someones_legs_is_not_their_depth():
    depth = np.full((480, 640), 2500, np.uint16)
    depth[140:340, 400:414] = depth[140:340, 466:480] = 800
    assert locate(raw(depth, "16UC1", EPOCH)).point[2] == pytest.approx(0.8)

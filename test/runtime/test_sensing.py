"""Ranges from each source and mount, and sensors that have frozen."""

import math
from dataclasses import replace
from types import SimpleNamespace as Fields

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import EPOCH, header, raw, stamp_of
from ssi_tdt_ros.recordings.message_types import CAMERA_INFO, TRANSFORMS, blank
from ssi_tdt_ros.runtime.liveness import Liveness
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.placing import Placer
from ssi_tdt_ros.runtime.sensing import Sensing
from ssi_tdt_ros.runtime.session import Answer
from ssi_tdt_ros.scenes.painting import backdrop, with_noise
from ssi_tdt_ros.tracking import Box, Estimate, State
from ssi_tdt_ros.tracking.frame.picture import Picture

K = np.array([[400, 0, 319.5], [0, 400, 239.5], [0, 0, 1]])
SCENE = backdrop(0, 320, 240)


class Camera:
    """0.9 m above the floor, with someone straight ahead."""

    def __init__(self, tilt=0.0, roll=0.0, is_body=False, **options):
        self.placer, self._options, self._count = Placer("image"), TrackerOptions(**options), 0
        self.placer.locator.info = replace(blank(CAMERA_INFO), width=640, height=480, k=K.ravel())
        self._turn = Rotation.from_euler("ZXZ", (-90, -90 - tilt, roll), degrees=True)
        self.link("camera", Rotation.identity() if is_body else self._turn)

    def link(self, child, turn):
        link = blank("geometry_msgs/msg/TransformStamped")
        link.header.frame_id, link.child_frame_id = "base_link", child
        q, link.transform.translation.z = link.transform.rotation, 0.9
        q.x, q.y, q.z, q.w = turn.as_quat()
        self.placer.transforms.add(replace(blank(TRANSFORMS), transforms=[link]), True)

    def place(self, ahead, tall=1.7, depth=None):
        sides = [(ahead, y, z - 0.9) for y, z in ((0, 0), (0, tall), (0.25, 0.9), (-0.25, 0.9))]
        points = self._turn.inv().apply(sides) @ K.T
        low, high = (each(points[:, :2] / points[:, 2:] + 0.5, axis=0) for each in (np.min, np.max))
        if depth:
            self.placer.locator.add_depth(raw(np.zeros((3, 4), np.uint16), "16UC1"))
        estimate, self._count = (
            Estimate(Box(*low, *high - low), 1, State.TRACKING, depth),
            self._count + 1,
        )
        return self.placer.place(estimate, header(EPOCH + self._count), (640, 480), self._options)

    def ahead(self, *truth, **more):
        point = self.place(*truth, **more).point
        return math.nan if point is None else self._turn.apply(point)[0]


@pytest.mark.parametrize(("tilt", "roll"), [(0, 0), (15, 0), (-10, 180), (5, 90), (0, -90)])
def test_height_gives_the_distance_on_any_mount(tilt, roll):
    assert Camera(tilt, roll, target_height=1.7).ahead(3.5) == pytest.approx(3.5, abs=0.03)


def test_a_body_frames_pose_is_along_its_x():
    assert Camera(is_body=True, target_height=1.7).place(3).point == pytest.approx((3, 0, -0.05))


def test_someone_who_crouches_for_long_is_no_farther():
    camera = Camera(target_height=1.7)
    assert [camera.ahead(2.5) for _ in range(9)][-1] == pytest.approx(2.5)
    assert max(camera.ahead(2.5, tall=max(1.7 - n / 30, 1.0)) for n in range(500)) < 2.75


def test_the_range_goes_on_when_the_frame_cuts_the_target():
    camera, distances = Camera(target_height=1.7), np.linspace(3, 1, 40)
    assert [camera.ahead(each) for each in distances] == pytest.approx(distances, rel=0.03)
    assert math.isnan(Camera(target_height=1.7).ahead(1))


def test_depth_that_stays_while_the_box_grows_is_not_believed():
    camera = Camera()
    assert [camera.ahead(each, depth=3.0) for each in np.linspace(3, 1, 40)][-1] < 1.5


def test_a_scan_gives_the_legs_and_never_the_wall_behind():
    camera, ranges = Camera(), np.full(720, 6.0)
    camera.link("laser", Rotation.from_euler("z", math.pi))
    camera.placer.scan = Fields(header=header(EPOCH, "laser"), ranges=ranges, angle_min=0.0)
    vars(camera.placer.scan).update(angle_increment=math.tau / 720, range_min=0.1, range_max=9.0)
    ranges[[355, 356, 364, 365]] = 2.5
    assert camera.ahead(2.5) == pytest.approx(2.5)
    ranges[:] = 6.0
    assert "shows nothing" in camera.place(2.5).problem
    camera.placer.scan.header = header(EPOCH - 10**9, "laser")
    assert "stale" in camera.place(2.5).problem


def jpeg(image, quality):
    return cv2.imdecode(cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1], 1)


@pytest.mark.parametrize(
    ("frame", "is_frozen"),
    [
        (lambda n: jpeg(SCENE, 88 + n % 3), True),
        (lambda n: cv2.putText(SCENE.copy(), f"12:00:{n / 20:06.3f}", (4, 14), 0, 0.4, 0), True),
        (lambda n: SCENE ^ np.uint8(n % 2), True),
        (lambda n: with_noise(SCENE, np.random.default_rng(n)), False),
        (lambda n: cv2.circle(SCENE * 0, (160, 120), 5 + n, (255,) * 3, cv2.FILLED), False),
    ],
)
def test_a_frozen_picture_is_known_whatever_its_bytes(frame, is_frozen):
    liveness, said = Liveness(), []
    for n in range(14):
        liveness.see(Picture.of(frame(n)), Box(142, 102, 36, 36), None)
        said.append(liveness.is_picture_repeated)
    assert set(said[4:]) == {is_frozen}


def test_depth_that_repeats_is_frozen_only_once_the_picture_moves():
    liveness, depth, said = Liveness(), np.full((240, 320), 3000, np.uint16), []
    depth[:, :90] = 8000
    for shift, more in (0, 0), (0, 0), (40, 0), (0, 0), (0, 1):
        liveness.see(Picture.of(np.roll(SCENE, shift, axis=1)), None, depth + more)
        said.append(liveness.is_depth_frozen)
    assert said == [False, False, True, True, False]


def test_depth_that_is_slower_than_the_picture_is_not_frozen():
    sensing, rng, sampled = Sensing("image"), np.random.default_rng(0), []
    for index in range(9):
        image, stamp = np.roll(SCENE, 30 * index, axis=1), stamp_of(index)
        if index % 3 == 0:
            depth = rng.integers(2000, 2050, (240, 320), np.uint16)
            sensing.placer.locator.add_depth(raw(depth, "16UC1", stamp))
        found = sensing.placer.locator.depth_for(header(stamp), (320, 240), 0.25)
        answer = Answer(header(stamp), (320, 240), picture=Picture.of(image))
        sensing.see(raw(image), answer, found)
        sampled.append(sensing.depth_samples((320, 240), TrackerOptions()) is not None)
        assert not sensing._liveness.is_depth_frozen
    assert sampled == [True, False, False] * 3

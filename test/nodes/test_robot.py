"""The tracker node as an integrator meets it."""

import math
import signal
import time
from array import array
from pathlib import Path

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from geometry_msgs.msg import Point, Point32, PointStamped, PolygonStamped, PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage
from ssi_tdt_ros.msg import Track, TrackArray
from ssi_tdt_ros.srv import TrackId
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import MarkerArray

from helpers import box_text, clip, deflated, iou, png_header, rvl, stamp_of
from rig import RgbdCamera, box_of, optical
from ssi_tdt_ros.camera.images import decode_image
from ssi_tdt_ros.nodes.large_frames import SMALLEST_BUFFER
from ssi_tdt_ros.nodes.outputs import MESSAGES, image_message
from ssi_tdt_ros.scenes.clips import CLIPS

IMAGES, LABELS = clip("walk")
STARTED = {"initial_box": f'"{box_text(LABELS[0])}"', "frame_timeout": 60}


def test_pose_odometry_frame_and_markers_in_odom_at_the_images_stamp(rig):
    camera = RgbdCamera(rig, 3.0)
    poses, motions = (
        rig.listen(PoseStamped, "tracker/pose"),
        rig.listen(Odometry, "tracker/odometry"),
    )
    frames, markers = rig.listen(TFMessage, "/tf"), rig.listen(MarkerArray, "tracker/markers")
    rig.start(target_frame="odom", tracked_frame="person", **STARTED)
    rig.until(lambda: math.isfinite(camera.show(IMAGES[0], stamp_of(0)).range))
    rig.diagnosis("no transform")
    assert not poses
    rig.broadcast("base_link", "camera", *optical(height=1.0))

    def hears_odometry():
        rig.broadcast("odom", "base_link", (0, 0, 0), stamp=stamp_of(0))
        camera.show(IMAGES[0], stamp_of(0))
        return poses

    rig.until(hears_odometry)
    for index in range(1, 40):  # the robot drives at 0.6 m/s, and its odometry runs ahead
        rig.broadcast("odom", "base_link", (0.02 * (index + 3), 0, 0), stamp=stamp_of(index + 3))
        for wheel in range(8):  # /tf has many more messages than the camera
            rig.broadcast("base_link", f"wheel_{wheel}", (0, 0, 0), stamp=stamp_of(index))
        camera.show(IMAGES[0], stamp_of(index))

    def ours():
        return [t for each in frames for t in each.transforms if t.child_frame_id == "person"]

    def newest():
        return *poses[-1:], *motions[-1:], *ours()[-1:], *(m.markers[-1] for m in markers[-1:])

    rig.until(lambda: [each.header.stamp for each in newest()] == [rig.tracks[-1].header.stamp] * 4)
    x, y, w, h = LABELS[0]
    expected = 3 + 0.02 * 39, (240 - x - w / 2) * 3 / 400, 1 + (135 - y - h / 2) * 3 / 400
    for header, place in (
        (poses[-1].header, poses[-1].pose.position),
        (motions[-1].header, motions[-1].pose.pose.position),
        (ours()[-1].header, ours()[-1].transform.translation),
        (markers[-1].markers[1].header, markers[-1].markers[1].pose.position),
    ):
        assert header.frame_id == "odom"
        assert (place.x, place.y, place.z) == pytest.approx(expected, abs=0.035)
    assert poses[-1].pose.position.x == pytest.approx(expected[0], abs=0.002)
    assert motions[-1].child_frame_id not in ("", "odom")
    turn = ours()[-1].transform.rotation
    heading = math.atan2(expected[1], 3)
    assert (turn.x, turn.y, turn.z / turn.w) == pytest.approx(
        (0, 0, math.tan(heading / 2)), abs=0.01
    )
    assert motions[-1].twist.twist.linear.x == pytest.approx(0.6, abs=0.05)
    assert 0 < motions[-1].pose.covariance[7] < motions[-1].pose.covariance[0] < 0.01


def test_an_inactive_tracker_takes_no_frames_and_no_requests(rig):
    rig.start(**STARTED)
    rig.show(IMAGES[0])
    assert rig.transition("deactivate")
    rig.until(
        lambda: rig.tracks[-1].state == Track.LOST and not rig.camera.get_subscription_count()
    )
    assert "not active" in rig.init(LABELS[0]).message
    assert not rig.transition("deactivate")
    assert rig.transition("activate")
    assert (rig.show(IMAGES[1]).state, rig.tracks[-1].id) == (Track.TRACKING, 1)
    assert all(map(rig.transition, ("deactivate", "cleanup", "configure", "activate")))
    assert rig.show(IMAGES[2]).state == Track.IDLE


def test_a_dead_camera_starts_no_track(rig):
    rig.start(frame_timeout=0.3)
    rig.show(IMAGES[0])
    rig.diagnosis("no frame on")
    assert "camera has stopped" in rig.init(LABELS[0]).message
    rig.set("frame_timeout", 60)
    rig.show(IMAGES[0])
    assert rig.init(LABELS[0]).success


def test_several_targets(rig):
    images, labels, others = zip(*CLIPS["crossing"].people(), strict=True)
    everyone = rig.listen(TrackArray, "tracker/tracks")
    rig.start(frame_timeout=60)
    rig.show(images[0])

    def by_id(name, number):
        return rig.call(TrackId, f"tracker/{name}", TrackId.Request(id=number))

    assert rig.init(labels[0], service="add", label="a").id == 1
    assert rig.init(others[0], service="add", label="b").id == 2
    assert "on track 1 already" in rig.init(labels[0], service="add").message
    assert [rig.show(image).id for image in images[1:]] == [1] * 119
    rig.until(lambda: everyone[-1].header == rig.tracks[-1].header)
    assert [(each.label, each.state) for each in everyone[-1].tracks] == [("a", 1), ("b", 1)]
    assert min(map(iou, map(box_of, everyone[-1].tracks), (labels[-1], others[-1]))) > 0.6
    assert "ids are: 1, 2" in by_id("select", 7).message
    assert by_id("select", 2).success
    assert rig.show(images[-1]).label == "b"
    assert rig.call(Trigger, "tracker/stop", Trigger.Request()).success
    assert rig.show(images[-1]).state == Track.IDLE  # the other is not followed unasked
    answers = [rig.init((30 * i, 0, 28, 40), service="add") for i in range(16)]
    assert [each.success for each in answers] == [True] * 15 + [False]
    assert by_id("drop", 1).success
    last = rig.show(images[-1])
    rig.until(lambda: everyone[-1].header == last.header)
    assert (everyone[-1].selected, len(everyone[-1].tracks)) == (0, 15)


def test_an_operator_on_a_thin_link_sees_a_small_picture_and_clicks_on_it(rig):
    pictures = rig.listen(CompressedImage, "tracker/image_annotated/compressed")
    detector = rig.node.create_publisher(Detection2DArray, "detections", 1)
    x, y, w, h = LABELS[0]
    middle, half = Point(x=x + w / 2, y=y + h / 2), Point(x=(x + w / 2) / 2, y=(y + h / 2) / 2)
    polygon = PolygonStamped()
    polygon.polygon.points = [Point32(x=x + w, y=y), Point32(x=x, y=y + h)]
    clicks = [
        (rig.node.create_publisher(type(message), f"tracker/{topic}", 1), message, least)
        for topic, message, least in (
            ("image_annotated/compressed_mouse_left", half, 0.3),
            ("image_annotated/compressed_click", PointStamped(point=half), 0.3),
            ("image_annotated_mouse_left", middle, 0.3),
            ("box", polygon, 0.9),
            ("click", PointStamped(point=middle), 0.9),
        )
    ]
    rig.start(frame_timeout=60, annotated_width=240, annotated_rate=2)
    rig.until(lambda: rig.show(IMAGES[0]) and pictures)
    began, count = time.monotonic(), len(pictures)
    for publisher, message, least in clicks:
        rig.call(Trigger, "tracker/stop", Trigger.Request())
        if publisher is clicks[-1][0]:
            detector.publish(Detection2DArray(detections=[MESSAGES.detection(LABELS[0], 0.9)]))
            rig.show(IMAGES[0])
        rig.until(publisher.get_subscription_count)
        publisher.publish(message)
        rig.until(lambda: rig.show(IMAGES[0]).id)
        assert iou(box_of(rig.tracks[-1]), LABELS[0]) > least
    assert len(pictures) - count <= 2 + 2 * (time.monotonic() - began)
    assert decode_image(pictures[-1]).shape == (135, 240, 3)
    assert len(pictures[-1].data) < 20_000


def test_depth_that_is_saturated_or_stale_under_zero_stamps_gives_no_range(rig):
    camera = RgbdCamera(rig, 2.0)
    rig.start(**STARTED)
    rig.until(lambda: 2 < camera.show(IMAGES[0], 0).range < 2.3)
    camera.metres = 65.535
    rig.until(lambda: math.isnan(camera.show(IMAGES[0], 0).range))
    camera.metres = 2.0
    rig.until(lambda: 2 < camera.show(IMAGES[0], 0).range < 2.3)
    rig.until(lambda: math.isnan(rig.show(IMAGES[0], 0).range))
    rig.diagnosis("depth is stale")


@pytest.mark.parametrize("transport", ["compressed", "zstd"])
def test_tiff_zstd_and_rvl_on_a_rectified_topic_and_an_image_past_the_limit(rig, transport):
    camera = RgbdCamera(rig, 2.0, "zed/rect/image")
    camera.info.p, camera.info.d = [200.0, 0, 239.5, 0, 0, 200, 134.5, 0, 0, 0, 1, 0], [0.3] * 5
    rig.new_camera(kind=CompressedImage, topic=f"zed/rect/image/{transport}")
    depth = rig.node.create_publisher(CompressedImage, "depth/compressedDepth", 1)
    rig.start(
        "tracker",
        "image:=zed/rect/image",
        image_transport=transport,
        depth_transport="compressedDepth",
        **STARTED,
    )
    payload = deflated(IMAGES[0]) if transport == "zstd" else cv2.imencode(".tiff", IMAGES[0])[1]
    text = "zstd" if transport == "zstd" else "bgr8; tiff compressed bgr8"
    packed = array("B", bytes(12) + rvl(np.full((27, 48), 2000, np.uint16)))

    def show():
        header = rig.header()
        camera.publish_info(header)
        depth.publish(
            CompressedImage(header=header, format="16UC1; compressedDepth rvl", data=packed)
        )
        return rig.show(
            CompressedImage(header=header, format=text, data=array("B", bytes(payload)))
        )

    rig.until(lambda: math.isfinite(show().range))
    across = (240 - LABELS[0].x - LABELS[0].w / 2) / 200
    assert rig.tracks[-1].bearing == pytest.approx(math.atan(across), abs=0.02)
    rig.camera.publish(CompressedImage(format="png", data=array("B", png_header(8000, 8000))))
    rig.diagnosis("would unpack to 512 MB")


def test_something_hot_does_not_lose_the_target(rig):
    rig.start(**STARTED)
    for index in range(40):
        frame = 29000 + 2 * IMAGES[index][..., 1].astype(np.uint16)
        frame[10:90, 380:460] += np.uint16(16000 * (index > 15))
        track = rig.show(frame)
        assert (track.state, iou(box_of(track), LABELS[index]) > 0.6) == (Track.TRACKING, True)


def test_a_steady_loss_of_frames_is_counted_and_warned_of(rig):
    process = rig.start(frame_timeout=60)
    rig.until(lambda: rig.show(IMAGES[0]) and rig.show(IMAGES[0]))
    rig.idle(0.5)
    before, answered = int(rig.diagnosis("")["dropped_frames"]), len(rig.tracks)
    for _ in range(4):
        process.send_signal(signal.SIGSTOP)  # a tracker that is busy
        for index in range(10):
            message = image_message(IMAGES[index][:32, :32], rig.header())
            rig.camera.publish(message)
        process.send_signal(signal.SIGCONT)
        rig.until(lambda last=message.header: rig.tracks[-1].header == last)
    lost = 40 - (len(rig.tracks) - answered)
    assert int(rig.diagnosis("were dropped")["dropped_frames"]) - before == lost > 20


@pytest.mark.skipif(
    int(Path("/proc/sys/net/core/rmem_max").read_text()) < SMALLEST_BUFFER,
    reason="net.core.rmem_max allows no large receive buffer",
)
def test_1080p_from_a_best_effort_camera_arrives(rig):
    rig.new_camera(reliable=False)
    rig.start(frame_timeout=60)
    rig.show(IMAGES[0])
    large = cv2.resize(IMAGES[0], (1920, 1080))
    for _ in range(15):
        rig.camera.publish(image_message(large, rig.header()))
        rig.idle(0.15)
    assert sum(each.image_width == 1920 for each in rig.tracks) >= 12

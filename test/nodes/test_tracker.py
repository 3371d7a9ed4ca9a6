import math
import signal
from array import array

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from functools import partial

from geometry_msgs.msg import PoseStamped
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from ssi_tdt_ros.msg import Track
from std_msgs.msg import Float32
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from helpers import clip, iou, stamp_of
from rig import box_of
from ssi_tdt_ros.camera.images import decode_image
from ssi_tdt_ros.nodes.client import time_message
from ssi_tdt_ros.nodes.outputs import MESSAGES, image_message
from ssi_tdt_ros.tracking import Box

IMAGES, LABELS = clip("walk")


def assert_on_target(track, index, track_id=1):
    assert (track.state, track.id) == (Track.TRACKING, track_id)
    assert iou(box_of(track), LABELS[index]) > 0.6


def jpeg(image, header):
    data = array("B", cv2.imencode(".jpg", image)[1].tobytes())
    return CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=data)


def started(rig, *remaps, **parameters):
    process = rig.start("tracker", *remaps, **{"frame_timeout": 60} | parameters)
    rig.show(IMAGES[0])
    assert rig.init(LABELS[0], label="walker").success
    return process


@pytest.mark.parametrize("reliable", [True, False])
def test_init_outputs_second_init_and_stop(rig, reliable):
    rig.new_camera(reliable)
    detections = rig.listen(Detection2DArray, "tracker/detections")
    confidences = rig.listen(Float32, "tracker/confidence")
    pictures = rig.listen(Image, "tracker/image_annotated")
    process = started(rig)
    assert (rig.tracks[0].state, rig.tracks[0].id, box_of(rig.tracks[0])) == (
        Track.IDLE,
        0,
        (0, 0, 0, 0),
    )
    for index in range(1, 8):
        track = rig.show(IMAGES[index])
        assert_on_target(track, index)
    assert (track.label, track.header.frame_id, track.image_width) == ("walker", "camera", 480)
    assert math.isnan(track.bearing)
    assert math.isnan(track.range)
    rig.until(
        lambda: all(each and each[-1].header == track.header for each in (detections, pictures))
    )
    rig.until(lambda: track.confidence in [each.data for each in confidences])
    (detection,) = detections[-1].detections
    assert detection.bbox.center.position.x == pytest.approx(track.x + track.width / 2, abs=1)
    assert (detection.id, detection.results[0].hypothesis.class_id) == ("1", "walker")
    assert (decode_image(pictures[-1]) != IMAGES[7]).any()

    assert rig.init(LABELS[7]).id == 2
    assert_on_target(rig.show(IMAGES[8]), 8, track_id=2)
    assert rig.call(Trigger, "tracker/stop", Trigger.Request()).success
    assert rig.show(IMAGES[9]).state == Track.IDLE
    rig.until(lambda: not detections[-1].detections)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0


def test_refusals_name_the_cause_and_the_track_goes_on(rig):
    rig.start(frame_timeout=60)
    assert "no frame" in rig.init(LABELS[0]).message
    rig.show(IMAGES[0])
    assert rig.init(LABELS[0]).success
    for box, fields, cause in (
        ((10, 10, 0, 0), {}, "empty"),
        ((math.nan, 10, 20, 20), {}, "not finite"),
        ((10, 10, 3, 20), {}, "under 4 px"),
        ((700, 10, 40, 40), {}, "outside the 480×270 image"),
        (LABELS[0], {"stamp": time_message(5)}, "history spans"),
        (LABELS[0], {"image": CompressedImage(data=b"junk")}, "not JPEG, PNG or TIFF"),
        (LABELS[0], {"label": "x" * 999}, "limit"),
    ):
        response = rig.init(box, **fields)
        assert not response.success
        assert cause in response.message
    assert_on_target(rig.show(IMAGES[1]), 1)


def test_seeded_nonsense_neither_kills_the_node_nor_ends_the_track(rig):
    started(rig)
    rng = np.random.default_rng(0)
    for index in range(1, 40):
        message = image_message(IMAGES[index], rig.header())
        name, value = [
            ("data", message.data[: rng.integers(len(message.data))]),
            ("step", int(rng.integers(1440))),
            ("width", int(rng.choice([0, 9000, 2**32 - 1]))),
            ("height", int(rng.choice([0, 271, 2**32 - 1]))),
            ("encoding", str(rng.choice(["", "64FC4", "rgb16", "h264"]))),
        ][index % 5]
        setattr(message, name, value)
        rig.camera.publish(message)
        box = rng.choice([math.nan, math.inf, -1e30, 1e30, 0, 1e-9, -5], 4)
        box[rng.integers(2, 4)] = rng.choice([math.nan, 0, -5])
        assert not rig.init(box).success
        assert_on_target(rig.show(IMAGES[index]), index)
    assert rig.diagnosis("")["last_input_error"]
    assert 1 <= rig.log.count("[WARN]") < 10


def test_initial_box_of_integers_on_a_remapped_compressed_topic(rig):
    rig.new_camera(kind=CompressedImage, topic="cam/raw/compressed")
    box = [round(side) for side in LABELS[0]]
    rig.start(
        "tracker", "image:=cam/raw", image_transport="compressed", initial_box=box, lost_timeout=5
    )
    assert_on_target(rig.show(jpeg(IMAGES[0], rig.header())), 0)
    broken = jpeg(IMAGES[1], rig.header())
    broken.data = broken.data[:2000]
    rig.camera.publish(broken)
    rig.diagnosis("cut short")
    assert_on_target(rig.show(jpeg(IMAGES[1], rig.header())), 1)


@pytest.mark.parametrize(
    "parameter", [{"initial_box": "[1,2,3]"}, {"preset": "best"}, {"lost_timeout": -1.0}]
)
def test_a_bad_parameter_ends_the_node_with_its_name(rig, parameter):
    assert rig.start(**parameter).wait(30) == 1
    assert next(iter(parameter)) in rig.log


def test_parameters_are_described_and_take_effect_or_are_read_only(rig):
    started(rig)
    request = DescribeParameters.Request(names=["lost_timeout"])
    (descriptor,) = rig.call(DescribeParameters, "tracker/describe_parameters", request).descriptors
    assert descriptor.description
    assert descriptor.floating_point_range[0].from_value == 0
    for name, value in (("preset", "paper"), ("lost_timeout", -1), ("image_reliability", "x")):
        assert not rig.set(name, value).successful
    assert rig.set("lost_timeout", 1).successful
    states = [rig.show(np.zeros_like(IMAGES[0])).state for _ in range(70)]
    assert states[0] == Track.UNCERTAIN
    assert Track.LOST in states
    assert states[-1] == Track.IDLE


def test_a_camera_that_stops_then_returns_with_other_qos_size_and_time(rig):
    started(rig)
    last = rig.show(IMAGES[1])
    rig.set("frame_timeout", 0.3)
    rig.until(lambda: rig.tracks[-1].state == Track.LOST)
    rig.idle(1)
    assert [each.header for each in rig.tracks if each.state == Track.LOST] == [last.header]
    rig.set("frame_timeout", 60)
    rig.new_camera(reliable=False)
    for index in range(2, 12):
        track = rig.show(cv2.resize(IMAGES[index], (360, 202)), stamp=index * 33_000_000)
    assert track.state == Track.TRACKING
    assert iou(box_of(track), np.array(LABELS[11]) * 0.75) > 0.6


def test_a_backlog_is_dropped_for_the_newest_frame(rig):
    process = started(rig)
    process.send_signal(signal.SIGSTOP)
    for _ in range(30):
        message = image_message(IMAGES[1], rig.header())
        rig.camera.publish(message)
    seen = len(rig.tracks)
    process.send_signal(signal.SIGCONT)
    rig.until(lambda: rig.tracks[-1].header == message.header)
    assert len(rig.tracks) - seen < 10


def test_the_reason_reaches_the_diagnostics(rig):
    started(rig, frame_timeout=60.0)
    assert rig.diagnosis("")["reason"] == "in view"
    rig.show(np.zeros_like(IMAGES[0]))
    assert rig.diagnosis("")["reason"] == "new view"


def test_missing_clock_is_diagnosed_and_a_pause_loses_nothing(rig):
    started(rig, use_sim_time=True, frame_timeout=0.2, lost_timeout=0.2)
    rig.diagnosis("/clock")
    clock = rig.node.create_publisher(Clock, "/clock", 1)
    rig.until(clock.get_subscription_count)
    for _ in range(10):
        clock.publish(Clock(clock=time_message(stamp_of(1))))
        rig.idle(0.1)
    assert_on_target(rig.show(IMAGES[1]), 1)
    assert Track.LOST not in [each.state for each in rig.tracks]


def test_a_late_box_catches_up_unpublished(rig):
    rig.start(frame_timeout=60)
    answers = [rig.show(image) for image in IMAGES[:40]]
    rig.tracks.clear()
    assert rig.init(LABELS[2], stamp=answers[2].header.stamp).success
    rig.idle(1)  # it needs no live frame to go on
    assert_on_target(rig.show(IMAGES[40]), 40)
    assert {each.header.stamp.nanosec for each in rig.tracks} == {stamp_of(41) % 10**9}


@pytest.mark.parametrize(
    ("encoding", "value"), [("16UC1", np.uint16(2500)), ("32FC1", np.float32(2.5))]
)
def test_pose_from_depth_and_the_sibling_camera_info(rig, encoding, value):
    rig.new_camera(topic="cam/image")
    info = rig.node.create_publisher(CameraInfo, "cam/camera_info", 1)
    depth = rig.node.create_publisher(Image, "depth", 1)
    poses = rig.listen(PoseStamped, "tracker/pose")
    started(rig, "image:=cam/image")
    for _ in range(10):
        info.publish(CameraInfo(width=480, height=270, k=[400.0, 0, 239.5, 0, 400, 134.5, 0, 0, 1]))
        depth.publish(image_message(np.full((270, 480), value), rig.header(), encoding))
        rig.idle(0.05)
        track = rig.show(IMAGES[0])
    x = (LABELS[0].x + LABELS[0].w / 2 - 240) / 400 * 2.5
    rig.until(lambda: poses and poses[-1].header == track.header)
    assert (poses[-1].pose.position.x, poses[-1].pose.position.z) == pytest.approx(
        (x, 2.5), rel=0.01
    )
    assert poses[-1].pose.orientation.w == 1
    assert track.range == pytest.approx(math.hypot(x, 2.5), rel=0.01)
    assert track.bearing == pytest.approx(math.atan(-x / 2.5), abs=0.01)
    for _ in range(15):
        track = rig.show(IMAGES[0])
    rig.diagnosis("depth is stale")
    assert math.isnan(track.range)
    assert poses[-1].header != track.header


def test_two_trackers_share_a_camera(rig):
    other = rig.listen(Track, "b/tracker/track")
    rig.start(
        "tracker", f"__ns:={rig.namespace}/b", f"image:={rig.namespace}/image", frame_timeout=60
    )
    started(rig)
    rig.until(lambda: rig.show(IMAGES[0]) and other)
    assert rig.init((300, 60, 60, 60), "b/tracker").success
    track = rig.show(IMAGES[1])
    rig.until(lambda: other[-1].header == track.header)
    assert_on_target(track, 1)
    assert iou(box_of(other[-1]), (300, 60, 60, 60)) > 0.7


def test_a_correction_keeps_the_id_and_the_label(rig):
    rig.start(frame_timeout=60)
    rig.show(IMAGES[0])
    assert "no track" in rig.init(LABELS[0], service="correct").message
    assert rig.init((380, 30, 40, 90), label="walker").success
    answers = [rig.show(image) for image in IMAGES[1:20]]
    assert "outside" in rig.init((900, 0, 9, 9), service="correct").message
    assert rig.init(LABELS[15], service="correct", stamp=answers[14].header.stamp).id == 1
    assert_on_target(track := rig.show(IMAGES[20]), 20)
    assert track.label == "walker"


@pytest.mark.parametrize("reliable", [True, False])
def test_bad_detections_are_skipped_and_named(rig, reliable):
    qos = 10 if reliable else qos_profile_sensor_data
    detector = rig.node.create_publisher(Detection2DArray, "detections", qos)
    started(rig)
    for boxes, cause in (
        ([LABELS[0]] * 1001, "limit of 1000"),
        ([Box(1.0, 1.0, -5.0, 5.0)], "positive"),
    ):
        message = Detection2DArray(detections=[MESSAGES.detection(box, 0.9) for box in boxes])
        timer = rig.node.create_timer(0.2, partial(detector.publish, message))
        rig.diagnosis(cause)
        timer.cancel()
    assert_on_target(rig.show(IMAGES[1]), 1)


@pytest.mark.parametrize(
    ("options", "chosen"),
    [({}, 1), ({"pick": "largest"}, 2), ({"pick": "central"}, 3), ({"class_name": 16}, 0)],
)
def test_handover_picks_among_its_class_and_says_what_else_it_sees(rig, options, chosen):
    boxes = [(300, 9, 40, 40), LABELS[0], (380, 100, 70, 150), (220, 110, 40, 40)]
    names = [("16", 0.9), ("person", 0.8), ("Person", 0.6), ("person", 0.7)]
    found = [
        MESSAGES.detection(Box(*map(float, box)), score, name)
        for box, (name, score) in zip(boxes, names, strict=True)
    ]
    detector = rig.node.create_publisher(Detection2DArray, "detections", 1)
    rig.start()
    rig.start("handover", **options)

    def offer(detections):
        track = rig.show(IMAGES[0])
        detector.publish(Detection2DArray(header=track.header, detections=detections))
        return track.id

    dog = [MESSAGES.detection(LABELS[0], 0.75, "dog")]
    rig.until(lambda: offer(dog) or "the detector sees 'dog' (0.75)" in rig.log)
    rig.until(lambda: offer(found))
    assert iou(box_of(rig.tracks[-1]), boxes[chosen]) > 0.7
    assert rig.tracks[-1].label == str(options.get("class_name", "person"))

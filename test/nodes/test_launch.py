import math
import re
import sys
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="launch_ros is not among the ROS 2 wheels")

from array import array

import cv2
import numpy as np
from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import Twist
from sensor_msgs.msg import CompressedImage
from ssi_tdt_ros.msg import Track
from vision_msgs.msg import Detection2DArray

from helpers import box_text, clip
from rig import RgbdCamera
from ssi_tdt_ros.nodes.outputs import MESSAGES
from ssi_tdt_ros.recordings.results import read_results
from ssi_tdt_ros.scenes.painting import with_noise

IMAGES, LABELS = clip("walk", 24)
DOCS = Path(__file__).parents[2] / "docs"
INCLUDING = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
service = LaunchService(noninteractive=True)
arguments = [word.split(":=") for word in sys.argv[2:]]
include = IncludeLaunchDescription(sys.argv[1], launch_arguments=arguments)
service.include_launch_description(LaunchDescription([include]))
sys.exit(service.run())
"""


def launch(rig, name, **arguments):
    file = Path(get_package_share_directory("ssi_tdt_ros"), "launch", f"{name}.launch.py")
    words = [f"{key}:={value}" for key, value in {"namespace": rig.namespace, **arguments}.items()]
    return rig.run([sys.executable, "-c", INCLUDING, str(file), *words])


def test_tracker_with_a_topic_and_a_parameter_file(rig, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(f"/**:\n  ros__parameters:\n    initial_box: {list(map(round, LABELS[0]))}\n")
    launch(rig, "tracker", image="cam/raw", params_file=file, use_sim_time="true")
    rig.new_camera(topic="cam/raw")
    assert rig.show(IMAGES[0]).state == Track.TRACKING
    rig.diagnosis("/clock")


def test_follow_turns_toward_the_target(rig):
    commands = rig.listen(Twist, "base/cmd")
    launch(rig, "follow", cmd_vel="base/cmd", initial_box=box_text(LABELS[0]))

    def turning_left():
        rig.show(IMAGES[0] ^ np.uint8(rig.count % 2), rig.node.get_clock().now().nanoseconds)
        return commands and commands[-1].angular.z > 0

    rig.until(turning_left)
    assert commands[-1].linear.x == 0


def test_replay_runs_to_its_end_under_a_robots_parameter_file(rig, sequence, tmp_path):
    (file := tmp_path / "robot.yaml").write_text(
        "/**: {ros__parameters: {image_transport: compressed}}"
    )
    process = launch(
        rig,
        "replay",
        input=sequence,
        box=box_text(LABELS[0]),
        record=tmp_path / "out",
        params_file=file,
    )
    assert process.wait(60) == 0, rig.log
    assert [r.estimate.state for r in read_results(tmp_path / "out")] == [Track.TRACKING] * 24


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"input": "nowhere"}, "does not exist"),
        ({"box": "900,0,9,9"}, "outside"),
        ({"box_model": "x"}, "onnx"),
    ],
)
def test_replay_that_fails_exits_with_an_error(rig, sequence, change, cause):
    process = launch(rig, "replay", **{"input": sequence, "box": "9,9,50,50"} | change)
    assert process.wait(50) == 1
    assert cause in rig.log


def recipe(rig, name):
    """The arguments of a launch command in the docs, with its topics in the rig's namespace."""
    text = (DOCS / "recipes.md").read_text().partition(f"## {name}")[2].replace("\\\n", "")
    file, words = re.search(r"ros2 launch ssi_tdt_ros (\w+)\.launch\.py(.*)", text).groups()
    return file, dict(
        word.replace(":=/", f":={rig.namespace}/").split(":=") for word in words.split()
    )


def test_the_realsense_recipe_drives_at_the_speed_in_params_file(rig, tmp_path):
    (file := tmp_path / "mine.yaml").write_text("/**: {ros__parameters: {max_speed: 0.1}}")
    topics = "camera/camera/color/image_raw", "camera/camera/aligned_depth_to_color/image_raw"
    camera, commands = RgbdCamera(rig, 4.0, *topics), rig.listen(Twist, "cmd_vel")
    name, arguments = recipe(rig, "A RealSense")
    launch(rig, name, **arguments, params_file=file, initial_box=box_text(LABELS[0]))
    rig.until(
        lambda: (
            camera.show(with_noise(IMAGES[0], np.random.default_rng(rig.count)))
            and sum(each.linear.x > 0.08 for each in commands) > 30
        )
    )
    assert max(each.linear.x for each in commands) <= 0.1


def test_the_usb_camera_recipe(rig):
    camera = RgbdCamera(rig, 0.0, "image_raw", depth=None)
    rig.new_camera(kind=CompressedImage, topic="image_raw/compressed")
    name, arguments = recipe(rig, "A USB camera")
    launch(rig, name, **arguments, initial_box=box_text(LABELS[0]))
    data = array("B", cv2.imencode(".jpg", IMAGES[0])[1].tobytes())

    def has_bearing():
        camera.publish_info(header := rig.header())
        return math.isfinite(
            rig.show(CompressedImage(header=header, format="jpeg", data=data)).bearing
        )

    rig.until(has_bearing)


def test_the_detector_recipe(rig):
    name, arguments = recipe(rig, "A detector")
    rig.new_camera(topic=arguments["image"])
    detector = rig.node.create_publisher(Detection2DArray, arguments["detections"], 1)
    launch(rig, name, **arguments)

    def handed_over():
        track, found = (
            rig.show(IMAGES[0]),
            MESSAGES.detection(LABELS[0], 0.9, arguments["handover"]),
        )
        detector.publish(Detection2DArray(header=track.header, detections=[found]))
        return track.id

    rig.until(handed_over)
    assert detector.get_subscription_count() == 2


def test_the_include_snippet_serves_two_cameras(rig, tmp_path):
    code = re.search(r"```python\n(.*?)```", (DOCS / "ros.md").read_text(), re.DOTALL)[1]
    (tmp_path / "front.yaml").write_text("/**: {ros__parameters: {initial_box: [9, 9, 50, 50]}}")
    code = code.replace("/etc/robot", str(tmp_path)).replace('"/front', f'"{rig.namespace}/front')
    code = re.sub(r'"/?(rear|front(?="))', f'"{rig.namespace}/\\1', code)
    (file := tmp_path / "two.launch.py").write_text(code)
    rig.run([sys.executable, "-c", INCLUDING, str(file)])
    for side, state in (("front", Track.TRACKING), ("rear", Track.IDLE)):
        rig.tracks = rig.listen(Track, f"{side}/tracker/track")
        rig.new_camera(topic=f"{side}/camera/image_raw")
        assert rig.show(IMAGES[0]).state == state


def test_tf_the_scan_and_odometry_can_be_remapped(rig):
    launch(rig, "follow", tf="tf", tf_static="tf_static", scan="lidar", odom="wheels")

    def listeners(topic):
        found = rig.node.get_subscriptions_info_by_topic(f"{rig.namespace}/{topic}")
        return {each.node_name for each in found}

    rig.until(lambda: listeners("tf_static") == listeners("lidar") == {"tracker", "follower"})
    rig.until(lambda: listeners("wheels") == {"tracker", "follower"})
    rig.until(lambda: listeners("tf") == {"follower"})

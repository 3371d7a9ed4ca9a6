import sys
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="launch_ros is not among the ROS 2 wheels")

from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import Twist
from ssi_tdt_ros.msg import Track

from helpers import box_text, clip
from ssi_tdt_ros.recordings.results import read_results

IMAGES, LABELS = clip("walk", 24)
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
        rig.show(IMAGES[0], rig.node.get_clock().now().nanoseconds)
        return commands and commands[-1].angular.z > 0

    rig.until(turning_left)
    assert commands[-1].linear.x == 0


def test_replay_runs_to_its_end(rig, sequence, tmp_path):
    process = launch(
        rig, "replay", input=sequence, box=box_text(LABELS[0]), record=tmp_path / "out"
    )
    assert process.wait(60) == 0, rig.log
    assert [r.estimate.state for r in read_results(tmp_path / "out")] == [Track.TRACKING] * 24

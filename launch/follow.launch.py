"""The tracker and the follower. It also takes every argument of tracker.launch.py."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch_ros.actions import Node

from launch import LaunchDescription

SHARE = Path(get_package_share_directory("ssi_tdt_ros"))
TOPICS = "cmd_vel", "odom", "scan", "/tf", "/tf_static"


def follower(context):
    given = context.launch_configurations
    # The follower's settings may stand in either file; its own has the last word.
    files = [given.get("params_file", ""), given["follower_params_file"]]
    files = [file for file in files if file and file != str(SHARE / "config" / "tracker.yaml")]
    # launch_ros only warns of a missing file, and the robot would drive with other limits.
    for file in files:
        if not Path(file).is_file():
            raise FileNotFoundError(f"the parameter file {file} does not exist")
    sim_time = given.get("use_sim_time", "").lower()
    node = Node(
        package="ssi_tdt_ros",
        executable="follower_node",
        name="follower",
        namespace=given.get("namespace") or None,
        parameters=[*files, *([{"use_sim_time": sim_time in ("true", "1")}] if sim_time else [])],
        remappings=[(topic, to) for topic in TOPICS if (to := given.get(topic.lstrip("/")))],
        output="screen",
    )
    return [node]


def generate_launch_description():
    actions = [
        DeclareLaunchArgument("cmd_vel", default_value="cmd_vel", description="the base's topic"),
        DeclareLaunchArgument(
            "follower_params_file",
            default_value="",
            description="a parameter file for the follower alone, read after params_file",
        ),
        OpaqueFunction(function=follower),
        IncludeLaunchDescription(str(SHARE / "launch" / "tracker.launch.py")),
    ]
    return LaunchDescription([GroupAction(actions)])

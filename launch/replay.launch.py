"""A recording through the tracker node, on simulated time. It ends when the recording does."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessExit
from launch_ros.actions import Node

from launch import LaunchDescription

SHARE = Path(get_package_share_directory("ssi_tdt_ros"))
ARGUMENTS = {
    "input": (None, "a bag, a video or an image folder"),
    "box": ("", "x,y,w,h: the target in the first frame, unless one is recalled"),
    "topic": ("", "the bag's image topic, if it has several"),
    "start": ("", "seconds to skip"),
    "lockstep": ("true", "wait for each answer, so that no frame is dropped"),
    "detections": ("", "a MOT file, or the bag's detection topic"),
    "record": ("", "a new folder for a bag of the tracker's outputs"),
}


def ended(event, context):
    """Either process ends the run. Launch exits with an error only if a handler raises one."""
    if context.is_shutdown or "ssi_tdt_ros" not in str(event.cmd[0]):
        return None
    if event.returncode:
        raise RuntimeError(f"{event.process_name} failed with exit code {event.returncode}")
    return Shutdown()


def replay(context):
    given = context.launch_configurations
    options = [f"--{name}={given[name]}" for name in ("topic", "start", "record") if given[name]]
    if given["lockstep"].lower() in ("true", "1"):
        options.append("--lockstep")
    if given["detections"]:
        options.append(f"--detections={given['detections']}")
    return [
        RegisterEventHandler(OnProcessExit(on_exit=ended)),
        IncludeLaunchDescription(
            str(SHARE / "launch" / "tracker.launch.py"),
            launch_arguments=[
                ("use_sim_time", "true"),
                ("initial_box", given["box"]),
                ("image_transport", "raw"),  # whatever the robot's parameter file says
                ("depth_transport", "raw"),
                *((topic, "") for topic in ("detections", "depth")),
                *((topic, f"replayed_{topic}") for topic in ("camera_info", "scan", "odom")),
            ],
        ),
        Node(
            package="ssi_tdt_ros",
            executable="ssi-tdt",
            namespace=given.get("namespace") or None,
            arguments=[
                "replay",
                "--clock",
                "--started",
                *options,
                str(Path(given["input"]).expanduser().absolute()),
            ],
            remappings=[
                ("image", given.get("image", "image")),
                ("camera_info", "replayed_camera_info"),
            ],
            output="screen",
        ),
    ]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=replay)])])

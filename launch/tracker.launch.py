"""The tracker node. Fit to be included: it leaves no argument behind in the including file."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

CONFIG = Path(get_package_share_directory("ssi_tdt_ros"), "config")
ARGUMENTS = {
    "namespace": ("", "the node's namespace"),
    "image": ("image", "the camera's image topic"),
    "depth": ("depth", "the depth topic, registered to the image"),
    "camera_info": ("", "the camera_info topic; by default the image topic's sibling"),
    "params_file": (str(CONFIG / "tracker.yaml"), "the tracker's parameter file"),
    "use_sim_time": ("", "true or false; by default as the parameter file has it"),
    "initial_box": ("", "x,y,w,h: start a track on the first frame"),
}


def tracker(context):
    given = context.launch_configurations
    # An argument that was not given must not override the parameter file.
    overrides = {
        name: ParameterValue(value, value_type=type(value))
        for name, value in (
            ("use_sim_time", given["use_sim_time"].lower() in ("true", "1")),
            ("initial_box", f"({given['initial_box']})"),
        )
        if given[name]
    }
    if not Path(given["params_file"]).is_file():
        raise FileNotFoundError(f"params_file {given['params_file']} does not exist")
    node = Node(
        package="ssi_tdt_ros",
        executable="tracker_node",
        name="tracker",
        namespace=given["namespace"] or None,
        parameters=[given["params_file"], *([overrides] if overrides else [])],
        remappings=[
            (name, given[name]) for name in ("image", "depth", "camera_info") if given[name]
        ],
        output="screen",
    )
    return [node]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=tracker)])])

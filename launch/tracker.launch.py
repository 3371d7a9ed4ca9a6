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
    "scan": ("", "a lidar's sensor_msgs/LaserScan topic"),
    "odom": ("", "the base's nav_msgs/Odometry topic"),
    "tf": ("", "in place of /tf; tf puts it in the namespace"),
    "tf_static": ("", "in place of /tf_static"),
    "camera_info": ("", "the camera_info topic; by default the image topic's sibling"),
    "params_file": (str(CONFIG / "tracker.yaml"), "the tracker's parameter file"),
    "use_sim_time": ("", "true or false; by default as the parameter file has it"),
    "initial_box": ("", "x,y,w,h: start a track on the first frame"),
    "image_transport": ("", "raw, compressed or zstd; by default as the parameter file has it"),
    "depth_transport": ("", "the same, or compressedDepth"),
    "target_frame": ("", "the frame of the pose and the odometry"),
    "preset": ("", "person, to know one from everyone else; run ssi-tdt models first"),
    "models": ("", "the folder of ssi-tdt models; by default the user's cache"),
    "recall": ("", "a remembered person to search for"),
    "resume": ("", "auto, or confirm: a return waits for a yes"),
    "box_model": ("", "a folder with NanoTrack v3's files"),
    "detections": ("", "a detector's vision_msgs/Detection2DArray topic"),
    "handover": ("", "start on the best box of this class (true: person), or on who is standing"),
}
TEXT_PARAMETERS = (
    "image_transport",
    "depth_transport",
    "target_frame",
    "preset",
    "models",
    "recall",
    "resume",
    "box_model",
)
HANDOVERS = {"true": {}, "standing": {"pick": "standing"}}


def tracker(context):
    given = context.launch_configurations
    if not Path(given["params_file"]).is_file():
        raise FileNotFoundError(f"params_file {given['params_file']} does not exist")
    # An argument that was not given must not override the parameter file.
    clock = {"use_sim_time": given["use_sim_time"].lower() in ("true", "1")}
    clock = clock if given["use_sim_time"] else {}
    own = {name: given[name] for name in TEXT_PARAMETERS if given[name]}
    if given["initial_box"]:
        own["initial_box"] = f"({given['initial_box']})"
    topics = ("image", "depth", "camera_info", "detections", "scan", "odom", "/tf", "/tf_static")
    nodes = [node(given, "tracker", clock | own, topics)]
    if (name := given["handover"]).lower() not in ("", "false"):
        chosen = HANDOVERS.get(name.lower(), {"class_name": name})
        nodes.append(node(given, "handover", clock | chosen, ["detections"]))
    return nodes


def node(given, name, overrides, topics):
    values = {
        key: ParameterValue(value, value_type=type(value)) for key, value in overrides.items()
    }
    is_default = given["params_file"] == ARGUMENTS["params_file"][0]
    return Node(
        package="ssi_tdt_ros",
        executable=f"{name}_node",
        name=name,
        namespace=given["namespace"] or None,
        parameters=[given["params_file"]] * (not is_default) + [values] * bool(values),
        remappings=[(topic, to) for topic in topics if (to := given[topic.lstrip("/")])],
        output="screen",
    )


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=tracker)])])

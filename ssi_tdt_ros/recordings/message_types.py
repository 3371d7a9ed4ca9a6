"""The message types that we read from bags and write to them, with no ROS installed."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ssi_tdt_ros.interface.messages import DETECTIONS, TRACK, Messages

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
FOXGLOVE_VIDEO = "foxglove_msgs/msg/CompressedVideo"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
VIDEOS = (FOXGLOVE_VIDEO, FFMPEG_PACKET)
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
SCAN, ODOMETRY = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/Odometry"
TRANSFORMS = "tf2_msgs/msg/TFMessage"

# rosbags does not know these. A test holds them to the bytes that the generated types give.
_VISION_MSGS = {
    "vision_msgs/msg/Point2D": "float64 x; float64 y",
    "vision_msgs/msg/Pose2D": "Point2D position; float64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": """ObjectHypothesis hypothesis
        geometry_msgs/PoseWithCovariance pose""",
    "vision_msgs/msg/Detection2D": """std_msgs/Header header; ObjectHypothesisWithPose[] results
        BoundingBox2D bbox; string id""",
    DETECTIONS: "std_msgs/Header header; Detection2D[] detections",
}
_VIDEO_MSGS = {
    FOXGLOVE_VIDEO: """builtin_interfaces/Time timestamp; string frame_id; uint8[] data
        string format""",
    FFMPEG_PACKET: """std_msgs/Header header; int32 width; int32 height; string encoding
        uint64 pts; uint8 flags; bool is_bigendian; uint8[] data""",
}


@cache
def ros2_types() -> Typestore:
    store = get_typestore(Stores.EMPTY)
    store.register(get_typestore(Stores.ROS2_JAZZY).fielddefs)
    for name, fields in (_VISION_MSGS | _VIDEO_MSGS).items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), name))
    store.register(get_types_from_msg(Path(__file__).with_name("Track.msg").read_text(), TRACK))
    return store


def blank(kind: str) -> Any:
    """A message with every field at its default."""
    new: Any = ros2_types().types[kind]
    return new(*(default() for default in _defaults(kind)))


@cache
def _defaults(kind: str) -> list[Callable[[], Any]]:
    defaults: list[Callable[[], Any]] = []
    for name, description in ros2_types().fielddefs[kind][1]:
        form, details = description[0], description[1]
        part: Any = details
        if form == Nodetype.NAME:
            defaults.append(partial(blank, part))
        elif form == Nodetype.BASE:
            one = kind.endswith("Quaternion") and name == "w"
            defaults.append(str if part[0] == "string" else partial(int, one))
        elif part[0][0] == Nodetype.BASE:
            defaults.append(partial(np.zeros, part[1], part[0][1][0]))
        else:
            defaults.append(list)
    return defaults


MESSAGES = Messages(blank)

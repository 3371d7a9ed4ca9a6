"""The message types that we read from bags and write to them, with no ROS installed."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

TRACK = "ssi_tdt_ros/msg/Track"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")

# A test holds these to the bytes that the generated types give.
_DEFINITIONS = {
    TRACK: """uint8 IDLE=0; uint8 TRACKING=1; uint8 UNCERTAIN=2; uint8 LOST=3
        std_msgs/Header header; uint32 id; string label; uint8 state; float32 confidence
        float64 x; float64 y; float64 width; float64 height
        uint32 image_width; uint32 image_height; float32 bearing; float32 range""",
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


@cache
def ros2_types() -> Typestore:
    store = get_typestore(Stores.EMPTY)
    store.register(get_typestore(Stores.ROS2_JAZZY).fielddefs)
    for name, fields in _DEFINITIONS.items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), name))
    return store


@cache
def ros1_types() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)

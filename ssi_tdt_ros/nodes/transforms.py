"""/tf and /tf_static into a buffer."""

from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from ssi_tdt_ros.camera.transforms import Transforms

_DEPTH = 100


def listen(node: Any, transforms: Transforms) -> None:
    latched = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    for topic, qos, is_static in (("/tf", _DEPTH, False), ("/tf_static", latched, True)):
        add = partial(_add, transforms, is_static)
        node.create_subscription(TFMessage, topic, add, qos)


def _add(transforms: Transforms, is_static: bool, message: Any) -> None:
    transforms.add(message, is_static)

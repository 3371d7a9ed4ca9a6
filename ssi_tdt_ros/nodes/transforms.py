"""/tf and /tf_static into a buffer."""

from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from ssi_tdt_ros.camera.transforms import Transforms

_DEPTH = 100


def listen(node: Any, transforms: Transforms) -> Callable[[], None]:
    """Returns what to call before a lookup. The executor takes one message of each topic by turns,
    so beside a busy camera /tf would fall ever further behind."""
    latched = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(TFMessage, "/tf_static", lambda m: transforms.add(m, True), latched)
    moving = node.create_subscription(TFMessage, "/tf", lambda m: transforms.add(m, False), _DEPTH)

    def take_waiting() -> None:
        with moving.handle:
            for _ in range(_DEPTH):
                if (taken := moving.handle.take_message(TFMessage, False)) is None:
                    return
                transforms.add(taken[0], False)

    return take_waiting

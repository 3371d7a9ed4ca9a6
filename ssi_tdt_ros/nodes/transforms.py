"""/tf and /tf_static into a buffer."""

import time
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from ssi_tdt_ros.camera.transforms import Transforms

_DEPTH = 100
LATCHED = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
DISCOVERY, LATEST = 1.5, 10.0  # seconds: to find the publishers; for those found to deliver


class Listener:
    def __init__(self, node: Any, transforms: Transforms) -> None:
        """/tf can be busy, so it is heard only from `hear_moving` on."""
        self._node, self._transforms = node, transforms
        self._began, self._static_messages = time.monotonic(), 0
        self._static = node.create_subscription(TFMessage, "/tf_static", self._on_static, LATCHED)
        self._moving: Any = None

    @property
    def may_be_incomplete(self) -> bool:
        """Whether what was published before this node began may still be on its way."""
        if (age := time.monotonic() - self._began) > LATEST:
            return False
        publishers = self._node.count_publishers(self._static.topic_name)
        return bool(age < DISCOVERY or self._static_messages < publishers)

    def hear_moving(self) -> None:
        self._moving = self._moving or self._node.create_subscription(
            TFMessage, "/tf", lambda message: self._transforms.add(message, False), _DEPTH
        )

    def take_waiting(self) -> None:
        """Call it before a lookup. The executor takes one message of each topic by turns, so
        beside a busy camera /tf would fall ever further behind."""
        if self._moving is None:
            return
        with self._moving.handle:
            for _ in range(_DEPTH):
                if (taken := self._moving.handle.take_message(TFMessage, False)) is None:
                    return
                self._transforms.add(taken[0], False)

    def _on_static(self, message: Any) -> None:
        self._static_messages += 1
        self._transforms.add(message, True)

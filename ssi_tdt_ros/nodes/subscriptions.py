"""Subscriptions that hear a camera whatever QoS it offers."""

from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image


def steady_timer(node: Any, seconds: float, callback: Callable[[], None]) -> Any:
    """A timer that also runs while simulated time stands still."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def image_source(node: Any, name: str, transport: str) -> tuple[Any, str]:
    """Type and topic. The name is resolved first: a remapping does not move its subtopics."""
    topic = node.resolve_topic_name(name)
    return (Image, topic) if transport == "raw" else (CompressedImage, f"{topic}/{transport}")


class MatchedSubscription:
    """Holds the newest `depth` messages. Call `match` now and then to follow the publishers.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    most large frames of a reliable camera.
    """

    def __init__(
        self,
        node: Any,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        reliability: str = "auto",
        depth: int = 1,
    ) -> None:
        self.topic, self._depth = topic, depth
        self._node, self._kind, self._callback = node, kind, callback
        self._subscription: Any = None
        self._reliable = True
        self.match(reliability)

    def match(self, reliability: str = "auto") -> None:
        reliable = reliability == "reliable"
        if reliability == "auto":
            offers = [
                publisher.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT
                for publisher in self._node.get_publishers_info_by_topic(self.topic)
            ]
            reliable = all(offers) if offers else self._reliable
        if self._subscription is not None:
            if reliable == self._reliable:
                return
            self._node.destroy_subscription(self._subscription)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=self._depth, reliability=policy)
        self._subscription = self._node.create_subscription(
            self._kind, self.topic, self._callback, qos
        )
        self._reliable = reliable

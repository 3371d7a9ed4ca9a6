"""Subscriptions that hear a camera whatever QoS it offers."""

from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from ssi_tdt_ros.errors import InputError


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
        reliability: Callable[[], str] = lambda: "auto",
        depth: int = 1,
    ) -> None:
        self.topic, self._depth, self._reliability = topic, depth, reliability
        self._node, self._kind, self._callback = node, kind, callback
        self._subscription: Any = None
        self.is_reliable = True
        self.number: int | None = None  # the publisher's count of the newest message, if known
        self._has_one_publisher = True
        self.match()

    def match(self) -> None:
        offers = [
            publisher.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT
            for publisher in self._node.get_publishers_info_by_topic(self.topic)
        ]
        self._has_one_publisher = len(offers) < 2
        reliable = self._reliability() == "reliable"
        if self._reliability() == "auto":
            reliable = all(offers) if offers else self.is_reliable
        if self._subscription is not None and reliable == self.is_reliable:
            return
        self.close()
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=self._depth, reliability=policy)
        # Humble tells a callback nothing about its message.
        callback = self._on_counted if hasattr(Subscription, "CallbackType") else self._on_message
        try:
            self._subscription = self._node.create_subscription(
                self._kind, self.topic, callback, qos
            )
        except RuntimeError as error:
            raise InputError(
                f"ROS refuses {self.topic} as a topic of {self._kind.__name__}; "
                f"does this node have it for another type? It says: {error}"
            ) from error
        self.is_reliable = reliable

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = None

    def _on_counted(self, message: Any, info: Any) -> None:
        self.number = info.get("publication_sequence_number") if self._has_one_publisher else None
        self._on_message(message)

    def _on_message(self, message: Any) -> None:
        if self._subscription is not None:  # the executor may have taken it before the close
            self._callback(message)

"""The follower node: keeps the target centred and at a set distance. It avoids no obstacles."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration

from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.parameters import Parameters
from ssi_tdt_ros.nodes.subscriptions import steady_timer
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.runtime.steering import Command, Steering

TICK_SECONDS = 0.05
FINAL_STOP_SECONDS = 0.5


class FollowerNode:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._options = Parameters(node, FollowerOptions)
        self._steering = Steering()
        kind = TwistStamped if self._options.value.stamped else Twist
        self._publisher = node.create_publisher(kind, "cmd_vel", 1)
        node.create_subscription(Track, "tracker/track", self._on_track, 1)
        steady_timer(node, TICK_SECONDS, self._steer)

    def _on_track(self, track: Any) -> None:
        self._steering.receive(track, time.monotonic())
        self._steer()

    def _steer(self) -> None:
        before, now = self._steering.problem, self._node.get_clock().now().nanoseconds
        self._publish(self._steering.command(self._options.value, time.monotonic(), now))
        if (problem := self._steering.problem) != before:
            self._node.get_logger().info(f"stopped: {problem}" if problem else "following")

    def _publish(self, command: Command) -> None:
        message = Twist()
        message.linear.x, message.angular.z = command
        if self._options.value.stamped:
            message = TwistStamped(twist=message)
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = self._options.value.base_frame
        self._publisher.publish(message)

    def stop(self) -> None:
        self._publish(Command())
        self._publisher.wait_for_all_acked(Duration(seconds=FINAL_STOP_SECONDS))


@contextmanager
def serve(node: Any) -> Iterator[FollowerNode]:
    follower = FollowerNode(node)
    try:
        yield follower
    finally:
        follower.stop()

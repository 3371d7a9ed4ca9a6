"""The follower node: keeps the target centred and at a set distance. It avoids no obstacles."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.duration import Duration
from std_msgs.msg import Bool

from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.diagnostics import DIAGNOSE_SECONDS, LOG_THROTTLE_SECONDS, Diagnostics
from ssi_tdt_ros.nodes.lifecycle import Lifecycle
from ssi_tdt_ros.nodes.parameters import Parameters, check_given
from ssi_tdt_ros.nodes.subscriptions import steady_timer
from ssi_tdt_ros.nodes.transforms import listen
from ssi_tdt_ros.runtime.aiming import aim_at
from ssi_tdt_ros.runtime.health import Level
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.runtime.steering import Command, Steering

TICK_SECONDS = 0.05
MATCH_SECONDS = 0.25
STOP_SECONDS = 0.5  # for which a stop is repeated, in case one is lost


class FollowerNode:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._options = Parameters(node, FollowerOptions)
        check_given(node, is_strict=True)
        self._steering, self._transforms = Steering(), Transforms()
        self._is_active, self._note = False, ""
        self._pose: Any = None
        self._speaks_until = math.inf  # a base that a killed follower left driving gets a stop too
        self._is_stamped = self._options.value.stamped == "true"
        self._publisher = self._advertise()
        self._diagnostics = Diagnostics(node)
        # Users remap the track alone, so its siblings are found beside it.
        tracker = node.resolve_topic_name("tracker/track").rpartition("/")[0]
        node.create_subscription(Bool, f"{tracker}/picture_repeated", self._on_picture, 1)
        node.create_subscription(PoseStamped, f"{tracker}/pose", self._on_pose, 1)
        node.create_subscription(Track, "tracker/track", self._on_track, 1)
        self._take_transforms = listen(node, self._transforms)
        steady_timer(node, TICK_SECONDS, self._steer)
        steady_timer(node, MATCH_SECONDS, self._match_base)
        steady_timer(node, DIAGNOSE_SECONDS, self._diagnose)
        self._lifecycle = Lifecycle(node, self._switch, lambda: None)
        if self._options.value.autostart:
            self._lifecycle.start()

    def fail(self, cause: str) -> None:
        """Stops, and moves again only on a new track."""
        self._node.get_logger().error(cause, throttle_duration_sec=LOG_THROTTLE_SECONDS)
        self.stop()
        self._steering.forget_track()

    def _switch(self, is_active: bool) -> None:
        if not is_active:
            self.stop()
        self._is_active, self._steering = is_active, Steering()

    def _on_picture(self, message: Any) -> None:
        self._steering.note_picture(message.data, time.monotonic())

    def _on_pose(self, pose: Any) -> None:
        self._pose = pose

    def _on_track(self, track: Any) -> None:
        aim = None
        if track.state != Track.TRACKING or not math.isfinite(track.range):
            self._pose = None
        if track.state == Track.TRACKING:
            self._take_transforms()
            aim = aim_at(track, self._pose, self._transforms, self._options.value.base_frame)
            if aim.note not in ("", self._note):
                self._node.get_logger().warning(aim.note)
            self._note = aim.note
        self._steering.receive(track, time.monotonic(), aim)
        self._steer()

    def _steer(self) -> None:
        if not self._is_active:
            return
        steering, steady, before = self._steering, time.monotonic(), self._status()
        command = steering.command(
            self._options.value, steady, self._node.get_clock().now().nanoseconds
        )
        is_first = self._speaks_until == math.inf and self._publisher.get_subscription_count()
        if is_first or not steering.problem:
            self._speaks_until = steady + STOP_SECONDS
        # Silence leaves the base to teleoperation, or to whatever else a mux has.
        if steady < self._speaks_until or (command == Command() and before[0] == ""):
            self._publish(command)
        if self._status() != before:
            self._node.get_logger().info(self._status_text())

    def _status(self) -> tuple[str, bool]:
        return self._steering.problem, self._steering.is_searching

    def _status_text(self) -> str:
        problem, is_searching = self._status()
        return f"stopped: {problem}" if problem else "searching" if is_searching else "following"

    def _advertise(self) -> Any:
        return self._node.create_publisher(
            TwistStamped if self._is_stamped else Twist, "cmd_vel", 1
        )

    def _match_base(self) -> None:
        """A recorder takes the type that it finds, so a subscriber to the other is the base."""
        if self._options.value.stamped != "auto":
            return
        listeners = self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)
        kinds = {each.topic_type.rpartition("/")[2] for each in listeners}
        is_stamped = "TwistStamped" in kinds or (self._is_stamped and "Twist" not in kinds)
        if is_stamped != self._is_stamped:
            self.stop()
            self._node.destroy_publisher(self._publisher)
            self._is_stamped = is_stamped
            self._publisher, self._speaks_until = self._advertise(), math.inf
            self._node.get_logger().info(f"the base takes Twist{'Stamped' * is_stamped}")

    def _publish(self, command: Command) -> None:
        message = Twist()
        message.linear.x, message.angular.z = map(float, command)
        if self._is_stamped:
            message = TwistStamped(twist=message)
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = self._options.value.base_frame
        self._publisher.publish(message)

    def _diagnose(self) -> None:
        problem = self._steering.problem
        level = Level.OK if not problem or "not TRACKING" in problem else Level.WARN
        text = self._status_text()
        if not self._is_active:
            level, text = self._lifecycle.inactive_status
        self._diagnostics.publish(level, text, self._publisher.topic_name, {"note": self._note})

    def stop(self) -> None:
        if self._is_active and (
            time.monotonic() < self._speaks_until or not self._steering.problem
        ):
            self._publish(Command())
            self._publisher.wait_for_all_acked(Duration(seconds=STOP_SECONDS))


@contextmanager
def serve(node: Any) -> Iterator[FollowerNode]:
    follower = FollowerNode(node)
    try:
        yield follower
    finally:
        follower.stop()

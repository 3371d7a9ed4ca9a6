"""The follower node: it converts messages, and calls `runtime.following`."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import Bool, Header

from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.diagnostics import DIAGNOSE_SECONDS, LOG_THROTTLE_SECONDS, Diagnostics
from ssi_tdt_ros.nodes.goals import Goals
from ssi_tdt_ros.nodes.lifecycle import Lifecycle
from ssi_tdt_ros.nodes.outputs import MESSAGES
from ssi_tdt_ros.nodes.parameters import Parameters, check_given
from ssi_tdt_ros.nodes.subscriptions import steady_timer
from ssi_tdt_ros.nodes.transforms import Listener
from ssi_tdt_ros.runtime.following.follower import Follower, Now
from ssi_tdt_ros.runtime.following.goal import Outcome
from ssi_tdt_ros.runtime.following.steering import Command, Steering
from ssi_tdt_ros.runtime.health import Level
from ssi_tdt_ros.runtime.options import FollowerOptions

TICK_SECONDS = 0.05
MATCH_SECONDS = PATH_SECONDS = 0.25
BLIND_ABOVE = 0.05  # m/s: by then a sensor that is there has been heard
BLIND = "with neither depth nor a scan it is blind, and will drive into whatever is in its way"
STOP_SECONDS = 0.5  # for which a stop is repeated, in case one is lost


class FollowerNode:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._options = Parameters(node, FollowerOptions)
        check_given(node, is_strict=True)
        self._follower, self._goals = Follower(), Goals(node, self._options.value.wait_for_goal)
        self._is_active, self._note = False, ""
        self._speaks_until = math.inf  # a base that a killed follower left driving gets a stop too
        self._is_stamped = self._options.value.stamped == "true"
        self._publisher = self._advertise()
        self._diagnostics = Diagnostics(node)
        # Users remap the track alone, so its siblings are found beside it.
        tracker = node.resolve_topic_name("tracker/track").rpartition("/")[0]
        node.create_subscription(Bool, f"{tracker}/picture_repeated", self._on_picture, 1)
        node.create_subscription(PoseStamped, f"{tracker}/pose", self._on_pose, 1)
        node.create_subscription(Image, f"{tracker}/depth_samples", self._on_depth, 1)
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(LaserScan, "scan", self._on_scan, newest)
        node.create_subscription(Odometry, "odom", self._on_odometry, newest)
        node.create_subscription(Track, "tracker/track", self._on_track, 1)
        self._listener = Listener(node, self._follower.transforms)
        self._listener.hear_moving()
        self._path = node.create_publisher(Path, "~/path", 1)
        steady_timer(node, PATH_SECONDS, self._publish_path)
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

    @property
    def _steering(self) -> Steering:
        return self._follower.steering

    def _switch(self, is_active: bool) -> None:
        if not is_active:
            self.stop()
            self._goals.end(Outcome.CANCELLED, "the follower was deactivated")
        self._is_active = self._goals.is_open = is_active
        self._follower.steering = Steering()

    def _given(self) -> tuple[FollowerOptions, Now]:
        self._listener.take_waiting()
        self._follower.awaits_transforms = self._listener.may_be_incomplete
        now = Now(time.monotonic(), self._node.get_clock().now().nanoseconds)
        return self._goals.applied_to(self._options.value), now

    def _on_picture(self, message: Any) -> None:
        self._steering.note_picture(message.data, time.monotonic())

    def _on_pose(self, pose: Any) -> None:
        self._follower.pose = pose

    def _on_depth(self, image: Any) -> None:
        samples = np.frombuffer(image.data, np.float32).reshape(image.height, image.width, 3)
        self._follower.on_depth(samples, image.header, *self._given())

    def _on_scan(self, scan: Any) -> None:
        self._follower.on_scan(scan, *self._given())

    def _on_odometry(self, odometry: Any) -> None:
        self._follower.on_odometry(odometry, *self._given())

    def _on_track(self, track: Any) -> None:
        self._follower.on_track(track, *self._given())
        if self._follower.note not in ("", self._note):
            self._node.get_logger().warning(self._follower.note)
        self._note = self._follower.note
        self._steer()

    def _steer(self) -> None:
        if not self._is_active:
            return
        (options, now), steering = self._given(), self._steering
        before, was_free = steering.status, not steering.problem
        command = steering.command(options, *now, self._goals.problem)
        is_first = self._speaks_until == math.inf and self._publisher.get_subscription_count()
        if is_first or not steering.problem:
            self._speaks_until = now.steady + STOP_SECONDS
        # Silence leaves the base to teleoperation, or to whatever else a mux has.
        if now.steady < self._speaks_until or was_free:
            self._publish(command)
        if steering.status != before:
            self._node.get_logger().info(steering.status)
        if command.speed > BLIND_ABOVE and steering.surroundings.is_blind:
            self._node.get_logger().warning(BLIND, once=True)
        self._goals.report(steering, now.steady)

    def _publish_path(self) -> None:
        if self._follower.odometry and self._path.get_subscription_count():
            stamp = self._node.get_clock().now().to_msg()
            path = Path(header=Header(stamp=stamp, frame_id=self._follower.odometry[0]))
            path.poses = [
                MESSAGES.pose(path.header, path.header.frame_id, (each.real, each.imag, 0))
                for each in self._follower.path()
            ]
            self._path.publish(path)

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
        is_idle = self._steering.state != Track.TRACKING or self._goals.problem
        level = Level.WARN if (problem or self._steering.is_blocked) and not is_idle else Level.OK
        text = self._steering.status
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

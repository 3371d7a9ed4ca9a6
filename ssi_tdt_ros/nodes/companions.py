"""A bag's other sensors and TF, published before the image that they go with."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from tf2_msgs.msg import TFMessage

from ssi_tdt_ros.camera.depth import decode_depth
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.nodes.client import spin_for
from ssi_tdt_ros.nodes.outputs import MESSAGES, image_message
from ssi_tdt_ros.recordings.frames import Frame, Recording
from ssi_tdt_ros.runtime.placing import is_named_rectified

ORDER_SECONDS = 0.005  # DDS keeps no order between topics, and only images get an answer
_KINDS = {"camera_info": CameraInfo, "depth": Image, "/tf": TFMessage, "/tf_static": TFMessage}
_RENAMED = {"scan": LaserScan, "odom": Odometry}  # yesterday's would mislead a robot that is near


class Companions:
    def __init__(self, node: Any, executor: Any, recording: Recording) -> None:
        self._node, self._executor = node, executor
        self._is_rectified = is_named_rectified(recording.topic)
        self._unwanted: set[str] | None = None
        self._publishers = {}
        for role in recording.roles:
            qos = QoSProfile(depth=100 if role.startswith(("/tf", "odom")) else 5)
            if role == "/tf_static":
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            topic = f"replayed_{role}" if role in _RENAMED else role
            self._publishers[role] = node.create_publisher((_KINDS | _RENAMED)[role], topic, qos)

    def publish(self, frame: Frame, trackers: set[tuple[str, str]], in_order: bool) -> None:
        if self._unwanted is None:
            self._unwanted = self._needless_transforms(trackers)
        for role, message in frame.companions:
            try:
                if role not in self._unwanted:
                    self._publishers[role].publish(self._converted(role, message))
            except InputError as error:
                self._node.get_logger().warning(f"left out depth: {error}", throttle_duration_sec=5)
        if frame.companions and in_order:
            # The node takes one message of a topic at a time.
            spin_for(self._executor, ORDER_SECONDS * (2 + len(frame.companions) / 10))

    def _needless_transforms(self, trackers: set[tuple[str, str]]) -> set[str]:
        """Old ones would disturb a robot on this network. A scan and odometry need the mounts."""

        def is_heard(topic: str) -> bool:
            return bool(trackers & names_of(self._node.get_subscriptions_info_by_topic(topic)))

        if is_heard("/tf"):
            return set()
        others = (each.topic_name for role, each in self._publishers.items() if role in _RENAMED)
        return {"/tf"} if any(map(is_heard, others)) else {"/tf", "/tf_static"}

    def _converted(self, role: str, message: Any) -> Any:
        from ssi_tdt_ros.recordings.message_types import ros2_types

        if role == "depth":
            depth, header = decode_depth(message), message.header
            header = MESSAGES.header(nanoseconds(header.stamp), header.frame_id)
            return image_message(depth, header, "16UC1" if depth.dtype == np.uint16 else "32FC1")
        if (
            role == "camera_info" and self._is_rectified
        ):  # the replayed topic's name does not say so
            matrix = message.p.reshape(3, 4)[:, :3].ravel() if message.p[0] else message.k
            message = replace(message, k=matrix, d=np.zeros(5), distortion_model="plumb_bob")
        return bytes(ros2_types().serialize_cdr(message, message.__msgtype__))


def names_of(endpoints: Iterable[Any]) -> set[tuple[str, str]]:
    return {(each.node_namespace, each.node_name) for each in endpoints}

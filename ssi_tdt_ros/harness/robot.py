"""A simulated robot's sensors and their faults, as messages of rclpy's types or a bag's."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.interface.messages import Messages
from ssi_tdt_ros.scenes.building.engine import CAMERA_MATRIX, SIZE
from ssi_tdt_ros.scenes.building.world import (
    BEAMS,
    FRAME_SECONDS,
    LIDAR_HEIGHT,
    LIDAR_RANGE,
    Robot,
    View,
)

CAMERA, LIDAR, BASE = "camera_optical", "laser", "base_link"
FAULTS = "frozen", "late", "gone"
SENSORS = {
    "rgbd": ("image", "depth", "odom"),
    "lidar": ("image", "scan", "odom"),
    "camera": ("image", "odom"),
}


class Fault(NamedTuple):
    sensor: str  # its topic
    kind: str
    begins: float
    lag: float  # seconds, if it is late

    @classmethod
    def random(cls, seed: int, kit: str) -> "Fault":
        rng = np.random.default_rng((seed, 4))
        sensor, kind = str(rng.choice(SENSORS[kit])), str(rng.choice(FAULTS))
        return cls(sensor, kind, rng.uniform(2, 18), rng.uniform(0.1, 1.5))


class Drivers:
    def __init__(
        self,
        robot: Robot,
        new: Callable[[str], Any],
        image: Callable[[Array, Any, str], Any],
        fault: Fault | None = None,
    ) -> None:
        """`new` makes a message of the named type, and `image` one of an array."""
        self._robot, self._new, self._image, self._fault = robot, new, image, fault
        self._messages = Messages(new)
        self._past: deque[tuple[View, int]] = deque(maxlen=round(2 / FRAME_SECONDS))
        self._last_sound: View | None = None

    def mounts(self) -> Any:
        lidar, links = np.eye(4), []
        lidar[2, 3] = LIDAR_HEIGHT
        for child, matrix in (CAMERA, self._robot.camera), (LIDAR, lidar):
            link = self._new("geometry_msgs/msg/TransformStamped")
            link.header.frame_id, link.child_frame_id = BASE, child
            place, turn = link.transform.translation, link.transform.rotation
            place.x, place.y, place.z = matrix[:3, 3].tolist()
            turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
            links.append(link)
        message = self._new("tf2_msgs/msg/TFMessage")
        message.transforms = links
        return message

    def info(self) -> Any:
        info = self._new("sensor_msgs/msg/CameraInfo")
        info.header.frame_id, (info.width, info.height), info.k = CAMERA, SIZE, CAMERA_MATRIX
        return info

    def read(self, view: View, seconds: float, stamp: int) -> dict[str, Any]:
        """By topic, with the image last."""
        self._past.append((view, stamp))
        fault = self._fault if self._fault and seconds >= self._fault.begins else None
        self._last_sound = self._last_sound if fault else view
        given = dict.fromkeys(reversed(SENSORS[self._robot.kit]), (view, stamp))
        if fault and fault.kind == "gone":
            del given[fault.sensor]
        elif fault and fault.kind == "frozen":
            given[fault.sensor] = self._last_sound or view, stamp
        elif fault:
            frames = round(min(fault.lag, seconds - fault.begins) / FRAME_SECONDS)
            given[fault.sensor] = self._past[-1 - frames]
        return {topic: self._message(topic, *each) for topic, each in given.items()}

    def _message(self, topic: str, view: View, stamp: int) -> Any:
        header = self._messages.header(stamp, {"scan": LIDAR, "odom": "odom"}.get(topic, CAMERA))
        if topic == "image":
            return self._image(view.image, header, "bgr8")
        if topic == "depth" and view.depth is not None:
            return self._image(view.depth, header, "16UC1")
        if topic == "scan" and view.scan is not None:
            scan = self._new("sensor_msgs/msg/LaserScan")
            scan.header, scan.ranges, (scan.range_min, scan.range_max) = (
                header,
                view.scan.tolist(),
                LIDAR_RANGE,
            )
            scan.angle_min, scan.angle_increment = -math.pi, math.tau / BEAMS
            return scan
        odometry, (place, heading) = self._new("nav_msgs/msg/Odometry"), view.odometry
        odometry.header, odometry.child_frame_id, pose = header, BASE, odometry.pose.pose
        pose.position.x, pose.position.y = place.real, place.imag
        pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
        return odometry

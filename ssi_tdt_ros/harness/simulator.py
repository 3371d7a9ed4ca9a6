"""The robot in the building, on DDS: it publishes what its sensors give and obeys cmd_vel."""

import time
from collections.abc import Iterator
from typing import Any

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from tf2_msgs.msg import TFMessage

from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.harness.robot import Drivers
from ssi_tdt_ros.interface.messages import estimate_of
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.client import InitClient, spin_for, spin_until
from ssi_tdt_ros.nodes.outputs import image_message, message_type
from ssi_tdt_ros.nodes.transforms import DISCOVERY, LATCHED
from ssi_tdt_ros.runtime.following.steering import Command
from ssi_tdt_ros.scenes.building.world import FRAME_SECONDS, TARGET, View, World
from ssi_tdt_ros.tracking import Estimate

START_UP_SECONDS = 60.0
_KINDS = {"image": Image, "depth": Image, "scan": LaserScan, "odom": Odometry}


class Simulator:
    def __init__(self, node: Any, executor: Any, world: World) -> None:
        self._node, self._executor, self._world = node, executor, world
        self._drivers = Drivers(world.robot, lambda name: message_type(name)(), image_message)
        self._command: Command | None = None
        self._track: Any = None
        self._sensors = {
            topic: node.create_publisher(kind, topic, 1) for topic, kind in _KINDS.items()
        }
        self._info = node.create_publisher(CameraInfo, "camera_info", 1)
        node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(self._drivers.mounts())
        self._init = InitClient(node, executor, "tracker")
        node.create_subscription(Twist, "cmd_vel", self._on_command, 1)
        node.create_subscription(Track, "tracker/track", self._on_track, 1)

    def run(self) -> Iterator[tuple[View, Estimate | None, Command]]:
        """In real time, until the world's story ends."""
        self._start()
        due = time.monotonic()
        while not self._world.finished:
            view = self._publish()
            due += FRAME_SECONDS
            spin_for(self._executor, max(due - time.monotonic(), FRAME_SECONDS / 2))
            command = self._command or Command()
            yield view, estimate_of(self._track), command
            self._world.step(*command)

    def _start(self) -> None:
        deadline = time.monotonic() + START_UP_SECONDS
        while self._track is None or self._command is None:
            if time.monotonic() > deadline:
                raise InputError("the tracker and the follower did not start")
            self._publish()
            spin_until(self._executor, lambda: self._track and self._command, 0.2)
        for _ in range(round(DISCOVERY / FRAME_SECONDS)):
            view = self._publish()
            spin_for(self._executor, FRAME_SECONDS)
        self._init.start(view.box_of(TARGET), nanoseconds(self._track.header.stamp), "target")

    def _publish(self) -> View:
        view, now = self._world.view(), self._node.get_clock().now().nanoseconds
        self._info.publish(self._drivers.info())
        for topic, message in self._drivers.read(view, self._world.seconds, now).items():
            self._sensors[topic].publish(message)
        return view

    def _on_command(self, twist: Any) -> None:
        self._command = Command(twist.linear.x, twist.angular.z)

    def _on_track(self, track: Any) -> None:
        self._track = track

"""A simulated robot on DDS: it publishes what its camera sees and obeys cmd_vel."""

import time
from collections.abc import Iterator
from typing import Any

from geometry_msgs.msg import Twist
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.messages import estimate_of
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.client import InitClient, spin_for, spin_until
from ssi_tdt_ros.nodes.outputs import image_message
from ssi_tdt_ros.runtime.steering import Command
from ssi_tdt_ros.scenes.world import CAMERA_MATRIX, FRAME_SECONDS, SIZE, View, World
from ssi_tdt_ros.tracking import Estimate

START_UP_SECONDS = 60.0


class Simulator:
    def __init__(self, node: Any, executor: Any, world: World) -> None:
        self._node, self._executor, self._world = node, executor, world
        self._command: Command | None = None
        self._track: Any = None
        self._images = node.create_publisher(Image, "image", 1)
        self._depth = node.create_publisher(Image, "depth", 1)
        self._info = node.create_publisher(CameraInfo, "camera_info", 1)
        self._init = InitClient(node, executor, "tracker")
        node.create_subscription(Twist, "cmd_vel", self._on_command, 1)
        node.create_subscription(Track, "tracker/track", self._on_track, 1)

    def run(self) -> Iterator[tuple[View, Estimate | None, Command]]:
        """In real time, until the world's story ends."""
        self._start()
        due = time.monotonic()
        while not self._world.finished:
            view = self._world.view()
            self._publish(view)
            due += FRAME_SECONDS
            spin_for(self._executor, max(due - time.monotonic(), FRAME_SECONDS / 2))
            command = self._command or Command()
            yield view, estimate_of(self._track), command
            self._world.step(*command)

    def _start(self) -> None:
        view, deadline = self._world.view(), time.monotonic() + START_UP_SECONDS
        while self._track is None or self._command is None:
            if time.monotonic() > deadline:
                raise InputError("the tracker and the follower did not start")
            self._publish(view)
            spin_until(self._executor, lambda: self._track and self._command, 0.2)
        self._init.start(view.target, nanoseconds(self._track.header.stamp), "target")

    def _publish(self, view: View) -> None:
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id="camera_optical")
        self._info.publish(
            CameraInfo(header=header, width=SIZE[0], height=SIZE[1], k=CAMERA_MATRIX)
        )
        self._depth.publish(image_message(view.depth, header, "16UC1"))
        self._images.publish(image_message(view.image, header))

    def _on_command(self, twist: Any) -> None:
        self._command = Command(twist.linear.x, twist.angular.z)

    def _on_track(self, track: Any) -> None:
        self._track = track

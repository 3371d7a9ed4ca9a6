"""An example node: starts the tracker on a detector's box of one class."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.diagnostics import LOG_THROTTLE_SECONDS
from ssi_tdt_ros.nodes.parameters import Parameters, check_given
from ssi_tdt_ros.runtime.handover import chosen_box
from ssi_tdt_ros.runtime.options import HandoverOptions
from ssi_tdt_ros.srv import InitTrack

RETRY_SECONDS = 1.0


class HandoverNode:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._options = Parameters(node, HandoverOptions)
        check_given(node)
        self._client = node.create_client(InitTrack, "tracker/init")
        self._tracker_is_idle = self._handed_over = False
        self._asked, self._size = -math.inf, (0, 0)
        node.create_subscription(Track, "tracker/track", self._on_track, 1)
        node.create_subscription(
            Detection2DArray, "detections", self._on_detections, qos_profile_sensor_data
        )

    def fail(self, cause: str) -> None:
        self._node.get_logger().error(cause, throttle_duration_sec=LOG_THROTTLE_SECONDS)

    def _on_track(self, track: Any) -> None:
        # Not on LOST: the tracker is still looking for this target, and a detector finds any.
        self._tracker_is_idle = track.state == Track.IDLE
        self._size = track.image_width, track.image_height

    def _on_detections(self, message: Any) -> None:
        options = self._options.value
        wanted = self._tracker_is_idle and (options.repeat or not self._handed_over)
        if not wanted or time.monotonic() - self._asked < RETRY_SECONDS:
            return
        try:
            box = chosen_box(message, options, self._size)
        except InputError as error:
            self._node.get_logger().warning(str(error), throttle_duration_sec=LOG_THROTTLE_SECONDS)
            return
        if box is None or not self._client.service_is_ready():
            return
        request = InitTrack.Request(stamp=message.header.stamp, label=options.class_name)
        request.x, request.y, request.width, request.height = box
        self._asked = time.monotonic()
        self._client.call_async(request).add_done_callback(self._on_answer)

    def _on_answer(self, future: Any) -> None:
        self._handed_over |= future.result().success
        self._node.get_logger().info(future.result().message)


@contextmanager
def serve(node: Any) -> Iterator[HandoverNode]:
    yield HandoverNode(node)

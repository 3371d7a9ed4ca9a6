"""The hand-over node: it starts the tracker on a detector's box of one class."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Empty
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.diagnostics import LOG_THROTTLE_SECONDS
from ssi_tdt_ros.nodes.parameters import Parameters, check_given
from ssi_tdt_ros.runtime.handover import Handover
from ssi_tdt_ros.runtime.options import PERSON, HandoverOptions
from ssi_tdt_ros.srv import InitTrack, TrackId

RETRY_SECONDS = 1.0


class HandoverNode:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._options = Parameters(node, HandoverOptions)
        check_given(node)
        self._client = node.create_client(InitTrack, "tracker/init")
        self._dropper = node.create_client(TrackId, "tracker/drop")
        self._handover, self._asked = Handover(self._options.value.armed), -math.inf
        node.create_service(Trigger, "~/arm", self._on_arm)
        node.create_subscription(Empty, "tracker/stopped", self._on_stopped, 1)
        node.create_subscription(Track, "tracker/track", self._on_track, 1)
        node.create_subscription(
            Detection2DArray, "detections", self._on_detections, qos_profile_sensor_data
        )
        if self._options.value.class_name.casefold() == PERSON:
            node.create_subscription(Detection2DArray, "tracker/people", self._on_detections, 1)

    def fail(self, cause: str) -> None:
        self._node.get_logger().error(cause, throttle_duration_sec=LOG_THROTTLE_SECONDS)

    def _on_arm(self, _: Any, response: Any) -> Any:
        self._handover.arm()
        response.success, response.message = True, "armed: it starts once the tracker is IDLE"
        return response

    def _on_stopped(self, _: Any) -> None:
        self._handover.disarm()
        self._node.get_logger().info("disarmed by a stop; ~/arm arms it again")

    def _on_track(self, track: Any) -> None:
        size = track.image_width, track.image_height
        self._handover.see_track(track.state == Track.IDLE, size, time.monotonic())

    def _on_detections(self, message: Any) -> None:
        options, now = self._options.value, time.monotonic()
        if now - self._asked < RETRY_SECONDS:
            return
        try:
            box = self._handover.choose(message, options, now)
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
        answer = future.result()
        self._node.get_logger().info(answer.message)
        if answer.success and not self._handover.is_armed:  # a stop crossed the request
            self._dropper.call_async(TrackId.Request(id=answer.id))
        elif answer.success and not self._options.value.repeat:
            self._handover.disarm()


@contextmanager
def serve(node: Any) -> Iterator[HandoverNode]:
    yield HandoverNode(node)

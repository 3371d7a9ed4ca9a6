"""The live image for `ssi-tdt select`, and the init that a dragged box becomes."""

from array import array
from typing import Any

import cv2
from sensor_msgs.msg import CompressedImage

from ssi_tdt_ros.camera.images import decode_image, is_compressed
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.nodes.client import InitClient, spin_for
from ssi_tdt_ros.nodes.parameters import Parameters
from ssi_tdt_ros.nodes.subscriptions import MatchedSubscription, image_source
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.runtime.options import CameraOptions
from ssi_tdt_ros.tracking import Box

POLL_SECONDS = 0.01


class Selector:
    def __init__(self, node: Any, executor: Any, tracker: str) -> None:
        self._node, self._executor = node, executor
        self._options = Parameters(node, CameraOptions, read_only=True).value
        self._newest: Any = None
        self._shown: Any = None
        source = image_source(node, "image", self._options.image_transport)
        self.images = MatchedSubscription(
            node, *source, self._on_image, lambda: self._options.image_reliability
        )
        self._init = InitClient(node, executor, tracker)

    def _on_image(self, message: Any) -> None:
        self._newest = message

    def next_frame(self) -> Frame | None:
        """The newest frame, if one has come since the last call."""
        self.images.match()
        spin_for(self._executor, POLL_SECONDS)
        message, self._newest = self._newest, None
        if message is None:
            return None
        try:
            image = decode_image(message)
        except InputError as error:
            self._node.get_logger().warning(f"skipped an image: {error}", throttle_duration_sec=5)
            return None
        self._shown = message
        return Frame(0, nanoseconds(message.header.stamp), image.view)

    def start(self, frame: Frame, box: Box, label: str) -> int:
        """Sends the frame too: a person's box can be older than the node's history."""
        image = self._shown
        if not is_compressed(image):
            png = cv2.imencode(".png", frame.image)[1].tobytes()
            image = CompressedImage(header=image.header, format="png", data=array("B", png))
        return self._init.start(box, frame.stamp, label, image)

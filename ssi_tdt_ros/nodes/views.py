"""What an operator sees of the tracker. Each is made only while someone subscribes."""

import math
import time
from array import array
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point, Vector3
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.drawing import displayable, draw_estimate, draw_other, scaled, shrunk
from ssi_tdt_ros.nodes.outputs import image_message, xyz
from ssi_tdt_ros.runtime.history import picture_of
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.placing import Placement
from ssi_tdt_ros.runtime.session import Answer
from ssi_tdt_ros.tracking.frame.picture import Picture

JPEG_QUALITY = 70
MARKER_SIZE, MARKER_NANOSECONDS = 0.3, 500_000_000  # metres; its life, should the node stop
_SELECTED, _OTHER = ColorRGBA(r=0.2, g=0.9, b=0.3, a=0.6), ColorRGBA(r=0.3, g=0.6, b=1.0, a=0.6)


class Views:
    def __init__(self, node: Any) -> None:
        self._raw = node.create_publisher(Image, "~/image_annotated", 1)
        self._small = node.create_publisher(
            CompressedImage, f"{self._raw.topic_name}/compressed", 1
        )
        self._markers = node.create_publisher(MarkerArray, "~/markers", 1)
        self._due = -math.inf
        self.zoom = 1.0  # of the small picture that was last sent

    @property
    def topics(self) -> tuple[str, str]:
        return self._raw.topic_name, self._small.topic_name

    def publish_pictures(self, message: Any, answer: Answer, options: TrackerOptions) -> None:
        now, period = time.monotonic(), 1 / options.annotated_rate
        wants_small = now >= self._due and self._small.get_subscription_count()
        if not (wants_small or self._raw.get_subscription_count()):
            return
        with suppress(InputError):  # only while IDLE is a frame not yet known to decode
            picture = answer.picture or picture_of(message)
            if self._raw.get_subscription_count():
                self._raw.publish(_annotated(picture, answer))
            if wants_small:
                self._due = max(self._due + period, now + period / 2)
                canvas, self.zoom = shrunk(picture, min(options.annotated_width, answer.size[0]))
                _draw(canvas, answer, self.zoom)
                data = cv2.imencode(".jpg", canvas, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
                small = CompressedImage(header=answer.header, format="bgr8; jpeg compressed bgr8")
                small.data = array("B", data.tobytes())
                self._small.publish(small)

    def publish_markers(self, answer: Answer, placements: Mapping[int, Placement]) -> None:
        if not self._markers.get_subscription_count():
            return
        markers = [Marker(action=Marker.DELETEALL)]
        for target in answer.targets:
            if (placement := placements[target.id]).point is None:
                continue
            header = Header(stamp=answer.header.stamp, frame_id=placement.frame)
            for name, kind in (("target", Marker.SPHERE), ("name", Marker.TEXT_VIEW_FACING)):
                marker = Marker(header=header, ns=name, id=target.id, type=kind)
                marker.pose.position = xyz(Point, placement.point)
                marker.scale = xyz(Vector3, [MARKER_SIZE] * 3)
                marker.color = _SELECTED if target == answer.selected else _OTHER
                marker.text = f"{target.id} {target.label}".strip()
                marker.lifetime.nanosec = MARKER_NANOSECONDS
                markers.append(marker)
        self._markers.publish(MarkerArray(markers=markers))


def _annotated(picture: Picture, answer: Answer) -> Any:
    """Drawn in the message's own bytes, which saves two copies of the frame."""
    pixels = picture.pixels
    image = pixels.array if pixels.size == answer.size else pixels.resized(answer.size)
    is_plain = image.ndim == 3 and not pixels.is_deep
    message = image_message(image if is_plain else displayable(image), answer.header)
    _draw(np.frombuffer(message.data, np.uint8).reshape(*image.shape[:2], 3), answer, 1.0)
    return message


def _draw(canvas: Array, answer: Answer, zoom: float) -> None:
    chosen = answer.selected
    estimate = scaled(chosen.estimate, zoom) if chosen else None
    draw_estimate(canvas, estimate, chosen.label if chosen else "")
    for each in answer.targets:
        if each != chosen:
            draw_other(canvas, scaled(each.estimate, zoom), f"{each.id} {each.label}")

"""What an operator sees of the tracker. Each is made only while someone subscribes."""

import math
import time
from array import array
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import cv2
from geometry_msgs.msg import Point, Vector3
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.images import decode_image
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.nodes.outputs import image_message, xyz
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.placing import Placement
from ssi_tdt_ros.runtime.session import Answer
from ssi_tdt_ros.tracking.drawing import annotate, draw_other, scaled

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
            image = decode_image(message) if answer.image is None else answer.image
            if self._raw.get_subscription_count():
                self._raw.publish(image_message(_drawn(image, answer, 1.0), answer.header))
            if wants_small:
                self._due = max(self._due + period, now + period / 2)
                self.zoom = min(options.annotated_width / image.shape[1], 1.0)
                size = [max(round(self.zoom * side), 1) for side in answer.size]
                picture = _drawn(cv2.resize(image, tuple(size)), answer, self.zoom)
                data = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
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


def _drawn(image: Array, answer: Answer, zoom: float) -> Array:
    chosen = answer.selected
    estimate = scaled(chosen.estimate, zoom) if chosen else None
    canvas = annotate(image, estimate, chosen.label if chosen else "")
    for each in answer.targets:
        if each != chosen:
            draw_other(canvas, scaled(each.estimate, zoom), f"{each.id} {each.label}")
    return canvas

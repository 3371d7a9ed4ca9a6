"""The tracker node's answers as messages."""

from array import array
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PoseStamped
from sensor_msgs.msg import Image
from std_msgs.msg import Float32
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.encodings import encoding_of
from ssi_tdt_ros.camera.locator import Location
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.runtime.health import Level
from ssi_tdt_ros.runtime.session import Answer
from ssi_tdt_ros.tracking import Box


def image_message(image: Array, header: Any, encoding: str | None = None) -> Any:
    height, width = image.shape[:2]
    message = Image(header=header, height=height, width=width, step=image.nbytes // height)
    message.encoding = encoding or encoding_of(image)
    message.data = array("B", image.tobytes())  # rclpy would check bytes one by one
    return message


def detection_message(box: Box, score: float, name: str = "") -> Any:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = name, score
    detection = Detection2D(results=[result])
    detection.bbox.size_x, detection.bbox.size_y = box.w, box.h
    centre = detection.bbox.center.position
    centre.x, centre.y = box.x + box.w / 2, box.y + box.h / 2
    return detection


class Outputs:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._track = node.create_publisher(Track, "~/track", 10)
        self._confidence = node.create_publisher(Float32, "~/confidence", 1)
        self._detections = node.create_publisher(Detection2DArray, "~/detections", 1)
        self._pose = node.create_publisher(PoseStamped, "~/pose", 1)
        self._annotated = node.create_publisher(Image, "~/image_annotated", 1)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 1)

    @property
    def wants_picture(self) -> bool:
        return bool(self._annotated.get_subscription_count())

    def publish_track(self, answer: Answer, location: Location) -> None:
        track = Track(header=answer.header, id=answer.id, label=answer.label)
        track.image_width, track.image_height = answer.size
        track.bearing, track.range = location.bearing, location.range
        if answer.estimate is not None:
            track.state, track.confidence = int(answer.estimate.state), answer.estimate.confidence
            track.x, track.y, track.width, track.height = answer.estimate.box
        self._track.publish(track)

    def publish_others(self, answer: Answer, location: Location) -> None:
        confidence = answer.estimate.confidence if answer.estimate else 0.0
        self._confidence.publish(Float32(data=confidence))
        pose = PoseStamped(header=answer.header)
        if location.point is not None:
            pose.pose.position = Point(**dict(zip("xyz", location.point, strict=True)))
            self._pose.publish(pose)
        detections = Detection2DArray(header=answer.header)
        if answer.estimate is not None and answer.is_tracking:
            detection = detection_message(answer.estimate.box, confidence, answer.label)
            detection.header, detection.id = answer.header, str(answer.id)
            detection.results[0].pose.pose = pose.pose
            detections.detections = [detection]
        self._detections.publish(detections)

    def publish_picture(self, picture: Array, header: Any) -> None:
        self._annotated.publish(image_message(picture, header))

    def publish_health(
        self, level: Level, text: str, camera: str, values: Mapping[str, str]
    ) -> None:
        status = DiagnosticStatus(level=bytes([level]), message=text, hardware_id=camera)
        status.name = f"{self._node.get_namespace().rstrip('/')}/{self._node.get_name()}"
        status.values = [KeyValue(key=key, value=value) for key, value in values.items()]
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(message)

"""Estimates as messages, and back. They serve rclpy's types and a bag's alike."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ssi_tdt_ros.camera.locator import Location
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.tracking.estimate import Box, Estimate, State

TRACK = "ssi_tdt_ros/msg/Track"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
POSE = "geometry_msgs/msg/PoseStamped"


class Target(NamedTuple):
    id: int
    label: str
    estimate: Estimate

    @property
    def is_tracking(self) -> bool:
        return self.estimate.is_tracking


class Messages:
    def __init__(self, new: Callable[[str], Any]) -> None:
        """`new` makes a message of the named type, with every field at its default."""
        self._new = new

    def header(self, stamp: int, frame_id: str) -> Any:
        header = self._new("std_msgs/msg/Header")
        header.stamp.sec, header.stamp.nanosec = divmod(stamp, NANOSECONDS)
        header.frame_id = frame_id
        return header

    def track(
        self, header: Any, size: tuple[int, int], target: Target | None, location: Location
    ) -> Any:
        track = self._new(TRACK)
        track.header, (track.image_width, track.image_height) = header, size
        track.bearing, track.range = location.bearing, location.range
        if target is not None:
            track.id, track.label, estimate = target
            track.state, track.confidence = int(estimate.state), estimate.confidence
            track.x, track.y, track.width, track.height = map(float, estimate.box)
        return track

    def detection(self, box: Box, score: float, name: str = "") -> Any:
        result = self._new("vision_msgs/msg/ObjectHypothesisWithPose")
        result.hypothesis.class_id, result.hypothesis.score = name, score
        detection = self._new("vision_msgs/msg/Detection2D")
        detection.results, detection.bbox.size_x, detection.bbox.size_y = [result], box.w, box.h
        centre = detection.bbox.center.position
        centre.x, centre.y = box.x + box.w / 2, box.y + box.h / 2
        return detection

    def detections(self, header: Any, targets: Iterable[tuple[Target, Location]]) -> Any:
        """One for each that is TRACKING."""
        message = self._new(DETECTIONS)
        message.header = header
        for (number, label, estimate), location in targets:
            if estimate.is_tracking:
                detection = self.detection(estimate.box, estimate.confidence, label)
                detection.header, detection.id = header, str(number)
                _put(detection.results[0].pose.pose.position, location.point or (0, 0, 0))
                message.detections.append(detection)
        return message

    def pose(self, header: Any, frame_id: str, point: Iterable[float]) -> Any:
        pose = self._new(POSE)
        pose.header.stamp, pose.header.frame_id = header.stamp, frame_id
        _put(pose.pose.position, point)
        return pose


def estimate_of(track: Any) -> Estimate | None:
    """None while IDLE."""
    box = Box(track.x, track.y, track.width, track.height)
    return Estimate(box, track.confidence, State(track.state)) if track.id else None


def _put(place: Any, point: Iterable[float]) -> None:
    place.x, place.y, place.z = map(float, point)

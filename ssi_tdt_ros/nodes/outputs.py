"""The tracker node's answers as messages."""

from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Float32, Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.encodings import encoding_of
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.msg import Track, TrackArray
from ssi_tdt_ros.runtime.placing import MotionFilter, Placement
from ssi_tdt_ros.runtime.session import Answer, Target
from ssi_tdt_ros.tracking import Box

UNKNOWN_VARIANCE = 1e6  # of the orientation: the target is a point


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


def xyz(kind: Any, values: Any) -> Any:
    return kind(**dict(zip("xyz", map(float, values), strict=True)))


class Outputs:
    def __init__(self, node: Any, tracked_frame: str) -> None:
        self._track = node.create_publisher(Track, "~/track", 10)
        self._tracks = node.create_publisher(TrackArray, "~/tracks", 10)
        self._repeated = node.create_publisher(Bool, "~/picture_repeated", 1)
        self._confidence = node.create_publisher(Float32, "~/confidence", 1)
        self._detections = node.create_publisher(Detection2DArray, "~/detections", 1)
        self._pose = node.create_publisher(PoseStamped, "~/pose", 1)
        self._odometry = node.create_publisher(Odometry, "~/odometry", 1)
        self._tracked_frame, self._filter = tracked_frame, MotionFilter()
        self._tf = node.create_publisher(TFMessage, "/tf", 100) if tracked_frame else None

    def publish_repeated(self, is_repeated: bool) -> None:
        self._repeated.publish(Bool(data=is_repeated))

    def publish(self, answer: Answer, placements: Mapping[int, Placement]) -> None:
        """The pose goes before the track, on which the follower acts."""
        chosen = answer.selected
        placement = placements[chosen.id] if chosen else Placement()
        header = Header(stamp=answer.header.stamp, frame_id=placement.frame)
        if placement.point is not None:
            pose = PoseStamped(header=header)
            pose.pose.position = xyz(Point, placement.point)
            self._pose.publish(pose)
        self._track.publish(_track(answer, chosen, placement))
        self._confidence.publish(Float32(data=chosen.estimate.confidence if chosen else 0.0))
        if chosen and placement.point is not None:
            self._publish_motion(chosen.id, placement, header)
        if self._tracks.get_subscription_count():
            tracks = [_track(answer, each, placements[each.id]) for each in answer.targets]
            selected = chosen.id if chosen else 0
            self._tracks.publish(TrackArray(header=answer.header, selected=selected, tracks=tracks))
        if self._detections.get_subscription_count():
            held = sorted((t for t in answer.targets if t.is_tracking), key=lambda t: t != chosen)
            found = [_detection(answer, each, placements[each.id]) for each in held]
            self._detections.publish(Detection2DArray(header=answer.header, detections=found))

    def _publish_motion(self, track_id: int, placement: Placement, header: Any) -> None:
        if self._tf is not None:
            transform = TransformStamped(header=header, child_frame_id=self._tracked_frame)
            transform.transform.translation = xyz(Vector3, placement.point)
            self._tf.publish(TFMessage(transforms=[transform]))
        if not self._odometry.get_subscription_count():
            return
        self._filter.update(track_id, placement, nanoseconds(header.stamp))
        # The target's frame is not turned against its parent, so the velocity holds in both.
        odometry = Odometry(header=header, child_frame_id=self._tracked_frame or header.frame_id)
        odometry.pose.pose.position = xyz(Point, self._filter.state[:3])
        odometry.twist.twist.linear = xyz(Vector3, self._filter.state[3:])
        for part, block in ((odometry.pose, slice(3)), (odometry.twist, slice(3, 6))):
            covariance = UNKNOWN_VARIANCE * np.eye(6)
            covariance[:3, :3] = self._filter.covariance[block, block]
            part.covariance = covariance.ravel()
        self._odometry.publish(odometry)


def _track(answer: Answer, target: Target | None, placement: Placement) -> Any:
    track = Track(header=answer.header)
    track.image_width, track.image_height = answer.size
    track.bearing, track.range = placement.location.bearing, placement.location.range
    if target is not None:
        track.id, track.label, estimate = target
        track.state, track.confidence = int(estimate.state), estimate.confidence
        track.x, track.y, track.width, track.height = map(float, estimate.box)
    return track


def _detection(answer: Answer, target: Target, placement: Placement) -> Any:
    detection = detection_message(target.estimate.box, target.estimate.confidence, target.label)
    detection.header, detection.id = answer.header, str(target.id)
    if placement.location.point is not None:
        detection.results[0].pose.pose.position = xyz(Point, placement.location.point)
    return detection

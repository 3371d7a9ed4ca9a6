"""The tracker node's answers as messages."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from itertools import starmap
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Quaternion, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Float32
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.encodings import encoding_of
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.interface.messages import Messages
from ssi_tdt_ros.msg import Track, TrackArray
from ssi_tdt_ros.runtime.options import PERSON
from ssi_tdt_ros.runtime.placing import MotionFilter, Placement
from ssi_tdt_ros.runtime.session import Answer
from ssi_tdt_ros.tracking import Box, Reason

UNKNOWN_VARIANCE = 1e6  # of the orientation: the target is a point


def image_message(image: Array, header: Any, encoding: str | None = None) -> Any:
    height, width = image.shape[:2]
    message = Image(header=header, height=height, width=width, step=image[:1].nbytes)
    message.encoding = encoding or encoding_of(image)
    # In place: on assignment rclpy would check the bytes one by one, or copy them.
    message.data.frombytes(np.ascontiguousarray(image).reshape(-1).view(np.uint8).data)
    return message


@cache
def message_type(name: str) -> Any:
    package, _, kind = name.rpartition("/")
    return getattr(import_module(package.replace("/", ".")), kind)


MESSAGES = Messages(lambda name: message_type(name)())


def xyz(kind: Any, values: Any) -> Any:
    return kind(**dict(zip("xyz", map(float, values), strict=True)))


class Outputs:
    def __init__(self, node: Any, tracked_frame: str) -> None:
        self._track = node.create_publisher(Track, "~/track", 10)
        self._tracks = node.create_publisher(TrackArray, "~/tracks", 10)
        self._offer = node.create_publisher(Track, "~/offer", 1)
        self._people = node.create_publisher(Detection2DArray, "~/people", 1)
        self._repeated = node.create_publisher(Bool, "~/picture_repeated", 1)
        self._samples = node.create_publisher(Image, "~/depth_samples", 1)
        self._confidence = node.create_publisher(Float32, "~/confidence", 1)
        self._detections = node.create_publisher(Detection2DArray, "~/detections", 1)
        self._pose = node.create_publisher(PoseStamped, "~/pose", 1)
        self._odometry = node.create_publisher(Odometry, "~/odometry", 1)
        self._tracked_frame, self._filter = tracked_frame, MotionFilter()
        self._tf = node.create_publisher(TFMessage, "/tf", 100) if tracked_frame else None

    def publish_repeated(self, is_repeated: bool) -> None:
        self._repeated.publish(Bool(data=is_repeated))

    def publish_depth(self, header: Any, samples: Callable[[], Array | None]) -> None:
        if self._samples.get_subscription_count() and (grid := samples()) is not None:
            self._samples.publish(image_message(grid, header, "32FC3"))

    def publish_people(self, header: Any, people: Callable[[], Array | None]) -> None:
        if self._people.get_subscription_count() and (rows := people()) is not None:
            found = [MESSAGES.detection(Box(*row[:4]), row[4], PERSON) for row in rows.tolist()]
            self._people.publish(Detection2DArray(header=header, detections=found))

    def publish(self, answer: Answer, placements: Mapping[int, Placement]) -> None:
        """The pose goes before the track, on which the follower acts."""
        chosen = answer.selected
        placement = placements[chosen.id] if chosen else Placement()
        if placement.point is not None:
            self._pose.publish(
                pose := MESSAGES.pose(answer.header, placement.frame, placement.point)
            )
        track = partial(MESSAGES.track, answer.header, answer.size)
        self._track.publish(track(chosen, placement.location))
        if chosen and chosen.estimate.reason is Reason.OFFERED:
            self._offer.publish(track(chosen, placement.location))
        if self._confidence.get_subscription_count():
            self._confidence.publish(Float32(data=chosen.estimate.confidence if chosen else 0.0))
        if chosen and placement.point is not None:
            self._publish_motion(chosen.id, placement, pose.header)
        located = [(each, placements[each.id].location) for each in answer.targets]
        if self._tracks.get_subscription_count():
            tracks, selected = list(starmap(track, located)), chosen.id if chosen else 0
            self._tracks.publish(TrackArray(header=answer.header, selected=selected, tracks=tracks))
        if self._detections.get_subscription_count():
            located.sort(key=lambda each: each[0] != chosen)
            self._detections.publish(MESSAGES.detections(answer.header, located))

    def _publish_motion(self, track_id: int, placement: Placement, header: Any) -> None:
        if self._tf is not None:
            transform = TransformStamped(header=header, child_frame_id=self._tracked_frame)
            transform.transform.translation = xyz(Vector3, placement.point)
            turn = Rotation.from_matrix(placement.facing).as_quat().tolist()
            transform.transform.rotation = Quaternion(**dict(zip("xyzw", turn, strict=True)))
            self._tf.publish(TFMessage(transforms=[transform]))
        if not self._odometry.get_subscription_count():
            return
        self._filter.update(track_id, placement, nanoseconds(header.stamp))
        # The twist's frame is at the target and not turned, so the velocity holds in both.
        odometry = Odometry(header=header, child_frame_id=f"{header.frame_id}_at_target")
        odometry.pose.pose.position = xyz(Point, self._filter.state[:3])
        odometry.twist.twist.linear = xyz(Vector3, self._filter.state[3:])
        for part, block in ((odometry.pose, slice(3)), (odometry.twist, slice(3, 6))):
            covariance = UNKNOWN_VARIANCE * np.eye(6)
            covariance[:3, :3] = self._filter.covariance[block, block]
            part.covariance = covariance.ravel()
        self._odometry.publish(odometry)

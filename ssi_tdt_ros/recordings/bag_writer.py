"""New mcap bags of the tracker's outputs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.recordings.message_types import DETECTIONS, TRACK, ros2_types
from ssi_tdt_ros.recordings.outputs import finished
from ssi_tdt_ros.tracking import Estimate, State

_TRACK_ID = 1


class BagWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[str, Connection] = {}

    def write(self, topic: str, kind: str, time: int, payload: bytes | memoryview) -> None:
        if topic not in self._connections:
            connection = self._writer.add_connection(topic, kind, typestore=ros2_types())
            self._connections[topic] = connection
        self._writer.write(self._connections[topic], time, payload)

    def write_estimate(self, frame: Frame, estimate: Estimate) -> None:
        """What the node would have published, at the time that the frame was recorded."""
        stamp = _new("builtin_interfaces/Time", *divmod(frame.stamp, NANOSECONDS))
        header = _new("std_msgs/Header", stamp, frame.frame_id)
        height, width = frame.image.shape[:2]
        answer = (int(estimate.state), estimate.confidence, *estimate.box)
        track = _new(TRACK, header, _TRACK_ID, "", *answer, width, height, math.nan, math.nan)
        found = [_detection(header, estimate)] if estimate.state == State.TRACKING else []
        time = frame.stamp if frame.recorded is None else frame.recorded
        for topic, kind, message in (
            ("/tracker/track", TRACK, track),
            ("/tracker/detections", DETECTIONS, _new(DETECTIONS, header, found)),
        ):
            self.write(topic, kind, time, ros2_types().serialize_cdr(message, kind))


@contextmanager
def new_bag(path: Path) -> Iterator[BagWriter]:
    if path.exists():
        raise InputError(f"{path} already exists; a bag is written to a new folder")
    with finished(path) as draft:
        # Version 9 changes how QoS is stored, which older distributions do not read.
        writer = Writer(draft, version=8, storage_plugin=StoragePlugin.MCAP)
        with writer:
            yield BagWriter(writer)


def _new(name: str, *fields: Any) -> Any:
    kind: Any = ros2_types().types[name if "/msg/" in name else name.replace("/", "/msg/")]
    return kind(*fields)


def _detection(header: Any, estimate: Estimate) -> Any:
    x, y, w, h = estimate.box
    centre = _new("vision_msgs/Pose2D", _new("vision_msgs/Point2D", x + w / 2, y + h / 2), 0.0)
    origin = _new("geometry_msgs/Point", 0.0, 0.0, 0.0)
    pose = _new("geometry_msgs/Pose", origin, _new("geometry_msgs/Quaternion", 0.0, 0.0, 0.0, 1.0))
    result = _new(
        "vision_msgs/ObjectHypothesisWithPose",
        _new("vision_msgs/ObjectHypothesis", "", estimate.confidence),
        _new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36)),
    )
    box = _new("vision_msgs/BoundingBox2D", centre, w, h)
    return _new("vision_msgs/Detection2D", header, [result], box, str(_TRACK_ID))

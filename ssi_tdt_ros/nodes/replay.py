"""A recording as a camera."""

import time
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.messages import DETECTIONS, POSE, TRACK
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.client import ANSWER_SECONDS, InitClient, spin_for, spin_until
from ssi_tdt_ros.nodes.companions import ORDER_SECONDS, Companions, names_of
from ssi_tdt_ros.nodes.outputs import MESSAGES, image_message, message_type
from ssi_tdt_ros.recordings.detections import Detected
from ssi_tdt_ros.recordings.frames import Frame, Recording, readable
from ssi_tdt_ros.tracking import Box

if TYPE_CHECKING:
    from ssi_tdt_ros.recordings.bag_writer import BagWriter

SETTLE_SECONDS = 0.5  # the other side of a match can learn of it later than we do
TRACKER_GRACE_SECONDS = 5.0  # a viewer that subscribes first must not start the replay
_RECORDED = {
    "track": TRACK,
    "detections": DETECTIONS,
    "confidence": "std_msgs/msg/Float32",
    "pose": POSE,
}


class Replay:
    def __init__(
        self,
        node: Any,
        executor: Any,
        tracker: str,
        clock: bool,
        bag: "BagWriter | None",
        recording: Recording,
    ) -> None:
        self._node, self._executor, self._bag = node, executor, bag
        self._track_topic = node.resolve_topic_name(f"{tracker}/track")
        self._answered: int | None = None
        self._bag_time = self._track_id = 0
        node.create_subscription(Track, self._track_topic, self._on_track, 100)
        for name, kind in _RECORDED.items() if bag else ():
            topic = node.resolve_topic_name(f"{tracker}/{name}")
            node.create_subscription(
                message_type(kind), topic, partial(self._record, topic, kind), 100
            )
        self._init = InitClient(node, executor, tracker)
        self._clock = node.create_publisher(Clock, "/clock", 10) if clock else None
        self._images = node.create_publisher(Image, "image", 10)
        self._companions = Companions(node, executor, recording)
        self._trackers: set[tuple[str, str]] = set()
        if isinstance(recording, Detected):
            self._detector = node.create_publisher(Detection2DArray, "detections", 100)

    def play(
        self,
        frames: Iterable[Frame],
        box: Box | None,
        lockstep: bool,
        rate: float,
        wait: float,
        started: bool,
    ) -> int:
        """Returns how many frames were published."""
        began, count, stamp, has_tracker = 0.0, 0, None, False
        try:
            for frame in readable(frames):
                message = image_message(frame.image, MESSAGES.header(frame.stamp, frame.frame_id))
                if count == 0:
                    has_tracker = self._await_subscriber(
                        bool(lockstep or box or started or self._bag), wait
                    )
                due = began + frame.seconds / rate
                if count and not lockstep:
                    self._executor.spin_once(timeout_sec=0)
                    spin_for(self._executor, due - time.monotonic())
                if count:
                    self._publish_offers(frame, lockstep)
                self._companions.publish(frame, self._trackers, lockstep or not count)
                self._publish(frame, message)
                stamp = frame.stamp
                if lockstep or (count == 0 and has_tracker):
                    self._await_answer(frame)
                if count == 0:
                    if box is not None:
                        self._init.start(box, frame.stamp)
                    elif started and not self._track_id:
                        raise InputError("the tracker has started no track; its log says why")
                    self._publish_offers(frame, lockstep)
                    began = time.monotonic() - frame.seconds / rate
                count += 1
        except InputError:
            spin_for(self._executor, SETTLE_SECONDS if count else 0)
            raise
        spin_until(self._executor, lambda: self._answered == stamp, SETTLE_SECONDS)
        spin_for(self._executor, SETTLE_SECONDS / 2)
        return count

    def _publish(self, frame: Frame, message: Any) -> None:
        self._answered = None
        self._bag_time = frame.stamp if frame.recorded is None else frame.recorded
        if self._clock is not None:
            self._clock.publish(Clock(clock=message.header.stamp))
        self._images.publish(message)

    def _publish_offers(self, frame: Frame, lockstep: bool) -> None:
        for stamp, rows in frame.offers:
            header = MESSAGES.header(stamp or 0, frame.frame_id)
            found = [MESSAGES.detection(Box(*box), score) for *box, score in rows.tolist()]
            self._detector.publish(Detection2DArray(header=header, detections=found))
            if lockstep:
                spin_for(self._executor, ORDER_SECONDS)

    def _await_subscriber(self, needs_tracker: bool, wait: float) -> bool:
        """Whether the tracker is among the subscribers."""
        topic, node = self._images.topic_name, self._node

        def tracker_listens() -> bool:
            self._trackers = names_of(node.get_publishers_info_by_topic(self._track_topic))
            listeners = names_of(node.get_subscriptions_info_by_topic(topic))
            return bool(self._trackers & listeners and self._images.get_subscription_count())

        node.get_logger().info(f"waiting for a subscriber on {topic}")
        grace_ends = time.monotonic() + min(TRACKER_GRACE_SECONDS, wait / 2)

        def ready() -> bool:
            anyone_will_do = not needs_tracker and time.monotonic() > grace_ends
            return tracker_listens() or (
                anyone_will_do and self._images.get_subscription_count() > 0
            )

        if not spin_until(self._executor, ready, wait):
            who = f"a tracker that publishes {self._track_topic}" if needs_tracker else "anything"
            raise InputError(f"waited {wait:g} s in vain for {who} to subscribe to {topic}")
        spin_for(self._executor, SETTLE_SECONDS)
        return tracker_listens()

    def _await_answer(self, frame: Frame) -> None:
        if not spin_until(self._executor, lambda: self._answered == frame.stamp, ANSWER_SECONDS):
            raise InputError(
                f"no answer to frame {frame.index} on {self._track_topic} in {ANSWER_SECONDS:g} s"
            )

    def _on_track(self, track: Any) -> None:
        self._answered, self._track_id = nanoseconds(track.header.stamp), track.id

    def _record(self, topic: str, type_name: str, message: Any) -> None:
        if self._bag is not None:
            self._bag.write(topic, type_name, self._bag_time, serialize_message(message))

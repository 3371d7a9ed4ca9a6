"""The tracker node: it converts messages and calls plain objects."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.camera.detections import rows_of
from ssi_tdt_ros.camera.images import decode_image, image_size
from ssi_tdt_ros.camera.locator import Location, Locator
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.nodes.outputs import Outputs
from ssi_tdt_ros.nodes.parameters import Parameters
from ssi_tdt_ros.nodes.subscriptions import MatchedSubscription, image_source, steady_timer
from ssi_tdt_ros.runtime.health import Health, Level
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.session import Answer, Session
from ssi_tdt_ros.srv import InitTrack
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.drawing import annotate
from ssi_tdt_ros.tracking.estimate import parse_box

WATCH_SECONDS = 0.1
DIAGNOSE_SECONDS = 1.0
LOG_THROTTLE_SECONDS = 5.0


class TrackerNode:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._initial_box = _initial_box(node)
        settings = Parameters(node, Settings, read_only=True).value
        self._options = Parameters(node, TrackerOptions)
        options = self._options.value
        self._session = Session(settings, options.history_megabytes * 1_000_000)
        self._locator = Locator()
        self._health = Health(time.monotonic())
        self._outputs = Outputs(node)
        self._last_watch = self._ros_now()
        self._location = Location()

        folder, _, name = node.resolve_topic_name("image").rpartition("/")
        self._named_rectified = "rect" in name
        info_topic = node.resolve_topic_name("camera_info")
        if info_topic == node.resolve_topic_name("camera_info", only_expand=True):
            info_topic = f"{folder}/camera_info"
        depth_source = image_source(node, "depth", options.depth_transport)
        source = image_source(node, "image", options.image_transport)
        self._info = MatchedSubscription(node, CameraInfo, info_topic, self._on_info)
        self._depth = MatchedSubscription(
            node, *depth_source, self._locator.add_depth, options.image_reliability
        )
        self._detections = MatchedSubscription(
            node,
            Detection2DArray,
            node.resolve_topic_name("detections"),
            self._on_detections,
            depth=10,
        )
        self._images = MatchedSubscription(node, *source, self._on_image, options.image_reliability)
        node.create_service(InitTrack, "~/init", self._on_init)
        node.create_service(InitTrack, "~/correct", self._on_correct)
        self._idle = node.create_guard_condition(self._catch_up)
        node.create_service(Trigger, "~/stop", self._on_stop)
        steady_timer(node, WATCH_SECONDS, self._watch)
        steady_timer(node, DIAGNOSE_SECONDS, self._diagnose)
        node.get_logger().info(f"listening on {self._images.topic}")

    def _on_info(self, info: Any) -> None:
        self._locator.info = info

    def _on_image(self, message: Any) -> None:
        arrival, options = time.monotonic(), self._options.value
        try:
            depth = None
            if self._session.state_name != "IDLE" or self._initial_box:
                size = image_size(message)
                depth = self._locator.depth_for(message.header, size, options.max_depth_age)
            answer = self._session.process(
                message, time.monotonic_ns(), options.lost_timeout, depth
            )
        except InputError as error:
            self._complain(f"skipped an image: {error}")
            return
        if self._initial_box is not None:
            answer = self._start_initial(self._initial_box)
        self._location = self._locate(answer)
        self._outputs.publish_track(answer, self._location)
        self._health.frame(
            nanoseconds(message.header.stamp), arrival, time.monotonic(), self._ros_now()
        )
        self._outputs.publish_others(answer, self._location)
        if self._outputs.wants_picture:
            with suppress(InputError):  # only while IDLE is a frame not yet known to decode
                image = decode_image(message) if answer.image is None else answer.image
                self._outputs.publish_picture(
                    annotate(image, answer.estimate, answer.label), answer.header
                )

    def _on_detections(self, message: Any) -> None:
        try:
            self._session.offer(rows_of(message), nanoseconds(message.header.stamp))
        except InputError as error:
            self._complain(f"skipped detections: {error}")

    def _catch_up(self) -> None:
        """In small steps, between which the executor serves the live frames."""
        self._session.catch_up()
        if self._session.is_behind:
            self._idle.trigger()

    def _start_initial(self, box: Box) -> Answer:
        self._initial_box = None
        try:
            self._session.start(box)
        except InputError as error:
            self._complain(f"initial_box: {error}")
        return self._session.answer()

    def _locate(self, answer: Answer) -> Location:
        self._health.range_problem = ""
        if answer.estimate is None or not answer.is_tracking:
            return Location()
        options = self._options.value
        geometry = options.image_geometry
        location = self._locator.locate(
            answer.estimate.box,
            answer.size,
            rectified=self._named_rectified if geometry == "auto" else geometry == "rectified",
            target_height=options.target_height,
            depth=answer.estimate.depth,
            partly_hidden=answer.estimate.partly_hidden,
        )
        if self._locator.has_depth or options.target_height:  # otherwise none is expected
            self._health.range_problem = location.problem
        return location

    def _on_init(self, request: Any, response: Any) -> Any:
        box = request.x, request.y, request.width, request.height
        image = request.image if len(request.image.data) else None
        try:
            response.id = self._session.start(box, request.label, nanoseconds(request.stamp), image)
        except InputError as error:
            response.message = str(error)
            self._complain(f"refused an init: {error}")
        else:
            self._initial_box = None
            response.success, response.message = True, f"started track {response.id}"
            self._idle.trigger()
        return response

    def _on_correct(self, request: Any, response: Any) -> Any:
        box = request.x, request.y, request.width, request.height
        image = request.image if len(request.image.data) else None
        try:
            response.id = self._session.correct(box, nanoseconds(request.stamp), image)
        except InputError as error:
            response.message = str(error)
            self._complain(f"refused a correction: {error}")
        else:
            response.success, response.message = True, f"corrected track {response.id}"
            self._idle.trigger()
        return response

    def _on_stop(self, _: Any, response: Any) -> Any:
        self._initial_box = None
        response.success = True
        response.message = "ended the track" if self._session.stop() else "there was no track"
        return response

    def _watch(self) -> None:
        options, now = self._options.value, self._ros_now()
        self._images.match(options.image_reliability)
        self._depth.match(options.image_reliability)
        self._info.match()
        self._detections.match()
        # Simulated time leaps from zero at the first /clock; no time has passed then.
        seconds = (now - self._last_watch) / NANOSECONDS if self._last_watch else 0.0
        self._last_watch = now
        if lost := self._session.wait(seconds, options.frame_timeout, options.lost_timeout):
            self._outputs.publish_track(lost, Location())
            self._outputs.publish_others(lost, Location())

    def _diagnose(self) -> None:
        now, state, topic = time.monotonic(), self._session.state_name, self._images.topic
        timeout = self._options.value.frame_timeout
        level, text = self._health.summary(now, topic, timeout, state, self._ros_now() == 0)
        values = {
            "state": state,
            **self._health.values(now),
            "range_problem": self._location.problem,
        }
        self._outputs.publish_health(level, text, topic, values)
        if level == Level.ERROR:
            self._node.get_logger().error(text, throttle_duration_sec=6 * LOG_THROTTLE_SECONDS)

    def _complain(self, text: str) -> None:
        self._health.input_error(text, time.monotonic())
        self._node.get_logger().warning(text, throttle_duration_sec=LOG_THROTTLE_SECONDS)

    def _ros_now(self) -> int:
        return int(self._node.get_clock().now().nanoseconds)


def _initial_box(node: Any) -> Box | None:
    descriptor = ParameterDescriptor(
        description='[x, y, width, height] or "x,y,w,h": starts a track on the first frame',
        read_only=True,
        dynamic_typing=True,
    )
    value = node.declare_parameter("initial_box", "", descriptor).value
    if value is None or value == "":
        return None
    try:
        is_list = hasattr(value, "__len__") and not isinstance(value, str)
        return parse_box(",".join(map(str, value)) if is_list else str(value))
    except InputError as error:
        raise InputError(f"initial_box: {error}") from error


@contextmanager
def serve(node: Any) -> Iterator[TrackerNode]:
    yield TrackerNode(node)

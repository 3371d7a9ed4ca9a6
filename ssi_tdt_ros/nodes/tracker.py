"""The tracker node: it converts messages and calls plain objects."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterDescriptor
from sensor_msgs.msg import CameraInfo, LaserScan
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.camera.detections import rows_of
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.nodes.diagnostics import DIAGNOSE_SECONDS, LOG_THROTTLE_SECONDS, Diagnostics
from ssi_tdt_ros.nodes.lifecycle import Lifecycle
from ssi_tdt_ros.nodes.outputs import Outputs
from ssi_tdt_ros.nodes.parameters import Parameters, check_given
from ssi_tdt_ros.nodes.requests import Requests
from ssi_tdt_ros.nodes.subscriptions import MatchedSubscription, image_source, steady_timer
from ssi_tdt_ros.nodes.transforms import Listener
from ssi_tdt_ros.nodes.views import Views
from ssi_tdt_ros.runtime.health import Camera, Health, Level
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.sensing import Sensing
from ssi_tdt_ros.runtime.session import Answer, Session
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.estimate import box_in

WATCH_SECONDS = 0.1
QUEUED = 10  # detections, and odometry


class TrackerNode:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._initial_box = _initial_box(node)
        settings = Parameters(node, Settings, read_only=True).value
        self._options = Parameters(node, TrackerOptions)
        check_given(node)
        options = self._options.value
        self._session = Session(settings, options.history_megabytes * 1_000_000, self.fail)
        if options.recall:
            if self._initial_box:
                raise InputError("both recall and initial_box are set; give one of them")
            self._session.recall(options.recall)
        self._sensing = Sensing(node.resolve_topic_name("image"))
        self._placer = self._sensing.placer
        self._health, self._diagnostics = Health(time.monotonic()), Diagnostics(node)
        self._outputs, self._views = Outputs(node, options.tracked_frame), Views(node)
        self._requests = Requests(node, self._session, self._views, self._complain)
        self._inputs: list[MatchedSubscription] = []  # the images last; none unless active
        self._last_watch, self._range_problem = self._ros_now(), ""
        self._listener = Listener(node, self._placer.transforms)
        if options.target_frame or options.target_height:
            self._listener.hear_moving()
        steady_timer(node, WATCH_SECONDS, self._watch)
        steady_timer(node, DIAGNOSE_SECONDS, self._diagnose)
        self._lifecycle = Lifecycle(node, self._switch, self._session.clear)
        if options.autostart:
            self._lifecycle.start()

    def fail(self, cause: str) -> None:
        self._health.fault(cause, time.monotonic())
        self._node.get_logger().error(cause, throttle_duration_sec=LOG_THROTTLE_SECONDS)

    def _switch(self, is_active: bool) -> None:
        was_active, self._requests.is_open = self._requests.is_open, is_active
        while self._inputs:
            self._inputs.pop().close()
        if is_active:
            self._subscribe()
        elif was_active and (lost := self._session.interrupt()):
            self._publish(lost)

    def _subscribe(self) -> None:
        """What goes with an image comes first: the executor serves subscriptions in this order."""
        node, options = self._node, self._options.value
        info = node.resolve_topic_name("camera_info")
        if info == node.resolve_topic_name("camera_info", only_expand=True):
            info = f"{node.resolve_topic_name('image').rpartition('/')[0]}/camera_info"

        def reliability() -> str:
            return self._options.value.image_reliability

        depth = image_source(node, "depth", options.depth_transport)
        images = image_source(node, "image", options.image_transport)
        detections = Detection2DArray, node.resolve_topic_name("detections")
        odometry = Odometry, node.resolve_topic_name("odom")
        add = self._inputs.append  # one by one, so that those before a failure can be closed
        add(MatchedSubscription(node, CameraInfo, info, self._on_info))
        add(MatchedSubscription(node, *depth, self._on_depth, reliability))
        add(MatchedSubscription(node, LaserScan, node.resolve_topic_name("scan"), self._on_scan))
        add(MatchedSubscription(node, *detections, self._on_detections, depth=QUEUED))
        add(MatchedSubscription(node, *odometry, self._sensing.egomotion.add, depth=QUEUED))
        add(MatchedSubscription(node, *images, self._on_image, reliability))
        node.get_logger().info(f"listening on {images[1]}")

    def _on_info(self, info: Any) -> None:
        self._placer.locator.info = info
        self._health.camera_info(nanoseconds(info.header.stamp))

    def _on_depth(self, message: Any) -> None:
        self._placer.locator.add_depth(message, time.monotonic())

    def _on_scan(self, scan: Any) -> None:
        self._placer.scan = scan
        self._listener.hear_moving()

    def _on_detections(self, message: Any) -> None:
        try:
            self._session.offer(rows_of(message), nanoseconds(message.header.stamp))
        except InputError as error:
            self._complain(f"skipped detections: {error}")

    def _on_image(self, message: Any) -> None:
        arrival, options, number = time.monotonic(), self._options.value, self._inputs[-1].number
        initial = None if self._requests.has_been_told else self._initial_box
        try:
            depth = move = None
            if initial or not self._session.is_idle:
                depth, move = self._sensing.beside(message, options, arrival)
            now = time.monotonic_ns()
            answer = self._session.process(message, now, options.lost_timeout, depth, move)
        except InputError as error:
            self._health.skipped(number)
            self._complain(f"skipped an image: {error}")
            return
        if initial is not None:
            answer = self._start_initial(initial)
        self._sensing.see(message, answer, depth)
        self._outputs.publish_repeated(self._sensing.is_repeated)
        samples = partial(self._sensing.depth_samples, answer.size, options)
        self._outputs.publish_depth(message.header, samples)
        self._publish(answer)
        stamp = nanoseconds(message.header.stamp)
        self._health.picture(self._sensing.is_repeated, arrival)
        self._health.frame(stamp, arrival, time.monotonic(), self._ros_now(), number)
        self._outputs.publish_people(message.header, self._session.people)
        self._views.publish_pictures(message, answer, options)

    def _start_initial(self, box: Box) -> Answer:
        self._initial_box = None
        try:
            self._session.start(box)
        except InputError as error:
            self._complain(f"initial_box: {error}")
        return self._session.answer()

    def _publish(self, answer: Answer) -> None:
        self._listener.take_waiting()
        placements = self._sensing.placements(answer, self._options.value)
        self._outputs.publish(answer, placements)
        self._views.publish_markers(answer, placements)
        chosen = placements[answer.selected.id] if answer.selected else None
        self._health.problem = chosen.problem if chosen else ""
        self._range_problem = chosen.location.problem if chosen else ""

    def _watch(self) -> None:
        options, now = self._options.value, self._ros_now()
        # Simulated time leaps from zero at the first /clock; no time has passed then.
        seconds = (now - self._last_watch) / NANOSECONDS if self._last_watch else 0.0
        self._last_watch = now
        for each in self._inputs:
            each.match()
        if self._inputs and (
            lost := self._session.wait(seconds, options.frame_timeout, options.lost_timeout)
        ):
            self._publish(lost)

    def _diagnose(self) -> None:
        if not self._inputs:
            self._diagnostics.publish(*self._lifecycle.inactive_status, "", {})
            return
        now, state, images = time.monotonic(), self._session.state_name, self._inputs[-1]
        camera, timeout = (
            Camera(images.topic, not images.is_reliable),
            self._options.value.frame_timeout,
        )
        level, text = self._health.summary(now, camera, timeout, state, self._ros_now() == 0)
        values = {
            "state": state,
            "reason": self._session.reason,
            "note": self._session.note_on(self._session.selected),
            **self._health.values(now),
            "range_problem": self._range_problem,
        }
        self._diagnostics.publish(level, text, images.topic, values)
        if level == Level.ERROR or "dropped" in text:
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
    return box_in(node.declare_parameter("initial_box", "", descriptor).value)


@contextmanager
def serve(node: Any) -> Iterator[TrackerNode]:
    yield TrackerNode(node)

"""The tracker node under a camera at 30 Hz, beside a subscriber that does nothing."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.harness.isolation import new_namespace, running
from ssi_tdt_ros.harness.timing.footage import DETECTION_EVERY, RATE, Footage, Timing, stamp_of
from ssi_tdt_ros.harness.timing.library import time_api
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.nodes.client import InitClient, spin_for, spin_until
from ssi_tdt_ros.nodes.entry import ros_node
from ssi_tdt_ros.nodes.outputs import MESSAGES, image_message
from ssi_tdt_ros.tracking import Box, Settings

CASES = ("raw", "jpeg", "depth", "detections", "two targets", "annotated")
IDLE = "idle subscriber"
START_UP_SECONDS, SETTLE_SECONDS = 60.0, 0.5


def time_node(footage: Footage, settings: Settings) -> Iterator[Timing]:
    yield Timing("API", "bgr at 30 Hz", footage.size, time_api(footage, settings, "bgr", True))
    for case in (IDLE, *CASES):
        ros_args = ["--ros-args", "-r", f"__ns:={new_namespace()}"]
        with ExitStack() as stack:
            process = stack.enter_context(started(case, settings, ros_args))
            camera = _Camera(*stack.enter_context(ros_node("camera", ros_args)), footage, case)
            yield Timing("node", case, footage.size, camera.film(process.pid))


def started(case: str, settings: Settings, ros_args: list[str]) -> AbstractContextManager[Any]:
    if case == IDLE:
        return running([sys.executable, "-m", "ssi_tdt_ros.harness.timing.idle", *ros_args])
    given = asdict(settings) | {"image_transport": "compressed" if case == "jpeg" else "raw"}
    options = [word for name, value in given.items() for word in ("-p", f"{name}:={value!r}")]
    command = [sys.executable, "-m", "ssi_tdt_ros.nodes.entry", "tracker", *ros_args, *options]
    return running(command, stderr=DEVNULL)


class _Camera:
    def __init__(self, node: Any, executor: Any, footage: Footage, case: str) -> None:
        self._node, self._executor, self._footage, self._case = node, executor, footage, case
        kind, topic = (CompressedImage, "image/compressed") if case == "jpeg" else (Image, "image")
        self._images = node.create_publisher(kind, topic, 5)
        self._depth = node.create_publisher(Image, "depth", 5)
        self._detections = node.create_publisher(Detection2DArray, "detections", 5)
        self._answers: list[Any] = []
        node.create_subscription(Track, "tracker/track", self._on_track, 100)
        if case == "annotated":
            node.create_subscription(Image, "tracker/image_annotated", lambda _: None, 1, raw=True)

    def film(self, pid: int) -> float:
        """That process's milliseconds for each frame that it answered."""
        executor, count = self._executor, self._footage.count
        if not spin_until(executor, self._images.get_subscription_count, START_UP_SECONDS):
            raise InputError(f"the node did not start for the case {self._case!r}")
        spin_for(executor, SETTLE_SECONDS)
        self._publish(0)
        spin_for(executor, SETTLE_SECONDS)
        if self._case != IDLE:
            self._await_first_answer()
            target, other = self._footage.first_boxes
            InitClient(self._node, executor, "tracker").start(target)
            if self._case == "two targets":
                InitClient(self._node, executor, "tracker", "add").start(other)
        self._answers.clear()
        before, began = _cpu_ms(pid), time.monotonic()
        for index in range(1, count):
            self._publish(index)
            spin_for(executor, max(began + index / RATE - time.monotonic(), 0.5 / RATE))
        return (_cpu_ms(pid) - before) / (len(self._answers) or count - 1)

    def _await_first_answer(self) -> None:
        """A busy node may miss the first frame, and would then refuse the box."""
        deadline = time.monotonic() + START_UP_SECONDS
        while not self._answers and time.monotonic() < deadline:
            self._publish(0)
            spin_for(self._executor, SETTLE_SECONDS)

    def _publish(self, index: int) -> None:
        footage, header = self._footage, MESSAGES.header(stamp_of(index), "camera")
        if self._case == "depth":
            self._depth.publish(image_message(footage.depth(index), header, "16UC1"))
        if self._case == "jpeg":
            message = CompressedImage(header=header, format="jpeg")
            message.data.frombytes(footage.message(index, "jpeg").data)
        else:
            message = image_message(footage.image(index), header)
        self._images.publish(message)
        if self._case == "detections" and index % DETECTION_EVERY == 0:
            rows = footage.detections(index).tolist()
            found = [MESSAGES.detection(Box(*box), score) for *box, score in rows]
            self._detections.publish(Detection2DArray(header=header, detections=found))

    def _on_track(self, track: Any) -> None:
        self._answers.append(track)


def _cpu_ms(pid: int) -> float:
    """Of all its threads."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e6

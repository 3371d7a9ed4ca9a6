"""The node under a 640×480 camera. Run with ./run exec python tools/soak.py

By default for 30 minutes at 30 Hz, with camera restarts and an init every 90 frames. With --steady,
for its latency and dropped frames on one undisturbed track.
"""

import argparse
import sys
import time
from itertools import cycle

from common import cv2, megabytes, np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from ssi_tdt_ros.msg import Track
from std_msgs.msg import Header

from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.harness.isolation import isolate, new_namespace, running
from ssi_tdt_ros.nodes.client import InitClient, spin_for, spin_until
from ssi_tdt_ros.nodes.entry import ros_node
from ssi_tdt_ros.nodes.outputs import image_message
from ssi_tdt_ros.scenes.clips import CLIPS
from ssi_tdt_ros.tracking import Box, Tracker

INIT_FRAMES, CAMERA_FRAMES = 90, 900


class Soak:
    def __init__(self, node, executor):
        self.node, self.executor = node, executor
        scene = [
            (cv2.resize(image, (640, 480)), Box(*np.multiply(label, (640 / 480, 480 / 270) * 2)))
            for image, label in CLIPS["walk"].frames()
        ]
        self.scene = scene + scene[-2:0:-1]
        self.boxes, self.delays, self.node_ms, self.newest = {}, [], [], None
        self.sent = self.calls = self.answered = self.accepted = 0
        self.client = InitClient(node, executor, "tracker")
        node.create_subscription(Track, "tracker/track", self.on_track, 100)
        node.create_subscription(DiagnosticArray, "/diagnostics", self.on_diagnostics, 10)

    def on_track(self, track):
        self.newest = nanoseconds(track.header.stamp)
        self.delays.append((self.node.get_clock().now().nanoseconds - self.newest) / 1e6)

    def on_diagnostics(self, message):
        self.node_ms += [
            float(p.value) for p in message.status[0].values if p.key == "processing_ms"
        ]

    def film(self, frames, reliable, steady):
        """One life of a camera."""
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        camera = self.node.create_publisher(Image, "image", QoSProfile(depth=5, reliability=policy))
        spin_until(self.executor, camera.get_subscription_count, 30)
        spin_for(self.executor, 1)
        due, self.boxes = time.monotonic(), {}
        for index, (image, box) in zip(range(frames), cycle(self.scene)):
            message = image_message(image, Header())
            message.header.stamp = self.node.get_clock().now().to_msg()
            self.boxes[nanoseconds(message.header.stamp)] = box
            camera.publish(message)
            self.sent += 1
            due += 1 / arguments.rate
            spin_for(self.executor, max(due - time.monotonic(), 0.6 / arguments.rate))
            if index == 5 or (index % INIT_FRAMES == 5 and not steady):
                self.init(self.boxes.get(self.newest, box))
        self.node.destroy_publisher(camera)

    def init(self, box):
        self.calls += 1
        try:
            self.client.start(box, self.newest or 0)
            self.accepted += 1
        except InputError as error:
            print(error)
            self.answered -= "did not answer" in str(error) or "no tracker offers" in str(error)
        self.answered += 1

    def own_ms(self):
        """The tracker alone at the same pace: between frames, caches go cold."""
        tracker, times = Tracker(), []
        tracker.init(*self.scene[0])
        for image, _ in (self.scene * 3)[1:]:
            time.sleep(1 / arguments.rate)
            image, began = image.copy(), time.perf_counter()
            tracker.update(image)
            times.append(time.perf_counter() - began)
        return 1000 * np.mean(times)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=float, default=30)
parser.add_argument("--rate", type=float, default=30)
parser.add_argument("--steady", action="store_true")
arguments = parser.parse_args()
isolate()
ros_args = ["--ros-args", "-r", f"__ns:={new_namespace()}"]
command = [sys.executable, "-m", "ssi_tdt_ros.nodes.entry", "tracker", *ros_args]
with running(command) as process, ros_node("soak", ros_args) as handles:
    soak, memory, end = Soak(*handles), [], time.monotonic() + 60 * arguments.minutes
    while time.monotonic() < end:
        frames = (
            round(60 * arguments.rate * arguments.minutes) if arguments.steady else CAMERA_FRAMES
        )
        soak.film(frames, len(memory) % 2 == 0, arguments.steady)
        memory.append(megabytes(process.pid))
print(
    f"{soak.calls} calls, {soak.answered} answered, {soak.accepted} accepted; {len(memory)} cameras"
)
print(f"{soak.sent} frames sent, {len(soak.delays)} tracks received")
print(
    "node memory, MB, through the run:", *(f"{m:.0f}" for m in memory[:: max(1, len(memory) // 10)])
)
if arguments.steady:
    print(f"arrival to ~/track {np.nanmean(soak.node_ms[5:]):.2f} ms")
    print(f"the tracker alone {soak.own_ms():.2f} ms")
    print(f"camera to subscriber, median {np.median(soak.delays):.2f} ms")
settled = memory[len(memory) // 4 :]
sys.exit(soak.answered < soak.calls or max(settled) > 1.05 * settled[0])

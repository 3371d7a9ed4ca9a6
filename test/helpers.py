"""Generated frames, and the forms in which users bring them."""

import os
import struct
import subprocess
import sys
import zlib
from copy import deepcopy
from functools import cache
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from ssi_tdt_ros.evaluation.labels.truth import Truth
from ssi_tdt_ros.evaluation.scores import Run, overlap
from ssi_tdt_ros.evaluation.trials import Plan, evaluate
from ssi_tdt_ros.recordings.message_types import (
    CAMERA_INFO,
    DETECTIONS,
    MESSAGES,
    ODOMETRY,
    SCAN,
    TRANSFORMS,
    blank,
    ros2_types,
)
from ssi_tdt_ros.recordings.results import Result
from ssi_tdt_ros.scenes.clips import CLIPS
from ssi_tdt_ros.tracking import Box, Tracker

EPOCH = 1_700_000_000_123_456_789
COMMAND = [sys.executable, "-m", "ssi_tdt_ros.cli.main"]
MODELS = os.environ.get("SSI_TDT_MODELS", "")
needs_models = pytest.mark.skipif(
    not MODELS, reason="SSI_TDT_MODELS names no folder with the networks"
)
PRESETS = "default", "paper", pytest.param("person", marks=needs_models)
FOOTAGE = os.environ.get("SSI_TDT_FOOTAGE", "")
needs_footage = pytest.mark.skipif(
    not FOOTAGE, reason="SSI_TDT_FOOTAGE names no folder with sequences/ and crowds/"
)


@cache
def clip(name="walk", length=None, seed=0):
    images, labels = zip(*islice(CLIPS[name].frames(seed), length), strict=True)
    return images, labels


def stamp_of(index):
    return EPOCH + round(index * 1e9 / 30)


def box_text(box):
    return ",".join(map(str, box))


def iou(a, b):
    return overlap(np.array([a], float), np.array([b], float))[0]


def make_run(estimates, labels):
    boxes = np.array([[np.nan] * 4 if label is None else label for label in labels], float)
    results = [Result(i, i, estimate) for i, estimate in enumerate(estimates)]
    return Run(results, Truth(boxes, np.ones(len(boxes), bool), np.zeros(len(boxes), bool)))


def track(images, labels, settings=None, stamps=None):
    tracker, stamps = Tracker(settings), stamps or [None] * len(images)
    estimates = [tracker.init(images[0], labels[0], stamps[0])]
    estimates += map(tracker.update, images[1:], stamps[1:])
    return make_run(estimates, labels)


def ssi_tdt(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=180, check=False, **options
    )


def write_images(folder, images, name="{}.png"):
    folder.mkdir(parents=True)
    for index, image in enumerate(images, 1):
        cv2.imwrite(str(folder / name.format(index)), image)
    return folder


def write_sequence(folder, name="walk", length=24):
    images, labels = clip(name, length)
    write_images(folder / "img", images)
    rows = [[np.nan] * 4 if label is None else label for label in labels]
    np.savetxt(folder / "groundtruth_rect.txt", rows, delimiter=",")
    return folder


def header(stamp=0, frame_id="camera"):
    time = SimpleNamespace(sec=stamp // 10**9, nanosec=stamp % 10**9)
    return SimpleNamespace(stamp=time, frame_id=frame_id)


def raw(array, encoding="bgr8", stamp=0, *, padding=0, big=False, frame_id="camera", **changes):
    """The fields of a sensor_msgs/Image, for the code that works without ROS."""
    rows = array.astype(array.dtype.newbyteorder(">" if big else "<")).reshape(len(array), -1)
    rows = np.pad(
        np.ascontiguousarray(rows).view(np.uint8), ((0, 0), (0, padding)), constant_values=77
    )
    fields = {"height": array.shape[0], "width": array.shape[1], "step": rows.shape[1]}
    fields |= {"encoding": encoding, "is_bigendian": int(big), "data": rows.tobytes()}
    return SimpleNamespace(header=header(stamp, frame_id), **(fields | changes))


def compressed(array, suffix=".png", text="png", stamp=0, prefix=b""):
    data = prefix + cv2.imencode(suffix, array)[1].tobytes()
    return SimpleNamespace(header=header(stamp), format=text, data=data)


def png_header(width, height):
    """Of a 16-bit RGBA image, with no pixels."""
    fields = struct.pack(">I4sIIBB", 13, b"IHDR", width, height, 16, 6)
    return b"\x89PNG\r\n\x1a\n" + fields + bytes(11) + b"IEND"


def deflated(image):
    fields = struct.pack("<IIBII", *image.shape[:2], 0, image[0].nbytes, 4)
    return fields + b"bgr8" + zlib.compress(image.tobytes())


def rvl(depth):
    """The slow, literal encoder."""
    pixels, numbers, previous, nibbles = depth.ravel().tolist(), [], 0, []
    while pixels:
        zeros = next((i for i, value in enumerate(pixels) if value), len(pixels))
        end = next((i for i, value in enumerate(pixels) if i > zeros and not value), len(pixels))
        numbers += zeros, end - zeros
        for value in pixels[zeros:end]:
            numbers.append(2 * abs(value - previous) - (value < previous))
            previous = value
        pixels = pixels[end:]
    for number in numbers:
        digits = [int(digit) for digit in reversed(f"{number:o}")]
        nibbles += [digit | 8 for digit in digits[:-1]] + digits[-1:]
    text = "".join(f"{nibble:x}" for nibble in nibbles + [0] * (-len(nibbles) % 8))
    words = [int(text[i : i + 8], 16) for i in range(0, len(text), 8)]
    return struct.pack(f"<II{len(words)}I", *depth.shape[::-1], *words)


def write_detections(writer, by_arrival):
    """From the frame before which each arrives to its own frame and its rows."""
    connection = writer.add_connection("/det", DETECTIONS, typestore=ros2_types())
    for arrival, (index, rows) in by_arrival.items():
        message = blank(DETECTIONS)
        message.header = MESSAGES.header(stamp_of(index), "camera")
        message.detections = [MESSAGES.detection(Box(*box), score) for *box, score in rows]
        payload = ros2_types().serialize_cdr(message, DETECTIONS)
        writer.write(connection, stamp_of(arrival), payload)


def robot_messages(count, depth_topic="/depth/image", folder=""):
    """Everything is 3 m from a camera that is 1 m up; the robot drives at 0.6 m/s."""

    def link(parent, child, stamp, place, turn=(0, 0, 0, 1)):
        each, message = blank("geometry_msgs/msg/TransformStamped"), blank(TRANSFORMS)
        each.header, each.child_frame_id = MESSAGES.header(stamp, parent), child
        t, q = each.transform.translation, each.transform.rotation
        (t.x, t.y, t.z), (q.x, q.y, q.z, q.w) = place, turn
        message.transforms.append(each)
        return message

    yield "/tf_static", EPOCH, link("base_link", "camera", 0, (0, 0, 1), (-0.5, 0.5, -0.5, 0.5))
    for index in range(count):
        stamp, info, depth = stamp_of(index), blank(CAMERA_INFO), blank("sensor_msgs/msg/Image")
        info.header = depth.header = MESSAGES.header(stamp, "camera")
        info.width, info.height, info.k[:] = 480, 270, (400, 0, 239.5, 0, 400, 134.5, 0, 0, 1)
        depth.width, depth.height, depth.step, depth.encoding = 240, 135, 480, "16UC1"
        depth.data = np.full(240 * 135, 3000, np.uint16).view(np.uint8)
        yield "/tf", stamp, link("odom", "base_link", stamp, (0.02 * index, 0, 0))
        yield f"{folder}/camera_info", stamp + 9000, info  # just after their image
        yield depth_topic, stamp + 9000, depth


def lidar_messages(count):
    """Legs are 2.5 m from a robot that drives, and has no depth; its lidar faces backwards."""
    for topic, time, message in robot_messages(count):
        if topic == "/tf_static":
            lidar = deepcopy(message.transforms[0])
            lidar.child_frame_id, turn = "laser", lidar.transform.rotation
            turn.x, turn.y, turn.z, turn.w = 0, 0, 1, 0
            message.transforms.append(lidar)
        if topic.endswith(("static", "camera_info")):
            yield topic, time, message
    for index in range(count):
        stamp, scan, odometry = stamp_of(index), blank(SCAN), blank(ODOMETRY)
        scan.header, odometry.header = (MESSAGES.header(stamp, each) for each in ("laser", "odom"))
        scan.angle_increment, scan.range_max = np.pi / 180, 9.0
        scan.ranges = np.where(abs(np.arange(360) - 180) < 45, 2.5, 6).astype(np.float32)
        odometry.child_frame_id, odometry.pose.pose.position.x = "base_link", 0.02 * index
        yield "/front/scan", stamp, scan
        yield "/odom", stamp, odometry


def write_results(path, boxes, state="TRACKING"):
    rows = (f"{i},{i / 30:.9f},{box_text(box)},1,{state}\n" for i, box in enumerate(boxes))
    path.write_text("frame,stamp,x,y,w,h,confidence,state\n" + "".join(rows))
    return path


def earlier_run(sequence, file):
    ((_, runs),) = evaluate(Plan({}, earlier={"": file}, pictures=True), [sequence])
    return runs[""][0]


def write_bag(path, images, kind="mcap", topics=("/cam",), *, png=False, encoding="bgr8",
              stamped=True, compression=None, first=0, detections=None, more=()):  # fmt: skip
    store = get_typestore(Stores.ROS1_NOETIC if kind == "ros1" else Stores.ROS2_HUMBLE)
    if kind == "ros1":
        writer, serialize = rosbag1.Writer(path), store.serialize_ros1
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    else:
        plugin = rosbag2.StoragePlugin[kind.upper()]
        writer, serialize = (
            rosbag2.Writer(path, version=8, storage_plugin=plugin),
            store.serialize_cdr,
        )
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    name = f"sensor_msgs/msg/{'Compressed' if png else ''}Image"
    with writer:
        connections = [writer.add_connection(topic, name, typestore=store) for topic in topics]
        for index, image in enumerate(images, first):
            stamp = store.types["builtin_interfaces/msg/Time"](
                *divmod(stamp_of(index) * stamped, 10**9)
            )
            head = store.types["std_msgs/msg/Header"](
                *([0] if kind == "ros1" else []), stamp, "camera"
            )
            if png:
                message = store.types[name](head, "png", cv2.imencode(".png", image)[1].ravel())
            else:
                layout = (*image.shape[:2], encoding, 0, image[0].nbytes)
                message = store.types[name](head, *layout, image.ravel())
            for connection in connections:
                writer.write(connection, stamp_of(index) + 5000, serialize(message, name))
        if detections:
            write_detections(writer, detections)
        others = {}
        for topic, time, message in more:
            if topic not in others:
                others[topic] = writer.add_connection(
                    topic, message.__msgtype__, typestore=ros2_types()
                )
            writer.write(
                others[topic], time, ros2_types().serialize_cdr(message, message.__msgtype__)
            )
    return path

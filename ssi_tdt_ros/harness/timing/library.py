"""The Python API, and the decoder that the node and the bags share."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2

from ssi_tdt_ros.camera.images import pixels_of
from ssi_tdt_ros.harness.timing.footage import DETECTION_EVERY, RATE, Footage, Timing
from ssi_tdt_ros.tracking import Settings, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.group import update_together

# One of each kind that is read in its own way.
DECODED = ("rgb8", "bgra8", "mono8", "mono16", "rgb16", "yuyv", "nv12", "nv24", "bayer_rggb8",
           "bayer_rggb16", "jpeg")  # fmt: skip
CASES = ("bgr", "bgra", "depth", "detections", "two targets")


def time_library(footage: Footage, settings: Settings) -> Iterator[Timing]:
    for case in CASES:
        yield Timing("API", case, footage.size, time_api(footage, settings, case))
    for encoding in DECODED:
        yield Timing("decoder", encoding, footage.size, _time_decoder(footage, settings, encoding))


def time_api(footage: Footage, settings: Settings, case: str, is_paced: bool = False) -> float:
    """Paced as by a camera, the caches go cold between frames."""
    boxes = footage.first_boxes[: 1 + (case == "two targets")]
    trackers = [Tracker(settings) for _ in boxes]

    def prepare(index: int) -> Callable[[], object]:
        image, seconds = footage.image(index), index / RATE
        image = cv2.cvtColor(image, cv2.COLOR_BGR2BGRA) if case == "bgra" else image
        depth = footage.depth(index) if case == "depth" else None
        is_detected = case == "detections" and index % DETECTION_EVERY == 0
        rows = footage.detections(index) if is_detected else None
        time.sleep(is_paced / RATE)

        def step() -> None:
            picture = Picture.copy_of(image, depth)  # as the tracker does with a caller's arrays
            if index:
                for error in update_together(trackers, picture, seconds).values():
                    raise error  # a failed update is no timing
            else:
                for tracker, box in zip(trackers, boxes, strict=True):
                    tracker.init(picture, box, seconds)
            if rows is not None:
                trackers[0].offer(rows, seconds)

        return step

    return _mean_ms(prepare, footage.count)


def _time_decoder(footage: Footage, settings: Settings, encoding: str) -> float:
    tracker = Tracker(settings)

    def step(index: int, message: Any) -> None:
        picture = Picture.of(pixels_of(message))
        if index:
            tracker.update(picture)
        else:
            tracker.init(picture, footage.first_boxes[0])

    return _mean_ms(lambda i: partial(step, i, footage.message(i, encoding)), footage.count)


def _mean_ms(prepare: Callable[[int], Callable[[], object]], count: int) -> float:
    """Of the steps after the first, without their preparation."""
    seconds = []
    for step in map(prepare, range(count)):
        began = time.process_time()
        step()
        seconds.append(time.process_time() - began)
    return 1000 * sum(seconds[1:]) / (count - 1)

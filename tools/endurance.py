"""Time and memory over 100,000 frames, and time against the frame's size. usage: endurance.py"""

import time
from itertools import cycle, islice

from common import cv2, megabytes, np

from ssi_tdt_ros.scenes.clips import CLIPS
from ssi_tdt_ros.tracking import State, Tracker

images, labels = zip(*CLIPS["walk"].frames(), strict=True)


def started(size):
    frames = [cv2.resize(image, size) for image in images]
    tracker = Tracker()
    tracker.init(frames[0], scaled(size))
    return tracker, cycle(frames[1:] + frames[-2::-1])


def scaled(size):
    return np.array(labels[0]) * np.tile(np.divide(size, images[0].shape[1::-1]), 2)


def milliseconds(tracker, frames, count):
    """The mean over the frames that read TRACKING."""
    times = []
    for frame in islice(frames, count):
        began = time.perf_counter()
        if tracker.update(frame).state == State.TRACKING:
            times.append(time.perf_counter() - began)
    return 1000 * np.mean(times)


def by_turns(first, second):
    """So that the machine's own drift in speed falls on both."""
    return np.mean(
        [[milliseconds(*each, 178) for each in (first, second)] for _ in range(10)], axis=0
    )


small, large = by_turns(started((640, 480)), started((3840, 2160)))
print(f"640×480: {small:.2f} ms; 3840×2160: {large:.2f} ms; ratio {large / small:.2f}")
young, old = started((640, 480)), started((640, 480))
for each in (young, old):
    milliseconds(*each, 10_000)
print(f"memory after 10,000 frames: {megabytes():.1f} MB")
milliseconds(*old, 90_000)
print(f"memory after 100,000 frames: {megabytes():.1f} MB")
print("ms after 10,000 and after 100,000 frames: {:.2f}, {:.2f}".format(*by_turns(young, old)))

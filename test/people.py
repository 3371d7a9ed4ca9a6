"""Striped figures on a grey wall, with stand-ins for the networks; and people for the real ones."""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from helpers import FOOTAGE, needs_footage, needs_models
from ssi_tdt_ros.tracking import Box, Settings, Tracker
from ssi_tdt_ros.tracking.parts import Parts

_rng = np.random.default_rng(0)
WALL = cv2.resize(_rng.integers(60, 200, (30, 40), np.uint8), (400, 300))[..., None].repeat(3, 2)
RED, GREEN, BLUE = (30, 30, 220), (30, 200, 30), (220, 40, 30)


def box_at(x):
    return Box(x, 90, 44, 120)


def scene(*figures):
    """Each is a colour and an x; a third value gives it other stripes, as another side would."""
    image = WALL.copy()
    for colour, x, *side in figures:
        shades = np.random.default_rng(side or 0).uniform(0.45, 1, (8, 4, 1))
        image[90:210, x : x + 44] = np.kron(shades * colour, np.ones((15, 11, 1)))
    return image


class Networks:
    """A person is a blob of colour, and their embedding its hues."""

    def __init__(self):
        self.calls, self.is_blind = Counter(), False

    def detect(self, image):
        self.calls["detect"] += 1
        boxes = cv2.connectedComponentsWithStats(np.uint8(np.ptp(image, axis=2) > 50))[2][1:]
        boxes = boxes[(boxes[:, 3] > 1.5 * boxes[:, 2]) & (not self.is_blind), :4]
        return np.c_[boxes, np.full(len(boxes), 0.9)]

    def embed(self, crop):
        self.calls["embed"] += 1
        shares = np.bincount(crop[64:-64, 32:-32].argmax(axis=2).ravel(), minlength=256)
        return np.float32(shares / np.linalg.norm(shares))


def person_tracker(networks=None, on_note=print, **settings):
    networks = networks or Networks()
    parts = Parts(networks=lambda _: networks, on_note=on_note)
    return Tracker(Settings(preset="person", **settings), parts=parts)


def show(tracker, count, *figures):
    """They walk right at a pixel a frame."""
    frames = ([(colour, x + n, *side) for colour, x, *side in figures] for n in range(count))
    return [tracker.update(scene(*each)) for each in frames]


def following_red(networks=None, **settings):
    tracker = person_tracker(networks, **settings)
    tracker.init(scene((RED, 40), (GREEN, 200)), box_at(40))
    assert all(each.is_tracking for each in show(tracker, 30, (RED, 40), (GREEN, 200)))
    return tracker


def on_real_people(test):
    """The detector takes a painted figure for a person only now and then."""
    return needs_footage(needs_models(test))


def filmed(video, person, count):
    """A crowd's frames from the second on, and this person's labels."""
    folder = Path(FOOTAGE, "crowds", video)
    capture, rows = (
        cv2.VideoCapture(str(folder / "video.mp4")),
        np.loadtxt(folder / "gt.txt", delimiter=","),
    )
    labels = {row[0]: Box(*row[2:6]) for row in rows[rows[:, 1] == person].tolist()}
    images = [capture.read()[1] for _ in range(count + 1)][1:]
    return images, [labels.get(frame + 2) for frame in range(count)]


def operator(count):
    return filmed("ETH-Sunnyday", 5, count)


def strangers(count):
    return filmed("TUD-Campus", 0, count)[0]

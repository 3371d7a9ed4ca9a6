"""Who is in the newest frame, for a click and for the hand-over."""

import math

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.interface.pointing import detection_at
from ssi_tdt_ros.networks.people import load_person_networks
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.frame.camera import Camera
from ssi_tdt_ros.tracking.history import Past
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.people.sight import people_in

DETECTIONS_SERVE = 1.0  # seconds for which a click may choose among them
CLICKED_ABOVE = 0.4  # the score of a person on whom a click starts


class Bystanders:
    """By the person preset's detector, and by the robot's own."""

    def __init__(self, settings: Settings) -> None:
        is_person = settings.preset == "person"
        self._networks = load_person_networks(settings.models) if is_person else None
        self._detected: tuple[float, Array] = -math.inf, np.zeros((0, 5))
        self._listed = -math.inf

    def offer(self, rows: Array, seconds: float) -> None:
        self._detected = seconds, rows

    def at(self, frame: Past, x: float, y: float) -> Box | None:
        """A whole person comes first: the robot's detector may box their face or their bag."""
        people = self._people(frame)
        return detection_at(people[people[:, 4] > CLICKED_ABOVE], x, y) or (
            detection_at(self._detected[1], x, y) if self._is_served(frame) else None
        )

    def listed(self, frame: Past) -> Array | None:
        """Rows of x, y, w, h, score, a few times a second, unless the robot has a detector."""
        is_due = abs(frame.stamp - self._listed) > 0.9 * Parameters.look_interval
        if self._networks is None or self._is_served(frame) or not is_due:
            return None
        self._listed = frame.stamp
        return self._people(frame)

    def _is_served(self, frame: Past) -> bool:
        return abs(frame.stamp - self._detected[0]) < DETECTIONS_SERVE

    def _people(self, frame: Past) -> Array:
        if self._networks is None:
            return np.zeros((0, 5))
        levelled, _ = Camera(Parameters.light_memory).see(frame.load(), None, 0.0)
        return people_in(levelled, self._networks)

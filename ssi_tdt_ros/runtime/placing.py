"""A target's place in the frame that the robot asks for, and its motion there."""

import math
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.locator import Location, Locator
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.tracking import Estimate
from ssi_tdt_ros.tracking.timeline import Timeline

# Standard deviations, assumed and not calibrated. Shares are of the range.
LEAST_ERROR = 0.03  # metres
ACROSS_ERROR, DEPTH_ERROR, HEIGHT_ERROR = 0.015, 0.02, 0.08
ACCELERATION = 1.0  # metres a second, gained or lost in a second
FIRST_SPEED = 1.5  # metres a second
LONGEST_GAP = 1.0  # seconds, after which the filter starts again


class Placement(NamedTuple):
    location: Location = Location()  # in the optical frame
    frame: str = ""
    point: Array | None = None  # in `frame`
    covariance: Array | None = None
    problem: str = ""  # why there is no point, if one is expected


class Placer:
    def __init__(self, image_topic: str) -> None:
        self.locator, self.transforms = Locator(), Transforms()
        self._is_named_rectified = is_named_rectified(image_topic)

    def place(
        self, estimate: Estimate, header: Any, size: tuple[int, int], options: TrackerOptions
    ) -> Placement:
        if not estimate.is_tracking:
            return Placement()
        geometry = options.image_geometry
        location = self.locator.locate(
            estimate.box,
            size,
            rectified=self._is_named_rectified if geometry == "auto" else geometry == "rectified",
            target_height=options.target_height,
            depth=estimate.depth,
            partly_hidden=estimate.partly_hidden,
        )
        if location.point is None:
            is_expected = self.locator.has_depth or options.target_height or options.target_frame
            return Placement(location, problem=f"no range: {location.problem}" * bool(is_expected))
        point = np.array(location.point)
        covariance = _covariance(point, DEPTH_ERROR if estimate.depth else HEIGHT_ERROR)
        if not options.target_frame:
            return Placement(location, header.frame_id, point, covariance)
        try:
            stamp = nanoseconds(header.stamp)
            matrix, _ = self.transforms.of_camera(options.target_frame, header.frame_id, stamp)
        except InputError as error:
            return Placement(location, problem=f"no pose: {error}")
        turn = matrix[:3, :3]
        point, covariance = turn @ point + matrix[:3, 3], turn @ covariance @ turn.T
        return Placement(location, options.target_frame, point, covariance)


def is_named_rectified(topic: str) -> bool:
    """By any word of it; "direct" and "unrectified" are other words."""
    words = "".join(c if c.isalpha() else " " for c in topic.lower()).split()
    return any(word.startswith("rect") or word == "imagerect" for word in words)


def _covariance(point: Array, along: float) -> Array:
    distance = float(np.linalg.norm(point))
    ray = np.outer(point, point) / distance**2
    across, along = (math.hypot(LEAST_ERROR, share * distance) for share in (ACROSS_ERROR, along))
    covariance: Array = along**2 * ray + across**2 * (np.eye(3) - ray)
    return covariance


class MotionFilter:
    """A Kalman filter at constant velocity. The state is the place, then the velocity."""

    def __init__(self) -> None:
        self.state: Array = np.zeros(6)
        self.covariance: Array = np.eye(6)
        self._subject: object = None
        self._timeline, self._seconds = Timeline(), 0.0

    def update(self, track_id: int, placement: Placement, stamp: int) -> None:
        assert placement.point is not None and placement.covariance is not None
        seconds = self._timeline.advance(stamp, NANOSECONDS // 30)
        step, self._seconds = seconds - self._seconds, seconds
        subject, self._subject = self._subject, (track_id, placement.frame)
        if subject != self._subject or step > LONGEST_GAP:
            self.state = np.r_[placement.point, 0, 0, 0]
            self.covariance = FIRST_SPEED**2 * np.eye(6)
            self.covariance[:3, :3] = placement.covariance
            return
        motion = np.kron([[1, step], [0, 1]], np.eye(3))
        noise = np.kron([[step**3 / 3, step**2 / 2], [step**2 / 2, step]], np.eye(3))
        state = motion @ self.state
        covariance = motion @ self.covariance @ motion.T + ACCELERATION**2 * noise
        gain = np.linalg.solve(covariance[:3, :3] + placement.covariance, covariance[:3]).T
        self.state = state + gain @ (placement.point - state[:3])
        covariance = covariance - gain @ covariance[:3]
        self.covariance = (covariance + covariance.T) / 2

"""A target's place in the frame that the robot asks for, and its motion there."""

import math
from collections.abc import Container
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.locator import Location, Locator
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.mount import Mount, mount_of
from ssi_tdt_ros.camera.scans import beams_of
from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.ranging import Ranger
from ssi_tdt_ros.tracking import Estimate
from ssi_tdt_ros.tracking.timeline import Timeline

# Standard deviations, assumed and not calibrated. Shares are of the range.
LEAST_ERROR = 0.03  # metres
ACROSS_ERROR, DEPTH_ERROR, HEIGHT_ERROR = 0.015, 0.02, 0.08
ACCELERATION = 1.0  # metres a second, gained or lost in a second
FIRST_SPEED = 1.5  # metres a second
LONGEST_GAP = 1.0  # seconds, after which the filter starts again
SCAN_AGE = 0.5  # seconds: a slow lidar stamps a turn at its start
_NO_SCAN = "the scan is stale or malformed, or TF does not join it to the camera"
_NO_LEGS = "the scan shows nothing where the target should stand"


class Placement(NamedTuple):
    location: Location = Location()  # in the optical frame
    frame: str = ""
    point: Array | None = None  # in `frame`
    covariance: Array | None = None
    facing: Array | None = None  # 3 × 3, upright, with x away from the camera
    problem: str = ""  # why there is no point, if one is expected


class Placer:
    def __init__(self, image_topic: str) -> None:
        self.locator, self.transforms = Locator(), Transforms()
        self.scan: Any = None  # the newest
        self._is_named_rectified = is_named_rectified(image_topic)
        self._rangers: dict[int, tuple[Ranger, int]] = {}  # by id, with the stamp that it last had

    def is_rectified(self, options: TrackerOptions) -> bool:
        geometry = options.image_geometry
        return self._is_named_rectified if geometry == "auto" else geometry == "rectified"

    def keep_only(self, ids: Container[int]) -> None:
        self._rangers = {each: self._rangers[each] for each in self._rangers if each in ids}

    def place(
        self,
        estimate: Estimate,
        header: Any,
        size: tuple[int, int],
        options: TrackerOptions,
        track_id: int = 1,
    ) -> Placement:
        if not estimate.is_tracking:
            return Placement()
        stamp, base = nanoseconds(header.stamp), self._base(header.frame_id, options)
        try:
            mount, doubt = self._mount(base, header.frame_id, stamp, options), ""
        except InputError as error:
            mount, doubt = Mount(), str(error)
        location = self.locator.locate(
            estimate.box,
            size,
            rectified=self.is_rectified(options),
            target_height=options.target_height,
            depth=estimate.depth,
            partly_hidden=estimate.partly_hidden,
            to_base=mount.to_base,
        )
        hits = None if doubt else self._hits(base, mount, stamp)
        location, error_share = self._ranged(location, estimate, hits, track_id, stamp)
        if location.point is None:
            has_source = self.locator.has_depth or options.target_height or self.scan
            is_expected = bool(has_source or options.target_frame)
            return Placement(location, problem=f"no range: {location.problem}" * is_expected)
        frame, matrix = options.target_frame or header.frame_id, mount.to_frame
        try:
            if doubt:
                raise InputError(doubt)
            if options.target_frame:
                matrix = self.transforms.lookup(frame, header.frame_id, stamp) @ matrix
        except InputError as error:
            return Placement(location, problem=f"no pose: {error}")
        point, turn = np.array(location.point), matrix[:3, :3]
        covariance = turn @ _covariance(point, error_share) @ turn.T
        facing = turn @ mount.to_base[:3, :3].T @ _facing(location)
        return Placement(location, frame, turn @ point + matrix[:3, 3], covariance, facing)

    def _base(self, camera: str, options: TrackerOptions) -> str:
        """Where the base is unknown, any frame above the camera's tells which way is up."""
        root = self.transforms.root_of(camera)
        return options.base_frame if self.transforms.root_of(options.base_frame) == root else root

    def _mount(self, base: str, camera: str, stamp: int, options: TrackerOptions) -> Mount:
        if base == camera.lstrip("/") != options.base_frame:
            return Mount(is_body=options.camera_axes == "body")
        return mount_of(self.transforms, base, camera, stamp, options.camera_axes)

    def _hits(self, base: str, mount: Mount, stamp: int) -> Array | None:
        """From the camera. With TF for only one of the two, their directions cannot be matched."""
        if (
            not self.scan
            or abs(nanoseconds(self.scan.header.stamp) - stamp) > SCAN_AGE * NANOSECONDS
        ):
            return None
        try:
            beams = beams_of(self.scan, self.transforms, base)
        except InputError:
            return None
        is_matched = beams.is_placed == mount.is_known
        return beams.hits - complex(*mount.to_base[:2, 3]) if is_matched else None

    def _ranged(
        self, location: Location, estimate: Estimate, hits: Array | None, track_id: int, stamp: int
    ) -> tuple[Location, float]:
        """With its error, as a share of the range."""
        if (sight := location.sight) is None:
            return location, 0.0
        ranger, last = self._rangers.get(track_id, (Ranger(), stamp))
        self._rangers[track_id] = ranger, stamp
        own = None if location.point is None else location.point[2] * abs(sight.ground)
        legs = None if hits is None else ranger.legs(sight, hits, own)
        measured = [each for each in (own if self.locator.has_depth else None, legs) if each]
        metres, error_share = None, HEIGHT_ERROR
        if measured:
            seconds = min(abs(stamp - last) / NANOSECONDS, LONGEST_GAP)
            metres, error_share = ranger.measured(sight, min(measured), seconds), DEPTH_ERROR
        elif own:
            metres = ranger.by_height(sight, own)
        elif not (self.locator.has_depth or self.scan or estimate.partly_hidden):
            metres = ranger.by_box(sight)
        if metres is not None:
            return replace(location, point=sight.point_at(metres), problem=""), error_share
        if self.scan and not self.locator.has_depth:
            location = replace(location, problem=_NO_SCAN if hits is None else _NO_LEGS)
        return location, error_share


def _facing(location: Location) -> Array:
    assert location.sight is not None
    way = location.sight.ground / abs(location.sight.ground)
    return np.array([[way.real, -way.imag, 0], [way.imag, way.real, 0], [0, 0, 1]])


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

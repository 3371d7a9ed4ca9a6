"""The follower's inputs, as messages, to its steering. Each takes the time on both clocks."""

import math
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.mount import Mount, mount_of
from ssi_tdt_ros.camera.scans import beams_of
from ssi_tdt_ros.camera.transforms import Transforms, UnconnectedError
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.following.aiming import Aim, aim_at
from ssi_tdt_ros.runtime.following.odometer import Place
from ssi_tdt_ros.runtime.following.steering import Steering
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.tracking import State

AWAITING_TF = "waiting for the transforms that may still come"


class Now(NamedTuple):
    steady: float  # seconds
    ros: int  # nanoseconds

    def of(self, header: Any) -> float:
        """When that was, on the steady clock."""
        stamp = nanoseconds(header.stamp)
        return self.steady - (self.ros - stamp) / NANOSECONDS * bool(stamp)


class Follower:
    def __init__(self) -> None:
        self.steering, self.transforms = Steering(), Transforms()
        self.pose: Any = None  # the tracker's newest
        self.awaits_transforms = False  # so nothing is assumed in place of a missing one
        self.note = ""  # what had to be assumed
        self.odometry: tuple[str, Place] | None = None  # its frame, and the base there

    def on_track(self, track: Any, options: FollowerOptions, now: Now) -> None:
        if track.state != State.TRACKING or not math.isfinite(track.range):
            self.pose = None
        aim = None
        if track.state == State.TRACKING or self.steering.is_pursuing:
            try:
                mount = self._mount(track.header, options)
                aim = aim_at(track, self.pose, mount, self.transforms, options.base_frame)
            except InputError as error:
                aim = Aim(math.nan, math.nan, str(error))
        self.steering.receive(track, now.steady, aim, now.of(track.header))

    def on_depth(self, samples: Array, header: Any, options: FollowerOptions, now: Now) -> None:
        surroundings = self.steering.surroundings
        try:
            if not samples.size:
                raise InputError("the tracker finds it frozen")
            surroundings.see_depth(samples, self._mount(header, options), now.of(header), options)
        except InputError as error:
            surroundings.refuse("depth", str(error), now.steady)

    def on_scan(self, scan: Any, options: FollowerOptions, now: Now) -> None:
        surroundings = self.steering.surroundings
        try:
            beams = beams_of(scan, self.transforms, options.base_frame)
            if self.awaits_transforms and not beams.is_placed:
                raise InputError(AWAITING_TF)
            surroundings.see_scan(beams, now.of(scan.header), options)
        except InputError as error:
            surroundings.refuse("the scan", str(error), now.steady)

    def on_odometry(self, odometry: Any, options: FollowerOptions, now: Now) -> None:
        at, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        heading = complex(q.w**2 + q.x**2 - q.y**2 - q.z**2, 2 * (q.w * q.z + q.x * q.y))
        is_fresh = abs(now.steady - (taken := now.of(odometry.header))) < options.track_timeout
        if is_fresh and heading and np.isfinite((at.x, at.y, heading)).all():
            place = Place(complex(at.x, at.y), heading / abs(heading))
            self.steering.odometer.report(place, taken)
            self.odometry = odometry.header.frame_id, place

    def path(self) -> list[complex]:
        """The way ahead, in the odometry's frame."""
        own, trail = self.steering.odometer.place, self.steering.trail.points
        return (
            [self.odometry[1].outward(own.inward(each)) for each in trail] if self.odometry else []
        )

    def _mount(self, header: Any, options: FollowerOptions) -> Mount:
        camera, stamp = header.frame_id, nanoseconds(header.stamp)
        try:
            mount = mount_of(
                self.transforms, options.base_frame, camera, stamp, options.camera_axes
            )
        except UnconnectedError as error:
            if self.awaits_transforms:
                raise InputError(AWAITING_TF) from error
            self.note = f"{error}; taking the camera to look forward"
            return Mount()
        self.note = f"{camera!r} is no optical frame; taking its x axis as the view" * mount.is_body
        return mount

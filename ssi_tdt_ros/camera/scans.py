"""A sensor_msgs/LaserScan as points around the base (REP 117)."""

from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.camera.transforms import Transforms, UnconnectedError
from ssi_tdt_ros.errors import InputError

MAX_BEAMS = 20_000


class Beams(NamedTuple):
    """On the ground, as complex numbers: x ahead of the base, and y to its left."""

    directions: Array  # of unit length
    ends: Array  # NaN where nothing came back
    is_placed: bool  # by TF; otherwise the lidar is taken to stand at the base and face forward

    @property
    def hits(self) -> Array:
        hits: Array = self.ends[~np.isnan(self.ends)]
        return hits


def beams_of(scan: Any, transforms: Transforms, base: str) -> Beams:
    if not 0 < len(scan.ranges) <= MAX_BEAMS:
        raise InputError(f"the scan has {len(scan.ranges)} beams; expected 1 to {MAX_BEAMS}")
    if not np.isfinite((scan.angle_min, scan.angle_increment, scan.range_min)).all():
        raise InputError("the scan's angles or its least range are not finite")
    try:
        matrix = transforms.lookup(base, scan.header.frame_id, nanoseconds(scan.header.stamp))
        is_placed = True
    except UnconnectedError:
        matrix, is_placed = np.eye(4), False
    ranges = np.array(scan.ranges, float)
    ranges[ranges == -np.inf] = scan.range_min  # too near to measure
    is_hit = (ranges >= scan.range_min) & (ranges > 0) & (ranges < (scan.range_max or np.inf))
    angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    x_axis, y_axis, _, origin = matrix[0] + 1j * matrix[1]
    directions = x_axis * np.cos(angles) + y_axis * np.sin(angles)
    return Beams(directions, origin + directions * np.where(is_hit, ranges, np.nan), is_placed)

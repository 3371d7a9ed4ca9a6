"""Where the target is for the base: its bearing, and its distance over the ground."""

import math
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.camera.lens import ASSUMED_HALF_VIEW
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.mount import OPTICAL_TO_BODY, Mount
from ssi_tdt_ros.camera.transforms import Transforms

POSE_SERVES = 0.3  # seconds between its stamp and the track's
AT_THE_SIDE = 0.2  # of the image: a box that reaches into this may leave by that side


class Aim(NamedTuple):
    bearing: float  # left positive
    distance: float  # NaN where there is no range
    problem: str = ""  # why the robot must stand
    side: float = 0.0  # 1 if its box is at the robot's left end of the picture, −1 at the right


def aim_at(track: Any, pose: Any, mount: Mount, transforms: Transforms, base: str) -> Aim:
    """`pose` is the newest of the tracker's, if any: a track does not tell the target's height."""
    if not mount.is_known:
        return straight_ahead(track)
    ray, stamp, side = _direction(track), nanoseconds(track.header.stamp), _side(track, mount)
    point = mount.to_base[:3, :3] @ ray
    if not (math.isfinite(track.range) and track.range > 0):
        return Aim(math.atan2(point[1], point[0]), math.nan, side=side)
    point = point * track.range + mount.to_base[:3, 3]
    if pose and abs(nanoseconds(pose.header.stamp) - stamp) < POSE_SERVES * NANOSECONDS:
        place = np.array([*(getattr(pose.pose.position, axis) for axis in "xyz"), 1])
        if pose.header.frame_id == track.header.frame_id:
            # The tracker may have read the frame's axes otherwise; its bearing tells how.
            readings = place, OPTICAL_TO_BODY.T @ place
            point = mount.to_base @ max(readings, key=lambda each: float(each[:3] @ ray))
        else:
            when = nanoseconds(pose.header.stamp)
            point = transforms.lookup(base, pose.header.frame_id, when) @ place
    return Aim(math.atan2(point[1], point[0]), math.hypot(*point[:2]), side=side)


def straight_ahead(track: Any) -> Aim:
    """For a camera that stands at the base and looks forward."""
    bearing = float(track.bearing)
    if not math.isfinite(bearing) and track.image_width:
        offset = 1 - (2 * track.x + track.width) / track.image_width
        bearing = math.atan(offset * math.tan(ASSUMED_HALF_VIEW))
    return Aim(bearing, float(track.range), side=_side(track, Mount()))


def _side(track: Any, mount: Mount) -> float:
    """A rolled camera has another edge of its picture to the left."""
    x_axis, y_axis = mount.to_base[2, :2].tolist()  # how far each points up
    if abs(y_axis) >= abs(x_axis):
        start, size, whole, sign = track.x, track.width, track.image_width, -y_axis
    else:
        start, size, whole, sign = track.y, track.height, track.image_height, x_axis
    margin = AT_THE_SIDE * whole
    return math.copysign(1, sign) * (float(start < margin) - float(start + size > whole - margin))


def _direction(track: Any) -> Any:
    """In the optical frame, as high as the box would be in a view of the usual width."""
    below = (2 * track.y + track.height - track.image_height) / max(track.image_width, 1)
    ray = np.array(
        [-math.tan(straight_ahead(track).bearing), below * math.tan(ASSUMED_HALF_VIEW), 1]
    )
    return ray / np.linalg.norm(ray)

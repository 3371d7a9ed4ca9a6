"""Where the target is for the base: its bearing, and its distance over the ground."""

import math
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.camera.lens import ASSUMED_HALF_VIEW
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.mount import OPTICAL_TO_BODY, Mount
from ssi_tdt_ros.camera.transforms import Transforms

POSE_SERVES = 0.3  # seconds between its stamp and the track's


class Aim(NamedTuple):
    bearing: float  # left positive
    distance: float  # NaN where there is no range
    problem: str = ""  # why the robot must stand


def aim_at(track: Any, pose: Any, mount: Mount, transforms: Transforms, base: str) -> Aim:
    """`pose` is the newest of the tracker's, if any: a track does not tell the target's height."""
    if not mount.is_known:
        return straight_ahead(track)
    ray, stamp = _direction(track), nanoseconds(track.header.stamp)
    point = mount.to_base[:3, :3] @ ray
    if not (math.isfinite(track.range) and track.range > 0):
        return Aim(math.atan2(point[1], point[0]), math.nan)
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
    return Aim(math.atan2(point[1], point[0]), math.hypot(*point[:2]))


def straight_ahead(track: Any) -> Aim:
    """For a camera that stands at the base and looks forward."""
    if math.isfinite(track.bearing) or not track.image_width:
        return Aim(float(track.bearing), float(track.range))
    offset = 1 - (2 * track.x + track.width) / track.image_width
    return Aim(math.atan(offset * math.tan(ASSUMED_HALF_VIEW)), float(track.range))


def _direction(track: Any) -> Any:
    """In the optical frame, as high as the box would be in a view of the usual width."""
    below = (2 * track.y + track.height - track.image_height) / max(track.image_width, 1)
    ray = np.array(
        [-math.tan(straight_ahead(track).bearing), below * math.tan(ASSUMED_HALF_VIEW), 1]
    )
    return ray / np.linalg.norm(ray)

"""Where the target is for the base: its bearing, and its distance over the ground."""

import math
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.transforms import Transforms, UnconnectedError
from ssi_tdt_ros.errors import InputError

ASSUMED_HALF_VIEW = math.radians(30)  # without camera_info
POSE_SERVES = 0.3  # seconds between its stamp and the track's


class Aim(NamedTuple):
    bearing: float  # left positive
    distance: float  # NaN where there is no range
    problem: str = ""  # why the robot must stand
    note: str = ""  # what had to be assumed


def aim_at(track: Any, pose: Any, transforms: Transforms, base: str) -> Aim:
    """`pose` is the newest of the tracker's, if any: a track does not tell the target's height."""
    camera, stamp = track.header.frame_id, nanoseconds(track.header.stamp)
    try:
        to_base, is_body = transforms.of_camera(base, camera, stamp)
        point = to_base[:3, :3] @ _direction(track)
        if has_range := math.isfinite(track.range) and track.range > 0:
            point = point * track.range + to_base[:3, 3]
        if (
            has_range
            and pose
            and abs(nanoseconds(pose.header.stamp) - stamp) < POSE_SERVES * NANOSECONDS
        ):
            if pose.header.frame_id != camera:
                to_base = transforms.lookup(
                    base, pose.header.frame_id, nanoseconds(pose.header.stamp)
                )
            place = pose.pose.position
            point = (to_base @ (place.x, place.y, place.z, 1))[:3]
    except UnconnectedError as error:
        return straight_ahead(track)._replace(note=f"{error}; taking the camera to look forward")
    except InputError as error:
        return Aim(math.nan, math.nan, str(error))
    note = f"{camera!r} is no optical frame; taking its x axis as the view" * is_body
    distance = math.hypot(*point[:2]) if has_range else math.nan
    return Aim(math.atan2(point[1], point[0]), distance, note=note)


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

"""How the camera sits on the robot, whichever axes the frame of its images has."""

import math
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.errors import InputError

OPTICAL_TO_BODY = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
VERTICAL, STEEP = math.sin(math.radians(75)), math.sin(math.radians(45))
UPRIGHT, FORWARD = math.cos(math.radians(20)), math.cos(math.radians(50))


class Mount(NamedTuple):
    """By default, that of a camera which stands at the base and looks forward."""

    to_base: Array = OPTICAL_TO_BODY  # 4 × 4, from optical axes
    is_body: bool = False  # the frame has x along the view, and z up
    is_known: bool = False

    @property
    def to_frame(self) -> Array:
        """4 × 4, from optical axes to the frame's own."""
        return OPTICAL_TO_BODY if self.is_body else np.eye(4)


def mount_of(transforms: Transforms, base: str, camera: str, stamp: int, axes: str) -> Mount:
    """Images should have an optical frame, but many drivers and simulators give them the body's.
    With `axes` at auto, the reading that makes the more usual mount holds."""
    matrix = transforms.lookup(base, camera, stamp)
    readings = matrix, matrix @ OPTICAL_TO_BODY
    is_body = axes == "body"
    if axes == "auto" and "optical" not in (camera + base).lower():
        as_optical, as_body = map(_oddness, readings)
        if as_optical == as_body:
            raise InputError(
                f"the axes of {camera!r} are in doubt: it may look along its z or its x; "
                "set camera_axes to optical or body"
            )
        is_body = as_body < as_optical
    return Mount(readings[is_body], is_body, True)


def _oddness(to_base: Array) -> float:
    """A point each for a camera that is rolled, and for one that does not look forward."""
    (ahead, _, rise), up = to_base[:3, 2], -to_base[2, 1]
    if abs(rise) > VERTICAL:
        return math.inf
    level = math.sqrt(1 - rise**2)
    return int(up < UPRIGHT * level) + int(ahead < FORWARD * level) + 0.5 * int(rise > STEEP)

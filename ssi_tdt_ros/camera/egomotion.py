"""How the robot has moved its camera from one image to the next, by its odometry."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.mount import Mount, mount_of
from ssi_tdt_ros.camera.transforms import Transforms, UnconnectedError
from ssi_tdt_ros.errors import InputError

LEAST_AHEAD = 0.5  # the cosine of the largest turn after which two views may share something

LARGEST = 1e6


class Move(NamedTuple):
    """The camera's, since the frame before."""

    across: float  # pixels by which its turn has shifted the scene to the right,
    down: float
    speed: float  # m/s


def checked_move(values: Any) -> Move:
    try:
        move = Move(*map(float, values))
    except (TypeError, ValueError, OverflowError):
        raise InputError("a move is three numbers: pixels across and down, and m/s") from None
    if not all(abs(each) < LARGEST for each in move):
        raise InputError(f"the move {tuple(move)} is not finite, or is beyond {LARGEST:g}")
    return move


class Egomotion:
    def __init__(self, mounts: Transforms) -> None:
        self._mounts, self._poses, self._base = mounts, Transforms(), ""
        self._last: tuple[int, Array] | None = None  # a stamp, and the camera then

    def add(self, odometry: Any) -> None:
        pose, self._base = odometry.pose.pose, odometry.child_frame_id or "base_link"
        link = SimpleNamespace(
            header=SimpleNamespace(frame_id="ground", stamp=odometry.header.stamp),
            child_frame_id="base",
            transform=SimpleNamespace(translation=pose.position, rotation=pose.orientation),
        )
        self._poses.add(SimpleNamespace(transforms=[link]), is_static=False)

    def move(self, header: Any, size: tuple[int, int], info: Any, axes: str) -> Move | None:
        """Since the last call. None where odometry, the lens or the mount does not tell."""
        last, self._last, stamp = self._last, None, nanoseconds(header.stamp)
        if not (self._base and info and info.width):
            return None
        try:
            to_base = self._mount(header.frame_id, stamp, axes).to_base
            self._last = stamp, self._poses.lookup("ground", "base", stamp) @ to_base
        except InputError:
            return None
        if last is None or last[0] >= stamp:
            return None
        change = np.linalg.solve(self._last[1], last[1])
        x, y, z = change[:3, 2].tolist()
        focal = info.k[0] * size[0] / (info.roi.width or info.width)
        if not (z > LEAST_AHEAD and abs(focal) < LARGEST):
            return None
        speed = float(np.linalg.norm(change[:3, 3])) * NANOSECONDS / (stamp - last[0])
        return Move(focal * x / z, focal * y / z, speed)

    def _mount(self, camera: str, stamp: int, axes: str) -> Mount:
        try:
            return mount_of(self._mounts, self._base, camera, stamp, axes)
        except UnconnectedError:
            return Mount()

"""TF without tf2, which bags cannot use: the recent transforms, and lookups among them."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError

KEPT = 10 * NANOSECONDS
HELD = NANOSECONDS // 4  # for which a transform serves beyond its stamps: nothing here waits
UNIT = 0.02  # of a quaternion's length: it allows for two decimals
RESTARTED_AFTER = 3  # old samples in a row
MAX_FRAMES, MAX_SAMPLES = 2000, 5000


class UnconnectedError(InputError):
    """No chain of transforms joins the two frames."""


@dataclass
class _Link:
    parent: str
    is_static: bool
    old_in_a_row: int = 0
    stamps: list[int] = field(default_factory=list)
    values: list[tuple[float, ...]] = field(default_factory=list)  # x, y, z and a quaternion


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, message: Any, is_static: bool) -> None:
        """A tf2_msgs/TFMessage. As in tf2, a transform that is not one is passed over."""
        for each in message.transforms[:MAX_FRAMES]:
            parent, child = each.header.frame_id.lstrip("/"), each.child_frame_id.lstrip("/")
            t, q = each.transform.translation, each.transform.rotation
            value, stamp = (t.x, t.y, t.z, q.x, q.y, q.z, q.w), nanoseconds(each.header.stamp)
            is_sound = sum(map(abs, value[:3])) < 1e9 and abs(math.hypot(*value[3:]) - 1) < UNIT
            link = self._links.get(child)
            if not is_sound or parent == child or (not link and len(self._links) >= MAX_FRAMES):
                continue
            if not link or is_static or link.is_static or link.parent != parent:
                link = self._links[child] = _Link(parent, is_static)
            elif stamp < link.stamps[-1] - NANOSECONDS:
                # One old sample is late. Several, and nothing new, are a bag that starts again.
                link.old_in_a_row += 1
                if link.old_in_a_row >= RESTARTED_AFTER:
                    link = self._links[child] = _Link(parent, is_static)
            else:
                link.old_in_a_row = 0
            place = bisect_left(link.stamps, stamp)
            end = place + (link.stamps[place : place + 1] == [stamp])
            link.stamps[place:end], link.values[place:end] = [stamp], [value]
            if link.stamps[-1] - link.stamps[0] > KEPT or len(link.stamps) > MAX_SAMPLES:
                del link.stamps[0], link.values[0]

    def lookup(self, target: str, source: str, stamp: int) -> Array:
        """4 × 4, for points in `source` to `target`. A stamp of zero means the newest."""
        up, down = self._ancestry(source.lstrip("/")), self._ancestry(target.lstrip("/"))
        shared = next((frame for frame in up if frame in down), None)
        if shared is None:
            raise UnconnectedError(f"there is no transform from {source!r} to {target!r}")
        to_shared, from_target = np.eye(4), np.eye(4)
        for frame in up[: up.index(shared)]:
            to_shared = self._to_parent(frame, stamp) @ to_shared
        for frame in down[: down.index(shared)]:
            from_target = self._to_parent(frame, stamp) @ from_target
        matrix: Array = np.linalg.solve(from_target, to_shared)
        return matrix

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame]
        while chain[-1] in self._links and self._links[chain[-1]].parent not in chain:
            chain.append(self._links[chain[-1]].parent)
        return chain

    def _to_parent(self, frame: str, stamp: int) -> Array:
        link = self._links[frame]
        stamps = link.stamps
        if link.is_static or not stamp:
            stamp = stamps[-1]
        if not stamps[0] - HELD <= stamp <= stamps[-1] + HELD:
            off = (stamp - min(max(stamp, stamps[0]), stamps[-1])) / NANOSECONDS
            raise InputError(
                f"the transform from {frame!r} to {link.parent!r} is {abs(off):.2f} s "
                f"{'older' if off > 0 else 'newer'} than the image"
            )
        after = min(bisect_left(stamps, stamp), len(stamps) - 1)
        value = np.array(link.values[after])
        if after and stamp < stamps[after]:
            before = np.array(link.values[after - 1])
            before[3:] *= 1 if before[3:] @ value[3:] > 0 else -1
            value += (
                (stamps[after] - stamp) / (stamps[after] - stamps[after - 1]) * (before - value)
            )
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(value[3:]).as_matrix(), value[:3]
        return matrix

    def root_of(self, frame: str) -> str:
        return self._ancestry(frame.lstrip("/"))[-1]

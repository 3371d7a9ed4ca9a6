"""A box, with camera_info and depth or a known height, to a place in the optical frame."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.depth import check_depth, decode_depth
from ssi_tdt_ros.camera.lens import Lens
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError

DEPTH_FRAMES_KEPT = 8
MAX_DEPTH_AGE = 0.25  # seconds, by default
CUT_MARGIN = 0.03  # of the box's height: a tracked edge is only this exact
_NOT_ITS_OWN = "depth has too few readings of the target itself: it is hidden, or a hole"

Rectangle = tuple[float, float, float, float]


@dataclass(frozen=True)
class Location:
    bearing: float = math.nan
    point: tuple[float, float, float] | None = None
    problem: str = ""  # why there is no point

    @property
    def range(self) -> float:
        return math.hypot(*self.point) if self.point else math.nan


class Locator:
    def __init__(self) -> None:
        self.info: Any = None
        self._depths: deque[tuple[Any, float]] = deque(maxlen=DEPTH_FRAMES_KEPT)
        self._depth_problem, self._last_stamp = "", 0

    @property
    def has_depth(self) -> bool:
        return bool(self._depths)

    def add_depth(self, message: Any, arrival: float = 0.0) -> None:
        """Arrivals, in seconds on a steady clock, stand in for stamps that are zero or stuck."""
        self._depths.appendleft((message, arrival))

    def depth_for(
        self, header: Any, size: tuple[int, int], max_age: float, arrival: float = 0.0
    ) -> Array | None:
        """The depth that goes with an image, if any is sound. `locate` tells why none is."""
        self._depth_problem = ""
        try:
            return self._nearest_depth(header, size, max_age, arrival)
        except InputError as error:
            self._depth_problem = str(error)
            return None

    def locate(
        self,
        box: Rectangle,
        size: tuple[int, int],
        *,
        rectified: bool,
        target_height: float,
        depth: float | None,
        partly_hidden: bool,
    ) -> Location:
        if self.info is None:
            return Location(problem="no camera_info has arrived")
        x, y, width, height = box
        middle = x + width / 2
        pixels = np.array([[middle, y + height / 2], [middle, y], [middle, y + height]])
        try:
            centre, top, bottom = Lens(self.info, size, rectified).rays(pixels).tolist()
        except InputError as error:
            return Location(problem=str(error))
        bearing = math.atan(-centre[0])
        try:
            # Height is no stand-in for depth that fails: the range would jump between the two.
            if self._depths or not target_height:
                if depth is None:
                    raise InputError(self._depth_problem or _NOT_ITS_OWN)
                z = depth
            elif partly_hidden:
                raise InputError("part of the target is hidden, so its height misleads")
            else:
                z = _from_height(box, size, bottom[1] - top[1], target_height)
        except InputError as error:
            return Location(bearing, problem=str(error))
        return Location(bearing, (centre[0] * z, centre[1] * z, z))

    def _nearest_depth(
        self, header: Any, size: tuple[int, int], max_age: float, arrival: float
    ) -> Array:
        if not self._depths:
            raise InputError("no depth has arrived, and target_height is not set")

        stamp, last = nanoseconds(header.stamp), self._last_stamp
        self._last_stamp = stamp

        def age(depth: tuple[Any, float]) -> float:
            gap = abs(nanoseconds(depth[0].header.stamp) - stamp) / NANOSECONDS
            return max(gap, arrival - depth[1]) if stamp in (0, last) else gap

        nearest = min(self._depths, key=age)
        if age(nearest) > max_age:
            raise InputError(f"depth is stale: {age(nearest):.2f} s from the image")
        message = nearest[0]
        frames = message.header.frame_id.lstrip("/"), header.frame_id.lstrip("/")
        if all(frames) and frames[0] != frames[1]:
            raise InputError(
                f"depth is not registered: its frame is {frames[0]!r}, the image's {frames[1]!r}"
            )
        depth = decode_depth(message)
        check_depth(depth, size)
        return depth


def _from_height(box: Rectangle, size: tuple[int, int], extent: float, metres: float) -> float:
    _, y, _, height = box
    margin = max(1.0, CUT_MARGIN * height)
    if y < margin or y + height > size[1] - margin or extent <= 0:
        raise InputError("the box is cut by the top or bottom of the frame, so its height misleads")
    return metres / extent

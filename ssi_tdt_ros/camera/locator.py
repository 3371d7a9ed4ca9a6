"""A box, with camera_info and depth or a known height, to a place in the optical frame."""

import cmath
import math
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.depth import check_depth, decode_depth
from ssi_tdt_ros.camera.lens import Lens
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.camera.mount import OPTICAL_TO_BODY
from ssi_tdt_ros.errors import InputError

DEPTH_FRAMES_KEPT = 8
MAX_DEPTH_AGE = 0.25  # seconds, by default
CUT_MARGIN = 0.03  # of the box's height: a tracked edge is only this exact
_NOT_ITS_OWN = "depth has too few readings of the target itself: it is hidden, or a hole"
_CENTRE_AND_SIDES = np.array([[0.5, 0.5], [0.5, 0], [0.5, 1], [0, 0.5], [1, 0.5]])

Rectangle = tuple[float, float, float, float]


class Sight(NamedTuple):
    """A box as an upright camera in the same place would see it."""

    ray: tuple[float, float]  # of its centre, in the optical frame at z = 1
    ground: complex  # the same ray over the ground, in the base's axes
    half_width: float  # radians
    top: float  # slopes: metres up for each metre over the ground
    bottom: float
    is_top_cut: bool
    is_bottom_cut: bool

    def point_at(self, metres: float) -> tuple[float, float, float]:
        """So far over the ground."""
        z = metres / abs(self.ground)
        return self.ray[0] * z, self.ray[1] * z, z


@dataclass(frozen=True)
class Location:
    bearing: float = math.nan
    point: tuple[float, float, float] | None = None
    problem: str = ""  # why there is no point
    sight: Sight | None = None

    @property
    def range(self) -> float:
        return math.hypot(*self.point) if self.point else math.nan


class Locator:
    def __init__(self) -> None:
        self.info: Any = None
        self._depths: deque[tuple[Any, float]] = deque(maxlen=DEPTH_FRAMES_KEPT)
        self._depth_problem, self._last_stamp = "", 0
        self._last_depth: Any = None
        self.is_depth_new = False  # a slow one serves for several images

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
        to_base: Array = OPTICAL_TO_BODY,
    ) -> Location:
        if self.info is None:
            return Location(problem="no camera_info has arrived")
        try:
            sight = _sight(box, size, Lens(self.info, size, rectified), to_base)
        except InputError as error:
            return Location(problem=str(error))
        bearing = math.atan(-sight.ray[0])
        try:
            # Height is no stand-in for depth that fails: the range would jump between the two.
            if self._depths or not target_height:
                if depth is None:
                    raise InputError(self._depth_problem or _NOT_ITS_OWN)
                metres = depth * abs(sight.ground)
            elif partly_hidden:
                raise InputError("part of the target is hidden, so its height misleads")
            elif sight.is_top_cut or sight.is_bottom_cut or sight.top <= sight.bottom:
                raise InputError(
                    "the frame has cut the box's top or bottom, so its height misleads"
                )
            else:
                metres = target_height / (sight.top - sight.bottom)
        except InputError as error:
            return Location(bearing, None, str(error), sight)
        return Location(bearing, sight.point_at(metres), "", sight)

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
        self.is_depth_new, self._last_depth = message is not self._last_depth, message
        return depth


def _sight(box: Rectangle, size: tuple[int, int], lens: Lens, to_base: Array) -> Sight:
    """By the middles of its sides, of which a rolled camera has other ones up and down."""
    x, y, width, height = box
    rays = lens.rays(np.add((x, y), _CENTRE_AND_SIDES * (width, height)))
    ahead, left, up = (rays @ to_base[:3, :2].T + to_base[:3, 2]).T
    centre, *sides = (ahead + 1j * left).tolist()
    slopes = (up[1:] / np.maximum(np.abs(sides), 1e-6)).tolist()
    gaps = y, size[1] - y - height, x, size[0] - x - width
    is_cut = [gap < max(1.0, CUT_MARGIN * box[3 - n // 2]) for n, gap in enumerate(gaps)]
    top, bottom, centre = int(np.argmax(slopes)), int(np.argmin(slopes)), centre or 1e-6
    half_width = max(abs(cmath.phase(each / centre)) for each in sides)
    ray = float(rays[0, 0]), float(rays[0, 1])
    return Sight(ray, centre, half_width, slopes[top], slopes[bottom], is_cut[top], is_cut[bottom])

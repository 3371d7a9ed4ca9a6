"""Where the box has lately been, for what arrives late."""

from collections import deque
from typing import NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.pose import Pose

LONGEST_DELAY = 2.0  # seconds


class Moment(NamedTuple):
    stamp: float
    pose: Pose  # upright, as it was reported
    camera: complex  # the scene's shift in the image since the track began
    fitted: Array  # the sum of the extent's corrections until then
    stretch: int  # changes whenever the box leaves one thing for another
    is_tracking: bool
    is_sure: bool


class Trail:
    def __init__(self, first: Moment) -> None:
        self._moments = deque([first])
        self.stamp, self.camera, self.stretch = first.stamp, first.camera, first.stretch

    @property
    def newest(self) -> Moment:
        return self._moments[-1]

    @property
    def oldest(self) -> Moment:
        return self._moments[0]

    def advance(self, shift: complex, stamp: float) -> None:
        self.stamp, self.camera = stamp, self.camera + shift

    def record(self, pose: Pose, fitted: Array, is_tracking: bool, is_sure: bool) -> None:
        moments = self._moments
        moments.append(
            Moment(self.stamp, pose, self.camera, fitted, self.stretch, is_tracking, is_sure)
        )
        while len(moments) > 2 and self.stamp - moments[1].stamp > LONGEST_DELAY:
            moments.popleft()

    def at(self, stamp: float) -> Moment | None:
        """None if that is too long ago. The tracker may have missed the frame itself."""
        later = None
        for moment in reversed(self._moments):
            if moment.stamp < stamp + 1e-3:
                return moment if later is None else _between(moment, later, stamp)
            later = moment
        return None


def _between(a: Moment, b: Moment, stamp: float) -> Moment:
    part = (stamp - a.stamp) / (b.stamp - a.stamp)
    if part < 0.1 or a.stretch != b.stretch:
        return a if part < 0.5 else b
    pose = Pose(*(old + part * (new - old) for old, new in zip(a.pose, b.pose, strict=True)))
    return a._replace(stamp=stamp, pose=pose, camera=a.camera + part * (b.camera - a.camera))

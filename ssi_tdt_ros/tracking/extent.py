"""How far the target reaches, where something tells that better than the filter does.

A filter expects its target framed as it was learnt. So a correction first moves only the box that
is reported, and the filter's own box follows as it learns.
"""

import math

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.trail import Moment

LIMITS = np.array([0.4, 0.4, 0.7, 0.7])  # of the offset
LARGEST_ERROR = 0.2  # that one rough box is believed for
RESISTS_FROM = 0.15  # an offset at which the filter may no longer move away from it


def misfit(box: Pose, measured: Pose) -> Array:
    """Between upright poses: across and down in the box's sides, and the sides' logarithms."""
    return np.array(
        [*box.offset_of(measured), math.log(measured.w / box.w), math.log(measured.h / box.h)]
    )


def adjusted(pose: Pose, by: Array) -> Pose:
    """The inverse of `misfit`. A turned pose keeps its angle."""
    across, down, wider, higher = by.tolist()
    (_, _, width, height), upright = pose.box, math.cos(2 * pose.angle)
    moved = pose.at(pose.x + across * width, pose.y + down * height)
    return moved.reshaped((wider + higher) / 2, upright * (wider - higher) / 2)


class Framing:
    """How a source's boxes sit on the user's, as the first seconds show. A detector may leave a
    margin that the user did not; but an exact one is taken at its word."""

    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self._mean, self._scatter = np.zeros(4), np.full(4, 0.1)
        self._bias: Array = np.zeros(4)
        self._last: Array | None = None
        self._count = 0

    def error(self, then: Moment, measured: Pose) -> Array:
        """The misfit of the box at that moment, by this measurement of it."""
        p, error = self._p, misfit(then.pose, measured)
        unfitted, self._count = error + then.fitted, self._count + 1
        if self._last is not None:
            change = np.abs(unfitted - self._last)
            self._scatter += max(1 / self._count, 0.05) * (change - self._scatter)
        self._last = unfitted
        if then.stamp < p.bias_time:
            self._mean += (unfitted - self._mean) / (self._count + 2)
        self._bias = _within(self._mean, 0.8 * self._scatter)
        return _within(error - self._bias, LARGEST_ERROR)

    def theirs(self, ours: Pose) -> Pose:
        return adjusted(ours, self._bias)

    def ours(self, theirs: Pose) -> Pose:
        return adjusted(theirs, -self._bias)


def _within(values: Array, limit: Array | float) -> Array:
    bounded: Array = np.minimum(np.maximum(values, -limit), limit)
    return bounded


class Extent:
    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self._offset: Array = np.zeros(4)  # from the filter's box to the reported one
        self.fitted: Array = np.zeros(4)  # all corrections so far

    def around(self, pose: Pose) -> Pose:
        """The filter's box, upright and corrected."""
        upright = Pose.of(pose.box)
        return adjusted(upright, self._offset) if self._offset.any() else upright

    def correct(self, error: Array, fitted_then: Array, gain: Array | float) -> None:
        """The box had this misfit a while ago. What has been corrected since is not, again."""
        offset = self._offset + gain * (error - (self.fitted - fitted_then))
        offset = _within(offset, LIMITS)
        self.fitted, self._offset = self.fitted + offset - self._offset, offset

    def hand_over(self, pose: Pose, seconds: float) -> Pose:
        """The filter's box, moved a little toward the reported one."""
        if not self._offset.any():
            return pose
        haste = 1 + 3 * ramp(float(np.abs(self._offset).max()), LARGEST_ERROR, 2 * LARGEST_ERROR)
        step = self._offset * share(seconds * haste, self._p.handover)
        self._offset = self._offset - step
        return adjusted(pose, step)

    def resist(self, before: Pose, after: Pose) -> Pose:
        """The filter's new size, without what leads away from the reported one."""
        if not self._offset.any():
            return after
        sides = []
        for old, new, offset in zip(
            before[2:4], after[2:4], self._offset[2:].tolist(), strict=True
        ):
            step = math.log(new / old)
            held = ramp(abs(offset), 0, RESISTS_FROM) * (step * offset < 0)
            sides.append(new * math.exp(-held * step))
        return after._replace(w=sides[0], h=sides[1])

    def forget(self) -> None:
        self._offset = np.zeros(4)

"""How the preset's detector frames the target, beside how the user did."""

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.extent import LARGEST_ERROR, adjusted, misfit
from ssi_tdt_ros.tracking.people.lookout import EDGE
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.trail import Moment

# Counted in looks: the belief that the two agree, the frame in which the box was given, and all.
AGREEING, GIVEN, ENOUGH = 2, 3, 14


class GivenFraming:
    """The user asked for no detector, so its box never replaces theirs: a box around the torso
    stays one, and so does a box around a rider and their bicycle."""

    def __init__(self, ours: Pose, theirs: Pose, fitted: Array) -> None:
        """`fitted` is the extent's, at that moment."""
        self._fitted, self._looks = fitted, AGREEING + GIVEN
        self._bias = misfit(ours, theirs) * GIVEN / self._looks

    def error(self, now: Moment, theirs: Pose) -> Array:
        """The misfit of the box, by this detection of it."""
        error = misfit(now.pose, theirs)
        if self._looks < ENOUGH:
            self._looks += 1
            self._bias += (error + now.fitted - self._fitted - self._bias) / self._looks
        bounded: Array = np.clip(error - self._bias, -LARGEST_ERROR, LARGEST_ERROR)
        return bounded

    def completed(self, theirs: Pose, ours: Pose, frame: tuple[int, int]) -> Pose:
        """A detector's box ends at the frame's edge, where the person need not."""
        (x, y, w, h), expected = theirs.box, adjusted(ours, self._bias).box
        near, far, margin = np.array([x, y]), np.array([x + w, y + h]), EDGE * np.array([w, h])
        near = np.where(near < margin, np.minimum(near, expected[:2]), near)
        far = np.where(
            far > frame - margin, np.maximum(far, np.add(expected[:2], expected[2:])), far
        )
        return Pose.of(Box(*near.tolist(), *(far - near).tolist()))

    def ours(self, theirs: Pose) -> Pose:
        return adjusted(theirs, -self._bias)

"""How the inside of the box has grown and turned since the last frame.

It owes nothing to what was learnt, so it holds while the look changes. It also drifts.
"""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.frame.picture import Picture, inverse, window_to_frame
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

SPAN, PIXELS = 1.9, 64  # of the patch: box sides, and the geometric mean of its own sides
WITHIN = 0.7  # pixels of the patch, for a point to agree with the fit
FASTEST_GROWTH, FASTEST_TURN = 0.15, 0.4  # in a frame
ALERT = 0.1  # seconds after a change for which every frame is measured
_STEPS = np.linspace(-0.36, 0.36, 5)
_POINTS = np.dstack([*np.meshgrid(_STEPS, _STEPS), np.ones((5, 5))]).reshape(-1, 3)

Patch = tuple[Array, Array]  # grey pixels, and the matrix from them to the frame


class Step(NamedTuple):
    growth: float  # a logarithm
    turn: float
    agreement: float  # the share of the points that moved so


class LocalFlow:
    def __init__(self, picture: Picture, pose: Pose, parameters: Parameters) -> None:
        self._p = parameters
        self.rigidity = 0.7  # how much of the box has lately moved as one
        self._turn, self._rested, self._calm = 0.0, 0.0, math.inf
        stretch = min(max(math.sqrt(pose.h / pose.w), 0.6), 1 / 0.6)
        self._shape = round(PIXELS * stretch), round(PIXELS / stretch)
        self._last: Patch | None = self._patch(picture, pose)

    @property
    def is_alert(self) -> bool:
        return self._calm < ALERT

    def forget(self) -> None:
        self._last, self._turn = None, 0.0

    def change(
        self, picture: Picture, was: Pose, guess: Pose, seconds: float, is_needed: bool
    ) -> tuple[float, float]:
        """The growth and the turn, as far as they can be believed."""
        self._rested += seconds
        self._calm += seconds
        last, self._last, is_wanted = self._last, None, is_needed or self.is_alert
        if is_wanted or self._rested + seconds > self._p.flow_interval:  # now or on the next frame
            self._last = self._patch(picture, guess)
        if not (last and self._last and (is_wanted or self._rested > self._p.flow_interval)):
            return 0.0, 0.0
        p, rested, self._rested = self._p, self._rested, 0.0
        expected = self._turn * ramp(abs(self._turn) / seconds, p.turn_above / 2, p.turn_above)
        step = _step(last, self._last, was, guess, expected) or Step(0.0, 0.0, self.rigidity / 2)
        self.rigidity += share(rested, p.usual_memory / 2) * (step.agreement - self.rigidity)
        # Limbs turn this way and that; a turn that lasts is the target's.
        belief = ramp(step.agreement, p.flow_above - 0.15, p.flow_above + 0.15)
        turn = 0.8 * expected + belief * (step.turn - 0.8 * expected)
        self._turn += min(share(seconds, p.motion_baseline), 0.5) * (turn - self._turn)
        lasts = ramp(abs(self._turn) / seconds, p.turn_above / 2, p.turn_above)
        # The filter follows a slow growth by itself, and without the flow's drift.
        is_fast = ramp(abs(step.growth) / seconds, 0, p.growth_above)
        growth, turn = belief * is_fast * step.growth, lasts * turn
        if belief * max(lasts, is_fast) > 0.5:
            self._calm = 0.0
        return _bounded(growth, FASTEST_GROWTH), _bounded(turn, FASTEST_TURN)

    def _patch(self, picture: Picture, pose: Pose) -> Patch:
        grey = cv2.cvtColor(picture.window(pose, SPAN, SPAN, self._shape), cv2.COLOR_BGR2GRAY)
        return grey, window_to_frame(pose, SPAN, SPAN, self._shape)


def matched_points(
    first: Array, second: Array, points: Array, expected: Array, window: int
) -> tuple[Array, Array]:
    """By Lucas-Kanade: where each point of one grey image is in another, and if it was found."""
    found, seen, _ = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        points,
        expected,
        winSize=(window, window),
        maxLevel=2,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=3e-4,
    )
    return found, seen[:, 0] > 0


def _step(last: Patch, present: Patch, was: Pose, guess: Pose, turn: float) -> Step | None:
    (before, from_before), (now, from_now) = last, present
    starts = [
        _POINTS @ window_to_frame(pose, 1, 1, (1, 1)).T for pose in (was, guess.reshaped(turn=turn))
    ]
    points, expected = (
        (start @ inverse(matrix)[:2].T).astype(np.float32)
        for start, matrix in zip(starts, (from_before, from_now), strict=True)
    )
    found, seen = matched_points(before, now, points, expected, window=8)
    if seen.sum() < 8:
        return None
    ends = found[seen] @ from_now[:2, :2].T + from_now[:2, 2]
    fitted, agree = cv2.estimateAffinePartial2D(
        starts[0][seen, :2] - (was.x, was.y),
        ends,
        ransacReprojThreshold=WITHIN * SPAN * guess.size / PIXELS,
        maxIters=30,
        refineIters=1,
    )
    if fitted is None or not np.isfinite(fitted).all() or not fitted[:, 0].any():
        return None
    change = cmath.log(complex(*fitted[:, 0]))
    return Step(change.real, change.imag, agree.sum() / len(_POINTS))


def _bounded(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)

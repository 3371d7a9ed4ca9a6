"""The box's shape from the picture alone: flow for a quick change, a regression for each side."""

import math

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.outline import PROFILE, profiles
from ssi_tdt_ros.tracking.appearance.window import Window
from ssi_tdt_ros.tracking.frame.flow import LocalFlow
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.manager import Decision, Shape
from ssi_tdt_ros.tracking.motion import Motion
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

# Not in a contact or under cover: the box would grow onto the other, or shrink to it.
FREE = Shape.FREE, Shape.BOUNDED
IN_CONTACT = 0.3  # the least say of the outline beside another
TRENDS = np.array([[0.15], [1.0]])  # seconds over which the sides' changes are taken
MOST_INWARD, MOST_OUTWARD = 0.35, 0.5  # box sides
FEATURES = 2 * (2 * PROFILE + 6)  # a side


class Fitter:
    """The regression moves only the box that is reported: the filter would learn its errors."""

    def __init__(self, picture: Picture, motion: Motion, weights: Array, p: Parameters) -> None:
        """`weights` is 2 × FEATURES, for the upright sides and for the level ones."""
        self._p, self._motion, self._weights = p, motion, np.repeat(weights, 2, axis=0)
        self.flow = LocalFlow(picture, motion.pose, p)
        self._measured = 0.0
        self.anchor()

    def anchor(self) -> None:
        """The box is as the user meant it, however far the colours go."""
        self._first: Array | None = None
        self._first_aspect = math.log(self._motion.pose.box.w / self._motion.pose.box.h)
        self.forget()

    def forget(self) -> None:
        """The box has gone to another thing."""
        self._profiles = np.zeros((4, PROFILE))
        self._trailing = np.log([self._motion.pose.box[2:]] * len(TRENDS))
        self.features: Array = np.zeros((4, FEATURES))
        self._moves = [0.0] * 4

    def predict(self, picture: Picture, last: Decision, seconds: float) -> None:
        """Grow and turn the guess as the picture has."""
        motion, is_free = self._motion, last.shape in FREE
        is_needed = is_free and last.evidence.score < self._p.flow_below
        growth, turn = self.flow.change(picture, motion.pose, motion.guess, seconds, is_needed)
        if is_free:
            motion.reshape_guess(growth, turn)

    def fit(self, window: Window, decision: Decision, stamp: float, seconds: float) -> None:
        if decision.shape is Shape.KEPT:
            return
        p, box, features = self._p, self._motion.pose.box, self.features
        if window.figure and window.figure.is_fresh:
            seen = profiles(window, Pose.of(box))
            self._first = seen if self._first is None else self._first
            say = max(ramp(decision.evidence.overlap, p.contact_above, 0), IN_CONTACT)
            rate, self._measured = share(stamp - self._measured, p.outline_time), stamp
            self._profiles += rate * ((decision.shape in FREE) * say * seen - self._profiles)
            features[:, :PROFILE] = self._profiles
            features[:, PROFILE : 2 * PROFILE] = self._first * self._profiles[0, -1]
        sides, aspect = np.log(box[2:]), math.log(box.w / box.h)
        self._trailing += (1 - np.exp(-seconds / TRENDS)) * (sides - self._trailing)
        changes = aspect - self._first_aspect, *(sides - self._trailing).flat
        shape = *changes, aspect * (1 - self.flow.rigidity)
        plain, by_bending = features[:, : FEATURES // 2], features[:, FEATURES // 2 :]
        plain[:, 2 * PROFILE :] = [min(max(each, -1.0), 1.0) for each in shape]
        by_bending[:] = plain * ramp(self.flow.rigidity, p.rigid_above, p.rigid_above / 2)
        upright = math.cos(self._motion.pose.angle) ** 4  # as the boxes were that it was fitted on
        moves = (p.outline_mix * upright * np.einsum("ij,ij->i", features, self._weights)).tolist()
        self._moves = [min(max(each, -MOST_INWARD), MOST_OUTWARD) for each in moves]

    def fitted(self, pose: Pose) -> Pose:
        """An upright pose with its sides moved."""
        (x, y, w, h, _), (left, right, top, bottom) = pose, self._moves
        centre = x + w * (right - left) / 2, y + h * (bottom - top) / 2
        return Pose(*centre, w * (1 + left + right), h * (1 + top + bottom))

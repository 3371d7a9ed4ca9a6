"""Figure and ground, by motion: what keeps its place in the scene is not a target that moves."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.loops.layout import CELL
from ssi_tdt_ros.tracking.frame.flow import matched_points
from ssi_tdt_ros.tracking.frame.grid import Grid
from ssi_tdt_ros.tracking.frame.picture import inverse
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

# A cell has changed if it differs by more than noise and a slight misalignment would explain.
NOISE, MISALIGNMENT = 4.0, 0.16  # grey levels; of its local range
ROOTED = 1.0, 0.5  # sizes that the box has come: not at all, and wholly


class Figure(NamedTuple):
    weights: Array | None  # for each cell of the window; None while ground is not muted
    contrast: Array  # at each shift, how much more moves inside the box than around it
    is_fresh: bool  # measured on this frame
    change: Array  # for each cell, whether it moves against the scene


@dataclass
class _View:
    stamp: float
    grey: Array
    to_scene: Array  # from its pixels to the frame's, less the camera's shift so far
    centre: Array | None = None  # of the target, in its pixels


class FigureGround:
    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self.level = 0.0  # the target's motion contrast now
        self.usual = 0.0  # and while it was surely followed
        self._lifelong = 0.0
        self.speed = 1.0  # of the box against the scene, or the scene about it; sizes a second
        self._views: deque[_View] = deque()
        self._figure: Figure | None = None
        self._back: Array | None = None  # from the newest view's pixels to the oldest's
        self._camera = 0j
        self._stamp = 0.0
        self._measurements = 0
        self._velocity = self._way = 0j  # against the scene, in sizes; the way since the first box
        self._first_size = self._growth = 0.0  # the latter a logarithm
        self.rooted = 1.0  # until that has been long enough to show a motion of the box's own

    @property
    def stopped(self) -> float:
        """The share of its usual motion that the box lacks; 0 for a target that has none."""
        faint = self._p.clear_motion / 2
        return ramp(self.level, max(self.usual, faint), 0) * ramp(self.usual, 0, faint)

    @property
    def idle(self) -> float:
        """The same by all its life, for a box that has got used to lying still."""
        faint = self._p.clear_motion / 2
        return ramp(self.level, max(self._lifelong, faint), 0) * ramp(self._lifelong, 0, faint)

    def advance(self, shift: complex, stamp: float) -> None:
        self._camera, self._stamp = self._camera + shift, stamp

    def forget(self) -> None:
        """The next window will have nothing in common with the last."""
        self._views.clear()
        self._figure = self._back = None

    def separate(
        self, grid: Grid, window: Array, to_frame: Array, outside: Array | None
    ) -> Figure | None:
        """Of the BGR window around the prediction. `to_frame` (3 × 3) places its pixels."""
        views, p = self._views, self._p
        if views and self._stamp - views[-1].stamp < p.motion_interval:
            return self._figure and self._figure._replace(is_fresh=False)
        sharp, to_scene = cv2.cvtColor(window, cv2.COLOR_BGR2GRAY), to_frame.copy()
        to_scene[:2, 2] -= self._camera.real, self._camera.imag
        while len(views) > 1 and self._stamp - views[1].stamp > p.motion_baseline:
            views.popleft()
        views.append(_View(self._stamp, cv2.GaussianBlur(sharp, (3, 3), 0), to_scene))
        if len(views) == 1:
            return None
        self._back = _ground_motion(grid, views[-1], views[0])
        change, texture = _change(sharp, views[-1].grey, views[0].grey, self._back)
        if outside is not None:  # with none, a box at the frame's edge would seem to move
            change[outside] = cv2.mean(change, (~outside).view(np.uint8))[0]
        contrast = grid.centre_surround_scores(change) - cv2.mean(change)[0] / 2
        middle = len(contrast) // 2
        if not self._measurements:
            self.level = self.usual = max(float(contrast[middle, middle]), 0.0)
        near = slice(middle // 2, -(middle // 2))
        # Where nothing moves at all the target has stopped, or the ground was fitted to it.
        motion = min(self.usual, 1.5 * float(contrast[near, near].max()))
        muting, weights = p.ground_muting * ramp(motion, p.clear_motion / 4, p.clear_motion), None
        if muting > 0:
            ground = np.maximum(1 - 2.2 * cv2.blur(change, (3, 3)), 0)
            weights = 1 - float(muting) * ground * np.minimum(1.3 * cv2.blur(texture, (3, 3)), 1)
        self._figure = Figure(weights, contrast, True, change)
        return self._figure

    def recalled(self, margin: int) -> Figure | None:
        """The last one, for a window with this many cells less on each side."""
        if self._figure is None:
            return None
        (weights, contrast, _, change), inner = self._figure, np.s_[margin:-margin, margin:-margin]
        weights = None if weights is None else weights[inner].copy()
        return Figure(weights, contrast[inner], False, change[inner])

    def follow(self, pose: Pose, contrast: float | None) -> None:
        """The target was found here, with this motion contrast."""
        if not self._views or self._views[-1].stamp != self._stamp:
            return
        first, last = self._views[0], self._views[-1]
        centre = pose.centre - self._camera
        last.centre = inverse(last.to_scene) @ (centre.real, centre.imag, 1)
        if contrast is None or self._back is None or first.centre is None or first is last:
            return
        self._measurements += 1
        self._first_size = self._first_size or pose.size
        self._growth = math.log(pose.size / self._first_size)
        rate = share(last.stamp - self._views[-2].stamp, 1.5 * self._p.motion_baseline)
        moved = first.to_scene @ (self._back @ last.centre - first.centre)
        self._velocity = complex(*moved[:2]) / pose.size / (last.stamp - first.stamp)
        ground = first.to_scene @ self._back @ inverse(last.to_scene)
        warping = _roll_and_zoom(ground) / (last.stamp - first.stamp)
        self.speed += rate * (min(abs(self._velocity) + warping, 1.0) - self.speed)
        self.level += max(rate, 1 / self._measurements) * (contrast - self.level)

    def get_used(self, seconds: float) -> None:
        rate = max(share(seconds, self._p.usual_memory * 0.6), seconds / self._stamp)
        self.usual += rate * (self.level - self.usual)
        self._lifelong = max(self.usual, self._lifelong * math.exp(-seconds / self._p.life_memory))
        self._way += self._velocity * seconds
        self.rooted = min(self.rooted, ramp(abs(self._way) + abs(self._growth), *ROOTED))


def _roll_and_zoom(motion: Array) -> float:
    """How far an affine motion turns and scales, beyond its shear: a sliding cover fakes both."""
    (a, b), (c, d) = motion[:2, :2].tolist()
    return max(math.hypot(a + d - 2, c - b) - math.hypot(a - d, c + b), 0.0) / 2


def _ground_motion(grid: Grid, now: _View, before: _View) -> Array:
    """3 × 3, from this view's pixels to the earlier one's, by points clear of the box."""
    back: Array = inverse(before.to_scene) @ now.to_scene
    points = grid.ring((len(now.grey) // CELL - grid.rows) // 2) * np.float32(CELL)
    expected = (points @ back[:2, :2].T + back[:2, 2]).astype(np.float32)
    found, seen = matched_points(now.grey, before.grey, points, expected, window=12)
    if seen.sum() >= 6:
        fitted, _ = cv2.estimateAffine2D(
            points[seen], found[seen], ransacReprojThreshold=0.6, maxIters=40, refineIters=0
        )
        if fitted is not None and np.isfinite(fitted).all():
            back[:2] = fitted
    return back


def _change(sharp: Array, now: Array, before: Array, back: Array) -> tuple[Array, Array]:
    """For each cell, from 0 to 1: whether it has changed, and whether it has texture to tell by."""
    height, width = now.shape
    flags, cells = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (width // CELL, height // CELL)
    aligned = cv2.warpAffine(
        before, back[:2], (width, height), now.copy(), flags, cv2.BORDER_TRANSPARENT
    )
    difference, extent = (
        cv2.resize(each, cells, interpolation=cv2.INTER_AREA).astype(np.float32)
        for each in (cv2.absdiff(now, aligned), cv2.morphologyEx(sharp, cv2.MORPH_GRADIENT, None))
    )
    excess = np.square(difference / (MISALIGNMENT * extent + NOISE))
    return excess / (1 + excess), extent / (extent + 3 * NOISE)

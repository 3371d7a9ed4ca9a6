"""What a run's box held, ten times a second while it was TRACKING."""

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.retracing import Frames
from ssi_tdt_ros.tracking import Estimate
from ssi_tdt_ros.tracking.candidates.dense import DenseSearch
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose

INTERVAL, LONGEST = 0.1, 0.6  # seconds between looks, and that one may stand for
BASELINE = 0.8  # seconds between the views that tell whether the box rests in the scene
SIDE = 48  # of a view, which spans twice the box

_INSIDE, _CORE = np.zeros((2, SIDE, SIDE), bool)
_INSIDE[12:36, 12:36] = _CORE[15:33, 17:31] = True


class Looks:
    """Each array has one entry a look."""

    def __init__(self, frames: Frames, run: Sequence[Estimate]) -> None:
        search = DenseSearch(frames[0], Pose.of(run[0].box), Parameters())
        recent: deque[tuple[float, Pose, Array]] = deque()
        first, looks = None, []
        for row, (estimate, now) in enumerate(zip(run, frames.seconds, strict=False)):
            if recent and (not estimate.is_tracking or now - recent[-1][0] <= INTERVAL):
                continue
            picture, pose = frames[row], Pose.of(estimate.box)
            recent.append((now, pose, view := _view(picture, pose)))
            first = view if first is None else first
            while len(recent) > 1 and now - recent[1][0] >= BASELINE:
                recent.popleft()
            then, place, old = recent[0]
            # A box on scenery may wobble, so its old place is looked at too.
            views = [view, _view(picture, place)] if pose.overlap(place) > 0.5 else [view]
            stillness = max(
                min(_likeness(each, old, _INSIDE), _likeness(each, old, ~_INSIDE)) for each in views
            )
            colours = search.describe(search.sample(picture, pose)[None]).ravel()
            is_old = now - then >= BASELINE
            looks.append((row, now, stillness * is_old, _likeness(view, first, _CORE), colours))
        # Stillness is near 1 where the box and its surroundings are both as they were.
        self.rows, self._seconds, self.stillness, self.like_first, self._colours = map(
            np.array, zip(*looks, strict=True)
        )
        self.durations = np.minimum(np.diff(self._seconds, prepend=self._seconds[0]), LONGEST)
        self.first_colours = self.colours(self._seconds[0], self._seconds[0] + 1.5 * INTERVAL)
        self.colour_change = np.linalg.norm(self._colours - self.first_colours, axis=1)

    def colours(self, start: float, end: float) -> Array:
        """The mean signature between these seconds, or else the nearest."""
        off = np.maximum(np.maximum(start - self._seconds, self._seconds - end), 0)
        mean: Array = self._colours[off == off.min()].mean(axis=0)
        return mean


def _view(picture: Picture, pose: Pose) -> Array:
    window = picture.window(pose, 2, 2, (SIDE, SIDE)).astype(np.float32)
    view: Array = cv2.GaussianBlur(window, (0, 0), 1.0)
    return view


def _likeness(a: Array, b: Array, part: Array) -> float:
    """Their correlation there; low where there is no texture."""
    a, b = (each[part] - each[part].mean(axis=0) for each in (a, b))
    return float(np.vdot(a, b)) / math.sqrt((np.vdot(a, a) + a.size) * (np.vdot(b, b) + b.size))

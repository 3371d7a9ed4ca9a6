"""Whether the picture and the depth are news. A live sensor never repeats its noise."""

from collections import deque

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.frame.picture import Picture

GRID = 96, 72  # samples across and down
FRAMES_KEPT = 24  # a driver may go round its old buffers
SAME = 0.95  # the share of equal samples: a clock may be drawn on a frozen picture
CHANGED_BY, MOVED = 12, 0.15  # levels of 255; the share of samples that changed so much


class Liveness:
    def __init__(self) -> None:
        self._pictures: deque[Array] = deque(maxlen=FRAMES_KEPT)
        self._depths: deque[bytes] = deque(maxlen=FRAMES_KEPT)
        self._at_last_depth: Array | None = None  # the picture when depth last changed
        self.is_picture_repeated = self.is_depth_frozen = False

    def see(self, picture: Picture, box: Box | None, depth: Array | None) -> None:
        """In a simulator's plain and noiseless room, only the target's `box` may change."""
        samples = np.atleast_3d(picture.pixels.resized(GRID))[..., :2][..., -1].astype(np.int32)
        self.is_picture_repeated = False
        if self._pictures:
            is_equal = np.array(self._pictures) == samples
            shares = is_equal.mean(axis=(1, 2))
            if (inside := is_equal[(slice(None), *_cells(box, picture.size))]).size:
                shares = np.minimum(shares, inside.mean(axis=(1, 2)))
            self.is_picture_repeated = bool(shares.max() > SAME)
        self._pictures.append(samples)
        if depth is None:
            return
        readings = depth[:: 1 + len(depth) // GRID[1], :: 1 + depth.shape[1] // GRID[0]]
        is_flat = readings.min() == readings.max() > 0  # a simulated wall, along which one may pass
        if is_flat or readings.tobytes() not in self._depths or self._at_last_depth is None:
            self._depths.append(readings.tobytes())
            self._at_last_depth, self.is_depth_frozen = samples, False
        elif not picture.pixels.is_deep:
            moved = np.mean(np.abs(samples - self._at_last_depth) > CHANGED_BY)
            self.is_depth_frozen |= bool(moved > MOVED)


def _cells(box: Box | None, size: tuple[int, int]) -> tuple[slice, slice]:
    x, y, w, h = np.multiply(box or (0, 0, 0, 0), np.tile(np.divide(GRID, size), 2))
    left, top, right, bottom = np.maximum((x, y, x + w, y + h), 0).round().astype(int)
    return slice(top, bottom), slice(left, right)

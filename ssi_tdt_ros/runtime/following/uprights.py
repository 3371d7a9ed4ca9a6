"""What stands up from the floor in depth. It is remembered where the camera no longer looks."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.mount import Mount
from ssi_tdt_ros.runtime.following.odometer import Place

CELL = 0.1  # metres
LOWEST = 0.12  # metres above the floor
LEAST_SAMPLES = 2  # in a cell: one alone is noise
LEAST_HEIGHT, ABOVE_CAMERA = 1.2, 0.3  # metres: how high the robot is taken to reach
TOO_NEAR = 0.6  # metres, within which no reading may mean that something is there
SAME_SURFACE = 0.12  # metres
STILL_FOR, PASSING = 1.0, 2.5  # seconds: what has not stayed so long is remembered only so long
HIP, STRIDE = 0.75, 0.35  # metres: a foot is so near to something so high
GLIMPSED = 10.0  # seconds, in place of PASSING for what is no foot
TARGETS_OWN = 0.45  # metres around it
MOST_KEPT = 1500


class Frame(NamedTuple):
    taken: float
    base: Place
    target: complex  # on the ground; NaN if it has no place
    reach: float  # metres, beyond which nothing matters


class Uprights:
    def __init__(self) -> None:
        self.points: Array = np.zeros(0, complex)  # on the ground
        self._spans: Array = np.zeros((0, 2))  # the lowest and the highest of each
        self._expiries: Array = np.zeros(0)
        self._filled: dict[float, tuple[float, float]] = {}  # for each cell, from when and until

    def see(self, samples: Array, mount: Mount, frame: Frame) -> None:
        """`samples` is a grid of x/z, y/z and z."""
        old = frame.base.inward(self.points)
        is_kept = (np.abs(old) < frame.reach) & (self._expiries > frame.taken)
        is_kept &= ~self._is_shown(old, samples, mount)
        points, spans = _standing(samples, mount, frame.reach)
        points = frame.base.outward(points)
        expiries = np.r_[self._expiries_of(points, spans[:, 1], frame), self._expiries[is_kept]]
        points, spans = np.r_[points, self.points[is_kept]], np.r_[spans, self._spans[is_kept]]
        order = np.argsort(-expiries, kind="stable")
        firsts = order[np.sort(np.unique(_cells(2 * points[order]), return_index=True)[1])]
        self.points, self._spans, self._expiries = (
            each[firsts[:MOST_KEPT]] for each in (points, spans, expiries)
        )

    def _expiries_of(self, points: Array, tops: Array, frame: Frame) -> Array:
        """Feet that leave the picture must not block the way for ever, and furniture must."""
        now, cells = frame.taken, _cells(points / 2).tolist()
        filled = {
            cell: each for cell, each in self._filled.items() if now - each[1] < STILL_FOR / 2
        }
        since = [filled.get(cell, (now,))[0] for cell in cells]
        is_target = np.abs(points - frame.target) < TARGETS_OWN
        others = compress(zip(cells, since, strict=True), ~is_target)
        self._filled = filled | {cell: (first, now) for cell, first in others}
        is_still = now - np.array(since) > STILL_FOR
        bodies = points[(tops > HIP) & ~is_still]
        may_walk = (np.abs(points[:, None] - bodies) < STRIDE).any(axis=1)
        expiries = np.where(is_still, np.inf, now + np.where(may_walk, PASSING, GLIMPSED))
        return np.where(is_target, now, expiries)

    def _is_shown(self, points: Array, samples: Array, mount: Mount) -> Array:
        """Whether this frame would show each, were it still there."""
        low, top = self._spans.T
        heights = np.linspace(low, top, 5)[1:-1]
        places = np.stack(np.broadcast_arrays(points.real, points.imag, heights, 1.0), axis=-1)
        x, y, z, _ = np.moveaxis(places @ np.linalg.inv(mount.to_base).T, -1, 0)
        (rows, columns), z = samples.shape[:2], np.maximum(z, 1e-6)
        row = np.interp(y / z, samples[:, columns // 2, 1], np.arange(rows), -1, -1)
        column = np.interp(x / z, samples[rows // 2, :, 0], np.arange(columns), -1, -1)
        reading = samples[row.round().astype(int), column.round().astype(int), 2]
        is_clear = np.where(np.isnan(reading), z > TOO_NEAR, reading > z - SAME_SURFACE)
        is_shown: Array = (is_clear & (row >= 0) & (column >= 0)).any(axis=0)
        return is_shown


def _standing(samples: Array, mount: Mount, reach: float) -> tuple[Array, Array]:
    """A cell's floor is its lowest sample, so a slope or a tilt that is a little off is no wall."""
    across, down, z = samples[~np.isnan(samples[..., 2])].T
    ahead, left, up, _ = mount.to_base @ np.array([across * z, down * z, z, np.ones_like(z)])
    points, ceiling = ahead + 1j * left, max(mount.to_base[2, 3] + ABOVE_CAMERA, LEAST_HEIGHT)
    is_near = (np.abs(points) < reach) & (up < ceiling)
    points, ahead, left, up = (each[is_near] for each in (points, ahead, left, up))
    names, cells = np.unique(_cells(points), return_inverse=True)
    low, top = _bounds(up, cells, len(names))
    if mount.is_known:
        is_up = up > np.minimum(low, LOWEST / 2)[cells] + LOWEST
    else:  # the floor may be anywhere, but is never sheer
        near, far = _bounds(ahead, cells, len(names))
        is_sheer = top - low > np.maximum(2 * (far - near), LOWEST / 4)
        is_up = (up > low[cells] + LOWEST) | is_sheer[cells]
    stands = np.bincount(cells, is_up, len(names)) >= LEAST_SAMPLES
    # Each stands where it is most in the way.
    x, y = (
        np.clip(0, *_bounds(each[is_up], cells[is_up], len(names)))[stands]
        for each in (ahead, left)
    )
    return x + 1j * y, np.c_[low, top][stands]


def _bounds(values: Array, cells: Array, count: int) -> tuple[Array, Array]:
    least, most = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(least, cells, values)
    np.maximum.at(most, cells, values)
    return least, most


def _cells(points: Array) -> Array:
    cells: Array = np.round(points.real / CELL) * 1e6 + np.round(points.imag / CELL)
    return cells

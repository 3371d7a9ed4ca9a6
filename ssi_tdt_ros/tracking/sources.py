"""Where to look for a target that may not be where it was predicted."""

import math
from collections.abc import Callable, Iterator
from itertools import count, product
from typing import NamedTuple

from ssi_tdt_ros.tracking.pose import Pose

NEAR_SCALES = (0.0, -0.22, 0.0, 0.22, 0.0, -0.55, 0.0, 0.55)  # logarithms
SWEEP_SCALES = (0.0, 0.33, -0.33, 0.66, 0.0, -0.66)


class Proposal(NamedTuple):
    """A source only says where to look. What is there is for the appearance to say."""

    pose: Pose
    spread: float | None  # how far off it may be, in sizes; None for anywhere in a tile


class Sweep:
    """One tile at a time. `home` is where the target was last sure to be."""

    def __init__(self, tile_size: Callable[[Pose], tuple[float, float]]) -> None:
        self._tile_size = tile_size
        self.restart()

    def restart(self) -> None:
        self._turns = count()
        self._sweep: Iterator[Pose] = iter(())

    def search(self, guess: Pose, home: Pose, frame: tuple[int, int]) -> Proposal:
        """By turns around the guess, across the frame, around home, and across again."""
        visit, sweeps = divmod(next(self._turns), 2)
        if not sweeps:
            centre, scale = home if visit % 2 else guess, NEAR_SCALES[visit // 2 % len(NEAR_SCALES)]
            return Proposal(home.at(centre.x, centre.y).reshaped(scale), None)
        if (tile := next(self._sweep, None)) is None:
            poses = map(home.reshaped, SWEEP_SCALES)
            self._sweep = (tile for pose in poses for tile in self._tiles(pose, frame))
            tile = next(self._sweep)
        return Proposal(tile, None)

    def _tiles(self, pose: Pose, frame: tuple[int, int]) -> Iterator[Pose]:
        pose = pose._replace(angle=0.0) if abs(pose.angle) < math.pi / 4 else pose
        width, height = self._tile_size(pose)
        columns, rows = math.ceil(frame[0] / width), math.ceil(frame[1] / height)
        for row, column in product(range(rows), range(columns)):
            yield pose.at((column + 0.5) * frame[0] / columns, (row + 0.5) * frame[1] / rows)

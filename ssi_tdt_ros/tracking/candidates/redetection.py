"""Where to look for a target in doubt: one tile at a time."""

import math
from collections.abc import Callable, Iterator
from itertools import count, product

from ssi_tdt_ros.tracking.candidates.candidate import Candidate, Situation
from ssi_tdt_ros.tracking.pose import Pose

NEAR_SCALES = (0.0, -0.22, 0.0, 0.22, 0.0, -0.55, 0.0, 0.55)  # logarithms
SWEEP_SCALES = (0.0, 0.33, -0.33, 0.66, 0.0, -0.66)


class Redetection:
    """By turns around the guess, across the frame, around the last sure place, and across again."""

    def __init__(self, tile_size: Callable[[Pose], tuple[float, float]]) -> None:
        self._tile_size = tile_size
        self._turns = count()
        self._sweep: Iterator[Pose] = iter(())
        self._searched = -math.inf

    def propose(self, situation: Situation) -> Iterator[Candidate]:
        if situation.search_interval == math.inf:
            self._turns, self._sweep = count(), iter(())
        elif situation.stamp - self._searched >= situation.search_interval:
            self._searched = situation.stamp
            yield Candidate(self._next_tile(situation), None)

    def _next_tile(self, situation: Situation) -> Pose:
        home, (visit, sweeps) = situation.home, divmod(next(self._turns), 2)
        if not sweeps:
            centre = home if visit % 2 else situation.guess
            return home.at(centre.x, centre.y).reshaped(NEAR_SCALES[visit // 2 % len(NEAR_SCALES)])
        if (tile := next(self._sweep, None)) is None:
            self._sweep = self._tiles(home, situation.picture.size)
            tile = next(self._sweep)
        return tile

    def _tiles(self, home: Pose, frame: tuple[int, int]) -> Iterator[Pose]:
        upright = home._replace(angle=0.0) if abs(home.angle) < math.pi / 4 else home
        for pose in map(upright.reshaped, SWEEP_SCALES):
            width, height = self._tile_size(pose)
            columns, rows = math.ceil(frame[0] / width), math.ceil(frame[1] / height)
            for row, column in product(range(rows), range(columns)):
                yield pose.at((column + 0.5) * frame[0] / columns, (row + 0.5) * frame[1] / rows)

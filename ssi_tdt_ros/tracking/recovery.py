"""Where to look for a target in doubt: one tile a frame."""

import math
from itertools import count

from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.sighting import Search

SCALES = (0.0, -0.33, 0.33)  # logarithms, a sweep each
NEAR_SCALES = (0.0, -0.22, 0.0, 0.22)
NEAR_EVERY = 2  # tiles
MAX_SIZE_CHANGE = 2.0


class Recovery:
    """By turns around the present guess, around the last trusted place, and across the frame."""

    def __init__(self, search: Search, home: Pose) -> None:
        self._search = search
        self.restart(home)

    def restart(self, home: Pose) -> None:
        self.home = home
        self._turns = count()
        self._sweep = 0

    def sweep_anew(self) -> None:
        self._sweep = 0

    def near_home_size(self, pose: Pose) -> Pose:
        """An unconfirmed box must not wander off in size."""
        w, h = (
            min(max(side, home / MAX_SIZE_CHANGE), home * MAX_SIZE_CHANGE)
            for side, home in ((pose.w, self.home.w), (pose.h, self.home.h))
        )
        return pose._replace(w=w, h=h)

    def toward_home_size(self, present: Pose, seen: Pose) -> Pose:
        """The seen place, with only such change of size as leads back to the trusted one."""
        w, h = (sorted((present[side], seen[side], self.home[side]))[1] for side in (2, 3))
        return Pose(seen.x, seen.y, w, h, present.angle)

    def next_tile(self, guess: Pose, frame: tuple[int, int]) -> Pose:
        visit, turn = divmod(next(self._turns), NEAR_EVERY)
        if turn == 0:
            centre = self.home if visit % 2 else guess
            scale = NEAR_SCALES[visit // 2 % len(NEAR_SCALES)]
            return self.home.at(centre.x, centre.y).reshaped(scale)
        index, self._sweep = self._sweep, self._sweep + 1
        upright = self.home._replace(angle=0.0) if abs(self.home.angle) < 0.8 else self.home
        for scale in SCALES:
            pose = upright.reshaped(scale)
            width, height = self._search.tile_size(pose)
            columns, rows = math.ceil(frame[0] / width), math.ceil(frame[1] / height)
            if index < rows * columns:
                row, column = divmod(index, columns)
                return pose.at((column + 0.5) * frame[0] / columns, (row + 0.5) * frame[1] / rows)
            index -= rows * columns
        self._sweep = 0
        return upright

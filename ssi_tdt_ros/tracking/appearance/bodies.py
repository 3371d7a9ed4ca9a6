"""The things at the target's height that are known not to be it, followed by their depth alone.

However like the target one looks, and however long that stays hidden, it is still the other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

KEPT = 10
PATIENCE = 2.0  # seconds unseen
REMEMBERED = 0.5  # seconds unseen
VELOCITY_MEMORY = 0.3  # seconds
WIDTHS, HEIGHT, ROWS, PER_WIDTH = 14, 0.4, 5, 8  # of the strip, in the box's sides and points
FARTHEST = 3.0  # metres before or behind the target


class Segment(NamedTuple):
    """Of a strip across the image, at one depth."""

    x: float
    width: float
    metres: float
    is_whole: bool = False  # nothing nearer is beside it


@dataclass
class Body:
    x: float
    width: float
    metres: float
    velocity: float = 0.0  # pixels a second
    unseen: float = 0.0

    def misfit(self, other: Segment, thickness: float) -> float:
        """Under 1 if that can be this body, or a part of it."""
        across = abs(other.x - self.x) / (
            (self.width + other.width) / 2 + self.unseen * self.width / 3
        )
        return max(across, abs(other.metres - self.metres) / thickness / (0.8 + self.unseen / 3))

    def follow(self, seen: Segment, seconds: float, usual_width: float) -> None:
        self.width *= self.metres / seen.metres
        is_one = seen.width < 1.4 * max(self.width, usual_width / seen.metres)
        if is_one and (seen.is_whole or seen.width > self.width):
            self.width += min(15 * seconds, 0.8) * (seen.width - self.width)
        # A part of it may be hidden, or it may have merged with another: it moves as it must.
        slack, off = abs(self.width - seen.width) / 2, seen.x - self.x
        step = off - min(max(off, -slack), slack)
        self.velocity += step / max(VELOCITY_MEMORY, 2 * self.unseen)
        self.x, self.metres, self.unseen = self.x + step, seen.metres, 0.0


class Bodies:
    def __init__(self) -> None:
        self.all: list[Body] = []

    def claim(self, segment: Segment, thickness: float) -> bool:
        in_view = (each for each in self.all if each.unseen < REMEMBERED)
        return any(each.misfit(segment, thickness) < 0.8 for each in in_view)

    def drop(self, segment: Segment, thickness: float) -> None:
        self.all = [each for each in self.all if each.misfit(segment, thickness) > 0.6]

    def predict(self, shift: complex, seconds: float) -> None:
        for each in self.all:
            each.x += shift.real + seconds * each.velocity
            each.unseen += seconds
        self.all = [each for each in self.all if each.unseen < PATIENCE]

    def follow(
        self,
        segments: list[Segment],
        seconds: float,
        thickness: float,
        usual_width: float,
        is_other: Callable[[Segment], bool],
    ) -> None:
        """`usual_width` is the target's in pixels, were it one metre away."""
        taken = set()
        for each in self.all:
            misfits = [each.misfit(segment, thickness) for segment in segments]
            if misfits and min(misfits) < 1:
                seen = segments[misfits.index(min(misfits))]
                # After a while out of sight, it may as well be the target that has come out there.
                if each.unseen > REMEMBERED and not is_other(seen) and min(misfits) > 0.5:
                    continue
                each.follow(seen, seconds, usual_width)
                taken |= {index for index, misfit in enumerate(misfits) if misfit < 1}
        new = [s for index, s in enumerate(segments) if index not in taken and is_other(s)]
        self.all = [*sorted(self.all, key=lambda b: b.unseen), *(Body(*s[:3]) for s in new)]
        if len(self.all) > KEPT:  # narrow ones are fragments
            self.all = sorted(self.all, key=lambda b: b.unseen - b.width * b.metres)[:KEPT]


def segments_around(picture: Picture, pose: Pose, metres: float, thickness: float) -> list[Segment]:
    """Runs of one depth in a strip through this box, that are not far from this depth."""
    strip = np.sort(
        picture.metres(pose._replace(angle=0), WIDTHS, HEIGHT, (ROWS, WIDTHS * PER_WIDTH)), axis=0
    )
    counts = (~np.isnan(strip)).sum(axis=0)
    columns = np.flatnonzero(counts > 1)
    if not len(columns):
        return []
    medians = strip[counts[columns] // 2, columns]
    breaks = (np.abs(np.diff(medians)) > thickness) | (np.diff(columns) > PER_WIDTH // 2)
    firsts = np.r_[0, np.flatnonzero(breaks) + 1]
    lengths = np.diff(np.r_[firsts, len(columns)])
    depths = np.add.reduceat(medians, firsts) / lengths
    left, right, step = columns[firsts], columns[firsts + lengths - 1] + 1, pose.w / PER_WIDTH
    middles = pose.x + (left + right - WIDTHS * PER_WIDTH) * step / 2
    kept = (lengths > 1) & (np.abs(depths - metres) < FARTHEST)
    beside = np.r_[np.inf, depths, np.inf]
    is_whole = np.minimum(beside[:-2], beside[2:]) > depths
    rows = np.array([middles, (right - left) * step, depths, is_whole]).T[kept].tolist()
    return [Segment(*row) for row in rows]

"""Where the target is, as a box that may be turned."""

import math
from typing import NamedTuple

from ssi_tdt_ros.tracking.estimate import Box


class Pose(NamedTuple):
    x: float  # of the centre
    y: float
    w: float
    h: float
    angle: float = 0.0

    @classmethod
    def of(cls, box: Box) -> "Pose":
        return cls(box.x + box.w / 2, box.y + box.h / 2, box.w, box.h)

    @property
    def box(self) -> Box:
        """Around the inscribed ellipse: a turned target does not reach its corners."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        w, h = math.hypot(self.w * cos, self.h * sin), math.hypot(self.w * sin, self.h * cos)
        return Box(self.x - w / 2, self.y - h / 2, w, h)

    @property
    def centre(self) -> complex:
        return complex(self.x, self.y)

    @property
    def size(self) -> float:
        return math.sqrt(self.w * self.h)

    def at(self, x: float, y: float) -> "Pose":
        return Pose(x, y, self.w, self.h, self.angle)

    def moved(self, across: float, down: float) -> "Pose":
        """Along its own axes, in widths and heights."""
        cos, sin, u, v = math.cos(self.angle), math.sin(self.angle), across * self.w, down * self.h
        return self.at(self.x + cos * u - sin * v, self.y + sin * u + cos * v)

    def offset_of(self, other: "Pose") -> tuple[float, float]:
        """The arguments of `moved` that lead to the other's centre."""
        cos, sin, dx, dy = (
            math.cos(self.angle),
            math.sin(self.angle),
            other.x - self.x,
            other.y - self.y,
        )
        return (cos * dx + sin * dy) / self.w, (cos * dy - sin * dx) / self.h

    def reshaped(self, scale: float = 0.0, aspect: float = 0.0, turn: float = 0.0) -> "Pose":
        """Scale and aspect are logarithms."""
        w, h = self.w * math.exp(scale + aspect), self.h * math.exp(scale - aspect)
        return Pose(self.x, self.y, w, h, self.angle + turn)

    def overlap(self, other: "Pose") -> float:
        """The IoU of two upright poses."""
        across = min((self.w + other.w) / 2 - abs(self.x - other.x), self.w, other.w)
        down = min((self.h + other.h) / 2 - abs(self.y - other.y), self.h, other.h)
        shared = max(across, 0.0) * max(down, 0.0)
        return shared / (self.w * self.h + other.w * other.h - shared)

    def covered_by(self, other: "Pose") -> float:
        """The share of it that a box of its own size would cover at the other's place."""
        across, down = map(abs, self.offset_of(other))
        return max(1 - across, 0.0) * max(1 - down, 0.0)

    def sizes_from(self, other: "Pose") -> float:
        return math.hypot(self.x - other.x, self.y - other.y) / self.size

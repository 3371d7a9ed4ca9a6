"""A seeded floor plan, and what its people do there. The robot starts at 0, facing along x."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.scenes.building.puppets import Walk

LAYOUTS = "open", "corner", "door"
WALL_HEIGHT, WALL_THICKNESS = 2.6, 0.12
HALL = -4 - 10j, 14 + 10j
SETTLING = 8.0  # seconds after the target has come to stand


class Block(NamedTuple):
    """Upright, from one end of its middle line to the other."""

    start: complex
    end: complex
    thickness: float = WALL_THICKNESS
    height: float = WALL_HEIGHT

    @property
    def corners(self) -> list[complex]:
        aside = 0.5j * self.thickness * (self.end - self.start) / abs(self.end - self.start)
        return [self.start - aside, self.end - aside, self.end + aside, self.start + aside]


@dataclass(frozen=True)
class Plan:
    blocks: list[Block]
    walks: list[Walk]  # the target's is the first
    door: float  # the x beyond which the light is another
    other_light: tuple[float, ...]

    @property
    def seconds(self) -> float:
        return self.walks[0].ends + SETTLING

    def light_at(self, place: complex) -> tuple[float, ...]:
        done = min(max((place.real - self.door) / 0.8 + 0.5, 0), 1)
        return tuple(1 + done * (each - 1) for each in self.other_light)


def planned(seed: int, layout: str, is_bare: bool = False) -> Plan:
    """The target walks some seven metres with one turn, and two others cross its way. A plan that
    `is_bare` has nothing on the floor."""
    rng = np.random.default_rng((seed, 1))
    side, speed = rng.choice((-1, 1)), rng.uniform(0.35, 0.55)
    start, corner = complex(rng.uniform(2.6, 3.2)), complex(rng.uniform(6, 7))
    onward = cmath.rect(1, side * (math.pi / 2 if layout == "corner" else rng.uniform(0.6, 1.5)))
    end = corner + rng.uniform(3, 4) * onward
    low, high = HALL
    hall = [low, complex(high.real, low.imag), high, complex(low.real, high.imag)]
    blocks, door = [Block(a, b) for a, b in zip(hall, hall[1:] + hall[:1], strict=True)], math.inf
    if layout == "corner":
        inner, outer = (
            corner + each * complex(-1, side) for each in rng.uniform((0.8, -1.3), (1.2, -1))
        )
        blocks += [Block(each - 9, each) for each in (inner, outer)]
        blocks += [Block(each, each + 9 * onward) for each in (inner, outer)]
    elif layout == "door":
        door, half = corner.real - rng.uniform(1.2, 2), rng.uniform(0.55, 0.7)
        middle = complex(door, rng.uniform(-0.1, 0.1))
        blocks += [Block(middle + way * half * 1j, middle + way * 10j) for way in (-1, 1)]
    beside = (
        (rng.uniform(1, 3.5), -side * 1j),
        (corner + rng.uniform(1.5, 2.5) * onward, side * 1j * onward),
    )
    for place, aside in () if is_bare else beside:
        near, size = place + aside * rng.uniform(0.55, 0.8), rng.uniform(0.25, 0.45)
        blocks.append(Block(near, near + aside * size, size, rng.uniform(0.25, 0.7)))
    target = _target(start, corner, end, speed, rng)
    others = [_passer_by(target, layout, door, rng) for _ in range(2)]
    return Plan(
        blocks, [target, *others], door, tuple(rng.uniform(0.55, 0.85) * rng.uniform(0.85, 1.15, 3))
    )


def _target(
    start: complex, corner: complex, end: complex, speed: float, rng: np.random.Generator
) -> Walk:
    walk = Walk(start, rng.choice((0, math.pi)))
    walk.stay(1)
    walk.go(start + rng.uniform(0.2, 0.6) * (corner - start), speed)
    if rng.random() < 0.4:
        for crouch in 1, 1, 0:
            walk.stay(1, crouch=crouch)
    walk.go(corner, speed)
    walk.go(end, speed)
    walk.stay(1.5, turn=rng.uniform(-math.pi, math.pi))
    return walk


def _passer_by(target: Walk, layout: str, door: float, rng: np.random.Generator) -> Walk:
    """Across the way, before or behind the target; or, in a corridor, along it and past them."""
    while True:
        meeting, speed = rng.uniform(3, target.ends + 2), rng.uniform(0.6, 1.2)
        there, ahead = (
            target.at(meeting).place,
            cmath.rect(1, target.at(min(meeting, target.ends - 1.5)).heading),
        )
        place, way = there + ahead * rng.choice((-0.7, 0.9)), 1j * ahead * rng.choice((-1, 1))
        if layout == "corner":
            place, way = there + 0.6 * way, -ahead
        if abs(place.real - door) > 5 * abs(way.real) + 0.4:
            walk = Walk(place - 5 * way, cmath.phase(way), meeting - 5 / speed)
            walk.go(place + 5 * way, speed)
            return walk

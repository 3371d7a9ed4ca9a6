"""Life-size people with joints, who walk, turn and crouch."""

import cmath
import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.scenes.building.engine import Stage, prism

HEIGHT = 1.7
SHIN = THIGH = 0.44
STRIDE = 1.1  # metres for both steps
LEG_RADIUS, BODY_RADIUS = 0.07, 0.22
SKIN, HAIR = (130, 160, 215), (30, 40, 60)
_ROUND = np.exp(1j * math.tau * (np.arange(8) + 0.5) / 8)


class Posture(NamedTuple):
    place: complex
    heading: float
    crouch: float  # from 0 to 1
    walked: float  # metres
    speed: float


class Puppet:
    def __init__(self, stage: Stage, owner: int, hue: float, rng: np.random.Generator) -> None:
        """Its coat has this `hue`, from 0 to 1, and another print in front than behind."""
        self._body, self._floor = stage.root.attach_new_node("person"), stage.root
        coat = _cloth(_colour(hue, rng.uniform(0.5, 0.9), rng.uniform(0.5, 0.9)), rng)
        trousers = _cloth(_colour(*rng.uniform((0, 0.2, 0.15), (1, 0.7, 0.5))), rng)
        shirt, trim = coat.copy(), _colour(hue + 0.3, 0.4, 0.9)
        shirt[:, :3] = shirt[:, -3:] = trim
        for x1, y1, x2, y2 in rng.integers(6, 58, (5, 4)).tolist():
            cv2.line(shirt, (x1, y1), (x2, y2), trim, 2)
        head = _cloth(SKIN, rng)
        head[:18], head[:48, 14:44] = HAIR, HAIR

        def limb(parent: Any, at: Any, radii: Any, span: Any, look: Array, taper: float) -> Any:
            outline = radii[0] * _ROUND.real + 1j * radii[1] * _ROUND.imag
            part = stage.add(parent, *prism(outline, span[0], span[1], taper), look, owner)
            part.set_pos(*at)
            return part

        self._trunk = limb(self._body, (0, 0, 0), (0.11, 0.18), (-0.04, 0.57), shirt, 1.15)
        limb(self._trunk, (0, 0, 0.57), (0.085, 0.075), (0, 0.25), head, 1.15)
        self._limbs = []
        for side in -1, 1:
            arm = limb(self._trunk, (0, 0.235 * side, 0.55), (0.04, 0.04), (-0.6, 0), coat, 1.3)
            thigh = limb(self._body, (0, 0.1 * side, 0), (0.07, 0.07), (-THIGH, 0), trousers, 1.3)
            shin = limb(thigh, (0, 0, -THIGH), (0.055, 0.05), (-SHIN, 0), trousers, 1.3)
            self._limbs.append((side, arm, thigh, shin))

    def pose(self, posture: Posture, light: tuple[float, ...]) -> None:
        bend, phase = 65 * posture.crouch, math.tau * posture.walked / STRIDE
        swing = 22 * min(posture.speed / 0.4, 1)  # degrees
        hip = (THIGH + SHIN) * math.cos(math.radians(bend))
        self._body.set_pos_hpr(
            (posture.place.real, posture.place.imag, hip), (math.degrees(posture.heading), 0, 0)
        )
        self._body.set_color_scale(*light, 1)
        self._trunk.set_r(bend / 3)
        for side, arm, thigh, shin in self._limbs:
            arm.set_r(0.7 * side * swing * math.sin(phase) - bend / 2)
            thigh.set_r(-bend - side * swing * math.sin(phase))
            shin.set_r(2 * bend + swing * max(side * math.cos(phase), 0))

    def legs(self, height: float) -> list[complex]:
        """Where a level beam at this height meets the shins."""
        points = (
            self._floor.get_relative_point(each[3], (0, 0, height - SHIN)) for each in self._limbs
        )
        return [complex(each.x, each.y) for each in points]


class Walk:
    """Along a route, with time to turn, to stand and to crouch."""

    TURN_RATE = 2.5  # rad/s

    def __init__(self, place: complex, heading: float, seconds: float = 0.0) -> None:
        self._keys = [(seconds, place.real, place.imag, heading, 0.0, 0.0)]

    @property
    def ends(self) -> float:
        return self._keys[-1][0]

    def go(self, to: complex, speed: float) -> None:
        """It turns as it sets off."""
        seconds, x, y, heading, _, walked = self._keys[-1]
        way = to - complex(x, y)
        turn = math.remainder(cmath.phase(way) - heading, math.tau)
        for done in min(max(abs(turn), 0.01) / self.TURN_RATE * speed / abs(way), 0.9), 1:
            x1, y1, far = x + done * way.real, y + done * way.imag, done * abs(way)
            self._keys.append((seconds + far / speed, x1, y1, heading + turn, 0.0, walked + far))

    def stay(self, seconds: float, turn: float = 0.0, crouch: float = 0.0) -> None:
        then, x, y, heading, _, walked = self._keys[-1]
        self._keys.append((then + seconds, x, y, heading + turn, crouch, walked))

    def at(self, seconds: float) -> Posture:
        times, *columns = zip(*self._keys, strict=True)
        x, y, heading, crouch, walked = (float(np.interp(seconds, times, each)) for each in columns)
        before, after = np.interp((seconds - 0.2, seconds + 0.2), times, columns[-1])
        return Posture(complex(x, y), heading, crouch, walked, (after - before) / 0.4)


def _colour(hue: float, saturation: float, value: float) -> tuple[int, ...]:
    shade = np.array([[[180 * (hue % 1), 255 * saturation, 255 * value]]], np.uint8)
    return tuple(cv2.cvtColor(shade, cv2.COLOR_HSV2BGR)[0, 0].tolist())


def _cloth(colour: tuple[int, ...], rng: np.random.Generator) -> Array:
    folds = cv2.resize(rng.normal(1, 0.12, (8, 16)), (64, 64), interpolation=cv2.INTER_CUBIC)
    cloth: Array = np.clip(folds[..., None] * colour, 0, 255).astype(np.uint8)
    return cloth

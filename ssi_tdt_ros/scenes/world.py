"""A flat world with a robot, its target, a pillar and a look-alike, seen by an RGB-D camera."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, pillar, with_noise
from ssi_tdt_ros.tracking import Box

SIZE = (424, 320)
FOCAL = 260.0
CAMERA_MATRIX = [FOCAL, 0.0, (SIZE[0] - 1) / 2, 0.0, FOCAL, (SIZE[1] - 1) / 2, 0.0, 0.0, 1.0]
FRAME_SECONDS = 1 / 20
STORY_SECONDS = 20.0
PERSON = (0.5, 1.25)  # metres wide and high
PILLAR = (0.5, 2.4)
CAMERA_HEIGHT = PERSON[1] / 2
_SCENERY_MILLIMETRES = 15000
_NEAREST_DRAWN = 0.2
_DEPTH_ERROR = 0.008  # metres at 1 m, before smoothing: 2% at 4 m
_BLOTCH, _SHADOW = 4, 3  # pixels
_HOLE_ABOVE = 0.55  # leaves a fifth of the pixels without a reading


@dataclass(frozen=True)
class Mount:
    """Where the camera is on the base, in metres, and how far it is tilted down."""

    ahead: float = 0.0
    left: float = 0.0
    height: float = CAMERA_HEIGHT
    tilt: float = 0.0
    pans: bool = False  # to keep the target centred


MOUNTS = (
    Mount(ahead=-0.1, height=1.7, tilt=math.radians(25)),
    Mount(ahead=0.35, left=0.25),
    Mount(ahead=0.2, height=1.1, tilt=math.radians(10), pans=True),
)


@dataclass(frozen=True)
class View:
    image: Array
    depth: Array  # millimetres
    target: Box  # also where it is hidden
    target_depth: float  # metres


class World:
    """x is ahead of the camera's start and y to its left. The target walks behind the pillar,
    is crossed by the look-alike and stops; or, with `approaching`, walks up to the robot.
    Passers-by in other clothes cross the line of sight too, in front of the target or behind.
    With `twins`, one more crosses behind it, all look exactly like the target, and depth has
    noise and holes."""

    def __init__(
        self,
        seed: int,
        approaching: bool = False,
        passers_by: int = 0,
        twins: bool = False,
        mount: Mount | None = None,
    ) -> None:
        rng = self._rng = np.random.default_rng(seed)
        side, (a, b, c, d) = rng.choice((-1, 1)), rng.uniform(-1, 1, 4)
        self.seconds = 0.0
        self.mount, self.pan = mount or Mount(), 0.0
        # x, y, heading. From elsewhere than the origin, the pillar can hide the target for good.
        self.robot = np.array([-self.mount.ahead, -self.mount.left, 0.0])
        # (seconds, x, y)
        self._target_path = np.array(
            [(0, 4.2 + 0.2 * a, -0.6), (1, 4.2 + 0.2 * a, -0.6), (7, 4.8, 2.2 + 0.3 * b),
             (15, 6.0 + 0.4 * c, 4.4 + 0.6 * d)]
        ) * (1, 1, side)  # fmt: skip
        self._pillar = np.array([3.8, side * (0.7 + 0.1 * c)])
        meeting = 11 + d
        # It crosses the line of sight half a metre in front of the target.
        place = _along(self._target_path, meeting) - (0.35, 0.35 * side)
        stride = np.array([-1.8, 1.8 * side]) * rng.choice((-1, 1))
        self._look_alike_path = np.array(
            [(meeting - 4, *(place - stride)), (meeting + 4, *(place + stride))]
        )
        if approaching:
            self._target_path = np.array([(0, 5.0, 0), (1, 5.0, 0), (4.5, 2.2 + 0.2 * a, 0.2 * b)])
            self._pillar = np.array([6.0, 3.0])
        crossings = np.random.default_rng((seed, passers_by))
        self._passing = [self._crossing(crossings) for _ in range(passers_by)]
        strangers = (figure(int(crossings.integers(2**31))) for _ in range(passers_by))
        self._sprites = [figure(seed), figure(seed, 1), pillar(seed), *strangers]
        if twins:
            self._passing.append(self._crossing(crossings, earliest=8, sides=(1,)))
            self._sprites = [figure(seed)] * (3 + len(self._passing))
            self._sprites[2] = pillar(seed)
        self._faults = np.random.default_rng((seed, 1, 1)) if twins else None
        self._panorama = backdrop(seed, round(2 * math.pi * FOCAL), SIZE[1])
        across, down = np.meshgrid(*(np.arange(side) - (side - 1) / 2 for side in SIZE))
        self._panorama_x = (FOCAL * np.arctan(across / FOCAL)).astype(np.float32)
        self._panorama_y = (down * FOCAL / np.hypot(across, FOCAL) + (SIZE[1] - 1) / 2).astype(
            np.float32
        )

    @property
    def finished(self) -> bool:
        return self.seconds >= STORY_SECONDS

    @property
    def target_distance(self) -> float:
        return float(np.linalg.norm(_along(self._target_path, self.seconds) - self.robot[:2]))

    def step(self, speed: float, turn_rate: float) -> None:
        heading = self.robot[2]
        self.robot += FRAME_SECONDS * np.array(
            [speed * math.cos(heading), speed * math.sin(heading), turn_rate]
        )
        self.seconds += FRAME_SECONDS

    def view(self) -> View:
        columns = self._panorama_x - np.float32(FOCAL * (self.robot[2] + self.pan))
        image = cv2.remap(
            self._panorama, columns, self._panorama_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP
        )
        depth = np.full(image.shape[:2], _SCENERY_MILLIMETRES, np.uint16)
        places = (
            _along(self._target_path, self.seconds),
            _along(self._look_alike_path, self.seconds),
            self._pillar,
            *(_along(path, self.seconds) for path in self._passing),
        )
        sizes = PERSON, PERSON, PILLAR, *[PERSON] * len(self._passing)
        things = [self._project(place, size) for place, size in zip(places, sizes, strict=True)]
        for index in sorted(range(len(things)), key=lambda i: -things[i][0]):
            ahead, box = things[index]
            if ahead > _NEAREST_DRAWN:
                covered = paste(image, self._sprites[index], box)
                depth[covered] = self._millimetres(ahead)[covered]
        if self._faults is not None:
            depth = _as_sensed(depth, self._faults)
        return View(
            with_noise(image, self._rng),
            depth,
            things[0][1],
            self._along_axis(things[0][0], PERSON[1] / 2),
        )

    def _crossing(
        self, rng: np.random.Generator, earliest: float = 2, sides: tuple[int, ...] = (-1, 1)
    ) -> Array:
        """A straight walk across the line from the robot's start to the target; 1 is behind it."""
        meeting, speed = rng.uniform(earliest, 15), rng.uniform(0.5, 1.2)
        target = _along(self._target_path, meeting)
        sight = target / np.linalg.norm(target)
        place = target + sight * rng.choice(sides) * rng.uniform(0.4, 0.9)
        stride = 8 * speed * rng.choice((-1, 1)) * np.array([-sight[1], sight[0]])
        return np.array([(meeting - 8, *(place - stride)), (meeting + 8, *(place + stride))])

    def _project(self, place: Array, size: tuple[float, float]) -> tuple[float, Box]:
        """How far ahead of the camera a standing thing is, over the ground; and its box."""
        mount, heading = self.mount, self.robot[2]
        camera = complex(*self.robot[:2]) + complex(mount.ahead, mount.left) * _turn(heading)
        offset = (complex(*place) - camera) / _turn(heading + self.pan)
        ahead = max(offset.real, _NEAREST_DRAWN)
        top, bottom = (
            SIZE[1] / 2 + FOCAL * math.tan(math.atan2(mount.height - up, ahead) - mount.tilt)
            for up in (size[1], 0)
        )
        scale = FOCAL / max(self._along_axis(ahead, size[1] / 2), _NEAREST_DRAWN)
        left = SIZE[0] / 2 - (offset.imag + size[0] / 2) * scale
        return offset.real, Box(left, top, size[0] * scale, abs(bottom - top))

    def _along_axis(self, ahead: float, up: float) -> float:
        tilt = self.mount.tilt
        return ahead * math.cos(tilt) + (self.mount.height - up) * math.sin(tilt)

    def _millimetres(self, ahead: float) -> Array:
        """For each pixel, the depth of an upright plane."""
        down, tilt = (np.arange(SIZE[1]) - (SIZE[1] - 1) / 2) / FOCAL, self.mount.tilt
        rows = np.rint(1000 * ahead / (math.cos(tilt) - down * math.sin(tilt))).clip(0, 60000)
        return np.broadcast_to(rows[:, None], SIZE[::-1])


def _turn(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


def _as_sensed(depth: Array, rng: np.random.Generator) -> Array:
    """As by a stereo camera: blotches of error that grows with the square of the depth, holes,
    and no readings in the shadow beside each edge."""
    coarse = (SIZE[1] // _BLOTCH, SIZE[0] // _BLOTCH)
    error, holes = (
        cv2.resize(rng.standard_normal(coarse, np.float32), SIZE, interpolation=cv2.INTER_LINEAR)
        for _ in range(2)
    )
    metres = depth * np.float32(0.001)
    sensed = (1000 * (metres + _DEPTH_ERROR * metres * metres * error)).clip(0, 65535)
    sensed[holes > _HOLE_ABOVE] = 0
    sensed[:, :-_SHADOW][depth[:, :-_SHADOW] > depth[:, _SHADOW:]] = 0
    millimetres: Array = sensed.astype(np.uint16)
    return millimetres


def _along(path: Array, seconds: float) -> Array:
    return np.array([np.interp(seconds, path[:, 0], path[:, axis]) for axis in (1, 2)])

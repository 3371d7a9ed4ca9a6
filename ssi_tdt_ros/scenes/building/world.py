"""The building with its people and a robot, and what that robot's sensors give."""

import cmath
import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.scenes.building.engine import COARSER, FOCAL, SIZE, Stage, prism
from ssi_tdt_ros.scenes.building.plan import HALL, LAYOUTS, WALL_HEIGHT, Block, planned
from ssi_tdt_ros.scenes.building.puppets import BODY_RADIUS, LEG_RADIUS, Posture, Puppet
from ssi_tdt_ros.scenes.painting import backdrop, with_noise
from ssi_tdt_ros.tracking import Box

FRAME_SECONDS = 1 / 15
KITS = "rgbd", "lidar", "camera"
RADIUS = 0.22  # the robot's
ACCELERATION = 2.5  # m/s², of which its wheels are capable
ELBOW_ROOM = 0.1  # metres that people leave to the robot
BEAMS, LIDAR_HEIGHT, LIDAR_RANGE, LIDAR_ERROR = 360, 0.2, (0.12, 12.0), 0.01
DEPTH_RANGE, DEPTH_ERROR = (0.35, 10.0), 0.006  # metres; at 1 m, and it grows with the square
ODOMETRY_ERROR = 0.02  # of each move
TILE = 4.0  # metres of wall or floor that one texture covers
TARGET = 1  # the owner of its pixels; other people follow, and a block's is ~ its index


@dataclass(frozen=True)
class Robot:
    kit: str = "rgbd"
    height: float = 0.8  # of the camera
    ahead: float = 0.0
    tilt: float = 0.0  # down
    roll: float = 0.0
    delay: int = 1  # frames from a command to the wheels

    @classmethod
    def random(cls, seed: int) -> "Robot":
        rng = np.random.default_rng((seed, 2))
        height, roll = rng.uniform(0.3, 1.6), rng.choice((0, 0, 0, 0, 0, math.pi / 2, math.pi))
        tilt = math.atan2(height - 0.85, 2.5) + rng.uniform(-0.06, 0.06)
        kit, delay = KITS[seed % len(KITS)], int(rng.integers(1, 4))
        return cls(kit, height, rng.uniform(-0.1, 0.15), tilt, roll + rng.normal(0, 0.03), delay)

    @property
    def camera(self) -> Array:
        """4 × 4, from optical axes to the base."""
        matrix, angles = np.eye(4), (-math.pi / 2, -math.pi / 2 - self.tilt, self.roll)
        matrix[:3, :3] = Rotation.from_euler("ZXZ", angles).as_matrix()
        matrix[:3, 3] = self.ahead, 0, self.height
        return matrix


class View(NamedTuple):
    image: Array
    depth: Array | None  # millimetres
    scan: Array | None  # metres, all round from straight behind
    odometry: tuple[complex, float]
    owners: Array  # the truth, for each pixel of depth

    def box_of(self, owner: int) -> Box:
        """Of what shows of them."""
        return Box(*(COARSER * each for each in cv2.boundingRect(np.uint8(self.owners == owner))))


class World:
    def __init__(
        self, seed: int, robot: Robot | None = None, layout: str = "", more: tuple[Block, ...] = ()
    ) -> None:
        self.robot, self._rng = robot or Robot.random(seed), np.random.default_rng((seed, 3))
        is_bare = self.robot.kit == "camera"
        self.layout = layout or ("open" if is_bare else LAYOUTS[seed // len(KITS) % len(LAYOUTS)])
        self.plan, self._stage = planned(seed, self.layout, is_bare), Stage()
        self.blocks, hue = [*self.plan.blocks, *more], self._rng.random()
        self._build(seed)
        self._puppets = [
            Puppet(self._stage, TARGET + n, hue + n / len(self.plan.walks), self._rng)
            for n in range(len(self.plan.walks))
        ]
        corners = np.array([each.corners for each in self.blocks])
        self.edges = corners.ravel(), np.roll(corners, -1, axis=1).ravel()  # starts and ends
        self.seconds, self.place, self.heading, self.speed = 0.0, 0j, 0.0, 0.0
        self._odometry = 0j, 0.0
        self._commands = deque([(0.0, 0.0)] * self.robot.delay)
        self.people: list[Posture] = []
        self._move_people()

    @property
    def finished(self) -> bool:
        return self.seconds >= self.plan.seconds

    @property
    def commanded_speed(self) -> float:
        """The newest, which may not have reached the wheels."""
        return self._commands[-1][0] if self._commands else self.speed

    @property
    def target_distance(self) -> float:
        return abs(self.people[0].place - self.place)

    def step(self, speed: float, turn_rate: float) -> None:
        self._commands.append((speed, turn_rate))
        speed, turn_rate = self._commands.popleft()
        most = ACCELERATION * FRAME_SECONDS
        self.speed += min(max(speed - self.speed, -most), most)
        move = FRAME_SECONDS * np.array([self.speed, turn_rate])
        self.place, self.heading = _moved(self.place, self.heading, *move.tolist())
        felt = move * self._rng.normal(1 + ODOMETRY_ERROR / 2, ODOMETRY_ERROR, 2)
        self._odometry = _moved(*self._odometry, *felt.tolist())
        self.seconds += FRAME_SECONDS
        self._move_people()

    def view(self) -> View:
        image, metres, owners = self._stage.shoot(self._camera())
        depth = self._sensed(metres) if self.robot.kit == "rgbd" else None
        scan = self._scan() if self.robot.kit == "lidar" else None
        return View(with_noise(image, self._rng), depth, scan, self._odometry, owners)

    def is_in_view(self, place: complex) -> bool:
        """Whether someone there would be in the picture, and far enough for depth."""
        x, y, z, _ = np.linalg.solve(self._camera(), (place.real, place.imag, self.robot.height, 1))
        return bool(z > DEPTH_RANGE[0] and (2 * FOCAL * np.abs((x, y)) < z * np.array(SIZE)).all())

    def _camera(self) -> Array:
        base = np.eye(4)
        base[:3, :3] = Rotation.from_euler("z", self.heading).as_matrix()
        base[:2, 3] = self.place.real, self.place.imag
        matrix: Array = base @ self.robot.camera
        return matrix

    def _build(self, seed: int) -> None:
        stage, (low, high) = self._stage, HALL
        door = min(self.plan.door, high.real)
        for index, block in enumerate(self.blocks):
            quads, _ = prism(np.array(block.corners), 0, block.height)
            look = backdrop(seed * 100 + index, 256, 256) // 2 + np.uint8(
                85 if block.height == WALL_HEIGHT else 20
            )
            along = quads[..., 0] + quads[..., 1]
            part = stage.add(
                stage.root, quads, np.dstack([along, quads[..., 2]]) / TILE, look, ~index
            )
            part.set_color_scale(*self.plan.light_at((block.start + block.end) / 2), 1)
        for near, far in (low.real, door), (door, high.real + 1):
            corners = (near, low.imag), (far, low.imag), (far, high.imag), (near, high.imag)
            quads = np.c_[corners, np.zeros(4)][None]
            part = stage.add(
                stage.root,
                quads,
                quads[..., :2] / TILE,
                backdrop(seed, 256, 256) // 3 + np.uint8(70),
            )
            part.set_color_scale(*self.plan.light_at(complex((near + far) / 2)), 1)

    def _move_people(self) -> None:
        """They take no care of the robot, but do not walk through it."""
        self.people, least = [], RADIUS + BODY_RADIUS + ELBOW_ROOM
        for puppet, walk in zip(self._puppets, self.plan.walks, strict=True):
            posture = walk.at(self.seconds)
            if abs(off := posture.place - self.place) < least:
                posture = posture._replace(place=self.place + least * off / abs(off))
            puppet.pose(posture, self.plan.light_at(posture.place))
            self.people.append(posture)

    def _sensed(self, metres: Array) -> Array:
        """As by a stereo camera: blotches of error, holes, and a shadow beside each edge."""
        coarse = metres.shape[0] // 3, metres.shape[1] // 3
        error, holes = (
            cv2.resize(self._rng.standard_normal(coarse, np.float32), metres.shape[::-1])
            for _ in range(2)
        )
        is_read = (metres > DEPTH_RANGE[0]) & (metres < DEPTH_RANGE[1]) & (holes < 0.9)
        is_read[:, :-2] &= metres[:, :-2] < 1.2 * metres[:, 2:]
        metres = np.where(is_read, metres, 0)
        millimetres: Array = (1000 * metres * (1 + DEPTH_ERROR * metres * error)).astype(np.uint16)
        return millimetres

    def _scan(self) -> Array:
        ways = np.exp(1j * (self.heading - math.pi + math.tau * np.arange(BEAMS) / BEAMS))[:, None]
        starts, ends = ((each - self.place) / ways for each in self.edges)
        crosses = starts.imag * ends.imag < 0
        walls = (starts * ends.conj()).imag / np.where(crosses, (starts - ends).imag, np.nan)
        legs = (np.ravel([each.legs(LIDAR_HEIGHT) for each in self._puppets]) - self.place) / ways
        depths = LEG_RADIUS**2 - legs.imag**2
        hits = np.c_[walls, legs.real - np.sqrt(np.where(depths > 0, depths, np.nan))]
        ranges = np.where(hits > 0, hits, np.inf).min(axis=1) + self._rng.normal(
            0, LIDAR_ERROR, BEAMS
        )
        scan: Array = np.where(ranges < LIDAR_RANGE[1], ranges, np.inf).astype(np.float32)
        return scan


def _moved(place: complex, heading: float, metres: float, turn: float) -> tuple[complex, float]:
    return place + cmath.rect(metres, heading + turn / 2), heading + turn

"""Life-size people before a still camera, who stride, turn, walk up to it, leave and come back."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.scenes.painting import backdrop, paste, with_noise
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

SIZE, FOCAL = (480, 360), 340.0
BODY = 0.64, 1.75  # metres
WALL = 6.5  # metres
STRIDE = 0.7  # metres
IN_VIEW = 0.1  # of the box, or of the picture
_SPRITE = 110, 300

Colour = tuple[int, ...]


class Clothes(NamedTuple):
    coat: Colour
    shirt: Colour  # shows in front
    bag: Colour  # on the back
    trousers: Colour
    hair: Colour

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Clothes":
        shades = rng.integers((0, 0, 30), (180, 230, 240), (1, 5, 3)).astype(np.uint8)
        shades[0, 3:, 2] //= 2
        return cls(*map(tuple, cv2.cvtColor(shades, cv2.COLOR_HSV2BGR)[0].tolist()))


class Walker(NamedTuple):
    clothes: Clothes
    # Seconds, metres to the right and ahead, and half turns away from the camera.
    path: tuple[tuple[float, float, float, float], ...]


class Shot(NamedTuple):
    image: Array
    depth: Array  # metres
    target: Box | None


@dataclass(frozen=True)
class Story:
    seed: int
    seconds: float
    walkers: tuple[Walker, ...]  # the target first
    camera_height: float = 0.9

    def shots(self) -> Iterator[Shot]:
        rng = np.random.default_rng(self.seed)
        wall = cv2.GaussianBlur(backdrop(self.seed, *SIZE), (0, 0), rng.choice((1, 3, 12)))
        folds = cv2.resize(rng.normal(0, 10, (40, 16)).astype(np.float32), _SPRITE)[..., None]
        times = np.arange(0, self.seconds, 1 / DEFAULT_FPS)
        poses = [_poses(each, times) for each in self.walkers]
        for frame in range(len(times)):
            image, depth, target = wall.copy(), np.full(SIZE[::-1], WALL, np.float32), None
            for index in sorted(range(len(poses)), key=lambda i: -poses[i][frame, 1]):
                right, ahead, turn, stride = poses[index][frame].tolist()
                scale, narrow = FOCAL / ahead, 0.6 + 0.4 * abs(math.cos(math.pi * turn))
                w, top = BODY[0] * narrow * scale, (self.camera_height - BODY[1]) * scale
                box = Box(
                    SIZE[0] / 2 + right * scale - w / 2, SIZE[1] / 2 + top, w, BODY[1] * scale
                )
                shown = paste(
                    image, _painted(self.walkers[index].clothes, stride, turn > 0.5, folds), box
                )
                depth[shown] = ahead
                if index == 0 and shown.sum() > IN_VIEW * min(box.w * box.h, shown.size):
                    target = box
            yield Shot(with_noise(image, rng), depth, target)


def _poses(walker: Walker, times: Array) -> Array:
    """For each time: right, ahead, turn, and how far the legs are apart."""
    keys = np.array(walker.path)
    right, ahead, turn = (np.interp(times, keys[:, 0], column) for column in keys.T[1:])
    steps = np.hypot(*np.gradient([right, ahead], axis=1))
    stride = np.abs(np.sin(np.pi * steps.cumsum() / STRIDE)) * (steps > 0)
    return np.column_stack([right, ahead, turn, stride])


def _painted(clothes: Clothes, stride: float, from_behind: bool, folds: Array) -> Array:
    sprite, middle = np.zeros((*_SPRITE[::-1], 4), np.uint8), _SPRITE[0] // 2
    coat, shirt, bag, trousers, hair = ((*each, 255) for each in clothes)
    for side in (-1, 1):
        foot = middle + round(side * (16 + 24 * stride))
        cv2.line(sprite, (middle + 15 * side, 160), (foot, 288), trousers, 23)
        cv2.line(sprite, (middle + 36 * side, 58), (middle + 45 * side, 145), coat, 15)
    cv2.rectangle(sprite, (middle - 31, 46), (middle + 31, 158), coat, cv2.FILLED)
    half, end, colour = (23, 130, bag) if from_behind else (11, 152, shirt)
    cv2.rectangle(sprite, (middle - half, 52), (middle + half, end), colour, cv2.FILLED)
    cv2.ellipse(sprite, (middle, 22), (17, 22), 0, 0, 360, hair, cv2.FILLED)
    if not from_behind:
        cv2.ellipse(sprite, (middle, 26), (15, 18), 0, 0, 360, (135, 165, 210, 255), cv2.FILLED)
    sprite[..., :3] = np.clip(sprite[..., :3] + folds, 0, 255) * (sprite[..., 3:] > 0)
    return sprite


def turns_and_waits(seed: int) -> Story:
    """Shows the bag on their back, waits, and walks off."""
    rng = np.random.default_rng(seed)
    turned = rng.uniform(0.8, 2) + np.array([0, rng.uniform(0.5, 1.2)])
    leaves, ahead, right = turned[1] + rng.uniform(0.3, 2), rng.uniform(2.2, 3), rng.uniform(-1, 1)
    path = (turned[0], 0, ahead, 0), (turned[1], 0, ahead, 1), (leaves, 0, ahead, 1)
    return Story(
        seed,
        leaves + 2,
        (Walker(Clothes.random(rng), (*path, (leaves + 2, right, ahead + 1.4, 1))),),
    )


def walks_up(seed: int) -> Story:
    """Until a low camera sees only their legs; and waits there."""
    rng = np.random.default_rng(seed)
    arrives, right = rng.uniform(2.7, 4), rng.uniform(-0.1, 0.1)
    path = (0.5, 4 * right, 4, 0), (arrives, right, rng.uniform(0.6, 0.9), 0)
    return Story(seed, arrives + 1.5, (Walker(Clothes.random(rng), path),), rng.uniform(0.2, 0.6))


def leaves_and_returns(seed: int) -> Story:
    """By one side, and comes back by either."""
    rng = np.random.default_rng(seed)
    ahead, out, back = rng.uniform(2.6, 3.6), *rng.choice((-1, 1), 2)
    edge, again = 0.75 * ahead + 0.4, rng.uniform(2.8, 4)
    path = (0.3, 0, ahead, 0), (2.4, out * edge, ahead, 0)
    returning = (
        (again, out * edge, ahead, 0),
        (again + 1e-6, back * edge, ahead, 0),
        (again + 3, -back, ahead, 0),
    )
    return Story(seed, again + 3, (Walker(Clothes.random(rng), path + returning),))


def leaves_and_a_stranger_comes(seed: int) -> Story:
    """Who differs from the target only by the coat."""
    story, rng = leaves_and_returns(seed), np.random.default_rng((seed, 1))
    ((clothes, path),) = story.walkers
    coats = (Clothes.random(rng).coat for _ in range(100))
    coat = next(each for each in coats if math.dist(each, clothes.coat) > 110)
    return replace(
        story, walkers=(Walker(clothes, path[:2]), Walker(clothes._replace(coat=coat), path[3:]))
    )


def is_crossed(seed: int) -> Story:
    """By an exact twin or a stranger, well in front or behind."""
    rng = np.random.default_rng(seed)
    clothes, way, seconds = Clothes.random(rng), rng.choice((-1, 1)), rng.uniform(3.5, 6)
    ahead, other = (
        rng.choice((1.9, 2.6, 4.8)),
        clothes if rng.random() < 0.6 else Clothes.random(rng),
    )
    target = Walker(clothes, ((0, 0, 3.8, 0), (seconds, rng.uniform(-0.5, 0.5), 3.8, 0)))
    crossing = (0, -0.5 * way * ahead, ahead, 0), (seconds, 0.5 * way * ahead, ahead, 0)
    return Story(seed, seconds, (target, Walker(other, crossing)))


def strolls(seed: int) -> Story:
    rng = np.random.default_rng(seed)
    places = rng.uniform((-1.2, 2.5), (1.2, 4), (3, 2)).tolist()
    path = tuple((0.3 + 2.0 * index, x, z, 0.0) for index, (x, z) in enumerate(places))
    return Story(seed, 5, (Walker(Clothes.random(rng), path),))


STORIES: tuple[Callable[[int], Story], ...] = (
    turns_and_waits, walks_up, leaves_and_returns, leaves_and_a_stranger_comes, is_crossed, strolls,
)  # fmt: skip

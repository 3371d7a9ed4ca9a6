"""Short generated videos, each with one difficulty."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.scenes.painting import backdrop, figure, is_visible, paste, pillar, with_noise
from ssi_tdt_ros.tracking import Box

WIDTH, HEIGHT = 480, 270
_PAN = 40  # pixels that the camera sways

# (frame, x, y, height) of the centre; a figure moves evenly from one key to the next.
Path = tuple[tuple[float, float, float, float], ...]


@dataclass(frozen=True)
class Clip:
    length: int
    target: Path
    look_alike: Path = ()
    pillar_x: float | None = None
    covered: range = range(0)

    def frames(self, seed: int = 0) -> Iterator[tuple[Array, Box | None]]:
        """Each image with its label, which is None where the target cannot be seen."""
        return ((image, target) for image, target, _ in self.people(seed))

    def people(self, seed: int = 0) -> Iterator[tuple[Array, Box | None, Box | None]]:
        """The same with the look-alike's label too."""
        rng = np.random.default_rng(seed)
        scenery = backdrop(seed, WIDTH + 2 * _PAN, HEIGHT)
        target, look_alike, wall = figure(seed), figure(seed, 1), pillar(seed)
        for index in range(self.length):
            pan = round(_PAN / 2 * math.sin(index / 25))
            image = scenery[:, _PAN + pan : _PAN + pan + WIDTH].copy()
            box = _place(self.target, index, pan)
            seen = paste(image, target, box)
            other = _place(self.look_alike, index, pan) if self.look_alike else None
            shown = paste(image, look_alike, other) if other else np.zeros_like(seen)
            hidden = np.full_like(seen, index in self.covered)
            if self.pillar_x is not None:
                hidden |= paste(image, wall, Box(self.pillar_x - pan - 40, 0, 80, HEIGHT))
            if index in self.covered:
                image[:] = 6
            yield (
                with_noise(image, rng),
                box if is_visible(seen & ~shown & ~hidden, target, box) else None,
                other if other and is_visible(shown & ~hidden, look_alike, other) else None,
            )


def _place(path: Path, index: int, pan: int) -> Box:
    keys = np.array(path)
    x, y, height = (float(np.interp(index, keys[:, 0], keys[:, column])) for column in (1, 2, 3))
    width = 0.4 * height
    return Box(x - pan - width / 2, y + 2 * math.sin(index / 3) - height / 2, width, height)


CLIPS = {
    "walk": Clip(90, ((0, 90, 140, 80), (50, 260, 120, 100), (90, 330, 150, 120))),
    "occlusion": Clip(130, ((0, 80, 140, 90), (130, 420, 140, 90)), pillar_x=250),
    "crossing": Clip(
        120, ((0, 90, 135, 90), (120, 400, 135, 90)), ((0, 400, 145, 95), (120, 90, 145, 95))
    ),
    "leaving": Clip(
        170,
        ((0, 300, 140, 90), (55, 560, 140, 90), (56, 560, -200, 90), (57, -90, -200, 90),
         (90, -90, 120, 90), (170, 240, 120, 90)),
    ),
    "covered": Clip(130, ((0, 90, 140, 90), (130, 380, 130, 90)), covered=range(40, 85)),
    "demo": Clip(
        300,
        ((0, 50, 150, 85), (150, 410, 135, 100), (200, 420, 135, 115), (300, 290, 145, 125)),
        ((0, 190, 165, 90), (20, 180, 165, 90), (90, 40, 165, 95), (300, 110, 160, 100)),
        pillar_x=245,
    ),
}  # fmt: skip

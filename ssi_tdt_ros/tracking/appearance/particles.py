"""The paper preset's search: grey patches under a particle filter."""

from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.covariance import log_covariances
from ssi_tdt_ros.learning.tensors import flat
from ssi_tdt_ros.tracking.appearance.search import NEAR_MISS
from ssi_tdt_ros.tracking.appearance.template import Template
from ssi_tdt_ros.tracking.appearance.training import Described, Negatives
from ssi_tdt_ros.tracking.frame.grid import quarter_blocks
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.sources import Proposal

SIDE = 32
CONTEXT = 1.3  # a patch spans this many of the box's sides
LOCAL_WIDTH = 7.0  # patch pixels over which brightness and contrast are evened out
NOISE_FLOOR = 15.0  # grey levels

# Annealing layers: particles, and their noise in position (box sides), log scale and log aspect.
LAYERS = ((350, 0.25, 0.0, 0.0), (150, 0.04, 0.015, 0.007), (100, 0.015, 0.01, 0.005))
TILE_REACH = 1.0  # box sides
SHARPNESS = 12.0  # of the likelihood exp(SHARPNESS · score / usual score)
SHAPE_GAIN = 0.85
SAME_PEAK, ELSEWHERE = 0.12, 0.4  # box sides

_REACH = 2.4  # box sides from the guess to the rim of the window that particles are cut from


class Found(NamedTuple):
    pose: Pose
    look: Described
    score: float
    contrast: float  # the standard deviation of its grey levels
    other: Described | None  # the best particle that is clearly elsewhere
    # The first layer's particles.
    guess: Pose
    places: Array
    patches: Array
    scores: Array


class ParticleSearch:
    """A particle is (across, down, log scale, log aspect) from the guess."""

    def __init__(self, picture: Picture, pose: Pose, seed: int, parameters: Parameters) -> None:
        self.ranks: tuple[int, ...] = (round(parameters.spatial_rank * SIDE),) * 2
        self._p = parameters
        self._random = np.random.default_rng(seed)
        self._blocks = quarter_blocks((SIDE, SIDE), (SIDE / CONTEXT, SIDE / CONTEXT))
        hann = np.hanning(SIDE + 2)[1:-1]
        self._taper = (np.outer(hann, hann) ** 0.25).astype(np.float32)
        self.template = Template(self.sample(picture, pose), parameters.sample_memory)

    def sample(self, picture: Picture, pose: Pose) -> Array:
        sample: Array = self._patches(_window(picture, pose)[0], np.zeros((1, 4)))[0]
        return sample

    def tile_size(self, pose: Pose) -> tuple[float, float]:
        return 2 * TILE_REACH * pose.w, 2 * TILE_REACH * pose.h

    def described(self, sample: Array) -> Described:
        grey = sample * SIDE
        down, across = np.gradient(grey)
        cues = np.stack([grey, across, down, np.abs(across), np.abs(down)], axis=-1)
        logs = log_covariances(cues.reshape(1, SIDE * SIDE, -1), self._blocks)
        return Described(sample, logs[0] / 10)  # to about the scale of the colour bands

    def look(
        self, picture: Picture, proposal: Proposal, filter_: Array, usual_score: float
    ) -> Found:
        guess, spread = proposal
        window, contrast = _window(picture, guess)
        squareness = np.array([guess.size / guess.w, guess.size / guess.h])
        parents: Array = np.zeros((1, 4))
        chances: Array = np.ones(1)
        layers: list[tuple[Array, Array, Array]] = []
        for count, shift, scale, aspect in LAYERS:
            noise = self._random.normal(size=(count, 4)) * (shift, shift, scale, aspect)
            if not layers and spread is None:
                noise[:, :2] = self._random.uniform(-TILE_REACH, TILE_REACH, (count, 2))
            elif not layers:
                noise[:, :2] *= squareness * self._random.choice((0.4, 1.0, 2.0), (count, 1))
            particles = parents[self._random.choice(len(parents), count, p=chances)] + noise
            particles[:, :2] = particles[:, :2].clip(-1.5, 1.5)
            patches = self._patches(window, particles)
            scores = flat(patches) @ filter_.ravel()
            merits = scores / usual_score
            if layers:  # these try sizes
                merits += self._p.template_mix * self.template.cosines(flat(patches))
            if spread is not None:
                merits = merits - np.square(particles[:, :2] / squareness / spread).sum(axis=1) / 2
            chances = np.exp(SHARPNESS * (merits - merits.max()).astype(float))
            parents, chances = particles, chances / chances.sum()
            layers.append((particles, patches, scores))
        best = parents[chances.argmax()]
        near = chances * (np.abs(parents[:, :2] - best[:2]).max(axis=1) < SAME_PEAK)
        mean = near @ parents / near.sum()
        sample = self._patches(window, mean[None])[0]
        places, patches, scores = layers[0]
        elsewhere = np.abs(places[:, :2] - mean[:2]).max(axis=1) > ELSEWHERE
        across, down, scale, aspect = mean.tolist()
        other = np.where(elsewhere, scores, -np.inf).argmax()
        return Found(
            guess.moved(across, down).reshaped(SHAPE_GAIN * scale, SHAPE_GAIN * aspect),
            self.described(sample),
            float(np.vdot(sample, filter_)),
            contrast,
            self.described(patches[other].copy()) if elsewhere.any() else None,
            guess,
            places[:, :2],
            patches,
            scores,
        )

    def hard_negatives(self, found: Found, target: Pose) -> Negatives:
        off = np.square(found.places - found.guess.offset_of(target)).sum(axis=1)
        deserved = np.exp(-off / (2 * self._p.label_width**2))
        excess = found.scores - deserved * min(1.0, float(found.scores.max()))
        excess[deserved > NEAR_MISS], chosen = -np.inf, []
        for _ in range(self._p.hard_negatives):
            chosen.append(int(excess.argmax()))
            excess[
                np.abs(found.places - found.places[chosen[-1]]).max(axis=1) < SAME_PEAK
            ] = -np.inf
        return found.patches[chosen], deserved[chosen].astype(np.float32)

    def _patches(self, window: Array, particles: Array) -> Array:
        """n × SIDE × SIDE, each of unit length."""
        across, down, scale, aspect = particles.T.astype(np.float32)[..., None, None]
        steps, middle = np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2, (len(window) - 1) / 2
        x = middle + across * (SIDE / CONTEXT) + np.exp(scale + aspect) * steps
        y = middle + down * (SIDE / CONTEXT) + np.exp(scale - aspect) * steps[:, None]
        x, y = (np.ascontiguousarray(each).reshape(-1, SIDE) for each in np.broadcast_arrays(x, y))
        patches: Array = (
            cv2.remap(window, x, y, cv2.INTER_LINEAR).reshape(-1, SIDE, SIDE) * self._taper
        )
        patches /= np.sqrt(np.einsum("nij,nij->n", patches, patches) + 1)[:, None, None]
        return patches


def _window(picture: Picture, pose: Pose) -> tuple[Array, float]:
    """The surroundings in grey at a patch's scale, normalised, and the middle's contrast."""
    side = round(2 * _REACH * SIDE / CONTEXT)
    extent = side * CONTEXT / SIDE
    fine = cv2.cvtColor(
        picture.window(pose, extent, extent, (2 * side, 2 * side)), cv2.COLOR_BGR2GRAY
    )
    grey = cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = grey - cv2.GaussianBlur(grey, (0, 0), LOCAL_WIDTH)
    middle = slice((side - SIDE) // 2, (side + SIDE) // 2)
    spread = np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), LOCAL_WIDTH) + NOISE_FLOOR**2)
    return detail / spread, float(grey[middle, middle].std())

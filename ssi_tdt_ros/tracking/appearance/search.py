"""Every shift of a window, scored by one correlation; and the best peaks as candidates."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import scores as loops
from ssi_tdt_ros.learning.tensors import flat
from ssi_tdt_ros.loops.layout import CELL, CHANNELS
from ssi_tdt_ros.tracking.appearance.colour import ColourModel
from ssi_tdt_ros.tracking.appearance.correlation import best_elsewhere, peaks, summit, vertex
from ssi_tdt_ros.tracking.appearance.features import GRADIENTS, OUTSIDE_LIKELIHOOD, Features
from ssi_tdt_ros.tracking.appearance.template import Template
from ssi_tdt_ros.tracking.appearance.window import Place, Window
from ssi_tdt_ros.tracking.depth import TargetDepth
from ssi_tdt_ros.tracking.frame.figure import Figure, FigureGround
from ssi_tdt_ros.tracking.frame.grid import Grid
from ssi_tdt_ros.tracking.frame.picture import Picture, window_to_frame
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.sources import Proposal

LOCAL_RADIUS, NEAR_RADIUS, WIDE_RADIUS, TILE_RADIUS = 3, 5, 12, 26  # cells
PEAKS = 3  # of a window
CLOSE_CALL = 0.6  # of the usual score: peaks this near the best are candidates too
NEAR_MISS = 0.6  # a shift that deserves a higher label is no negative
HURRIED_ABOVE = 0.75  # of a full step in scale: the next frame tries the scale again


@dataclass(frozen=True)
class Candidate:
    pose: Pose
    sample: Array
    window: Window
    place: Place
    score: float
    merit: float  # the normalised score with colour, motion, depth and the prior
    distractor_score: float  # the best score clearly elsewhere in its window
    contrast: float  # the standard deviation of its grey levels
    colour: float  # how much more like the target's the colours are inside than around
    motion: float | None  # how much more moves inside than around, if that was measured
    descriptor: Array = None  # type: ignore[assignment]

    @property
    def is_local(self) -> bool:
        return self.window.radius == LOCAL_RADIUS


class Cues(NamedTuple):
    """What a search may use beside the filter."""

    figure: FigureGround | None = None
    depth: TargetDepth | None = None
    is_local: bool = False  # only next to the proposal, with the surroundings as they last were


class Search:
    def __init__(self, picture: Picture, pose: Pose, parameters: Parameters) -> None:
        p, grid = self._p, self.grid = parameters, Grid(pose.w, pose.h)
        sides = (round(p.spatial_rank * side) for side in (grid.rows, grid.columns))
        self.ranks: tuple[int, ...] = (*sides, p.channel_rank)
        colours = ColourModel(picture, pose, p.first_colour_share)
        self._features = Features(colours, self._window(picture, pose, 1))
        self._taper = grid.taper.copy()
        self._taper /= max(float(np.linalg.norm(self.sample(picture, pose)[..., GRADIENTS])), 1.0)
        self._template = Template(self.sample(picture, pose), p.sample_memory)
        self._first_aspect = pose.w / pose.h
        # A step in log scale, log aspect and angle, and the share taken of the move it suggests.
        scale = (p.scale_step, 0.0, 0.0, 1.0)
        self._trials = (scale, (0.0, p.scale_step, 0.0, 0.9), scale, (0.0, 0.0, p.turn_step, 0.7))
        self._settled = 0

    def sample(self, picture: Picture, pose: Pose) -> Array:
        sample: Array = self._samples(picture, [pose])[0][0]
        return sample

    def tile_size(self, pose: Pose) -> tuple[float, float]:
        grid = self.grid
        return (
            2 * TILE_RADIUS * pose.w / grid.target_columns,
            2 * TILE_RADIUS * pose.h / grid.target_rows,
        )

    def look(
        self, picture: Picture, proposal: Proposal, filter_: Array, usual_score: float, cues: Cues
    ) -> list[Candidate]:
        """The best few peaks around it, best first."""
        p, grid, (guess, spread) = self._p, self.grid, proposal
        radius = TILE_RADIUS if spread is None else WIDE_RADIUS
        if spread is not None and spread * grid.size < NEAR_RADIUS and cues.figure is None:
            radius = NEAR_RADIUS
        radius = LOCAL_RADIUS if cues.is_local else radius
        pixels, span = self._window(picture, guess, radius), self._span(radius)
        cells, likelihood = self._features(pixels)
        if (outside := picture.outside(guess, *span)) is not None:
            cells[outside], likelihood[outside] = 0, OUTSIDE_LIKELIHOOD
        figure = self._figure(pixels, guess, radius, outside, cues)
        muting = None if figure is None else figure.weights
        if layers := cues.depth and cues.depth.layers(picture, guess, *span):
            # What is at the target's depth is figure, though it may hardly move in the image.
            by_motion = 1 if muting is None else np.maximum(muting, layers.own)
            muting = np.minimum(by_motion, layers.weights)
        maps = cells, likelihood, outside, figure, muting
        window = Window(grid, self._taper, picture, guess, radius, *maps, filter_)
        colours = grid.centre_surround_scores(likelihood)
        merit = window.scores / usual_score + p.colour_mix * colours
        if cues.figure and figure:
            merit += p.motion_mix * ramp(cues.figure.usual, 0, p.clear_motion) * figure.contrast
        if layers:
            merit += p.depth_mix * grid.centre_surround_scores(layers.own)
        ranking = merit if spread is None else merit * _prior(radius, spread * grid.size)
        places, candidates = peaks(ranking, 1 if cues.is_local else PEAKS, apart=2), []
        for place in (each for each in places if ranking[each] >= ranking[places[0]] - CLOSE_CALL):
            # The prior only chooses among peaks; it must not drag one toward the guess.
            top, exact = summit(merit, *place)
            patch = pixels[CELL * top[0] :, CELL * top[1] :]
            spreads = cv2.meanStdDev(patch[: CELL * grid.rows, : CELL * grid.columns])[1]
            candidate = Candidate(
                window.pose_at(*exact),
                window.tapered(window.cells, place),
                window,
                place,
                score=float(window.scores[top]) / window.shown,
                merit=float(ranking[place]),
                distractor_score=best_elsewhere(window.scores, top, (LOCAL_RADIUS, LOCAL_RADIUS)),
                contrast=max(spreads.ravel().tolist()),
                colour=float(colours[top]),
                motion=None if figure is None else float(figure.contrast[top]),
            )
            candidates.append(candidate)
        return candidates

    def settle(self, candidate: Candidate, seconds: float) -> Candidate:
        """Try a step each way in one of scale, aspect and angle, by turns."""
        pose, (scale, aspect, turn, gain) = candidate.pose, self._trials[self._settled % 4]
        poses = [pose, pose.reshaped(-scale, -aspect, -turn), pose.reshaped(scale, aspect, turn)]
        window = candidate.window
        muting = None if window.muting is None else window.crop(window.muting, candidate.place)
        samples, likelihoods = self._samples(window.picture, poses, muting)
        vectors = flat(samples)
        merits = self._p.template_mix * self._template.cosines(vectors)
        merits += self._p.shape_colour_mix * (flat(likelihoods) @ self.grid.centre_surround.ravel())
        scores = vectors @ window.filter.ravel()
        here, less, more = (merits + scores).tolist()
        step = gain * vertex(less, here, more)
        # A size that is changing fast keeps the turn.
        self._settled += not (scale and abs(step) > HURRIED_ABOVE)
        stretch, seconds = (
            math.log(pose.w / pose.h / self._first_aspect),
            min(seconds, self._p.update_interval),
        )
        pose = pose.reshaped(
            step * scale,
            step * aspect - share(seconds, self._p.aspect_memory) * stretch,
            step * turn - share(seconds, self._p.angle_memory) * math.sin(pose.angle),
        )
        score = max(candidate.score, float(scores[0]) / window.shown)
        return replace(candidate, pose=pose, sample=samples[0], score=score)

    def learn(self, candidate: Candidate, seconds: float) -> None:
        picture = candidate.window.picture
        self._template.learn(candidate.sample, seconds)
        self._features.colours.learn(picture, candidate.pose, share(seconds, self._p.colour_memory))

    def adopt(self, picture: Picture, candidate: Candidate, rate: float) -> None:
        """Learn a box that is as certain as the first."""
        self._template.anchor(candidate.sample, rate)
        self._features.colours.anchor(picture, candidate.pose, rate)
        self._first_aspect = candidate.pose.w / candidate.pose.h

    def hard_negatives(self, window: Window, target: Pose, count: int) -> tuple[Array, Array]:
        """The samples that score most above what they deserve, with the labels that they do."""
        grid, scores, radius = self.grid, window.scores, window.radius
        row, column = window.place_of(target)
        deserved = _bell(radius, column - radius, row - radius, self._p.label_width * grid.size)
        excess = scores - deserved * min(1.0, float(scores.max()))
        excess[deserved > NEAR_MISS] = -np.inf
        own, places = divmod(int(deserved.argmax()), len(scores)), peaks(excess, count - 1)
        samples = np.array([window.tapered(window.cells, each) for each in (*places, own)])
        # The last is the target's place with its surest cells wiped out: context must not score.
        mask = grid.inner * window.crop(window.likelihood, own)
        mask = np.minimum(1.5 * (mask / mask.max()) ** 1.5, 1)[..., None]
        cells = window.cells.reshape(-1, CHANNELS)
        mean_cell = np.full(len(cells), 1 / len(cells), np.float32) @ cells
        samples[-1] += mask * (mean_cell * self._taper[..., None] - samples[-1])
        return samples, np.array([*(deserved[place] for place in places), 0], np.float32)

    def _figure(
        self, pixels: Array, guess: Pose, radius: int, outside: Array | None, cues: Cues
    ) -> Figure | None:
        if cues.figure is None:
            return None
        if cues.is_local:
            return cues.figure.recalled(WIDE_RADIUS - radius)
        to_frame = window_to_frame(guess, *self._span(radius)[:2], (len(pixels), pixels.shape[1]))
        return cues.figure.separate(self.grid, pixels, to_frame, outside)

    def _samples(
        self, picture: Picture, poses: list[Pose], figure: Array | None = None
    ) -> tuple[Array, Array]:
        """Samples and their likelihoods, each cut from a window one cell larger."""
        described = [self._features(self._window(picture, pose, 1)) for pose in poses]
        weights = self._taper if figure is None else self._taper * figure
        if (outside := picture.outside(poses[0], *self._span(0))) is not None:
            weights = weights * ~outside
        samples = np.array([loops.weighted(cells, 1, 1, weights) for cells, _ in described])
        return samples, np.array([likelihood[1:-1, 1:-1] for _, likelihood in described])

    def _span(self, margin: int) -> tuple[float, float, tuple[int, int]]:
        """A sample with a margin of cells: its extent in box sides, and its cells."""
        grid = self.grid
        rows, columns = grid.rows + 2 * margin, grid.columns + 2 * margin
        return columns / grid.target_columns, rows / grid.target_rows, (rows, columns)

    def _window(self, picture: Picture, pose: Pose, margin: int) -> Array:
        across, down, (rows, columns) = self._span(margin)
        return picture.window(pose, across, down, (CELL * rows, CELL * columns))


def _bell(radius: int, across: float, down: float, width: float) -> Array:
    """A Gaussian over the shifts, in cells."""
    offsets = np.arange(-radius, radius + 1) - np.array([[down], [across]])
    rows, columns = np.exp(-np.minimum(offsets**2 / (2 * width**2), 20)).astype(np.float32)
    bell: Array = rows[:, None] * columns
    return bell


@lru_cache(maxsize=4)
def _prior(radius: int, width: float) -> Array:
    return _bell(radius, 0, 0, width)

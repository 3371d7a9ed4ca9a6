"""The default preset's search: every shift of a window, scored by one correlation."""

import math
from dataclasses import replace
from functools import lru_cache, partial

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import scores as loops
from ssi_tdt_ros.learning.tensors import flat
from ssi_tdt_ros.loops.layout import CELL, CHANNELS
from ssi_tdt_ros.tracking.appearance.colour import ColourModel
from ssi_tdt_ros.tracking.appearance.features import GRADIENTS, OUTSIDE_LIKELIHOOD, Features
from ssi_tdt_ros.tracking.appearance.grid import Grid
from ssi_tdt_ros.tracking.appearance.signature import Signature
from ssi_tdt_ros.tracking.appearance.template import Template
from ssi_tdt_ros.tracking.candidates.candidate import Candidate
from ssi_tdt_ros.tracking.candidates.correlation import best_elsewhere, peaks, summit, vertex
from ssi_tdt_ros.tracking.candidates.match import Match, Query
from ssi_tdt_ros.tracking.candidates.window import Window
from ssi_tdt_ros.tracking.frame.picture import Picture, window_to_frame
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

GLANCE_RADIUS, NEAR_RADIUS, RADIUS, TILE_RADIUS = 3, 5, 12, 26  # cells
CLOSE_CALL = 0.6  # of the usual score: peaks this near the best are matches too


class DenseSearch:
    def __init__(self, picture: Picture, pose: Pose, parameters: Parameters) -> None:
        p, grid = self._p, self._grid = parameters, Grid(pose.w, pose.h)
        sides = (round(p.spatial_rank * side) for side in (grid.rows, grid.columns))
        self.ranks: tuple[int, ...] = (*sides, p.channel_rank)
        colours = ColourModel(picture, pose, p.first_colour_share)
        self._features = Features(colours, self._window(picture, pose, 1))
        self._signature = Signature(grid)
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
        grid = self._grid
        return (
            2 * TILE_RADIUS * pose.w / grid.target_columns,
            2 * TILE_RADIUS * pose.h / grid.target_rows,
        )

    def describe(self, samples: Array) -> Array:
        return np.array([self._signature(each / self._taper[..., None]) for each in samples])

    def look(self, picture: Picture, candidate: Candidate, query: Query) -> list[Match]:
        p, grid, guess, spread = self._p, self._grid, candidate.pose, candidate.spread
        radius, figure = TILE_RADIUS if spread is None else RADIUS, None
        if spread is not None and spread * grid.size < NEAR_RADIUS and query.figure is None:
            radius = NEAR_RADIUS
        radius = GLANCE_RADIUS if query.is_glance else radius
        pixels = self._window(picture, guess, radius)
        cells, likelihood = self._features(pixels)
        across, down, shape = self._span(radius)
        if (outside := picture.outside(guess, across, down, shape)) is not None:
            cells[outside], likelihood[outside] = 0, OUTSIDE_LIKELIHOOD
        if query.figure is not None and query.is_glance:
            figure = query.figure.recalled(RADIUS - radius)
        elif query.figure is not None:
            to_frame = window_to_frame(guess, across, down, (CELL * shape[0], CELL * shape[1]))
            figure = query.figure.separate(grid, pixels, to_frame, outside)
        layers = query.depth.layers(picture, guess, across, down, shape) if query.depth else None
        if layers and figure and figure.weights is not None:
            # What is at the target's depth is figure, though it may hardly move in the image.
            figure = figure._replace(weights=np.maximum(figure.weights, layers.own))
        window = Window(
            grid,
            self._taper,
            self._signature,
            guess,
            radius,
            cells,
            figure,
            query.filter,
            likelihood,
            layers.weights if layers else None,
        )
        scores, colours = window.scores, grid.centre_surround_scores(likelihood)
        merit = scores / query.usual_score + p.colour_mix * colours
        if query.figure is not None and figure is not None:
            merit += p.motion_mix * ramp(query.figure.usual, 0, p.clear_motion) * figure.contrast
        if layers:
            merit += p.depth_mix * grid.centre_surround_scores(layers.own)
        ranking = merit if spread is None else merit * _prior(radius, spread * grid.size)
        places = peaks(ranking, 1 if query.is_glance else 3, apart=2)
        places = [each for each in places if ranking[each] >= ranking[places[0]] - CLOSE_CALL]
        matches = []
        for place in places:
            # The prior only chooses among peaks; it must not drag one toward the guess.
            top, exact = summit(merit, *place)
            patch = pixels[CELL * top[0] :, CELL * top[1] :][
                : CELL * grid.rows, : CELL * grid.columns
            ]
            match = Match(
                window.pose_at(*exact),
                *window.cut(place),
                score=float(scores[top]),
                merit=float(ranking[place]),
                distractor_score=best_elsewhere(scores, top, (3, 3)),
                contrast=max(cv2.meanStdDev(patch)[1].ravel().tolist()),
                hard_negatives=partial(self._hard_negatives, window, likelihood),
                colour=float(colours[top]),
                motion=None if figure is None else float(figure.contrast[top]),
                figure=None if window.muting is None else window.crop(window.muting, place),
                window=window,
                is_glance=query.is_glance,
            )
            matches.append(match)
        return matches

    def settle(self, picture: Picture, match: Match, query: Query, seconds: float) -> Match:
        """Try a step each way in one of scale, aspect and angle, by turns."""
        pose, (scale, aspect, turn, gain) = match.pose, self._trials[self._settled % 4]
        poses = [pose, pose.reshaped(-scale, -aspect, -turn), pose.reshaped(scale, aspect, turn)]
        samples, likelihoods = self._samples(picture, poses, match.figure)
        vectors = flat(samples)
        merits = self._p.template_mix * self._template.cosines(vectors)
        merits += self._p.shape_colour_mix * (
            flat(likelihoods) @ self._grid.centre_surround.ravel()
        )
        scores = vectors @ query.filter.ravel()
        here, less, more = (merits + scores).tolist()
        step = gain * vertex(less, here, more)
        # A size that is changing fast keeps the turn.
        self._settled += not (scale and abs(step) > 0.75)
        stretch, seconds = (
            math.log(pose.w / pose.h / self._first_aspect),
            min(seconds, self._p.update_interval),
        )
        pose = pose.reshaped(
            step * scale,
            step * aspect - share(seconds, self._p.aspect_memory) * stretch,
            step * turn - share(seconds, self._p.angle_memory) * math.sin(pose.angle),
        )
        score = max(match.score, float(scores[0]))
        return replace(match, pose=pose, sample=samples[0], score=score)

    def learn(self, picture: Picture, match: Match, seconds: float) -> None:
        self._template.learn(match.sample, seconds)
        self._features.colours.learn(picture, match.pose, share(seconds, self._p.colour_memory))

    def adopt(self, picture: Picture, match: Match, rate: float) -> None:
        self._template.anchor(match.sample, rate)
        self._features.colours.anchor(picture, match.pose, rate)
        self._first_aspect = match.pose.w / match.pose.h

    def _hard_negatives(
        self, window: Window, likelihood: Array, target: Pose, count: int
    ) -> tuple[Array, Array]:
        grid, scores, radius = self._grid, window.scores, window.radius
        row, column = window.place_of(target)
        deserved = _bell(radius, column - radius, row - radius, self._p.label_width * grid.size)
        excess = scores - deserved * min(1.0, float(scores.max()))
        excess[deserved > 0.6] = -np.inf
        own, places = divmod(int(deserved.argmax()), len(scores)), peaks(excess, count - 1)
        samples = np.array([window.tapered(window.cells, each) for each in (*places, own)])
        # The last is the target's place with its surest cells wiped out: context must not score.
        mask = grid.inner * window.crop(likelihood, own)
        mask = np.minimum(1.5 * (mask / mask.max()) ** 1.5, 1)[..., None]
        cells = window.cells.reshape(-1, CHANNELS)
        mean_cell = np.full(len(cells), 1 / len(cells), np.float32) @ cells
        samples[-1] += mask * (mean_cell * self._taper[..., None] - samples[-1])
        return samples, np.array([*(deserved[place] for place in places), 0], np.float32)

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
        grid = self._grid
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

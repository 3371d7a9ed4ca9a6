"""The default preset's search: every shift of a window, scored by one correlation."""

import math
from dataclasses import replace
from functools import lru_cache, partial

import cv2
import numpy as np

from ssi_tdt_ros._kernel import CELL, CHANNELS
from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.covariance import log_covariances
from ssi_tdt_ros.learning.learner import Recipe
from ssi_tdt_ros.learning.tensors import flat
from ssi_tdt_ros.tracking.colour import ColourModel
from ssi_tdt_ros.tracking.correlation import best_elsewhere, correlate, peaks, summit, vertex
from ssi_tdt_ros.tracking.features import CUES, GRADIENTS, OUTSIDE_LIKELIHOOD, Features
from ssi_tdt_ros.tracking.grid import Grid
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.sighting import Query, Sighting

RADIUS, TILE_RADIUS = 12, 26  # cells
# The colour score's weight, in usual scores. It leads in a tile, where size and pose are unsure.
COLOUR_MIX, TILE_COLOUR_MIX = 1.2, 1.5
SURROUND_SHARE = 0.5
LABEL_WIDTH = 0.11  # of the target's size
WIPING_POWER = 1.5  # over 1, so that only the cells surest to be the target are wiped out
RIVAL_DISTANCE = 3  # cells
RIVAL_COLOUR_DISTANCE = 0.8  # box sides
CLOSE_CALL = 0.45  # of the usual score: peaks this near the best get a second opinion
LIKENESS_WEIGHT = 4.0

# A step in log scale, log aspect and angle, and the share taken of the move that it suggests.
_SCALE = (0.05, 0.0, 0.0, 1.0)
TRIALS = (_SCALE, (0.0, 0.05, 0.0, 0.9), _SCALE, (0.0, 0.0, 0.1, 0.7))
FAST_SCALING = 0.75  # of a step
RESTORING = 0.006  # a frame, toward the first aspect and angle
# The filter alone lets the size drift, since it learns whatever size it is given.
SHAPE_COLOUR, SHAPE_TEMPLATE = 0.7, 0.5
TEMPLATE_RATE, TEMPLATE_FIRST_SHARE = 0.036, 0.25

SPATIAL_RANK, CHANNEL_RANK = 0.75, 16
REGULARISER, RIDGE, RATE = 0.3, 0.1, 0.019
UPDATE_INTERVAL = 2  # frames


class DenseSearch:
    def __init__(self, picture: Picture, pose: Pose) -> None:
        grid = self._grid = Grid(pose.w, pose.h)
        ranks = round(SPATIAL_RANK * grid.rows), round(SPATIAL_RANK * grid.columns), CHANNEL_RANK
        self.recipe, self.update_interval = Recipe(ranks, REGULARISER, RIDGE, RATE), UPDATE_INTERVAL
        self._features = Features(ColourModel(picture, pose), self._window(picture, pose, 1))
        self._taper = np.repeat(grid.taper[..., None], CHANNELS, axis=2)
        self._taper /= max(float(np.linalg.norm(self.sample(picture, pose)[..., GRADIENTS])), 1.0)
        self._first = self.sample(picture, pose)
        self._usual_sample = self._first.copy()
        self._blend_template()
        self._first_aspect = pose.w / pose.h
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
        cues = samples[..., CUES] / self._taper[..., CUES]
        return log_covariances(cues.reshape(len(samples), -1, cues.shape[-1]), self._grid.blocks)

    def look(self, picture: Picture, guess: Pose, query: Query) -> Sighting:
        grid, radius = self._grid, TILE_RADIUS if query.spread is None else RADIUS
        window = self._window(picture, guess, radius)
        features, likelihood = self._features(window)
        if (outside := picture.outside(guess, *self._span(radius))) is not None:
            features[outside], likelihood[outside] = 0, OUTSIDE_LIKELIHOOD
        scores = correlate(features, query.filter * self._taper)
        colours = self._colour_scores(likelihood, len(scores))
        mix = TILE_COLOUR_MIX if query.spread is None else COLOUR_MIX
        merit = ranking = scores + mix * query.usual_score * colours
        if query.spread is not None:
            ranking = merit * _prior(query.spread * grid.size)
        row, column = self._choose(ranking, features, query)
        # The prior only chooses among peaks; it must not drag one toward the guess.
        (row, column), (down, across) = summit(merit, row, column)
        reach = RIVAL_COLOUR_DISTANCE * np.array([grid.target_rows, grid.target_columns])
        patch = window[CELL * row :, CELL * column :][: CELL * grid.rows, : CELL * grid.columns]
        return Sighting(
            guess.moved(
                (across - radius) / grid.target_columns, (down - radius) / grid.target_rows
            ),
            features[row : row + grid.rows, column : column + grid.columns] * self._taper,
            score=float(scores[row, column]),
            rival_score=best_elsewhere(scores, (row, column), (RIVAL_DISTANCE, RIVAL_DISTANCE)),
            mistakes=partial(self._mistakes, guess, features, likelihood, scores),
            describe=self.describe,
            colour=float(colours[row, column]),
            rival_colour=best_elsewhere(colours, (row, column), (round(reach[0]), round(reach[1]))),
            contrast=float(cv2.meanStdDev(patch)[1].max()),
        )

    def settle(self, picture: Picture, sighting: Sighting, query: Query) -> Sighting:
        """Try a step each way in one of scale, aspect and angle, by turns."""
        pose, (scale, aspect, turn, gain) = sighting.pose, TRIALS[self._settled % len(TRIALS)]
        poses = [pose, pose.reshaped(-scale, -aspect, -turn), pose.reshaped(scale, aspect, turn)]
        samples, likelihoods = self._samples(picture, poses)
        vectors = flat(samples)
        scores = vectors @ query.filter.ravel()
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) * self._template_energy) + 1e-6
        merits = scores + SHAPE_TEMPLATE * (vectors @ self._template) / lengths
        merits += SHAPE_COLOUR * (flat(likelihoods) @ self._grid.centre_surround.ravel())
        here, less, more = merits.tolist()
        step = gain * vertex(less, here, more)
        # A size that is changing fast keeps the turn.
        self._settled += not (scale and abs(step) > FAST_SCALING)
        stretch = math.log(pose.w / pose.h / self._first_aspect)
        pose = pose.reshaped(
            step * scale,
            step * aspect - RESTORING * stretch,
            step * turn - RESTORING * math.sin(pose.angle),
        )
        score = max(sighting.score, float(scores[0]))
        return replace(sighting, pose=pose, sample=samples[0], score=score)

    def learn(self, picture: Picture, sighting: Sighting) -> None:
        self._usual_sample += TEMPLATE_RATE * (sighting.sample - self._usual_sample)
        self._blend_template()
        self._features.colours.learn(picture, sighting.pose)

    def _blend_template(self) -> None:
        usual = self._usual_sample
        self._template = (usual + TEMPLATE_FIRST_SHARE * (self._first - usual)).ravel()
        self._template_energy = self._template @ self._template

    def _choose(self, ranking: Array, features: Array, query: Query) -> tuple[int, int]:
        if query.likeness is None:
            return divmod(int(ranking.argmax()), ranking.shape[1])
        places = peaks(ranking, 3, apart=2)
        places = [
            p for p in places if ranking[p] >= ranking[places[0]] - CLOSE_CALL * query.usual_score
        ]
        if len(places) == 1:
            return places[0]
        merits = np.array([ranking[place] for place in places]) / query.usual_score
        return places[
            int((merits + LIKENESS_WEIGHT * query.likeness(self._crops(features, places))).argmax())
        ]

    def _mistakes(
        self,
        centre: Pose,
        features: Array,
        likelihood: Array,
        scores: Array,
        target: Pose,
        count: int,
    ) -> tuple[Array, Array]:
        grid, (across, down) = self._grid, centre.offset_of(target)
        offset = across * grid.target_columns, down * grid.target_rows
        deserved = _bell(len(scores) // 2, *offset, LABEL_WIDTH * grid.size)
        excess = scores - deserved * min(1.0, float(scores.max()))
        excess[deserved > 0.6] = -np.inf
        row, column = divmod(int(deserved.argmax()), len(scores))
        places = peaks(excess, count - 1)
        samples = self._crops(features, [*places, (row, column)])
        # The last is the target's place with the target wiped out: context must not score.
        mask = grid.inner * likelihood[row : row + grid.rows, column : column + grid.columns]
        mask = np.minimum(1.5 * (mask / mask.max()) ** WIPING_POWER, 1)[..., None]
        cells = features.reshape(-1, CHANNELS)
        mean_cell = np.full(len(cells), 1 / len(cells), np.float32) @ cells
        samples[-1] += mask * (mean_cell * self._taper - samples[-1])
        return samples, np.array([*(deserved[place] for place in places), 0], np.float32)

    def _colour_scores(self, likelihood: Array, count: int) -> Array:
        """At each shift, the box's mean likelihood less a share of that of a box twice as large."""
        grid, means = self._grid, []
        for extent in (0.9, 1.8):
            rows, columns = (
                max(1, round(extent * side)) for side in (grid.target_rows, grid.target_columns)
            )
            rows, columns = rows + (grid.rows - rows) % 2, columns + (grid.columns - columns) % 2
            blurred = cv2.blur(likelihood, (columns, rows))
            means.append(blurred[grid.rows // 2 :, grid.columns // 2 :][:count, :count])
        scores: Array = means[0] - SURROUND_SHARE * means[1]
        return scores

    def _crops(self, features: Array, places: list[tuple[int, int]]) -> Array:
        rows, columns = self._grid.rows, self._grid.columns
        return self._tapered([features[y : y + rows, x : x + columns] for y, x in places])

    def _tapered(self, crops: list[Array]) -> Array:
        samples = np.array(crops)
        samples *= self._taper
        return samples

    def _samples(self, picture: Picture, poses: list[Pose]) -> tuple[Array, Array]:
        """Samples and their likelihoods, each cut from a window one cell larger."""
        described = [self._features(self._window(picture, pose, 1)) for pose in poses]
        samples = self._tapered([cells[1:-1, 1:-1] for cells, _ in described])
        likelihoods = np.array([likelihood[1:-1, 1:-1] for _, likelihood in described])
        if (outside := picture.outside(poses[0], *self._span(0))) is not None:
            samples[:, outside] = 0
        return samples, likelihoods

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
def _prior(width: float) -> Array:
    return _bell(RADIUS, 0, 0, width)

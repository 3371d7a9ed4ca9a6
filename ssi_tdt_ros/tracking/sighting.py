"""What a search returns, and what the tracker asks of one. Each preset has its own search."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.learner import Recipe
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose


@dataclass(frozen=True)
class Sighting:
    pose: Pose
    sample: Array
    score: float
    rival_score: float  # the best score clearly elsewhere
    # The candidates that score most above what they deserve if the target is at a pose, with
    # the labels that they deserve; given how many are wanted.
    mistakes: Callable[[Pose, int], tuple[Array, Array]]
    describe: Callable[[Array], Array]  # as Search.describe
    # How much more like the target's the colours are inside than around; typical if not measured.
    colour: float = 0.45
    rival_colour: float = 0.0  # the same for the best place clear of the box
    contrast: float = 0.0  # the standard deviation of its grey levels

    @cached_property
    def descriptor(self) -> Array:
        descriptor: Array = self.describe(self.sample[None])[0]
        return descriptor


@dataclass(frozen=True)
class Query:
    filter: Array
    usual_score: float
    # How far from the guess, in target sizes, the target is expected; None for anywhere in a tile.
    spread: float | None
    likeness: Callable[[Array], Array] | None = None  # a second opinion on close candidates


class Search(Protocol):
    recipe: Recipe
    update_interval: int  # frames

    def sample(self, picture: Picture, pose: Pose) -> Array: ...

    def look(self, picture: Picture, guess: Pose, query: Query) -> Sighting: ...

    def settle(self, picture: Picture, sighting: Sighting, query: Query) -> Sighting:
        """The same sighting with its size and angle refined."""

    def tile_size(self, pose: Pose) -> tuple[float, float]:
        """The pixels that one look without a spread covers."""

    def describe(self, samples: Array) -> Array:
        """Region covariance descriptors."""

    def learn(self, picture: Picture, sighting: Sighting) -> None: ...

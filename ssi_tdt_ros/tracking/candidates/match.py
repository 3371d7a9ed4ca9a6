"""What a search finds at a candidate, and what is asked of one. Each preset has its own search."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.depth import TargetDepth
from ssi_tdt_ros.tracking.appearance.figure import FigureGround
from ssi_tdt_ros.tracking.candidates.candidate import Candidate
from ssi_tdt_ros.tracking.candidates.window import Window
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose


@dataclass(frozen=True)
class Match:
    pose: Pose
    sample: Array
    descriptor: Array  # for a similarity that owes nothing to the embedding
    score: float
    merit: float  # the normalised score with colour, motion and the prior
    distractor_score: float  # the best score clearly elsewhere
    contrast: float  # the standard deviation of its grey levels
    # The samples that score most above what they deserve if the target is at a pose, with the
    # labels that they deserve; given how many are wanted.
    hard_negatives: Callable[[Pose, int], tuple[Array, Array]]
    colour: float = 0.0  # how much more like the target's the colours are inside than around
    motion: float | None = None  # how much more moves inside than around, if that was measured
    figure: Array | None = None  # each cell's weight, where ground was muted
    window: Window | None = None
    is_glance: bool = False


class Query(NamedTuple):
    filter: Array
    usual_score: float
    figure: FigureGround | None = None
    depth: TargetDepth | None = None
    is_glance: bool = False  # only near the candidate, with the surroundings as they last were


class Search(Protocol):
    ranks: tuple[int, ...]  # of the embedding

    def sample(self, picture: Picture, pose: Pose) -> Array: ...

    def describe(self, samples: Array) -> Array: ...

    def look(self, picture: Picture, candidate: Candidate, query: Query) -> list[Match]:
        """The best few peaks around it, best first."""

    def adopt(self, picture: Picture, match: Match, rate: float) -> None:
        """Learn a box that is as certain as the first."""

    def settle(self, picture: Picture, match: Match, query: Query, seconds: float) -> Match:
        """The same match with its size and angle refined."""

    def tile_size(self, pose: Pose) -> tuple[float, float]:
        """The pixels that one look without a spread covers."""

    def learn(self, picture: Picture, match: Match, seconds: float) -> None: ...

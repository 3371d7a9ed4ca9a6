"""Places where the target may be, and the sources that name them."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose


class Candidate(NamedTuple):
    """A source only says where to look. What is there is for the appearance model to say."""

    pose: Pose
    spread: float | None  # how far off it may be, in sizes; None for anywhere in a tile


class Situation(NamedTuple):
    picture: Picture
    stamp: float
    guess: Pose  # where the target should be now
    home: Pose  # where it was last sure to be
    search_interval: float  # the seconds between searches that the track's mode asks for


class Source(Protocol):
    def propose(self, situation: Situation) -> Iterable[Candidate]:
        """Asked on every frame."""

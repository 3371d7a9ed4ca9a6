"""What the networks see in a frame. Each thing is computed once, however many targets ask."""

from dataclasses import dataclass, field, replace
from typing import Protocol
from weakref import WeakKeyDictionary

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.networks.people import CROP, VIEW
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose


class Networks(Protocol):
    def detect(self, image: Array) -> Array:
        """Rows of x, y, w, h, score."""

    def embed(self, crop: Array) -> Array:
        """Of unit length."""


@dataclass
class _Seen:
    rows: Array | None = None
    embeddings: dict[Pose, Array] = field(default_factory=dict)


_seen: WeakKeyDictionary[Pixels, _Seen] = WeakKeyDictionary()


def view_scale(picture: Picture) -> float:
    """The detector's pixels for one of the frame's."""
    return VIEW / max(picture.size)


def has_been_searched(picture: Picture) -> bool:
    return picture.pixels in _seen and _seen[picture.pixels].rows is not None


def people_in(picture: Picture, networks: Networks) -> Array:
    """Rows of x, y, w, h, score, the best first."""
    seen = _seen.setdefault(picture.pixels, _Seen())
    if seen.rows is None:
        (width, height), scale = picture.size, view_scale(picture)
        shape = max(round(height * scale), 1), max(round(width * scale), 1)
        view = _cut(picture, Pose(width / 2, height / 2, width, height), shape)
        seen.rows = networks.detect(view) / (scale, scale, scale, scale, 1)
    return seen.rows


def embedding_of(pose: Pose, picture: Picture, networks: Networks) -> Array:
    embeddings = _seen.setdefault(picture.pixels, _Seen()).embeddings
    if pose not in embeddings:
        embeddings[pose] = networks.embed(_cut(picture, pose, CROP))
    return embeddings[pose]


def _cut(picture: Picture, pose: Pose, shape: tuple[int, int]) -> Array:
    """In the camera's own light: each target undoes a change of it in its own way."""
    return replace(picture, light=None).window(pose, 1, 1, shape)

"""What the networks see in a frame. Each thing is computed once, however many targets ask."""

from dataclasses import dataclass, field, replace
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.networks.people import CROP, VIEW
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

CLOSE_VIEW, CLOSE_SPAN = 256, 2.6  # pixels, and the target's heights that they span
WORTH_CLOSING = 1.2  # times the whole view's scale
RIM = 0.01  # of the close view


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


def has_been_searched(picture: Picture) -> bool:
    return picture.pixels in _seen and _seen[picture.pixels].rows is not None


def people_in(picture: Picture, networks: Networks) -> Array:
    """Rows of x, y, w, h, score, the best first."""
    seen = _seen.setdefault(picture.pixels, _Seen())
    if seen.rows is None:
        (width, height), scale = picture.size, VIEW / max(picture.size)
        shape = max(round(height * scale), 1), max(round(width * scale), 1)
        view = _cut(picture, Pose(width / 2, height / 2, width, height), shape)
        seen.rows = networks.detect(view) / (scale, scale, scale, scale, 1)
    return seen.rows


def people_around(pose: Pose, picture: Picture, networks: Networks) -> Array:
    """The same in a close view, if the whole frame shows someone of this size too coarsely."""
    side, (width, height) = CLOSE_SPAN * max(pose.w, pose.h), picture.size
    scale = CLOSE_VIEW / side
    if scale < WORTH_CLOSING * VIEW / max(picture.size) or side > min(width, height):
        return people_in(picture, networks)
    corner = np.clip((pose.x - side / 2, pose.y - side / 2), 0, (width - side, height - side))
    x, y = (corner + side / 2).tolist()
    view = _cut(picture, Pose(x, y, side, side), (CLOSE_VIEW, CLOSE_VIEW))
    rows = networks.detect(view) / (scale, scale, scale, scale, 1)
    # Someone whom the view cuts, and not the frame, has a wrong box.
    near, far = rows[:, :2], side - rows[:, :2] - rows[:, 2:4]
    is_cut = (near < RIM * side) & (corner > 0) | (far < RIM * side) & (
        corner + side < picture.size
    )
    rows[:, :2] += corner
    whole: Array = rows[~is_cut.any(axis=1)]
    return whole


def embedding_of(pose: Pose, picture: Picture, networks: Networks) -> Array:
    embeddings = _seen.setdefault(picture.pixels, _Seen()).embeddings
    if pose not in embeddings:
        embeddings[pose] = networks.embed(_cut(picture, pose, CROP))
    return embeddings[pose]


def _cut(picture: Picture, pose: Pose, shape: tuple[int, int]) -> Array:
    """In the camera's own light: each target undoes a change of it in its own way."""
    return replace(picture, light=None).window(pose, 1, 1, shape)

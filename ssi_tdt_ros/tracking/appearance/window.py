"""The cells around a pose, from which a sample can be cut at any shift."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import scores as loops
from ssi_tdt_ros.tracking.appearance.correlation import correlate
from ssi_tdt_ros.tracking.frame.figure import Figure
from ssi_tdt_ros.tracking.frame.grid import Grid
from ssi_tdt_ros.tracking.frame.picture import Picture, inverse, window_to_frame
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp

NEAR = 0.6, 1.0  # a box's height over the frame's: not at all, and wholly
LEAST_SHOWN = 0.35

Place = tuple[int, int]  # a sample's first row and column


@dataclass
class Window:
    grid: Grid
    taper: Array  # rows × columns
    picture: Picture
    pose: Pose
    radius: int  # the shifts each way
    plain_cells: Array
    likelihood: Array  # of each cell's colour being the target's
    outside: Array | None  # the cells beyond the frame
    figure: Figure | None
    muting: Array | None  # each cell's weight, where motion or depth shows the ground
    filter: Array

    def __post_init__(self) -> None:
        plain, muting = self.plain_cells, self.muting
        self.cells = plain if muting is None else loops.weighted(plain, 0, 0, muting)
        self.scores = correlate(self.cells, self.tapered(self.filter))
        weights = np.ones(plain.shape[:2], np.float32) if muting is None else muting
        self.figure_weights = weights if self.outside is None else weights * ~self.outside

    @cached_property
    def shown(self) -> float:
        """The share of a near target's height that is in view. The rest is no loss of score."""
        (_, y, _, h), height = self.pose.box, self.picture.size[1]
        inside = (min(y + h, height) - max(y, 0)) / h
        return max(1 - ramp(h / height, *NEAR) * (1 - inside), LEAST_SHOWN)

    @property
    def is_fresh(self) -> bool:
        """Not one that only recalls the motion of an earlier frame."""
        return self.figure is None or self.figure.is_fresh

    def pose_at(self, row: float, column: float) -> Pose:
        return self.pose.moved(
            (column - self.radius) / self.grid.target_columns,
            (row - self.radius) / self.grid.target_rows,
        )

    def place_of(self, pose: Pose) -> tuple[float, float]:
        across, down = self.pose.offset_of(pose)
        grid = self.grid
        return self.radius + down * grid.target_rows, self.radius + across * grid.target_columns

    def resampled(self, maps: Array, pose: Pose, span: float, points: int) -> Array:
        """Maps over its cells, on a square of points that spans so many of another pose's sides."""
        rows, columns = maps.shape[:2]
        own = window_to_frame(
            self.pose,
            columns / self.grid.target_columns,
            rows / self.grid.target_rows,
            (rows, columns),
        )
        matrix = inverse(own)[:2] @ window_to_frame(pose, span, span, (points, points))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        result: Array = cv2.warpAffine(
            maps, matrix, (points, points), None, flags, cv2.BORDER_REPLICATE
        )
        return result

    def crop(self, maps: Array, place: Place) -> Array:
        return maps[place[0] :, place[1] :][: self.grid.rows, : self.grid.columns]

    def tapered(self, cells: Array, place: Place = (0, 0)) -> Array:
        """The sample that starts there."""
        return loops.weighted(cells, *place, self.taper)

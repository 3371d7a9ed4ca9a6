"""The cells around a pose, from which a sample can be cut at any shift."""

from dataclasses import dataclass

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import scores as loops
from ssi_tdt_ros.tracking.appearance.figure import Figure
from ssi_tdt_ros.tracking.appearance.grid import Grid
from ssi_tdt_ros.tracking.appearance.signature import Signature
from ssi_tdt_ros.tracking.candidates.correlation import correlate
from ssi_tdt_ros.tracking.frame.picture import inverse, window_to_frame
from ssi_tdt_ros.tracking.pose import Pose

Place = tuple[int, int]  # a sample's first row and column


@dataclass
class Window:
    grid: Grid
    taper: Array  # rows × columns
    signature: Signature
    pose: Pose
    radius: int  # the shifts each way
    plain_cells: Array
    figure: Figure | None
    weights: Array  # the filter
    likelihood: Array  # of each cell's colour being the target's
    by_depth: Array | None = None  # each cell's weight

    def __post_init__(self) -> None:
        muting = None if self.figure is None else self.figure.weights
        if self.by_depth is not None:
            muting = self.by_depth if muting is None else np.minimum(muting, self.by_depth)
        self.muting = muting
        self.cells = (
            self.plain_cells if muting is None else loops.weighted(self.plain_cells, 0, 0, muting)
        )
        self.scores = correlate(self.cells, self.tapered(self.weights))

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

    def cut(self, place: Place) -> tuple[Array, Array]:
        """The sample there, and its descriptor."""
        return self.tapered(self.cells, place), self.signature(self.plain_cells, place, self.muting)

"""A sample's colours, band by band. Unlike the filter, they outlast a turn or a stride."""

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.compiled import cells as loops
from ssi_tdt_ros.loops.layout import BANDS
from ssi_tdt_ros.tracking.appearance.grid import Grid


class Signature:
    """Square roots of soft histograms, so that their Euclidean distance is Hellinger's, 0 to 1."""

    def __init__(self, grid: Grid) -> None:
        along, athwart = np.meshgrid(
            (np.arange(grid.rows) - (grid.rows - 1) / 2) / grid.target_rows,
            (np.arange(grid.columns) - (grid.columns - 1) / 2) / grid.target_columns,
            indexing="ij",
        )
        if grid.target_columns > 1.3 * grid.target_rows:  # a lying target is banded lengthwise
            along, athwart = athwart, along
        core = (np.exp(-((athwart / 0.34) ** 2) - (along / 0.47) ** 2) * grid.inner).ravel()
        middles = (np.arange(BANDS)[:, None] + 0.5) / BANDS - 0.5
        bands = np.exp(-3 * (BANDS * (along.ravel() - middles)) ** 2) * core
        bands = np.maximum(bands, 1e-9) * (core > 0.08)  # denormal floats are slow
        self._bands = bands.T.reshape(grid.rows, grid.columns, BANDS).astype(np.float32, order="C")

    def __call__(
        self, cells: Array, place: tuple[int, int] = (0, 0), figure: Array | None = None
    ) -> Array:
        """Of the untapered sample that starts there. `figure` says how far each cell is figure."""
        figure = np.ones(cells.shape[:2], np.float32) if figure is None else figure
        return loops.signature(cells, figure, *place, self._bands)

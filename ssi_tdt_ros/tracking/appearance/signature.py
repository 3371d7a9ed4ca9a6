"""A sample's colours, band by band. Unlike the filter, they outlast a turn or a stride."""

import numpy as np

from ssi_tdt_ros._kernel import AT_COLOUR, CHANNELS
from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.tensors import flat
from ssi_tdt_ros.tracking.appearance.grid import Grid

BANDS = 4
_LUMA_BINS, _CHROMA_BINS = 8, 11
_COLOUR_GAIN = np.array([0.25 / 128, 1.2 / 40, 1.2 / 40, 0.8], np.float32)  # as in src/cells.c

# Y, Cr and Cb's bins stand side by side.
_COUNTS = np.array([_LUMA_BINS, _CHROMA_BINS, _CHROMA_BINS])
_OF_BIN = np.repeat(np.eye(3, dtype=np.float32), _COUNTS, axis=1)
_CENTRES = np.concatenate([np.arange(count, dtype=np.float32) for count in _COUNTS])
_LAST = (_COUNTS - 1).astype(np.float32)
_SHARES = np.array([0.5, 0.25, 0.25], np.float32) @ _OF_BIN / (2 * BANDS)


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
        self._used = np.flatnonzero(core > 0.08)
        self._bands = bands[:, self._used].astype(np.float32)

    def __call__(self, cells: Array, figure: Array | None = None) -> Array:
        """From n untapered samples, and n × rows × columns of how far each cell is figure."""
        colours = cells.reshape(len(cells), -1, CHANNELS)[:, self._used, AT_COLOUR : AT_COLOUR + 4]
        colours = colours / _COLOUR_GAIN
        weights = np.square(colours[..., 3] + 0.5) + 0.02  # the background's colours count little
        if figure is not None:
            weights *= flat(figure)[:, self._used]
        luma = np.maximum(colours[..., :1] + 128, 0)
        # Chroma over brightness changes little in shade, and tells dark clothes apart.
        places = colours[..., :3] * (19 / (luma + 50)) + _LAST / 2
        places[..., :1] = (np.sqrt(luma) - 3) * (_LAST[0] / 12.5)
        places = np.minimum(np.maximum(places, 0), _LAST)
        votes = np.maximum(1 - np.abs(places @ _OF_BIN - _CENTRES), 0)
        bands = self._bands * weights[:, None]
        return flat(np.sqrt((bands @ votes) * _SHARES / bands.sum(axis=2, keepdims=True)))

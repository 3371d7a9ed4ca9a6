"""The compiled kernel. The headers in src/ say what these are."""

from ssi_tdt_ros.arrays import Array

CELL: int
COLOUR_BINS: int
PALETTE: int
PALETTE_LUMA: float
AT_SIGNED: int
AT_UNSIGNED: int
AT_COLOUR: int
AT_DETAIL: int
CHANNELS: int

def describe(
    window: Array, table: Array, palette: Array, cells: Array, likelihood: Array, /
) -> None: ...
def correlate(cells: Array, weights: Array, scores: Array, /) -> None: ...
def peaks(scores: Array, apart: int, /) -> list[tuple[int, int]]: ...

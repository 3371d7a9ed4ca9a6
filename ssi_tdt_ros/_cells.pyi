"""The compiled kernel. src/cells.h says what these are."""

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
    window: Array,
    rows: int,
    columns: int,
    table: Array,
    palette: Array,
    channels: Array,
    likelihood: Array,
    /,
) -> None: ...

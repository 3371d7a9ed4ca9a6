"""Tables, JSON and progress on the terminal."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from ssi_tdt_ros.recordings.outputs import write_text

STANDARD_OUTPUT = Path("-")

Item = TypeVar("Item")


def progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    """A bar on a terminal, and nothing in a log."""
    bar: Iterable[Item] = tqdm(items, total=total, unit=unit, disable=None, leave=False)
    return bar


def print_table(rows: Sequence[Sequence[str]]) -> None:
    printable = [
        ["".join(c if c.isprintable() else "?" for c in cell) for cell in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*printable, strict=True)]
    for name, *cells in printable:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(_without_nan(value), indent=2)
    if path == STANDARD_OUTPUT:
        print(text)
    else:
        write_text(path, text + "\n")


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    return None if isinstance(value, float) and math.isnan(value) else value

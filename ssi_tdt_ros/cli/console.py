"""Tables and JSON on the terminal."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from ssi_tdt_ros.recordings.outputs import write_text

STANDARD_OUTPUT = Path("-")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    printable = [
        ["".join(c if c.isprintable() else "?" for c in cell) for cell in row] for row in rows
    ]
    sides = ["left", *["right"] * (len(rows[0]) - 1)]
    print(tabulate(printable, tablefmt="plain", colalign=sides, disable_numparse=True))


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

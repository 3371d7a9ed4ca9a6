"""Tables of numbers, as programs, people and spreadsheets save them."""

import csv
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

from ssi_tdt_ros.errors import InputError

MAX_BYTES = 100_000_000
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_NUMBER = re.compile(r"[-+−]?([\d.,]*\d[.,]?(e[-+]?\d+)?|nan)", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: list[str]

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path} line {self.line}: {problem}")

    def number(self, column: int) -> Decimal:
        """Exact, because stamps have more digits than a float. NaN for an empty cell."""
        text = self.cells[column] if column < len(self.cells) else ""
        if text.lower() in _MISSING:
            return Decimal("NaN")
        try:
            value = Decimal(text.replace(",", ".").replace("−", "-"))
        except InvalidOperation:
            raise self.error(f"{text!r} is not a number") from None
        if value.is_infinite() or value.is_snan() or value.adjusted() > 20:
            raise self.error(f"{text!r} is not a usable number")
        return value


@dataclass(frozen=True)
class Table:
    header: list[str]  # lower case; empty if there is none
    rows: list[Row]

    def column(self, *names: str) -> int | None:
        return next((self.header.index(name) for name in names if name in self.header), None)


def read_table(path: Path) -> Table:
    if not path.is_file():
        raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 1_000_000} MB for a table")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8")
    lines = [
        (number, line.strip(" "))
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(' \t,;|"')
    ]
    numeric = [i for i, (_, line) in enumerate(lines) if _is_data(line)]
    if not numeric:
        raise InputError(f"{path} holds no rows of numbers")
    first = numeric[0]
    separator = _separator(lines[numeric[len(numeric) // 2]][1])
    rows = [
        Row(path, number, _cells(line, separator))
        for number, line in lines[first:]
        if not line.startswith("# ")
    ]
    names = _cells(lines[first - 1][1].lstrip("# "), separator) if first else []
    # "Width (px)" is "width".
    header = [re.sub(r"\s*[(\[].*", "", name).lower().replace(" ", "_") for name in names]
    return Table(header, rows)


def _is_data(line: str) -> bool:
    """By most of its cells, so that a first row with one bad cell is not taken for a header."""
    cells = [cell for cell in _cells(line, _separator(line)) if cell]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return (
        not line.startswith("# ")
        and numbers > 0
        and (numbers == len(cells) or 3 <= numbers >= len(cells) / 2)
    )


def _separator(line: str) -> str:
    for separator in ";\t|":
        if separator in line:
            return separator
    # "1,5 2,5 3,0 4,0" has decimal commas; "1, 2, 3, 4" has none.
    return " " if re.search(r"[^,\s] +[^,\s]+ +[^,\s]", line) else ","


def _cells(line: str, separator: str) -> list[str]:
    if separator == " " or separator not in line:
        return [cell.strip('"') for cell in re.split(r",?\s+" if " " in line else r"[,\t]", line)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]

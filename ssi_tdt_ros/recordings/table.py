"""Tables of numbers, as programs, people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError

MAX_BYTES = 100_000_000
SAMPLED_LINES = 25
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_NUMBER = re.compile(r"[-+−]?([\d.,]*\d[.,]?(e[-+]?\d+)?|nan)", re.IGNORECASE)
_SEPARATORS = ";\t|, "


class Row(NamedTuple):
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
    """Rows are split into cells as they are asked for, which keeps a large table small."""

    path: Path
    header: list[str]  # lower case; the line above the rows, which may be only a title
    has_names: bool  # that line is parted as the rows are, and so is no title
    _separator: str
    _lines: list[tuple[int, str]]

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: int) -> Row:
        number, line = self._lines[index]
        return Row(self.path, number, _cells(line, self._separator))

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def column(self, *names: str) -> int | None:
        """Whatever stands between the letters: x_min is xmin."""
        header = [re.sub(r"[\W_]", "", name) for name in self.header]
        names = tuple(name.replace("_", "") for name in names)
        return next((header.index(name) for name in names if name in header), None)

    def sample(self) -> list[Row]:
        return [self[index] for index in range(0, len(self), 1 + len(self) // SAMPLED_LINES)]

    def numeric_columns(self) -> list[int]:
        """Without those that are empty, or hold words."""
        rows, columns = self.sample(), []
        for column in range(max(len(row.cells) for row in rows)):
            cells = [row.cells[column] for row in rows if row.cells[column : column + 1] > [""]]
            numbers = sum(bool(_NUMBER.fullmatch(c)) or c.lower() in _MISSING for c in cells)
            if 2 * numbers > len(cells):
                columns.append(column)
        return columns

    def numbers(self, columns: Sequence[int]) -> Array:
        """rows × columns, with NaN for empty cells."""
        values = np.empty((len(self), len(columns)))
        for index, row in enumerate(self):
            try:
                values[index] = plain = [float(row.cells[column]) for column in columns]
                if sum(map(abs, plain)) < 1e20:
                    continue
            except (ValueError, IndexError):
                pass
            values[index] = [float(row.number(column)) for column in columns]
        return values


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
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip(' \t,;|"`')
    ]
    sample = [line for _, line in lines[:: 1 + len(lines) // SAMPLED_LINES]]
    separator = max(_SEPARATORS, key=lambda each: _numbers_parted(sample, each))
    usual = sorted(_numbers_parted([line], separator) for line in sample)[len(sample) // 2 :][:1]
    data = (i for i, (_, line) in enumerate(lines) if _is_data(line, separator, *usual))
    if (first := next(data, None)) is None:
        raise InputError(f"{path} holds no rows of numbers")
    above = _header_line([line for _, line in lines[:first]], separator).lstrip("# ")
    # "Width (px)" is "width".
    names = _cells(re.sub(r"\s*(\(.*?\)|\[.*?])", "", above), separator) if first else []
    header = [name.lower().replace(" ", "_") for name in names]
    has_names = separator in above and sum(map(bool, header)) >= 4
    rows = [each for each in islice(lines, first, None) if not each[1].startswith("# ")]
    return Table(path, header, has_names, separator, rows)


def _header_line(above: list[str], separator: str) -> str:
    """The last, unless that is a row of units: they repeat, and names do not."""
    *_, earlier, last = "", "", *above
    names, units = (_cells(each, separator) for each in (earlier, last))
    return earlier if len(set(names)) == len(names) == len(units) > len(set(units)) else last


def _numbers_parted(lines: list[str], separator: str) -> int:
    cells = (cell for line in lines if separator in line for cell in _cells(line, separator))
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _is_data(line: str, separator: str, usual_numbers: int) -> bool:
    """By most of its cells, so that a first row with one bad cell is not taken for a header."""
    cells = [cell for cell in _cells(line, separator) if cell]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    enough = max(3, min(len(cells) / 2, usual_numbers))
    return not line.startswith("# ") and (0 < numbers == len(cells) or numbers >= enough)


def _cells(line: str, separator: str) -> list[str]:
    if separator == " " or separator not in line:
        return [cell.strip('"') for cell in re.split(r",?\s+" if " " in line else r"[,\t]", line)]
    if '"' not in line:
        return list(map(str.strip, line.split(separator)))
    try:
        return list(
            map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        )
    except csv.Error:  # a cell past its limit
        return [line]

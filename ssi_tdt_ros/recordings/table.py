"""Tables of numbers, as programs, people and spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_text

MAX_MEGABYTES, MAX_LINES, MAX_LINE = 100, 2_000_000, 200_000  # the last in characters
MAX_TITLE_LINES = MAX_CELL_LINES = 20
SAMPLED_CHARACTERS = 2000  # of a line, to tell the separator by
SAMPLED_LINES = 25
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_NUMBER = re.compile(r"[-+−]?([\d.,]*\d[.,]?(e[-+]?\d+)?|nan)", re.IGNORECASE)
_FILE_NAME = re.compile(r"\w\.[a-zA-Z]{3,4}$")
_OPEN_QUOTE = re.compile(r'(^|[,;\t|])"[^"]*$')
_SEPARATORS = ";\t|, "


class Row(NamedTuple):
    path: Path
    line: int
    cells: list[str]

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path} line {self.line}: {problem}")

    def text(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def number(self, column: int) -> Decimal:
        """Exact, because stamps have more digits than a float. NaN for an empty cell."""
        text = self.text(column)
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
    names: list[str]  # the header as it was written
    remarks: list[str]  # titles and comments
    _separator: str
    _lines: list[tuple[int, str]]

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: int) -> Row:
        number, line = self._lines[index]
        return Row(self.path, number, _cells(line, self._separator))

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def columns(self, *names: str) -> list[int]:
        """In the order of the names, whatever stands between the letters: x_min is xmin."""
        header = [re.sub(r"[\W_]", "", name) for name in self.header]
        wanted = [name.replace("_", "") for name in names]
        if twice := [name for name in wanted if header.count(name) > 1]:
            raise InputError(f"{self.path} has two columns named {twice[0]}; keep one")
        return [header.index(name) for name in wanted if name in header]

    def column(self, *names: str) -> int | None:
        return next(iter(self.columns(*names)), None)

    def texts(self, column: int) -> list[str]:
        return [row.text(column) for row in self]

    def check_width(self, width: int) -> None:
        """A number past the known columns shows that a row is not what it is taken for."""
        for row in self:
            if stray := [cell for cell in row.cells[width:] if _NUMBER.fullmatch(cell)]:
                raise row.error(f"expected {width} columns, but {stray[0]} follows them")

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


def folded(text: str) -> str:
    """The same for a word in any case, however its accents are composed."""
    return unicodedata.normalize("NFKC", text).casefold()


def read_table(path: Path) -> Table:
    return parse_table(path, read_text(path, MAX_MEGABYTES, "a table"))


def parse_table(path: Path, text: str) -> Table:
    lines = _lines(path, text)
    sample = [line[:SAMPLED_CHARACTERS] for _, line in lines[:: 1 + len(lines) // SAMPLED_LINES]]
    separator = max(_SEPARATORS, key=lambda each: _numbers_parted(sample, each))
    usual = sorted(_numbers_parted([line], separator) for line in sample)[len(sample) // 2 :][:1]
    first = _first_row(path, lines, separator, *usual)
    above = [line for _, line in lines[:first]]
    line = _header_line(above, separator)
    names = _cells(line.lstrip("# "), separator) if first else []
    # "Width (px)" is "width".
    bare = _cells(re.sub(r"\s*(\(.*?\)|\[.*?])", "", line.lstrip("# ")), separator) if first else []
    header = [name.lower().replace(" ", "_") for name in bare]
    has_names = separator in line and sum(map(bool, header)) >= 4
    remarks = [each for each in above if each != line]
    remarks += [each for _, each in islice(lines, first, None) if each.startswith("# ")]
    rows = [each for each in islice(lines, first, None) if not each[1].startswith("# ")]
    return Table(path, header, has_names, names, remarks, separator, rows)


def _lines(path: Path, text: str) -> list[tuple[int, str]]:
    """Those that hold anything, with their numbers."""
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8")
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"{path} is over the limit of {MAX_LINES:,} lines for a table")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for at in range(len(lines)) if '"' in text else ():
        if lines[at].count('"') % 2 and _OPEN_QUOTE.search(lines[at].replace('""', "")):
            _join_cell(lines, at)
    if max(map(len, lines)) > MAX_LINE:
        raise InputError(f"{path} has a line of over {MAX_LINE:,} characters, and is no table")
    return [(at, line.strip(" ")) for at, line in enumerate(lines, 1) if line.strip(' \t,;|"`')]


def _join_cell(lines: list[str], at: int) -> None:
    """A spreadsheet's quoted cell may hold line breaks. Its later lines are left empty."""
    for end in range(at + 1, min(at + MAX_CELL_LINES, len(lines))):
        if lines[end].count('"') % 2:
            lines[at : end + 1] = ["\n".join(lines[at : end + 1]), *[""] * (end - at)]
            return


def _first_row(path: Path, lines: list[tuple[int, str]], separator: str, usual: int = 0) -> int:
    titles: list[str] = []
    for index, (_, line) in enumerate(lines):
        if line.startswith("# "):
            continue
        if _is_data(line, separator, usual) or _is_first_row(line, titles[-1:], separator):
            return index
        titles.append(line)
        if len(titles) > MAX_TITLE_LINES:
            break
    within = f" in its first {MAX_TITLE_LINES} lines" * (len(titles) > MAX_TITLE_LINES)
    raise InputError(f"{path} holds no rows of numbers{within}")


def _is_first_row(line: str, above: list[str], separator: str) -> bool:
    """Under a header, one number or a file's name makes a row, whatever else it lacks."""
    cells, names = _cells(line, separator), _cells("".join(above), separator)
    is_under_header = len(names) == len(cells) and len({*filter(None, names)}) >= 3
    is_under_header &= separator in line
    return is_under_header and any(_NUMBER.fullmatch(c) or _FILE_NAME.search(c) for c in cells)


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
    is_all_but_one = 1 < numbers == len(cells) - 1 == usual_numbers - 1
    return 0 < numbers == len(cells) or is_all_but_one or numbers >= enough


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

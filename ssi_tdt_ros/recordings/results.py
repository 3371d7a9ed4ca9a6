"""A tracker's answers to a recording, and the files that hold them."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.messages import TRACK, estimate_of
from ssi_tdt_ros.recordings.opening import is_bag, open_bag
from ssi_tdt_ros.recordings.table import Row, read_table
from ssi_tdt_ros.tracking import Box, Estimate, State

COLUMNS = ("frame", "stamp", "x", "y", "w", "h", "confidence", "state")
PLACE_COLUMNS = ("bearing", "range", "pose_x", "pose_y", "pose_z")
NO_ANSWER = Estimate(Box(math.nan, math.nan, math.nan, math.nan), 0.0, State.LOST)
ENDED = Estimate(Box(0.0, 0.0, 0.0, 0.0), 0.0, State.LOST)  # where the node would be IDLE


class Result(NamedTuple):
    frame: int | None  # a recorded topic has only stamps
    stamp: int
    estimate: Estimate
    seconds: float = math.nan  # the time that the tracker took


def stamp_text(stamp: int) -> str:
    seconds, rest = divmod(abs(stamp), NANOSECONDS)
    return f"{'-' if stamp < 0 else ''}{seconds}.{rest:09d}"


class CsvWriter:
    def __init__(self, file: IO[str], has_places: bool = False) -> None:
        self._file, self._has_places = file, has_places
        print(*COLUMNS, *PLACE_COLUMNS * has_places, sep=",", file=file)

    def write(self, result: Result, place: Iterable[float] = ()) -> None:
        estimate = result.estimate
        numbers = (f"{value:.4f}" for value in (*estimate.box, estimate.confidence))
        cells = (result.frame, stamp_text(result.stamp), *numbers, estimate.state.name)
        more = (f"{value:.4f}" for value in place if self._has_places)
        print(*cells, *more, sep=",", file=self._file)


def read_results(path: Path, topic: str | None = None) -> list[Result]:
    """From our CSV, or from a bag of ~/track."""
    return list(_from_bag(path, topic) if path.exists() and is_bag(path) else _from_csv(path))


def _from_csv(path: Path) -> Iterable[Result]:
    table = read_table(path)
    if missing := [name for name in COLUMNS if name not in table.header]:
        raise InputError(f"{path} is not a result file: it has no column {', '.join(missing)}")
    columns = [table.header.index(name) for name in COLUMNS]
    table.check_width(len(table.header))
    return (_result(row, columns) for row in table)


def _result(row: Row, columns: list[int]) -> Result:
    values = [row.number(column) for column in columns[:-1]]
    if len(row.cells) <= max(columns) or any(value.is_nan() for value in values):
        raise row.error("a value is missing")
    name = row.cells[columns[-1]].upper()
    if name not in State.__members__:
        raise row.error(f"state {name!r} is not TRACKING, UNCERTAIN or LOST")
    frame, stamp, *box, confidence = values
    estimate = Estimate(Box(*map(float, box)), float(confidence), State[name])
    return Result(int(frame), int(stamp * NANOSECONDS), estimate)


def _from_bag(path: Path, topic: str | None) -> Iterable[Result]:
    bag, previous = open_bag(path), None
    for _, track in bag.messages(bag.choose(topic, (TRACK,), "Track")):
        stamp = nanoseconds(track.header.stamp)
        if stamp == previous:  # the LOST that follows the last frame repeats its header
            continue
        previous = stamp
        yield Result(None, stamp, estimate_of(track) or NO_ANSWER)

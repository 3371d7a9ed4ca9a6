"""Videos in which everyone is labelled, in MOTChallenge's format: one run for each person."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.regions import Reading, readings
from ssi_tdt_ros.evaluation.labels.truth import HIDDEN_BELOW, Labels
from ssi_tdt_ros.recordings.detections import MOT_WIDTH
from ssi_tdt_ros.recordings.table import read_table

START_VISIBLE, START_WIDTH = 0.9, 20  # pixels
MIN_RUN_SECONDS = 2.0
_SIDE_MARGIN = 1.5  # pixels
_PEDESTRIAN = 1
_COLUMNS = "frame (from 1), id, x, y, w, h"
_MASK_SIDE = 24  # a visible share is counted on this many points a side


class Person(NamedTuple):
    """Whom to follow, and over which frames, counted from 1."""

    id: int
    first: int
    last: int


class Crowd(NamedTuple):
    """One row for each labelled person in each frame."""

    path: Path
    frames: Array
    ids: Array
    boxes: Array
    visible: Array  # the share that shows
    counts: Array  # a run may start there; other rows still say where the person is

    def labels_of(self, person: Person) -> Labels:
        own = (self.ids == person.id) & (self.frames >= person.first) & (self.frames <= person.last)
        count, rows = person.last - person.first + 1, self.frames[own] - person.first
        if not len(rows):
            raise InputError(
                f"{self.path} has no person {person.id} in frames {person.first} to {person.last}"
            )
        boxes, hidden = np.full((count, 4), np.nan), np.zeros(count, bool)
        boxes[rows], hidden[rows] = self.boxes[own], self.visible[own] < HIDDEN_BELOW
        frames = list(range(person.first - 1, person.last))
        return Labels(self.path, boxes, frames=frames, hidden=hidden)

    def people(self, fps: float, width: int, length: int) -> list[Person]:
        """Everyone who can be started on, in a video of this rate, width and length."""
        people = []
        for number in np.unique(self.ids).tolist():
            own = self.ids == number
            frames, (x, _, w, _) = self.frames[own], self.boxes[own].T
            shown = self.counts[own] & (self.visible[own] >= START_VISIBLE)
            clear = frames[shown & (w >= START_WIDTH)]
            if not len(clear) or (frames >= clear[0]).sum() < MIN_RUN_SECONDS * fps:
                continue
            leaves = min(x[-1], width - x[-1] - w[-1]) < _SIDE_MARGIN
            # Among those who come after, a tracker may take up a stranger.
            last = length if leaves else min(int(frames[self.counts[own]][-1]), length)
            people.append(Person(number, int(clear[0]), last))
        return people


@lru_cache(maxsize=2)  # every person of a video asks for the same file
def read_crowd(path: Path) -> Crowd:
    """From rows of frame, id, x, y, w, h and, if given, counts, class and visible share."""
    table = read_table(path)
    if table.has_names and Reading("size", (2, 3, 4, 5)) not in readings(table):
        raise InputError(f"{path} has the columns {','.join(table.header)}; expected {_COLUMNS}")
    table.check_width(MOT_WIDTH)
    rows, numeric = np.full((len(table), MOT_WIDTH), np.nan), table.numeric_columns()
    columns = [column for column in range(MOT_WIDTH) if column < 6 or column in numeric]
    rows[:, columns] = table.numbers(columns)
    whole = (rows[:, :2] == np.round(rows[:, :2])).all(axis=1) & (rows[:, 0] >= 1)
    if not (usable := whole & np.isfinite(rows[:, :6]).all(axis=1)).all():
        raise table[int(usable.argmin())].error(f"expected {_COLUMNS}")
    _, once = np.unique(rows[:, :2], axis=0, return_index=True)
    if len(once) < len(rows):
        again = table[np.setdiff1d(np.arange(len(rows)), once)[0]]
        raise again.error("this person has a row for this frame already")
    rows = rows[once]  # in the order of the frames
    rows = rows[rows[:, 4:6].min(axis=1) > 0]
    counts = rows[:, 6] != 0
    # MOT15 has ten columns, and a place in the world where later years have these two.
    if np.isnan(rows[:, 9]).all() and (rows[:, 8] >= 0).all():
        counts &= (rows[:, 7] == _PEDESTRIAN) | (rows[:, 7] < 0)
        visible = rows[:, 8]
    else:
        visible = _visible_shares(rows[:, 0], rows[:, 2:6])
    frames, ids = rows[:, :2].astype(int).T
    return Crowd(path, frames, ids, rows[:, 2:6], visible, counts)


def read_people(path: Path) -> list[Person]:
    """From rows of id, first, last."""
    table = read_table(path)
    named = [table.column(name) for name in Person._fields]
    columns = [column for column in named if column is not None] if None not in named else range(3)
    people = []
    for row in table:
        values = [float(row.number(column)) for column in columns]
        if not all(value.is_integer() for value in values) or not 1 <= values[1] <= values[2] < 1e7:
            raise row.error("expected id, first, last: whole numbers, with frames from 1")
        people.append(Person(*map(int, values)))
    return list(dict.fromkeys(people))


def _visible_shares(frames: Array, boxes: Array) -> Array:
    """From the boxes alone: whoever's feet are lower in the image stands in front."""
    steps, shares = (np.arange(_MASK_SIDE) + 0.5) / _MASK_SIDE, np.ones(len(boxes))
    for frame in np.unique(frames):
        rows = np.flatnonzero(frames == frame)
        low, high = boxes[rows, :2], boxes[rows, :2] + boxes[rows, 2:]
        for own, row in enumerate(rows):
            points = low[own, :, None] + boxes[row, 2:, None] * steps
            ahead = high[:, 1] > high[own, 1]
            within = (points >= low[ahead, :, None]) & (points < high[ahead, :, None])
            shares[row] = 1 - (within[:, 0, :, None] & within[:, 1, None, :]).any(axis=0).mean()
    return shares

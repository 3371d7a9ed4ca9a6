"""The table of modes: what each one reports, learns, does to the box and searches for."""

import enum
from typing import NamedTuple


class Learning(enum.Enum):
    LABELLED = enum.auto()  # the frame is the target's
    NEW_LOOK = enum.auto()  # so is its look, though the reference differs
    UNLABELLED = enum.auto()  # its sample is held until the doubt has ended
    NOTHING = enum.auto()
    DISCARD = enum.auto()  # nor are the held samples of any use


class Shape(enum.Enum):
    FREE = enum.auto()
    BOUNDED = enum.auto()  # near the last sure size
    GUARDED = enum.auto()  # changes only back toward that
    KEPT = enum.auto()


class Rules(NamedTuple):
    tracking: bool
    learning: Learning
    shape: Shape
    searches: bool


class Mode(enum.Enum):
    FOLLOWING = Rules(True, Learning.LABELLED, Shape.FREE, searches=False)
    CHANGING = Rules(True, Learning.UNLABELLED, Shape.FREE, searches=True)
    RENEWING = Rules(True, Learning.NEW_LOOK, Shape.FREE, searches=False)
    STANDING = Rules(True, Learning.NOTHING, Shape.GUARDED, searches=True)
    CONTACT = Rules(True, Learning.UNLABELLED, Shape.GUARDED, searches=True)
    OCCLUDED = Rules(False, Learning.DISCARD, Shape.GUARDED, searches=True)
    DOUBTED = Rules(False, Learning.DISCARD, Shape.BOUNDED, searches=True)
    HIDDEN = Rules(False, Learning.DISCARD, Shape.KEPT, searches=True)

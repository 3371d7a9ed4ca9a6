"""Our tracker, made anew for each start."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking import Settings, Tracker
from ssi_tdt_ros.tracking.history import History
from ssi_tdt_ros.tracking.paper import parameters_of
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.parts import Parts, StageEnded, unwatched
from ssi_tdt_ros.tracking.settings import SEEDS

Values = TypeVar("Values", Settings, Parameters)


def seeded(
    settings: Settings,
    start: int,
    on_stage: StageEnded | None = None,
    parts: Parts | None = None,
) -> Tracker:
    """Each start has a seed of its own. Of so many runs, none speaks to the user."""
    settings = replace(settings, seed=(settings.seed + start) % SEEDS)
    # Nothing corrects these runs, and a crowd's would keep hundreds of copies of each frame.
    history = None if on_stage else History(0)
    parts = replace(parts or Parts(parameters_of(settings)), on_note=unwatched)
    return Tracker(settings, on_stage, parts=parts, history=history)


def changed(settings: Settings, changes: str) -> Callable[[int], Tracker]:
    settings, parts = with_changes(settings, changes)
    return partial(seeded, settings, parts=parts)


def with_changes(settings: Settings, changes: str) -> tuple[Settings, Parts]:
    """With "name=value,…" of the settings or the parameters changed."""
    given = dict(
        each.partition("=")[::2]
        for each in re.split(r"\s*,\s*", re.sub(r"\s*=\s*", "=", changes.strip()))
    )
    settings = _with(settings, given)
    parameters = _with(parameters_of(settings), given)
    if given:
        raise InputError(
            f"there is no setting or parameter {next(iter(given))!r}; expected NAME=VALUE, "
            "such as variant=tdt"
        )
    return settings, Parts(parameters)


def _with(values: Values, given: dict[str, str]) -> Values:
    """Takes those that it has out of `given`."""
    for name, old in vars(values).items():
        if name in given and isinstance(old, str | int | float):
            text = given.pop(name)
            try:
                new: Any = type(old)(text)
            except ValueError:
                raise InputError(f"{name} is {text!r}; expected a {type(old).__name__}") from None
            values = replace(values, **{name: new})
    return values

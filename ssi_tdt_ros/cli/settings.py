"""What a command is to track with: the defaults, then a parameter file, then its options."""

from argparse import Namespace
from collections.abc import Set
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.estimate import box_in

Kind = TypeVar("Kind", Settings, TrackerOptions)


class Given(NamedTuple):
    settings: Settings
    options: TrackerOptions
    box: Box | None
    names: Set[str]  # of all that was given


def given_by(arguments: Namespace, file: Path | None = None) -> Given:
    """With this parameter file, or else the command's one."""
    files, values = [file] if file else getattr(arguments, "params_file", []), {}
    if len(files) > 1:
        raise InputError(f"{arguments.command} takes one parameter file; eval compares several")
    if files:
        from ssi_tdt_ros.runtime.parameter_files import read_parameters

        values = read_parameters(files[0])
    values |= {name: value for name, value in vars(arguments).items() if value is not None}
    box = values.get("box") or box_in(values.get("initial_box"))
    return Given(_made(Settings, values), _made(TrackerOptions, values), box, values.keys())


def _made(kind: type[Kind], values: dict[str, Any]) -> Kind:
    return kind(**{spec.name: values[spec.name] for spec in fields(kind) if spec.name in values})

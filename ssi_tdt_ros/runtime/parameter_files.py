"""The tracker node's parameter file, for the commands that work without ROS."""

import logging
from dataclasses import fields
from pathlib import Path
from typing import Any

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.given import read_yaml, sections, unknown_names
from ssi_tdt_ros.runtime.options import EVERY_NAME, TrackerOptions
from ssi_tdt_ros.tracking import Settings

_OPTIONS = {
    "recall",
    "lost_timeout",
    "target_height",
    "max_depth_age",
    "image_geometry",
    "target_frame",
    "initial_box",
}
_SETTINGS = {spec.name for spec in fields(Settings)}
_NUMBERS = {s.name for s in fields(TrackerOptions) if isinstance(s.default, float)}

_log = logging.getLogger(__name__)


def read_parameters(path: Path) -> dict[str, Any]:
    """What bears on a recording. A warning names the rest."""
    found = dict(sections(read_yaml(path)))
    shared = [key for key in found if key.endswith("*")]
    named = [key for key in found if key.endswith("/tracker")]
    named = named or [
        key for key in found if key not in shared and {*found[key]} & (_SETTINGS | _OPTIONS)
    ]
    if len(named) > 1:
        raise InputError(f"{path} sets up several trackers ({', '.join(named)}); keep one")
    if not shared + named:
        raise InputError(f"{path} has no ros__parameters for /** or for a tracker")
    given = {str(name): value for key in shared + named for name, value in found[key].items()}
    used = _SETTINGS | _OPTIONS
    for each in unknown_names(given, used, EVERY_NAME - used, "but by a running node"):
        _log.warning("%s: %s", path, each.text)
    return {name: _as_ros_reads(name, given[name]) for name in used & given.keys()}


def _as_ros_reads(name: str, value: Any) -> Any:
    """1e-1 is a number to ROS, and text to PyYAML."""
    try:
        return float(value) if name in _NUMBERS and isinstance(value, str) else value
    except ValueError:
        return value

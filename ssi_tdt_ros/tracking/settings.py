"""What a user may tune. Parameters, options and the docs' tables derive from these fields."""

import math
from dataclasses import Field, dataclass, field, fields
from os import PathLike, fspath
from typing import Any, TypeVar

from ssi_tdt_ros.errors import InputError

PRESETS = ("default", "person", "paper")
VARIANTS = ("tdt", "mi-tdt", "ssi-vdt", "ssi-tdt")
SEEDS = 1_000_000

Value = TypeVar("Value", bool, int, float, str)


def setting(
    default: Value,
    description: str,
    *,
    between: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    read_only: bool = False,
) -> Value:
    facts = {
        "description": description,
        "between": between,
        "choices": choices,
        "read_only": read_only,
    }
    return field(default=default, metadata=facts)


def allowed(spec: "Field[Any]") -> str:
    """A field's range or choices, in words."""
    if spec.metadata["between"]:
        return "{:g} to {:g}".format(*spec.metadata["between"])
    return ", ".join(spec.metadata["choices"])


@dataclass(frozen=True)
class Validated:
    def __post_init__(self) -> None:
        for spec in fields(self):
            value, kind = getattr(self, spec.name), type(spec.default)
            # YAML reads 5 as an integer, where the user meant a distance or a class.
            if kind in (float, str) and type(value) is int:
                value = kind(value)
                object.__setattr__(self, spec.name, value)
            if kind is str and isinstance(value, PathLike | bool):
                value = str(value).lower() if isinstance(value, bool) else fspath(value)
                object.__setattr__(self, spec.name, value)
            if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
                raise InputError(f"{spec.name} is {value!r}; expected a {kind.__name__}")
            low, high = spec.metadata["between"] or (-math.inf, math.inf)
            choices = spec.metadata["choices"] or (value,)
            if (
                isinstance(value, int | float) and not low <= value <= high
            ) or value not in choices:
                raise InputError(f"{spec.name} is {value!r}; expected {allowed(spec)}")


@dataclass(frozen=True)
class Settings(Validated):
    preset: str = setting(
        "default",
        "default needs no weights; person adds two networks; paper searches as the paper does",
        choices=PRESETS,
    )
    variant: str = setting("ssi-tdt", "which parts of the method are on", choices=VARIANTS)
    seed: int = setting(0, "seeds the paper preset's particle filter", between=(0, SEEDS - 1))
    box_model: str = setting("", "a folder with NanoTrack v3's two ONNX files, for a better box")
    models: str = setting("", "the folder of `ssi-tdt models`; empty for the user's cache")
    profiles: str = setting("", "the folder of remembered people; empty for the user's own")
    resume: str = setting(
        "auto",
        "with confirm, a return from LOST is offered and waits for a yes",
        choices=("auto", "confirm"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.preset == "paper" and self.resume != "auto":
            raise InputError("the paper preset cannot offer a return; leave resume at auto")

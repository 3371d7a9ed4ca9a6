"""A settings dataclass as a node's parameters."""

import sys
from dataclasses import fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, TypeVar

import yaml
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import ParameterException

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.given import misaddressed, read_yaml, unknown_names
from ssi_tdt_ros.runtime.options import EVERY_NAME
from ssi_tdt_ros.tracking.settings import Validated, allowed

Options = TypeVar("Options", bound=Validated)


class Parameters(Generic[Options]):
    """`value` is always the present, valid set."""

    def __init__(self, node: Any, kind: type[Options], read_only: bool = False) -> None:
        values = {}
        for spec in fields(kind):
            descriptor = ParameterDescriptor(
                description=spec.metadata["description"],
                additional_constraints=allowed(spec),
                read_only=read_only or spec.metadata["read_only"],
                # Users write 5 as well as 5.0 or "5".
                dynamic_typing=isinstance(spec.default, float | str),
            )
            if spec.metadata["between"]:
                low, high = map(type(spec.default), spec.metadata["between"])
                if isinstance(spec.default, float):
                    descriptor.floating_point_range = [
                        FloatingPointRange(from_value=low, to_value=high)
                    ]
                else:
                    descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
            try:
                values[spec.name] = node.declare_parameter(
                    spec.name, spec.default, descriptor
                ).value
            except ParameterException as error:
                raise InputError(" ".join(str(error).split())) from error
        self.value = kind(**values)
        node.add_on_set_parameters_callback(self._on_set)

    def _on_set(self, parameters: list[Any]) -> Any:
        changes = {each.name: each.value for each in parameters if hasattr(self.value, each.name)}
        try:
            self.value = replace(self.value, **changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def check_given(node: Any, is_strict: bool = False) -> None:
    """Name every setting that was given and not declared. A strict node does not start without."""
    own = set(node.get_parameters_by_prefix(""))
    # rclpy has no public list of what it was given.
    unused = list(unknown_names(node._parameter_overrides, own, EVERY_NAME - own))
    for file in (value for flag, value in pairwise(sys.argv) if flag == "--params-file"):
        content = read_yaml(Path(file), yaml.BaseLoader)
        unused += misaddressed(
            file, content, node.get_fully_qualified_name(), own, EVERY_NAME - own
        )
    if is_strict and (fatal := [each.text for each in unused if each.is_meant_for_us]):
        raise InputError(f"{'; '.join(fatal)} (it would drive by other settings than you meant)")
    for each in unused:
        node.get_logger().warning(each.text)

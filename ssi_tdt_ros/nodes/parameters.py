"""A settings dataclass as a node's parameters."""

from dataclasses import fields, replace
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import ParameterException

from ssi_tdt_ros.errors import InputError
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

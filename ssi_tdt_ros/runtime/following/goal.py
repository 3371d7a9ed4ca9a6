"""One goal of the action ~/follow."""

import enum
import math
from dataclasses import dataclass, replace

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.options import FollowerOptions


class Outcome(enum.IntEnum):
    CANCELLED = 0
    LOST = 1
    BLOCKED = 2


@dataclass
class Goal:
    distance: float
    patience: float
    _content: float = math.nan  # when it last followed freely

    def __post_init__(self) -> None:
        if not self.patience >= 0:
            raise InputError(f"patience is {self.patience}; expected seconds, or 0 for ever")
        self.applied_to(FollowerOptions())

    def applied_to(self, options: FollowerOptions) -> FollowerOptions:
        return replace(options, distance=self.distance or options.distance)

    def outcome(self, trouble: Outcome | None, steady: float) -> Outcome | None:
        if trouble is None or math.isnan(self._content):
            self._content = steady
        return trouble if 0 < self.patience < steady - self._content else None

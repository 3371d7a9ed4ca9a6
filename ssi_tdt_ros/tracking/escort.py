"""Whether a steady target that no longer fits has only turned.

One that a robot follows from behind seems steady, and then looks as unlike itself at a corner as a
twin would. But a twin can take its place only by coming near, or while something covers it.
"""

import math

from ssi_tdt_ros.camera.egomotion import Move
from ssi_tdt_ros.tracking.manager import Decision, Mode
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import ramp, share

FOLLOWED = 0.3  # of the usual look, seen while driving: as much as all of it
TOUCHED, COVERED = (
    (0.0, 0.2),
    (0.35, 0.6),
)  # as `overlap` and `partial` in Evidence: not, and wholly


class Escort:
    def __init__(self, parameters: Parameters) -> None:
        self._p, self._driven, self._exposed = parameters, 0.0, 0.0

    @property
    def excuse(self) -> float:
        """From 0 to 1. It is 0 without odometry."""
        return ramp(self._driven, 0, FOLLOWED) * (1 - self._exposed)

    def driving(self, move: Move | None) -> float:
        above = self._p.driving_above
        return ramp(move.speed, above / 2, above) if move else 0.0

    def note(self, move: Move | None, decision: Decision, seconds: float) -> None:
        p, seen = self._p, decision.evidence
        if decision.mode is Mode.FOLLOWING:
            self._driven += share(seconds, p.usual_memory) * (self.driving(move) - self._driven)
        self._exposed = max(
            self._exposed * math.exp(-decision.mode.is_tracking * seconds / p.competitor_memory),
            ramp(seen.overlap, *TOUCHED),
            ramp(seen.partial, *COVERED),
            ramp(seen.crowding, p.alone_below, 2 * p.alone_below),
            seen.elsewhere or decision.mode is Mode.HIDDEN,
        )

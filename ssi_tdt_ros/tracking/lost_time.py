"""For how long a target has been LOST: what `lost_timeout` is held against."""

from ssi_tdt_ros.tracking.estimate import State

MAX_COUNTED_STEP = 1.0  # seconds: a clock that leaps ahead must not use up a timeout


class LostTime:
    def __init__(self) -> None:
        self._seconds = 0.0

    def step(self, before: State, now: State, seconds: float) -> None:
        """From one state to the next."""
        if now == State.TRACKING:
            self._seconds = 0.0
        elif before == State.LOST:
            self._seconds += min(max(seconds, 0.0), MAX_COUNTED_STEP)

    def has_reached(self, timeout: float) -> bool:
        """A timeout of zero is never reached."""
        return 0 < timeout <= self._seconds

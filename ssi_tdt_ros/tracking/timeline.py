"""Stamps in whole nanoseconds to the seconds that the tracker takes."""

from ssi_tdt_ros.camera.messages import NANOSECONDS

DEFAULT_FPS = 30  # wherever the stamps do not tell
NOMINAL_STEP = NANOSECONDS // DEFAULT_FPS


class Timeline:
    """Seconds since the first frame, always rising. A float holds an epoch time only to 240 ns."""

    def __init__(self) -> None:
        self._last: int | None = None
        self._elapsed = 0

    def advance(self, stamp: int, step_if_unknown: int = NOMINAL_STEP) -> float:
        if self._last is not None:
            self._elapsed += stamp - self._last if stamp > self._last else step_if_unknown
        self._last = stamp
        return self._elapsed / NANOSECONDS

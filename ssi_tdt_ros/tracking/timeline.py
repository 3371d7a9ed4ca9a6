"""Stamps in whole nanoseconds to the seconds that the tracker takes."""

from ssi_tdt_ros.camera.messages import NANOSECONDS

DEFAULT_FPS = 30  # wherever the stamps do not tell
NOMINAL_STEP = NANOSECONDS // DEFAULT_FPS
LONGEST_FROM_ZERO = 100 * NANOSECONDS  # a longer step shows that the zero meant "not stamped"


class Timeline:
    """Seconds since the first frame, always rising. A float holds an epoch time only to 240 ns."""

    def __init__(self) -> None:
        self._last: int | None = None
        self._elapsed = 0

    def advance(self, stamp: int, step_if_unknown: int = NOMINAL_STEP) -> float:
        if self._last is not None:
            step = stamp - self._last
            is_known = step > 0 and (self._last or step <= LONGEST_FROM_ZERO)
            self._elapsed += step if is_known else step_if_unknown
        self._last = stamp
        return self._elapsed / NANOSECONDS

"""Telling a target that has changed its look from one that has gone.

Both score too low to be held. But the changed one fades by degrees, stays as good as anything
near its own path, and keeps its colours.
"""

from ssi_tdt_ros.tracking.evidence import Evidence

MIN_BELIEF = 0.16
MAX_RIVAL_SHARE = 1.1  # of the belief
MIN_COLOUR_RATIO = 0.72
MAX_SURPRISE = 0.3
MAX_DIP = 10.0  # so steady a target is likelier hidden than changed
MIN_INSIDE = 0.9  # what is leaving the frame scores low as well
LINGERING_SECONDS = 0.2
PATIENCE = 0.7  # seconds: later, what lingers near the path may be anything
MAX_FALL = 0.55  # a look changes by degrees; a fall this sudden is a cut or a cover
SETBACK = 2.0  # times as fast as it is gained, lingering is lost again


class NewLook:
    def __init__(self, fall: float) -> None:
        """`fall` is how much belief was lost in the frame that ended the hold."""
        self._lingered = 0.0
        self._seconds_left = PATIENCE if fall < MAX_FALL else 0.0

    def shows_in(self, evidence: Evidence, seconds: float) -> bool:
        """Given each frame since the target was last held."""
        self._seconds_left -= seconds
        lingers = (
            evidence.belief > MIN_BELIEF
            and evidence.rival < MAX_RIVAL_SHARE * evidence.belief
            and evidence.colour_ratio > MIN_COLOUR_RATIO
            and evidence.surprise < MAX_SURPRISE
            and evidence.dip < MAX_DIP
            and evidence.inside > MIN_INSIDE
        )
        self._lingered = max(self._lingered + (seconds if lingers else -SETBACK * seconds), 0.0)
        return self._seconds_left > 0 and self._lingered > LINGERING_SECONDS

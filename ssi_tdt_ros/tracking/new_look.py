"""Telling a target that has changed its look from one that has gone.

Both score too low to be held. But the changed one stays the best thing near its own path, and
keeps its colours.
"""

from ssi_tdt_ros.tracking.evidence import Evidence

MIN_BELIEF = 0.18
MAX_RIVAL_SHARE = 0.9  # of the belief
MIN_COLOUR_RATIO = 0.72
MAX_SURPRISE = 0.3
MAX_DIP = 10.0  # so steady a target is likelier hidden than changed
MIN_INSIDE = 0.9  # what is leaving the frame scores low as well
LINGERING_SECONDS = 0.2
SETBACK = 2.0  # times as fast as it is gained, lingering is lost again


class NewLook:
    def __init__(self) -> None:
        self._lingered = 0.0

    def shows_in(self, evidence: Evidence, seconds: float) -> bool:
        """Given each frame since the target was last held."""
        lingers = (
            evidence.belief > MIN_BELIEF
            and evidence.rival < MAX_RIVAL_SHARE * evidence.belief
            and evidence.colour_ratio > MIN_COLOUR_RATIO
            and evidence.surprise < MAX_SURPRISE
            and evidence.dip < MAX_DIP
            and evidence.inside > MIN_INSIDE
        )
        self._lingered = max(self._lingered + (seconds if lingers else -SETBACK * seconds), 0.0)
        return self._lingered > LINGERING_SECONDS

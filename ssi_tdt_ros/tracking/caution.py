"""Extra care with a target that is usually steady and suddenly scores low.

Something is then likely to be in front of it. Learning would take that in a little at a time,
and the score would never show it.
"""

import math

from ssi_tdt_ros.tracking.evidence import Evidence

# Dips are in units of how far this target's belief usually strays.
WARY_DIP = 1.8
SIZE_DIP = 4.5  # a shallower dip may come from a wrong size, which has to be free to mend
CONTESTED_DIP, CROWDED_CONTESTED_DIP = 15.0, 8.0
COVERED_COLOUR = 0.85  # a target that only turns or bends keeps its colours
# After this long a dip is the target's new look, not a passer-by.
WARY_SECONDS, CROWDED_WARY_SECONDS = 0.6, 2.0
CROWD_MEMORY = 2.0  # seconds: a look-alike is no separate peak while it overlaps the target
# The deepest dip of a candidate that may be taken up, and how fast that eases while unheld.
PICKY_DIP, CROWDED_PICKY_DIP = 10.0, 5.0
EASING, CROWDED_EASING = 10.0, 2.5  # a second


class Caution:
    def __init__(self) -> None:
        self.wary = False  # learn nothing
        self.keeps_size = False  # and do not fit the box to the part that shows
        self.contested = False  # and do not call it TRACKING
        self._crowded = False
        self._in_dip = 0.0
        self._since_crowd = math.inf

    def note(self, evidence: Evidence, held: bool, seconds: float) -> None:
        self._since_crowd = 0.0 if evidence.crowded else self._since_crowd + seconds
        unresolved = self.wary or not held
        self._crowded = self._since_crowd < CROWD_MEMORY or (self._crowded and unresolved)
        dips = evidence.dip > WARY_DIP and (self._crowded or evidence.colour_ratio < COVERED_COLOUR)
        self._in_dip = self._in_dip + seconds * held if dips else 0.0
        self.wary = dips and self._in_dip < (
            CROWDED_WARY_SECONDS if self._crowded else WARY_SECONDS
        )
        self.keeps_size = self.wary and evidence.dip > SIZE_DIP
        self.contested = self.wary and evidence.dip > (
            CROWDED_CONTESTED_DIP if self._crowded else CONTESTED_DIP
        )

    def admits(self, candidate: Evidence, seconds_unheld: float) -> bool:
        dip, easing = (CROWDED_PICKY_DIP, CROWDED_EASING) if self._crowded else (PICKY_DIP, EASING)
        return candidate.dip < dip + easing * seconds_unheld

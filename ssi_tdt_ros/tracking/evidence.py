"""What speaks for a sighting, measured against what is usual for this target."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ssi_tdt_ros.tracking.sighting import Sighting

# Rates, for each frame. They are low, so that a slow occlusion still shows against what is usual.
USUAL_RATE, UNREST_RATE, COLOUR_RATE, STEADINESS_RATE = 0.022, 0.05, 0.03, 0.03
MIN_UNREST = 0.04
# A dip counts in full only for a target that has kept its look. One that is always changing must
# go on being learnt through its dips.
LIKENESS_RAMP, STEADINESS_RAMP, MIN_SAMENESS = (0.54, 0.66), (0.7, 0.85), 0.1
MIN_USUAL_SCORE = 0.1
NEW_LOOK_BELIEF, NEW_LOOK_UNREST = 0.7, 0.2
COLOUR_POWER, COLOUR_FLOOR = 0.3, 0.2  # wrong colours alone must not end a track
BLANK_CONTRAST, BLANK_SHARE = 1.0, 0.12  # grey levels, and of the usual contrast
# A crowd is a second patch of the target's colours, where those stand out at all.
CROWD_COLOUR, CROWD_SHARE = 0.52, 0.72
# Values beyond these say nothing more, and would drown the other evidence.
MAX_BELIEF, MAX_SCORE, MAX_RIVAL, MAX_LIKENESS, MAX_FIRST_SCORE = 1.1, 0.6, 1.2, 0.7, 0.4


class Evidence(NamedTuple):
    belief: float = 0.0  # the score as a share of the usual one, marked down for wrong colours
    dip: float = 0.0  # 1 − belief, in units of the usual unrest
    score: float = 0.0
    rival: float = 0.0  # the best score elsewhere, as a share of the usual one
    colour: float = 0.0
    colour_ratio: float = 0.0
    crowded: float = 0.0
    likeness: float = 0.0  # by region covariances
    usual_likeness: float = 0.0
    first_score: float = 0.0  # by the filter of the first frame
    inside: float = 0.0  # the share of the box that lies in the frame
    surprise: float = 0.0  # sizes from where it was expected, up to 1
    elder_belief: float = 0.0  # by the oldest model kept
    usual_score: float = 0.0
    steadiness: float = 0.0  # the elder's usual belief


@dataclass
class Usual:
    """Running means over the frames in which the target was held."""

    score: float
    colour: float
    contrast: float
    likeness: float
    unrest: float = 0.15  # how far the score strays, as a share
    steadiness: float = 0.7  # the elder's belief

    def belief_in(self, sighting: Sighting) -> float:
        if sighting.contrast < max(BLANK_CONTRAST, BLANK_SHARE * self.contrast):
            return 0.0
        colour = math.pow(max(self._colour_ratio(sighting), COLOUR_FLOOR), COLOUR_POWER)
        return min(max(sighting.score / self.score * colour, 0.0), MAX_BELIEF)

    def evidence_for(
        self, sighting: Sighting, likeness: float, first_score: float, inside: float
    ) -> Evidence:
        belief = self.belief_in(sighting)
        sameness = max(
            _ramp(self.likeness, *LIKENESS_RAMP) * _ramp(self.steadiness, *STEADINESS_RAMP),
            MIN_SAMENESS,
        )
        return Evidence(
            belief=belief,
            dip=sameness * (1 - belief) / max(self.unrest, MIN_UNREST),
            score=min(sighting.score, MAX_SCORE) if belief else 0.0,
            rival=min(max(sighting.rival_score / self.score, 0.0), MAX_RIVAL),
            colour=sighting.colour,
            colour_ratio=self._colour_ratio(sighting),
            crowded=self.colour > CROWD_COLOUR
            and sighting.rival_colour > CROWD_SHARE * self.colour,
            likeness=min(likeness, MAX_LIKENESS),
            usual_likeness=min(self.likeness, MAX_LIKENESS),
            first_score=min(first_score, MAX_FIRST_SCORE),
            inside=inside,
            usual_score=min(self.score, MAX_SCORE),
            steadiness=self.steadiness,
        )

    def learn(self, sighting: Sighting, evidence: Evidence) -> None:
        self.unrest += UNREST_RATE * (abs(sighting.score / self.score - 1) - self.unrest)
        self.score = max(self.score + USUAL_RATE * (sighting.score - self.score), MIN_USUAL_SCORE)
        self.steadiness += STEADINESS_RATE * (evidence.elder_belief - self.steadiness)
        self.colour += COLOUR_RATE * (sighting.colour - self.colour)
        self.contrast += USUAL_RATE * (sighting.contrast - self.contrast)
        self.likeness += USUAL_RATE * (evidence.likeness - self.likeness)

    def start_over(self, sighting: Sighting) -> None:
        """A new look scores less until it has been learnt, and is not steady yet."""
        self.score = max(sighting.score / NEW_LOOK_BELIEF, MIN_USUAL_SCORE)
        self.unrest = max(self.unrest, NEW_LOOK_UNREST)

    def _colour_ratio(self, sighting: Sighting) -> float:
        return min(max((sighting.colour + 0.05) / max(self.colour + 0.05, 0.05), 0.0), 1.0)


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)

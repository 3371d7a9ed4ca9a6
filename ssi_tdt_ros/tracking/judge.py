"""Whether a sighting is the target, and what that makes the state."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ssi_tdt_ros.tracking.estimate import State
from ssi_tdt_ros.tracking.sighting import Sighting

# Beliefs: a sighting's score as a share of the usual one, marked down for wrong colours.
LEARN_ABOVE = 0.38
HOLD_ABOVE = 0.27
FOLLOW_ABOVE = 0.2
REGAIN_ABOVE = 0.5
JUMP_ABOVE, JUMP_MARGIN, JUMP_DISTANCE_COST = 0.385, 0.15, 0.05
JUMP_COLOUR = 0.7
COLOUR_POWER, COLOUR_FLOOR = 0.4, 0.2
CONFIRMING_FRAMES = 2
USUAL_RATE = 0.07
BLANK_CONTRAST, BLANK_SHARE = 1.0, 0.12
LOST_AFTER = 0.5  # seconds
SPREAD, SPREAD_GROWTH = 1.0, 3.0  # target sizes, and more for each second in doubt

REGAIN_ODDS = -9.0
ENTER_ODDS, LEAVE_ODDS = -9.0, -9.0
SMOOTHING = 0.5


class Evidence(NamedTuple):
    belief: float
    score: float
    rival: float
    colour: float
    colour_ratio: float
    likeness: float
    likeness_change: float
    first_distance: float
    first_score: float
    inside: float
    contrast: float
    surprise: float
    doubt: float
    held: float
    streak: float
    from_home: float
    size_change: float


WEIGHTS = Evidence(6, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
BIAS = -2.0


@dataclass(frozen=True)
class Clues:
    """What is known of a sighting besides the adapting model's own score."""

    likeness: float
    first_distance: float
    first_score: float
    inside: float
    surprise: float
    from_home: float
    size_change: float


class Judge:
    def __init__(self) -> None:
        self.state, self.confidence = State.TRACKING, 1.0
        self.held = True
        self.belief = 1.0
        self.usual_score = 0.6
        self._usual_colour = self._usual_contrast = self._usual_likeness = 0.0
        self._started = False
        self._seconds_in_doubt = 0.0
        self._streak = 0
        self._odds = 4.0
        self.evidence = WEIGHTS

    @property
    def spread(self) -> float:
        return SPREAD * math.sqrt(1 + SPREAD_GROWTH * self._seconds_in_doubt)

    @property
    def trusts(self) -> bool:
        return self.held and self.belief > LEARN_ABOVE

    def let_go(self) -> None:
        self.held, self._streak = False, 0
        self.state, self.confidence = State.UNCERTAIN, 0.0

    def belief_in(self, sighting: Sighting) -> float:
        if not self._started:
            return 1.0
        return (
            sighting.score
            / self.usual_score
            * max(self._colour_ratio(sighting), COLOUR_FLOOR) ** COLOUR_POWER
        )

    def wants_more(self, sighting: Sighting) -> bool:
        return not self.held or self.belief_in(sighting) < LEARN_ABOVE

    def prefers(self, far: Sighting, near: Sighting, distance: float) -> bool:
        toll = min(0.15, JUMP_DISTANCE_COST * distance / self.spread**2)
        needed = max(JUMP_ABOVE + toll, self.belief_in(near) + JUMP_MARGIN)
        return self.belief_in(far) > needed and self._colour_ratio(far) > JUMP_COLOUR

    def weigh(self, sighting: Sighting, clues: Clues, seconds: float) -> None:
        if not self._started:
            self._started = True
            self.usual_score = max(0.9 * sighting.score, 0.1)
            self._usual_colour, self._usual_contrast = sighting.colour, sighting.contrast
            self._usual_likeness = clues.likeness - 0.08
        blank = sighting.contrast < max(BLANK_CONTRAST, BLANK_SHARE * self._usual_contrast)
        self.belief = 0.0 if blank else self.belief_in(sighting)
        self.held = self.held and self.belief > HOLD_ABOVE
        self._streak = self._streak + 1 if self.belief > REGAIN_ABOVE else 0
        self.evidence = Evidence(
            min(max(self.belief, 0), 1.1),
            min(sighting.score, 1),
            min(max(sighting.rival_score / self.usual_score, 0), 1.2),
            sighting.colour,
            self._colour_ratio(sighting),
            min(clues.likeness, 0.7),
            min(clues.likeness - self._usual_likeness, 0.02),
            clues.first_distance,
            min(clues.first_score, 0.4),
            clues.inside,
            min(abs(math.log((sighting.contrast + 1) / (self._usual_contrast + 1))), 1.5),
            min(clues.surprise, 1),
            math.log1p(10 * min(self._seconds_in_doubt, 5)),
            float(self.held),
            min(self._streak, 5) * (not self.held),
            math.log1p(clues.from_home),
            clues.size_change,
        )
        odds = BIAS + sum(w * e for w, e in zip(WEIGHTS, self.evidence, strict=True))
        self._odds += SMOOTHING * (odds - self._odds)
        if self._streak >= CONFIRMING_FRAMES and odds > REGAIN_ODDS:
            self.held = True
        self.confidence = 1 / (1 + math.exp(-self._odds))
        self._seconds_in_doubt = 0.0 if self.held else self._seconds_in_doubt + seconds
        if self.held and self._odds > (LEAVE_ODDS if self.state == State.TRACKING else ENTER_ODDS):
            self.state = State.TRACKING
        else:
            self.state = State.LOST if self._seconds_in_doubt > LOST_AFTER else State.UNCERTAIN
        if self.held:
            self.usual_score = max(
                self.usual_score + USUAL_RATE * (sighting.score - self.usual_score), 0.1
            )
            self._usual_colour += USUAL_RATE * (sighting.colour - self._usual_colour)
            self._usual_contrast += USUAL_RATE * (sighting.contrast - self._usual_contrast)
            self._usual_likeness += USUAL_RATE * (clues.likeness - self._usual_likeness)

    def _colour_ratio(self, sighting: Sighting) -> float:
        return min(max((sighting.colour + 0.05) / max(self._usual_colour + 0.05, 0.05), 0.0), 1.0)

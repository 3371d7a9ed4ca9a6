"""Whether the target is held, and what that makes the state.

Holding is lenient, because a model that stops learning loses a changing target for good. The
state is stricter: it goes by odds that rest on evidence the adapting model did not produce.
"""

import math

from ssi_tdt_ros.tracking.caution import Caution
from ssi_tdt_ros.tracking.estimate import State
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.odds import OddsPair

# Beliefs.
FOLLOW_ABOVE = 0.2
HOLD_ABOVE = 0.26
LEARN_ABOVE = 0.38
REGAIN_ABOVE = 0.42
JUMP_ABOVE, JUMP_MARGIN = 0.385, 0.15
JUMP_TOLL, MAX_JUMP_TOLL = 0.05, 0.15  # for each size of distance
# Logarithms of odds.
# A weak sighting on the track's own path is likelier the target than one found after a break.
REGAIN_ODDS, REGAIN_AFTER_BREAK_ODDS = -1.0, 0.8
JUMP_ODDS, ROLL_BACK_ODDS = -1.5, 1.3
LEAVE_ODDS, ENTER_ODDS, WATCH_ODDS, SURE_ODDS = -0.3, 0.5, 0.8, 2.0
LET_GO_ODDS, CONTESTED_ODDS, FIRST_ODDS = -2.0, 1.3, 4.0
SMOOTHING = 0.3  # a frame

CONFIRMING_FRAMES = 2
JUMP_COLOUR_RATIO, JUMP_INSIDE = 0.7, 0.5
ROLL_BACK_LIKENESS, ROLL_BACK_DISTANCE = 0.02, 0.3
LOST_AFTER = 0.5  # seconds
SPREAD, SPREAD_GROWTH = 1.0, 3.0  # target sizes; its square grows by this much a second unheld


class Judge:
    def __init__(self, odds: OddsPair) -> None:
        self.state = State.TRACKING
        self.held = True
        self.evidence = Evidence(belief=1.0, elder_belief=1.0)
        self.caution = Caution()
        self.seconds_unheld = 0.0
        self._models = odds
        self._seconds_in_doubt = 0.0
        self._streak = 0
        self._regain_odds = REGAIN_ODDS
        self._odds = FIRST_ODDS

    @property
    def confidence(self) -> float:
        odds = min(self._odds, CONTESTED_ODDS) if self.caution.contested else self._odds
        return 1 / (1 + math.exp(-odds))

    @property
    def spread(self) -> float:
        return SPREAD * math.sqrt(1 + SPREAD_GROWTH * self.seconds_unheld)

    @property
    def may_learn(self) -> bool:
        return self.holds(self.evidence.belief) and not self.caution.wary

    @property
    def is_sure(self) -> bool:
        return self.may_learn and self._odds > SURE_ODDS

    @property
    def suspects(self) -> bool:
        return self._odds < WATCH_ODDS

    def holds(self, belief: float) -> bool:
        return self.held and belief > LEARN_ABOVE

    def let_go(self) -> None:
        self.held, self._streak, self._odds = False, 0, min(self._odds, LET_GO_ODDS)
        self._regain_odds = REGAIN_AFTER_BREAK_ODDS
        self.state = max(self.state, State.UNCERTAIN)

    def prefers(self, far: Evidence, near_belief: float, distance: float) -> bool:
        """Whether to leave the sighting near the guess for a candidate this many sizes away."""
        plausible = far.inside > JUMP_INSIDE and far.colour_ratio > JUMP_COLOUR_RATIO
        if not (plausible and self.caution.admits(far, self.seconds_unheld)):
            return False
        odds = self._models.seeking(far._replace(surprise=1.0))
        if not self.holds(near_belief):
            toll = min(MAX_JUMP_TOLL, JUMP_TOLL * distance / self.spread**2)
            return odds > JUMP_ODDS and far.belief > max(
                JUMP_ABOVE + toll, near_belief + JUMP_MARGIN
            )
        # What is held scores well whatever it is, so only evidence from outside can unseat it.
        looks_better = far.likeness > self.evidence.likeness + ROLL_BACK_LIKENESS
        elsewhere = far.surprise > ROLL_BACK_DISTANCE
        return elsewhere and looks_better and far.belief > REGAIN_ABOVE and odds > ROLL_BACK_ODDS

    def weigh(self, evidence: Evidence, seconds: float) -> None:
        self.evidence = evidence
        self.held = self.held and evidence.belief > HOLD_ABOVE
        if self.held:
            self._odds += SMOOTHING * (self._models.holding(evidence) - self._odds)
        else:
            self._odds = self._models.seeking(evidence)
            self._confirm(evidence)
        self.seconds_unheld = 0.0 if self.held else self.seconds_unheld + seconds
        self.caution.note(evidence, self.held, seconds)
        needed = LEAVE_ODDS if self.state == State.TRACKING else ENTER_ODDS
        if self.held and self._odds > needed and not self.caution.contested:
            self.state, self._seconds_in_doubt = State.TRACKING, 0.0
        else:
            self._seconds_in_doubt += seconds
            self.state = State.LOST if self._seconds_in_doubt > LOST_AFTER else State.UNCERTAIN

    def _confirm(self, evidence: Evidence) -> None:
        convincing = evidence.belief > REGAIN_ABOVE and self._odds > self._regain_odds
        admitted = self.caution.admits(evidence, self.seconds_unheld)
        self._streak = self._streak + 1 if convincing and admitted else 0
        if self._streak >= CONFIRMING_FRAMES:
            self.held, self._streak, self._regain_odds = True, 0, REGAIN_ODDS

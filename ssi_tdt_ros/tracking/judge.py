"""Whether the target is held, and what that makes the state.

Holding goes by the model's own score, and is lenient. The state is stricter: it goes by odds that
rest mostly on evidence the adapting model did not produce. Only TRACKING frames are learnt.
"""

import math

from ssi_tdt_ros.tracking.caution import Caution
from ssi_tdt_ros.tracking.estimate import State
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.new_look import NewLook
from ssi_tdt_ros.tracking.odds import OddsPair

# Beliefs.
FOLLOW_ABOVE = 0.16
HOLD_ABOVE = 0.22
LEARN_ABOVE = 0.33
REGAIN_ABOVE = 0.42
JUMP_ABOVE, JUMP_MARGIN = 0.385, 0.25
JUMP_TOLL, MAX_JUMP_TOLL = 0.05, 0.15  # for each size of distance
# Logarithms of odds.
# A weak sighting on the track's own path is likelier the target than one found after a break.
REGAIN_ODDS, REGAIN_AFTER_BREAK_ODDS = -0.5, 1.8
JUMP_ODDS, ROLL_BACK_ODDS = -0.7, 1.5
LEAVE_ODDS, ENTER_ODDS, WATCH_ODDS, SURE_ODDS = -0.4, 0.2, 1.0, 2.2
LET_GO_ODDS, CONTESTED_ODDS, FIRST_ODDS = -2.0, 1.3, 4.0
SMOOTHING = 0.3  # a frame

CONFIRMING_FRAMES = 2
JUMP_COLOUR_RATIO, JUMP_INSIDE = 0.7, 0.5
ROLL_BACK_LIKENESS, ROLL_BACK_DISTANCE = 0.02, 0.3
LOST_AFTER = 0.5  # seconds
SPREAD, SPREAD_GROWTH = 0.75, 3.0  # target sizes; its square grows by this much a second unheld


class Judge:
    def __init__(self, odds: OddsPair) -> None:
        self.state = State.TRACKING
        self.held = True
        self.evidence = Evidence(belief=1.0, elder_belief=1.0)
        self.sees_new_look = False  # the last frame took the target up again, as it looks now
        self.seconds_unheld = 0.0
        self._caution = Caution()
        self._models = odds
        self._seconds_in_doubt = 0.0
        self._streak = 0
        self._new_look = NewLook(fall=0.0)
        self._path_is_broken = False
        self._odds = FIRST_ODDS

    @property
    def confidence(self) -> float:
        odds = min(self._odds, CONTESTED_ODDS) if self._caution.contested else self._odds
        return 1 / (1 + math.exp(-odds))

    @property
    def spread(self) -> float:
        return math.sqrt(SPREAD**2 + SPREAD_GROWTH * self.seconds_unheld)

    @property
    def trusts_place(self) -> bool:
        return self.evidence.belief > FOLLOW_ABOVE

    @property
    def trusts_motion(self) -> bool:
        return self.evidence.belief > HOLD_ABOVE

    @property
    def trusts_size(self) -> bool:
        return not self._caution.keeps_size

    @property
    def is_wary(self) -> bool:
        return self._caution.wary

    @property
    def may_learn(self) -> bool:
        return (
            self.state == State.TRACKING and self.holds(self.evidence.belief) and not self.is_wary
        )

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
        self._path_is_broken = True
        self.state = max(self.state, State.UNCERTAIN)

    def prefers(self, far: Evidence, near_belief: float, distance: float) -> bool:
        """Whether to leave the sighting near the guess for a candidate this many sizes away."""
        plausible = far.inside > JUMP_INSIDE and far.colour_ratio > JUMP_COLOUR_RATIO
        if not (plausible and self._caution.admits(far, self.seconds_unheld)):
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
        if self.held:
            self._new_look = NewLook(self.evidence.belief - evidence.belief)
        self.evidence = evidence
        self.sees_new_look = False
        self.held = self.held and evidence.belief > HOLD_ABOVE
        if self.held:
            self._odds += SMOOTHING * (self._models.holding(evidence) - self._odds)
        else:
            self._odds = self._models.seeking(evidence)
            self._confirm(evidence, seconds)
        self.seconds_unheld = 0.0 if self.held else self.seconds_unheld + seconds
        self._caution.note(evidence, self.held, seconds)
        needed = LEAVE_ODDS if self.state == State.TRACKING else ENTER_ODDS
        if self.held and self._odds > needed and not self._caution.contested:
            self.state, self._seconds_in_doubt = State.TRACKING, 0.0
        else:
            self._seconds_in_doubt += seconds
            self.state = State.LOST if self._seconds_in_doubt > LOST_AFTER else State.UNCERTAIN

    def _confirm(self, evidence: Evidence, seconds: float) -> None:
        needed = REGAIN_AFTER_BREAK_ODDS if self._path_is_broken else REGAIN_ODDS
        convincing = evidence.belief > REGAIN_ABOVE and self._odds > needed
        admitted = self._caution.admits(evidence, self.seconds_unheld)
        self._streak = self._streak + 1 if convincing and admitted else 0
        self.sees_new_look = not self._path_is_broken and self._new_look.shows_in(evidence, seconds)
        if self._streak >= CONFIRMING_FRAMES or self.sees_new_look:
            self.held, self._streak, self._path_is_broken = True, 0, False

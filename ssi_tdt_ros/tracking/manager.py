"""The track manager: which candidate is followed, in which mode, and what state that makes."""

import enum
import math
from collections.abc import Sequence
from typing import NamedTuple

from ssi_tdt_ros.tracking.estimate import Reason, State
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.identity import Identity
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import ramp

HIGHEST_IN_DOUBT = 0.49  # confidence
ON_TRIAL, IDLE, ANOMALOUS = 0.3, 0.6, 0.2  # as `returned`, `idle` and `anomaly` in Evidence
WORTH_NAMING = 0.1  # the probability of a return
OFFER_STANDS = 0.5  # seconds after the last frame that passed


class Shape(enum.Enum):
    FREE = enum.auto()
    BOUNDED = enum.auto()  # near the last sure size
    GUARDED = enum.auto()  # changes only back toward that
    KEPT = enum.auto()


class Mode(enum.Enum):
    FOLLOWING = enum.auto()  # the frame is learnt
    CHANGING = enum.auto()  # it is held, unlabelled, until the doubt has ended
    CONTACT = enum.auto()  # it is held until the other has parted
    STANDING = enum.auto()  # something has entered a box that stands, and may be a slow cover
    DOUBTED = enum.auto()
    HIDDEN = enum.auto()  # nothing near the prediction scores

    @property
    def is_tracking(self) -> bool:
        return self not in (Mode.DOUBTED, Mode.HIDDEN)


_SHAPES = {
    Mode.FOLLOWING: Shape.FREE,
    Mode.CHANGING: Shape.FREE,
    Mode.CONTACT: Shape.GUARDED,
    Mode.STANDING: Shape.GUARDED,
    Mode.DOUBTED: Shape.BOUNDED,
    Mode.HIDDEN: Shape.KEPT,
}
_REASONS = {Mode.FOLLOWING: Reason.IN_VIEW, Mode.CONTACT: Reason.CONTACT}


class Decision(NamedTuple):
    choice: int  # among the candidates
    evidence: Evidence
    mode: Mode
    shape: Shape
    state: State
    confidence: float
    reason: Reason
    is_sure: bool  # enough for the path to go on from here

    @property
    def is_settled(self) -> bool:
        """Sure for long enough that the gallery may learn, and the search may rest."""
        return self.is_sure and self.evidence.returned < ON_TRIAL

    @property
    def shows_target(self) -> bool:
        """For the gallery. A box that has come to rest may be on the background, and a steady
        target that fits no more may be its look-alike."""
        return self.is_settled and self.evidence.idle < IDLE and self.evidence.anomaly < ANOMALOUS


class Manager:
    def __init__(self, identity: Identity, parameters: Parameters, asks: bool = False) -> None:
        """One that `asks` offers a return from LOST, and waits for `confirm`."""
        self._identity, self._p, self._asks = identity, parameters, asks
        self._cause = Reason.COVERED  # why it was last doubted
        self.decision: Decision
        self.confirm()

    def confirm(self) -> None:
        """The user has put the box on the target."""
        self.probability, self._was_let_go = 1.0, False
        self._in_doubt = self._searched = 0.0  # seconds: in all, and in this view
        self._support = 0.0  # for a return: log odds over those of `enter_above`, times seconds
        self._offered = 0.0  # seconds for which an offer still stands
        self.decision = self._decided(0, Evidence(score=1.0), Mode.FOLLOWING)

    def step(self, candidates: Sequence[Evidence], seconds: float) -> Decision:
        evidence = candidates[choice := self._identity.choose(candidates)]
        probability, cause = self._identity.weigh(evidence)
        # One frame never confirms another thing; a recognition rests on several.
        is_new = evidence.elsewhere and not self._is_recognised(evidence)
        self.probability = 0.0 if is_new or self._was_let_go else probability
        self._was_let_go = False
        gain = _log_odds(self.probability) - _log_odds(self._p.enter_above)
        self._support = max(self._support + gain * seconds, 0.0) * (not evidence.elsewhere)
        mode = self._mode(evidence)
        self._offered = 0.0 if evidence.elsewhere else self._offered - seconds
        if self._asks and mode.is_tracking and self.decision.state == State.LOST:
            mode, self._offered = Mode.DOUBTED, OFFER_STANDS
        if self.decision.mode.is_tracking:
            self._cause = cause
        self._in_doubt = 0.0 if mode.is_tracking else self._in_doubt + seconds
        self._searched = 0.0 if mode.is_tracking else self._searched + seconds
        self._support *= not mode.is_tracking
        self.decision = self._decided(choice, evidence, mode)
        return self.decision

    def let_go(self, reason: Reason) -> None:
        """The box is not to be believed, whatever the last frame said."""
        self.probability, self._cause, self._was_let_go = 0.0, reason, True
        self._searched = self._offered = 0.0
        self.decision = self._decided(0, self.decision.evidence, Mode.DOUBTED)

    def _is_recognised(self, evidence: Evidence) -> bool:
        return evidence.recognised > self._p.recognised_above

    def _is_back(self, evidence: Evidence) -> bool:
        """A sequential test: of the many things that a search tries, one will pass briefly."""
        p = self._p
        needed = p.confirmation * ramp(self._searched, p.brief_absence, p.long_absence)
        is_proven = self._support >= needed * evidence.hopped or self._is_recognised(evidence)
        return self.probability > p.enter_above and is_proven

    def _mode(self, evidence: Evidence) -> Mode:
        p = self._p
        if evidence.score <= p.hold_above and not self._is_recognised(evidence):
            return Mode.HIDDEN
        if self.probability < 0.5 or not (
            self.decision.mode.is_tracking or self._is_back(evidence)
        ):
            return Mode.DOUBTED
        is_clear = evidence.score > p.clear_above and not evidence.claimed
        if max(evidence.overlap, evidence.nearer) > p.contact_above and not is_clear:
            return Mode.CONTACT
        if evidence.intruded > p.intruded_above:
            return Mode.STANDING
        is_learnt = self.probability > p.learn_above and evidence.anomaly < p.anomalous_above
        return Mode.FOLLOWING if is_learnt else Mode.CHANGING

    def _decided(self, index: int, evidence: Evidence, mode: Mode) -> Decision:
        p, shape = self._p, _SHAPES[mode]
        if mode is Mode.STANDING and not evidence.misfit:  # the camera may be closing in
            shape = Shape.FREE
        if mode.is_tracking:
            is_sure = self.probability > p.sure_above and mode is not Mode.CONTACT
            reason = _REASONS.get(mode, Reason.LOOK_CHANGED)
            return Decision(
                index, evidence, mode, shape, State.TRACKING, self.probability, reason, is_sure
            )
        if evidence.overlap > p.contact_above and mode is Mode.DOUBTED:
            shape = Shape.GUARDED
        is_lost = self._in_doubt > p.lost_after
        reason = self._cause
        if is_lost and self.probability > WORTH_NAMING:
            reason = Reason.UNCONFIRMED_RETURN
        if self._offered > 0:
            reason = Reason.OFFERED
        state, confidence = (
            State.LOST if is_lost else State.UNCERTAIN,
            min(self.probability, HIGHEST_IN_DOUBT),
        )
        return Decision(index, evidence, mode, shape, state, confidence, reason, False)


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-3) / (1 - probability + 1e-3))

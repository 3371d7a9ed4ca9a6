"""The track manager: which match is followed, in which mode, and what state that makes."""

import math

from ssi_tdt_ros.tracking.estimate import State
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.management.confidence import Confidence
from ssi_tdt_ros.tracking.management.modes import Mode, Rules
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import ramp

HIGHEST_IN_DOUBT = 0.49  # confidence


class TrackManager:
    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self.mode = Mode.FOLLOWING
        self.evidence = Evidence()
        self._confidence = Confidence(parameters)
        self._age = self._in_doubt = self._hidden = self._changing = 0.0
        self.unseen = 0.0  # seconds since a frame was last learnt

    @property
    def rules(self) -> Rules:
        return self.mode.value

    @property
    def state(self) -> State:
        if self.rules.tracking:
            return State.TRACKING
        return State.LOST if self._in_doubt > self._p.lost_after else State.UNCERTAIN

    @property
    def confidence(self) -> float:
        chance = 1 / (1 + math.exp(-self._confidence.logit))
        return chance if self.rules.tracking else min(chance, HIGHEST_IN_DOUBT)

    @property
    def is_sure(self) -> bool:
        """Sure enough that what is elsewhere is not the target."""
        return self.rules.tracking and self._confidence.logit > self._p.sure_above - 0.5

    @property
    def confirms_path(self) -> bool:
        """Not in a contact: the box may be leaving with the other."""
        is_known = self._confidence.identity > self._p.sure_above
        return self.rules.tracking and (
            not self.rules.searches or (is_known and self.mode is not Mode.CONTACT)
        )

    @property
    def needs_old_look(self) -> bool:
        return self._confidence.ceiling < math.inf

    @property
    def spread(self) -> float:
        return math.sqrt(self._p.spread**2 + self._p.spread_growth * self._hidden)

    @property
    def search_interval(self) -> float:
        if not self.rules.searches:
            return math.inf
        return self._p.redetection_interval if self.rules.tracking else 0.0

    def let_go(self) -> None:
        """The target may be anywhere."""
        self._confidence.let_go()
        self.mode = Mode.HIDDEN

    def correct(self, is_in_view: bool) -> None:
        self._confidence.correct(is_in_view)
        self.mode = Mode.FOLLOWING if is_in_view else Mode.OCCLUDED
        self._in_doubt = self._hidden = self._changing = 0.0

    def give_way(self) -> None:
        """Another target has the better claim on this place."""
        self._confidence.give_way()
        self.mode = Mode.OCCLUDED

    def bridge(self) -> None:
        """The look has changed under the eyes of the box model, and is about to be learnt."""
        self._confidence.bridge()
        self.mode, self._hidden, self._changing = Mode.CHANGING, 0.0, 0.0

    def prefers(self, other: Evidence, present: Evidence) -> bool:
        """Whether to leave the match near the prediction for one elsewhere."""
        p, present = self._p, self._confidence.recalled(present)
        if present.score < p.learn_above:  # to be on the path says little of so poor a match
            present = present._replace(on_path=present.on_path / 3)
        needed = present.weighed(p.identity)
        if present.score > p.hold_above:
            needed = max(needed, (needed + self._confidence.identity) / 2)
        plausible = other.score > p.learn_above + 0.05 and other.outside < 0.5
        return plausible and other.weighed(p.identity) > max(needed + p.jump_margin, p.jump_above)

    def jump(self, evidence: Evidence) -> None:
        self._confidence.jump(evidence)
        self.evidence, self._hidden = evidence, 0.0
        self.mode = Mode.DOUBTED

    def update(self, evidence: Evidence, by_old_look: Evidence | None, seconds: float) -> None:
        p, confidence = self._p, self._confidence
        is_clear = evidence.score > p.clear_above + evidence.overlap / 4 and not (
            evidence.claimed or evidence.anomaly
        )
        in_contact = evidence.overlap > p.contact_above and not is_clear
        if by_old_look is not None:
            confidence.vouch(by_old_look, seconds)
        confidence.update(evidence, in_contact, seconds)
        self.evidence, self.mode = evidence, self._next_mode(evidence, in_contact)
        if self.mode is Mode.RENEWING and confidence.identity < p.sure_above:
            confidence.ceiling = min(confidence.ceiling, confidence.identity)
        if self.mode in (Mode.FOLLOWING, Mode.RENEWING, Mode.HIDDEN):
            confidence.forget_arrival()
        if self.mode is Mode.CHANGING:
            self._changing += seconds * (evidence.score > p.learn_above)
        elif not (self.rules.tracking and self.rules.searches):
            self._changing = 0.0

    def advance(self, seconds: float) -> None:
        """The frame has been judged."""
        self._age += seconds
        self.unseen = self.unseen + seconds if self.rules.searches else 0.0
        self._in_doubt = 0.0 if self.rules.tracking else self._in_doubt + seconds
        self._hidden = self._hidden + seconds if self.mode is Mode.HIDDEN else 0.0

    def _next_mode(self, evidence: Evidence, in_contact: bool) -> Mode:
        p, confidence = self._p, self._confidence
        if evidence.score <= p.hold_above:
            return Mode.HIDDEN
        if confidence.logit < (0.0 if self.rules.tracking else p.enter_above):
            return Mode.OCCLUDED if in_contact else Mode.DOUBTED
        if in_contact:
            return Mode.CONTACT
        # A look changes by moving. What changes in a box that stands is a cover, or the scene.
        if not evidence.moving and (evidence.snapshot_score < p.unmoved_above or evidence.partial):
            return Mode.STANDING
        if evidence.score < p.learn_above:
            return Mode.CHANGING
        look = evidence._replace(on_path=0.0).weighed(p.identity)
        allowed = p.unchanged_above - p.youth_leniency * (self._age < p.youth)
        # Identity only approaches a ceiling, so nearly there has to do.
        is_known = confidence.identity > min(p.sure_above, confidence.ceiling - 0.3)
        if is_known and look > allowed and evidence.anomaly < p.anomaly_below:
            return Mode.FOLLOWING
        # With nothing about to be confused with, waiting would only let the target slip away.
        wariness = 2 * ramp(confidence.identity, 3, 0) + 4 * ramp(evidence.anomaly, 0, 0.5)
        patience = p.new_look_after * (1 - evidence.alone + wariness) * (1 - evidence.carried / 2)
        return Mode.RENEWING if self._changing > patience else Mode.CHANGING

"""The chance that the box is still on the same target.

It is the product of two. Identity: the thing that has been followed since the last chance of a
switch is the target. Continuity: the box is on that thing now.
"""

import math

from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import ramp, share

CERTAIN = 4.0  # as a logit; also the most doubt that has to be undone


class Confidence:
    """All its values are logits."""

    def __init__(self, parameters: Parameters) -> None:
        self._p = parameters
        self.identity = self._continuity = CERTAIN
        self.ceiling = math.inf  # for identity, after a look was taken up in doubt
        # How the followed thing came to be followed stays true of it.
        self._on_path = self._leap = 0.0

    @property
    def logit(self) -> float:
        return -math.log((1 + math.exp(-self.identity)) * (1 + math.exp(-self._continuity)) - 1)

    def recalled(self, evidence: Evidence) -> Evidence:
        on_path, leap = max(evidence.on_path, self._on_path), max(evidence.leap, self._leap)
        return evidence._replace(on_path=on_path, leap=leap)

    def let_go(self) -> None:
        self.identity = -CERTAIN
        self.forget_arrival()

    def correct(self, is_in_view: bool) -> None:
        """The user has said where the target is. If it is not in view, an occluder is there."""
        if is_in_view:
            self.identity = self._continuity = CERTAIN
            self.ceiling = math.inf
        else:
            self.identity = min(max(self.identity, -1.0), 0.0)
        self.forget_arrival()

    def give_way(self) -> None:
        self.identity = min(self.identity, -CERTAIN / 2)

    def bridge(self) -> None:
        self.identity, self._continuity = max(self.identity, 1.0), max(self._continuity, 2.0)
        if self.identity < self._p.sure_above:
            self.ceiling = min(self.ceiling, self.identity)

    def forget_arrival(self) -> None:
        self._on_path = self._leap = 0.0

    def jump(self, evidence: Evidence) -> None:
        """To another thing, which one frame does not confirm."""
        self.identity = min(evidence.weighed(self._p.identity) - 1, 0.0)
        self._continuity = evidence.weighed(self._p.continuity)
        self._on_path, self._leap = evidence.on_path, evidence.leap

    def update(self, evidence: Evidence, in_contact: bool, seconds: float) -> None:
        """Identity falls to the evidence as far as a switch was possible, and rises only by it.

        It cannot rise while a neighbour covers most of the box: that waits until they part.
        """
        p, evidence = self._p, self.recalled(evidence)
        seen, switch = evidence.weighed(p.identity), self._switch(evidence, in_contact, seconds)
        if seen < self.identity:
            self.identity = max(self.identity + switch * (seen - self.identity), -CERTAIN)
        elif evidence.score > p.hold_above and not (in_contact and evidence.overlap > 0.5):
            rise = max(min(seen, self.ceiling) - self.identity, 0.0)
            self.identity += share(seconds, p.confirmation) * rise
        self._on_path, self._leap = (1 - switch) * evidence.on_path, evidence.leap
        now = evidence.weighed(p.continuity)
        delay = p.confirmation / (4 if now < self._continuity else 2)
        self._continuity += share(seconds, delay) * (now - self._continuity)

    def vouch(self, by_old_look: Evidence, seconds: float) -> None:
        """Only the look from before the doubt can lift the ceiling."""
        rise = max(by_old_look.weighed(self._p.identity) - self.ceiling, 0.0)
        self.ceiling += share(seconds, self._p.confirmation) * rise
        if self.ceiling > self._p.sure_above:
            self.ceiling = math.inf

    def _switch(self, evidence: Evidence, in_contact: bool, seconds: float) -> float:
        """The chance that the box had an opening to change its object in this frame."""
        p = self._p
        # What goes on moving by itself has more likely changed its look than been covered.
        covered = ramp(evidence.score, 0.55, p.hold_above) * ramp(evidence.motion, 0.3, 0.1)
        openings = (
            covered
            + in_contact * ramp(evidence.overlap, 0, 0.5)
            + ramp(evidence.stopped, 0.5, 1)
            + ramp(evidence.anomaly, 0.1, 0.6) * (1 - evidence.alone)
            + ramp(evidence.familiar, 0.06, 0.2)
            + 2 * evidence.off_depth
            + 0.6 * max(evidence.undetected, evidence.stranger)
            + evidence.deserted
        )
        if evidence.score <= p.hold_above:
            openings = 1.7
        hazard = p.base_hazard + p.contact_hazard * openings
        hazard *= 1 - evidence.carried / 2
        return 1 - math.exp(-hazard * seconds) * (1 - 0.7 * ramp(evidence.innovation, 1.5, 4))

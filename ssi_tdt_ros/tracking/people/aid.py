"""The networks as an aid to one target: more candidates, more evidence and a better box."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ssi_tdt_ros.tracking.detections import CLEAR_OF_IT, ON_IT, SUPPORTS, Detections, Trust
from ssi_tdt_ros.tracking.extent import Extent
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.manager import Decision, Mode
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.people.framing import GivenFraming
from ssi_tdt_ros.tracking.people.lookout import (
    LEGIBLE,
    Look,
    Lookout,
    Sighting,
    detections_in,
    legibility,
)
from ssi_tdt_ros.tracking.people.person import Person
from ssi_tdt_ros.tracking.people.sight import Networks, embedding_of, has_been_searched
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.tracks import Tracks
from ssi_tdt_ros.tracking.trail import Moment

MOSTLY_SHOWN = 0.6, 0.9  # the share of a person's height that is in the frame
ALIKE = 0.3, 0.7  # cosines: not at all, and wholly
UNLIKE = 0.0, -4.0  # log odds of being the target: not at all, and wholly
ENROLS_ABOVE = 0.4  # the detector's score
ENROLS_AFTER = 3  # looks in a row, if the first frame showed no person in the box
ACQUAINTED = 4  # looks: the first may have been a poor one, and then the target is unlike it
FIRST_OTHERS = 8  # the nearest are embedded at once
SIDE_TRUST = np.array([1.0, 1.0, 0.3, 1.0])  # across, down, width, height: limbs swing sideways


class People:
    """It does nothing until it has seen a person in the box."""

    def __init__(
        self,
        networks: Networks,
        weights: Mapping[str, Any],
        tracks: Tracks,
        extent: Extent,
        outside: Detections,
        p: Parameters,
    ) -> None:
        self._networks, self._weights, self._p = networks, weights["recognition"], p
        self._tracks, self._extent, self._outside = tracks, extent, outside
        self._lookout: Lookout | None = None
        self._framing: GivenFraming
        self._trust = Trust(p)
        self._waited = self._since = self._missed = self._watched = 0.0
        self._in_a_row, self._seen = 0, list[Sighting]()
        self._has_looked = self._is_close = self._rests = self.shares_looks = False
        self.looks: list[Look] = []  # in this frame

    @property
    def person(self) -> Person | None:
        return self._lookout.person if self._lookout else None

    def start(self, picture: Picture, pose: Pose, person: Person | None) -> None:
        """On the user's box. A recalled `person` was found in it."""
        self._lookout, self._trust = None, Trust(self._p)
        if (found := self._person_at(picture, pose)) is not None or person is not None:
            self._enrol(picture, pose, found or pose, person)

    def adopt(self, picture: Picture, pose: Pose, is_another: bool) -> None:
        """The user has put the box here."""
        self._missed, found = 0.0, self._person_at(picture, pose)
        for track in self._tracks.all if is_another else ():
            track.recognition = None  # it was against the wrong person
        if found is None or (person := self.person) is None:
            if found is not None or (is_another and self._detectability(pose, picture) == 1):
                self.start(picture, pose, None)
            return
        embedding = embedding_of(found, picture, self._networks)
        if is_another and person.likeness(embedding) < self._p.same_person_above:
            self.start(picture, pose, None)
        else:
            person.adopt(embedding, self._p.correction_weight, self._p.same_person_above)

    def look(
        self, picture: Picture, box: Pose, last: Decision, absence: float, step: float
    ) -> None:
        """If it is time to. `box` is where the filter has the target in this frame."""
        p, self.looks, self._waited = self._p, [], self._waited + step
        is_needed = (last.mode is Mode.CONTACT or not last.is_sure) and absence < p.urgent_for
        interval = p.urgent_interval if is_needed else p.look_interval
        interval = p.enrol_interval if self._lookout is None and not self._in_a_row else interval
        is_free = self.shares_looks and has_been_searched(picture)
        self._has_looked = is_free or self._waited + step / 2 > interval
        if not self._has_looked:
            return
        self._since, self._waited = self._waited, 0.0
        if self._lookout is None:
            found = self._person_at(picture, box) if last.is_settled else None
            self._in_a_row = (self._in_a_row + 1) * (found is not None)
            if found is not None and self._in_a_row >= ENROLS_AFTER:
                self._enrol(picture, box, found, None)
            elif last.is_settled:
                self._trust.count(float(found is not None), True, self._since)
            self._has_looked = False
            return
        # In doubt the target may be anywhere, so close views and whole ones take turns.
        self._is_close = not self.shares_looks and (last.mode.is_tracking or not self._is_close)
        self._rests = bool(self._outside.trust) and last.is_sure
        self._seen = self._sightings(picture, self._lookout, box if self._is_close else None)
        count = p.embedded if last.is_sure else p.embedded_in_doubt
        self.looks = self._lookout.recognise(picture, self._seen, box, count)
        for each in self.looks:
            if each.chance > p.recognised_above:
                each.track.belief = -1.0

    def recognised(self) -> list[Pose]:
        """Where someone who looks like the target is in this frame, framed as the user did."""
        return [self._ours(each.pose) for each in self.looks if each.chance > 0.5]

    def evidence(self, pose: Pose, in_sight: float, elsewhere: bool) -> dict[str, float]:
        """As in Evidence. What was seen in an earlier frame knows nothing of a fresh cover."""
        if self._lookout is None:
            return {}
        known = alike = unknown = rivalled = nearest = recognised = 0.0
        for track in self._tracks.all:
            if (seen := track.recognition) is None:
                continue
            iou, fresh = track.pose.overlap(pose), math.exp(-seen.age / self._p.recognition_memory)
            on_it = ramp(iou, CLEAR_OF_IT, ON_IT)
            holds = on_it * fresh * (in_sight if seen.age else 1.0)
            known = max(known, holds * seen.chance)
            recognised = max(
                recognised, holds * seen.chance * (seen.chance > self._p.recognised_above)
            )
            alike = max(alike, holds * ramp(seen.likeness, *ALIKE))
            rivalled = max(rivalled, ramp(iou, SUPPORTS, CLEAR_OF_IT) * fresh * seen.chance)
            if iou * fresh > nearest:
                nearest, unknown = iou * fresh, on_it * seen.legible * ramp(seen.log_odds, *UNLIKE)
        is_empty = ramp(nearest, SUPPORTS, CLEAR_OF_IT / 2)
        missed = is_empty if elsewhere else ramp(self._missed, 0, self._p.deserted_after)
        return {
            "watched": self._watched,
            "known": known,
            "recognised": recognised,
            "alike": alike,
            "unknown": unknown * (1 - alike) * ramp(self._lookout.person.looks, 0, ACQUAINTED),
            "rivalled": rivalled * (1 - known),
            "missed": self._watched * missed,
        }

    def follow(self, picture: Picture, now: Moment, decision: Decision) -> None:
        """The manager has decided: trim the box, and learn who is who."""
        if decision.evidence.elsewhere:
            self._missed = 0.0
        if not self._has_looked or (person := self.person) is None:
            return
        p, seconds = self._p, min(self._since, 2 * self._p.look_interval)
        best = max((now.pose.overlap(self._ours(each.pose)) for each in self._seen), default=0.0)
        self._missed = ramp(best, SUPPORTS, CLEAR_OF_IT) * (self._missed + seconds)
        self._trust.count(best, now.is_tracking, seconds)
        if now.is_tracking:
            self._watched = self._trust.value * self._detectability(now.pose, picture)
        own = max(self.looks, key=lambda each: self._fit(each, now.pose), default=None)
        if own is None or (iou := now.pose.overlap(self._ours(own.pose))) < SUPPORTS:
            return
        if not self._outside.trust and (now.is_tracking or own.chance > 0.5):
            self._trim(own, now, picture, seconds)
        seen = decision.evidence
        if not now.is_sure or iou < ON_IT or max(seen.unknown, seen.unproven) > p.unknown_above:
            return
        # Two who have merged get one box, whose embedding drifts from one to the other.
        touched = max(own.likeness.obstructed, seen.overlap, seen.lately_touched)
        if touched < p.obstructed_above and own.likeness.illegible < 1:
            person.learn(own.embedding, 1 - own.likeness.illegible)
        for pose, _, track in self._seen:
            if track is own.track or pose.overlap(own.pose) < CLEAR_OF_IT:
                self._tracks.label(track, track is own.track, seconds)
        for each in self.looks:
            if own.chance > 0.5 > each.chance and each.pose.overlap(own.pose) < CLEAR_OF_IT:
                assert each.track.recognition is not None
                person.learn_other(each.track.recognition.embedding)

    def _trim(self, own: Look, now: Moment, picture: Picture, seconds: float) -> None:
        p, likeness = self._p, own.likeness
        gain = share(seconds, p.trim_time) * ramp(
            likeness.newest, p.trim_from_above, p.same_person_above
        )
        gain *= ramp(likeness.score, 0.1, p.trim_score) * (
            1 - p.obstructed_mix * likeness.obstructed
        )
        theirs = self._framing.completed(own.pose, now.pose, picture.size)
        self._extent.correct(self._framing.error(now, theirs), now.fitted, gain * SIDE_TRUST)

    def _fit(self, look: Look, box: Pose) -> float:
        iou = box.overlap(self._ours(look.pose))
        return iou + (iou > SUPPORTS) * look.likeness.newest

    def _ours(self, theirs: Pose) -> Pose:
        return theirs if self._rests else self._framing.ours(theirs)

    def _sightings(self, picture: Picture, lookout: Lookout, around: Pose | None) -> list[Sighting]:
        """Our detector rests while the robot's own sees a sure target. In doubt, boxes that come
        late would be embedded where their people no longer are."""
        if self._rests:
            reported = (each for each in self._tracks.all if each.observed <= self._since)
            return [Sighting(each.pose, 0.8, each) for each in reported]
        return lookout.sightings(picture, self._tracks, around)

    def _person_at(self, picture: Picture, box: Pose) -> Pose | None:
        for around in (box, None):
            found = (
                pose
                for pose, score in detections_in(picture, self._networks, around)
                if score > ENROLS_ABOVE
            )
            if (best := max(found, key=box.overlap, default=None)) and best.overlap(box) > ON_IT:
                return best
        return None

    def _enrol(self, picture: Picture, box: Pose, pose: Pose, person: Person | None) -> None:
        """The detector has the `box` at this `pose`. All others in the frame are someone else."""
        self._framing = GivenFraming(box, pose, self._extent.fitted)
        if person is None:
            first = embedding_of(pose, picture, self._networks)[None]
            person = Person(first, looks=legibility(pose, picture))
        others = (each for each, _ in detections_in(picture, self._networks))
        others = (each for each in others if each.overlap(pose) < CLEAR_OF_IT)
        for each in sorted(others, key=pose.sizes_from)[:FIRST_OTHERS]:
            person.learn_other(embedding_of(each, picture, self._networks))
        self._lookout = Lookout(person, self._networks, self._weights, self._p)
        self._trust.count(1.0, True, 0.0)
        self._watched = self._trust.value * self._detectability(pose, picture)

    @staticmethod
    def _detectability(pose: Pose, picture: Picture) -> float:
        shown = picture.share_inside(pose.at(picture.size[0] / 2, pose.y).box)
        return ramp(pose.h, *LEGIBLE) * ramp(shown, *MOSTLY_SHOWN)

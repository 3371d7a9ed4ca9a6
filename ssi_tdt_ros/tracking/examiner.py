"""Gathers the evidence on a match from every part that has some."""

from dataclasses import dataclass

from ssi_tdt_ros.tracking.appearance.figure import FigureGround
from ssi_tdt_ros.tracking.appearance.model import AppearanceModel
from ssi_tdt_ros.tracking.appearance.reference import MAX_DISTANCE, Snapshot
from ssi_tdt_ros.tracking.candidates.box_model import BoxModel
from ssi_tdt_ros.tracking.candidates.match import Match
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.management.detections import Verdict
from ssi_tdt_ros.tracking.management.motion import Motion
from ssi_tdt_ros.tracking.management.neighbours import Neighbours
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import ramp

UNMEASURED_STOP = 0.2  # what is held against a match whose motion is not known


@dataclass(frozen=True)
class Examiner:
    model: AppearanceModel
    figure: FigureGround
    motion: Motion
    neighbours: Neighbours
    box_model: BoxModel | None
    parameters: Parameters

    def best(self, picture: Picture, matches: list[Match]) -> Match:
        """The similarity from outside the embedding decides among close peaks."""
        p, reference = self.parameters, self.model.reference

        def merit(match: Match) -> float:
            distance = reference.distance(match.descriptor)
            claimed = self.neighbours.claim_on(match, reference).claimed
            off_depth = self.model.depth.read(picture, match.pose).off_depth
            against = p.distance_mix * distance + p.claim_mix * claimed + p.depth_mix * off_depth
            return match.merit - against

        return max(matches, key=merit) if len(matches) > 1 else matches[0]

    def examine(self, picture: Picture, match: Match, verdict: Verdict) -> Evidence:
        p, model, figure, motion = self.parameters, self.model, self.figure, self.motion
        distance = model.reference.distance(match.descriptor)
        score = model.usual.normalised(match.score, match)
        level, clear = (0.0 if match.motion is None else figure.level), p.clear_motion
        anomaly, crowding = model.reference.anomaly(match), self.neighbours.crowding
        # A steady target that no longer fits is itself a sign that something else is about.
        is_alone = (not motion.is_anywhere) * (1 - crowding) * ramp(anomaly, 0.6, 0.2)
        claim = self.neighbours.claim_on(match, model.reference)
        depth = model.depth.read(picture, match.pose)
        overlap = max(claim.overlap, depth.covered, verdict.overlap)
        carried = 0.0 if self.box_model is None else self.box_model.vouches(match.pose)
        carried *= ramp(crowding, 0.55, 0.25) * ramp(overlap, 0.3, 0) * ramp(anomaly, 0.3, 0.1)
        stopped = UNMEASURED_STOP if match.motion is None else figure.stopped
        return Evidence(
            score=score,
            labelled_score=model.labelled_score(match),
            snapshot_score=score and model.reference.snapshot.score(match),
            distance=min(distance, MAX_DISTANCE),
            anomaly=anomaly,
            distractor=ramp(match.distractor_score, 0, model.usual.score),
            outside=1 - picture.share_inside(match.pose.box),
            overlap=overlap,
            carried=carried,
            claimed=claim.claimed,
            familiar=claim.familiar,
            motion=min(level, 2 * clear),
            moving=max(figure.speed, motion.travel) > p.still_below and stopped < 0.75,
            stopped=stopped,
            crowding=crowding,
            alone=is_alone * ramp(level, clear / 2, 1.5 * clear),
            on_path=motion.on_path(match.pose),
            leap=motion.leap(match.pose),
            innovation=motion.innovation(match.pose),
            off_depth=depth.off_depth,
            covered=depth.covered,
            undetected=verdict.undetected,
            # Detectors miss people for seconds; but what is missed and does not move is scenery.
            deserted=verdict.deserted * (1 - 0.55 * ramp(level, 0, clear)),
            stranger=verdict.stranger,
        )


def by_old_look(evidence: Evidence, match: Match, old: Snapshot) -> Evidence:
    """The same evidence, had nothing been learnt since that snapshot."""
    score, distance = old.score(match), min(old.distance(match.descriptor), MAX_DISTANCE)
    return evidence._replace(
        labelled_score=score, snapshot_score=score, distance=distance, on_path=0.0
    )

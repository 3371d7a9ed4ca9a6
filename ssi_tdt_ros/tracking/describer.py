"""Gathers the evidence on a candidate from every part that has some."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.gallery import residual
from ssi_tdt_ros.tracking.appearance.model import Appearance
from ssi_tdt_ros.tracking.appearance.search import Candidate
from ssi_tdt_ros.tracking.appearance.similarity import distance
from ssi_tdt_ros.tracking.box_model import BoxModel
from ssi_tdt_ros.tracking.depth import TargetDepth
from ssi_tdt_ros.tracking.detections import Detections
from ssi_tdt_ros.tracking.escort import Escort
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.frame.camera import Camera
from ssi_tdt_ros.tracking.frame.figure import FigureGround
from ssi_tdt_ros.tracking.frame.rim import Rim
from ssi_tdt_ros.tracking.manager import Decision, Mode
from ssi_tdt_ros.tracking.motion import Motion
from ssi_tdt_ros.tracking.neighbours import Neighbours
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.people.aid import People
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.tracks import Tracks

SAME_THING = 0.4  # IoU
TIE = 0.05  # a distance that goes against the candidate
NOISE = 0.04  # of a distance
BEHIND_BELOW = 0.7  # of the candidate's height: a smaller track covers nothing
CUT_OFF = 0.8  # with less of it in view, its fit to the mean sample says nothing
LEAVING = 0.25  # the share of the box outside the frame
NEAR = 0.8  # of the frame's height
LATELY, BRIEFLY = 0.5, 0.3  # seconds
OUT_OF_SIGHT = 0.6, 0.15  # scores: not at all, and wholly
FIRST_UNSTEADY = 0.1
JUMPED = 0.7  # the least that a jump counts as a return
SUDDEN = 0.18, 0.45  # distances between two frames: not at all, and wholly
UNLIKE = 0.6  # a distance

Value = TypeVar("Value", float, Array)


@dataclass
class Describer:
    appearance: Appearance
    camera: Camera
    figure: FigureGround
    motion: Motion
    tracks: Tracks
    neighbours: Neighbours
    depth: TargetDepth
    detections: Detections
    box_model: BoxModel | None
    people: People | None
    p: Parameters

    def __post_init__(self) -> None:
        # Of the thing that is followed: how it came to be followed stays true of it.
        self._last, self._mean = Evidence(score=1.0), self.appearance.gallery.first
        self._descriptor: Array | None = None  # in the frame before
        self._competitor, self._competitor_distance = 0.0, UNLIKE
        self._seconds, self._rim = 0.0, Rim()
        self._unsteady, self._escort = FIRST_UNSTEADY, Escort(self.p)

    def advance(self, seconds: float) -> None:
        self._seconds = seconds

    def describe(self, candidate: Candidate, near: Candidate | None) -> Evidence:
        """`near` is the best peak around the prediction, or None if the path is broken."""
        pose, picture, motion = Pose.of(candidate.pose.box), candidate.window.picture, self.motion
        searched = near is None or candidate.window is not near.window
        elsewhere = near is None or (searched and pose.overlap(Pose.of(near.pose.box)) < SAME_THING)
        look, last = self._look(candidate, elsewhere), self._last
        others, rate = (
            self._others(candidate, pose, look["view_distance"]),
            elsewhere or share(self._seconds, LATELY),
        )
        on_path, (leap, shrunk) = motion.on_path(candidate.pose), motion.leap(candidate.pose)
        out_of_sight = ramp(look["score"], *OUT_OF_SIGHT)
        fading = (
            1 / self.p.crowd_memory
            + ramp(look["score"], self.p.weak_below, self.p.hold_above) / BRIEFLY
        )
        inside = picture.share_inside(pose.box)
        fitting = min(picture.size[0] / pose.w, 1) * min(picture.size[1] / pose.h, 1)
        detected, undetected, deserted = self.detections.support(pose, elsewhere)
        agreed, disputed = self.box_model.opinion(pose) if self.box_model else (0.0, 0.0)
        evidence = Evidence(
            **look,
            **others,
            **self.depth.read(picture, candidate.pose)._asdict(),
            merit=0.0 if near is None or searched else near.merit - candidate.merit,
            innovation=0.0 if searched else min(motion.innovation(candidate.pose) / 4, 1.0),
            on_path=on_path,
            # What has been followed without a break has not leapt, however far it has come.
            leap=min(leap, 2.0) if elsewhere or last.score <= self.p.hold_above else last.leap,
            shrunk=max(shrunk, last.shrunk * (not elsewhere)),
            outside=max(1 - inside / fitting, 0.0),
            cropped=1 - inside,
            exited=last.exited,
            anywhere=motion.is_anywhere,
            foreign=self.camera.foreign if motion.is_anywhere else 0.0,
            searched=searched,
            elsewhere=elsewhere,
            detected=detected * (1 - out_of_sight),  # a late box does not know of a fresh cover
            undetected=undetected,
            deserted=deserted,
            agreed=agreed * (1 - self.neighbours.crowding),
            disputed=disputed,
            broken=max(last.broken, elsewhere, out_of_sight),
            hopped=max(last.hopped, elsewhere),
            absent=share(motion.absence, self.p.path_memory),
            from_path=max(
                on_path, (not elsewhere) * last.from_path * math.exp(-fading * self._seconds)
            ),
            returned=max(last.returned, elsewhere * JUMPED),
            unsteady=self._unsteady,
            lately_weak=_blended(last.lately_weak, 1 - look["score"], rate),
            lately_anomalous=_blended(last.lately_anomalous, look["anomaly"], rate),
            lately_touched=_blended(last.lately_touched, others["overlap"], rate),
        )

        if self.people is None:
            return evidence
        seen = evidence._replace(**self.people.evidence(pose, 1 - out_of_sight, elsewhere))
        # Only a recognition ends this doubt at once, however sure the filter becomes.
        unproven = last.unproven * math.exp(-self._seconds / self.p.unproven_memory)
        unproven = max(unproven, seen.watched * max(seen.broken, seen.returned))
        return seen._replace(
            lately_unknown=_blended(last.lately_unknown, seen.unknown, rate),
            unproven=unproven * (1 - seen.recognised),
        )

    def remember(self, chosen: Candidate, evidence: Sequence[Evidence], decision: Decision) -> None:
        seen, seconds = decision.evidence, self._seconds
        self._descriptor = chosen.descriptor
        self._escort.note(chosen.window.picture.move, decision, seconds)
        self._rim.watch(chosen.window.picture, chosen.pose, seen.resting > 0)
        self._mean = _blended(
            self._mean, chosen.descriptor, seen.elsewhere or share(seconds, LATELY)
        )
        is_tracking, keeps_leap = (
            decision.mode.is_tracking,
            not (decision.is_sure or decision.mode is Mode.HIDDEN),
        )
        self._last = seen._replace(
            leap=seen.leap * keeps_leap,
            shrunk=seen.shrunk * keeps_leap,
            broken=seen.broken * (not decision.is_sure),
            hopped=seen.hopped * (not decision.is_sure),
            exited=ramp(_leaving(chosen, seen), 0, LEAVING) if is_tracking else seen.exited,
            returned=_blended(
                seen.returned,
                not is_tracking,
                share(seconds, self.p.trial_time if is_tracking else LATELY),
            ),
        )
        rate = share(seconds, self.p.competitor_memory)
        self._unsteady = _blended(self._unsteady, 1 - seen.old_score, rate * decision.is_sure)
        self._competitor *= 1 - rate
        self._competitor_distance = _blended(self._competitor_distance, UNLIKE, rate)
        for each in evidence:
            if each.elsewhere and not seen.elsewhere:
                self._competitor = max(self._competitor, each.old_score)
                self._competitor_distance = min(self._competitor_distance, each.view_distance)

    def forget(self) -> None:
        """The box has been put somewhere else."""
        self._last, self._descriptor = Evidence(returned=self._last.returned), None

    def confirm(self) -> None:
        self._last = Evidence()

    def _sudden(self, candidate: Candidate, is_open: float) -> float:
        """A target changes by degrees. It stays true of a stranger, once the filter knows them."""
        if self._descriptor is None:
            return 0.0
        fading = math.exp(-self._seconds / self.p.sudden_memory)
        change = ramp(distance(candidate.descriptor, self._descriptor), *SUDDEN)
        return max(is_open * change, fading * self._last.sudden)

    def _look(self, candidate: Candidate, elsewhere: bool) -> dict[str, float]:
        p, appearance, figure = self.p, self.appearance, self.figure
        gallery, sample, descriptor = appearance.gallery, candidate.sample, candidate.descriptor
        usual, score = gallery.usual, appearance.normalised(candidate)
        gap, parts = (
            distance(descriptor, usual.descriptor),
            gallery.part_distances(descriptor),
        )
        view = min(gallery.views.nearest(descriptor), gap)
        mean = _blended(self._mean, descriptor, share(self._seconds, LATELY))
        excess = math.log(residual(sample, usual.sample) / usual.residual)
        # A steady target allows little, which tells it from a twin; but at rest all are steady.
        steadiness = ramp(usual.residual, p.steady_below, p.steady_below / 2)
        if (candidate.motion or 0.0) > p.clear_motion / 2:
            steadiness *= ramp(gallery.moved, p.steady_after / 2, p.steady_after)
        steadiness *= 1 - self._escort.excuse * (not elsewhere)
        misfit = ramp(excess - math.log(p.tolerance), 0, 0.7)
        misfit *= ramp(candidate.window.shown, CUT_OFF, 1)
        misfit *= not self.motion.is_spinning  # its angle lags, so it cannot fit
        speed = max(figure.speed, self.motion.travel)
        resting = (not elsewhere) * ramp(speed, 3 * p.still_below, p.still_below)
        resting *= 1 - self._escort.driving(candidate.window.picture.move)
        # What changes in a box at rest, which nothing has entered, is the target itself.
        is_open = 1 - resting * (1 - self._rim.change)
        thirds = gallery.fits(sample)
        is_measured = candidate.motion is not None
        return {
            "score": score,
            "old_score": score and gallery.old_score(candidate),
            "first_score": score and gallery.first_score(candidate),
            "distractor": ramp(candidate.distractor_score, 0, appearance.usual_score),
            "misfit": misfit,
            "anomaly": steadiness * misfit * is_open,
            "sudden": 0.0 if elsewhere else self._sudden(candidate, is_open),
            "partial": 1 - ramp(min(thirds), 0, min(max(*thirds, NOISE), 1.0)),
            "view_distance": view,
            "first_distance": distance(descriptor, gallery.first),
            "life_distance": distance(descriptor, gallery.lifelong),
            "idle": is_measured * figure.idle,
            "stranded": is_measured * figure.idle * figure.rooted,
            "mean_distance": view if elsewhere else gallery.views.nearest(mean),
            "unusual": max(math.log((view + NOISE) / (usual.distance + NOISE)), 0.0) / 2,
            "worst_part": max(parts),
            "best_part": min(parts),
            "motion": is_measured * ramp(figure.level, 0, 2 * p.clear_motion),
            "stopped": is_measured * figure.stopped,
            "resting": resting,
            "intruded": resting * self._rim.change,
        }

    def _others(self, candidate: Candidate, pose: Pose, view_distance: float) -> dict[str, float]:
        overlap = taken = 0.0
        nearest, descriptor = math.inf, candidate.descriptor
        for each in self.tracks.parted:
            across, down = map(abs, pose.offset_of(other := each.pose))
            if across > 1 + 2 * each.point.unseen or down > 1 or each.h < BEHIND_BELOW * pose.h:
                continue
            gap = 0.0 if each.descriptor is None else distance(each.descriptor, descriptor)
            # One that is only predicted here, and of which nothing shows, covers nothing.
            if not (each.is_missed and gap >= self.p.unlike_above):
                overlap = max(overlap, pose.covered_by(other))
            if each.descriptor is not None and down < self.p.apart_across:
                nearest = min(nearest, gap)
            if each.observed < LATELY and math.isnan(each.metres):
                taken = max(taken, each.belief * ramp(pose.overlap(other), 0.3, 0.7))
        claimed, familiar = (
            max(view_distance - other + TIE, 0.0) * (other < self.p.unlike_above)
            for other in (nearest, self.appearance.gallery.others.nearest(descriptor))
        )
        return {
            "overlap": overlap,
            "claimed": claimed,
            "taken": taken,
            "familiar": familiar,
            "competitor": self._competitor,
            "closer": max(view_distance - self._competitor_distance + 2 * TIE, 0.0),
            "crowding": self.neighbours.crowding,
        }


def _leaving(chosen: Candidate, seen: Evidence) -> float:
    """A target that is near is cut above and below, and can leave only by a side."""
    picture, pose = chosen.window.picture, Pose.of(chosen.pose.box)
    if pose.h < NEAR * picture.size[1]:
        return seen.outside
    return 1 - picture.share_inside(Pose(pose.x, picture.size[1] / 2, pose.w, 1).box)


def _blended(mean: Value, new: Value, rate: float) -> Value:
    blended: Value = mean + rate * (new - mean)
    return blended

"""One target, frame by frame."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.model import Appearance
from ssi_tdt_ros.tracking.appearance.search import Candidate, Cues
from ssi_tdt_ros.tracking.box_model import BoxModel
from ssi_tdt_ros.tracking.depth import TargetDepth
from ssi_tdt_ros.tracking.describer import Describer
from ssi_tdt_ros.tracking.detections import ON_IT, Detections
from ssi_tdt_ros.tracking.estimate import Box, Estimate, Reason
from ssi_tdt_ros.tracking.extent import Extent, adjusted, misfit
from ssi_tdt_ros.tracking.fitter import Fitter
from ssi_tdt_ros.tracking.frame.camera import Camera
from ssi_tdt_ros.tracking.frame.figure import FigureGround
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.frame.shade import Shade
from ssi_tdt_ros.tracking.identity import Identity
from ssi_tdt_ros.tracking.manager import Decision, Manager, Mode, Shape
from ssi_tdt_ros.tracking.motion import Motion
from ssi_tdt_ros.tracking.neighbours import Neighbours
from ssi_tdt_ros.tracking.parts import Parts, Step
from ssi_tdt_ros.tracking.people.aid import People
from ssi_tdt_ros.tracking.people.person import Person
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.sources import Proposal, Sweep
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS
from ssi_tdt_ros.tracking.tracks import Observation, Tracks
from ssi_tdt_ros.tracking.trail import Moment, Trail

SAME_PLACE = 0.15  # sizes
SAME_SHAPE, SAME_SHAPE_IN_DOUBT = 1.6, 1.2  # the ratio of a side
TRIMS_ABOVE = 0.3  # the IoU of a correction with the box
WHOLLY_INSIDE = 0.8
PARTLY_HIDDEN = 0.12, 0.35  # as in Evidence: nearer, partial
FAINT = 0.8  # of `hold_above`: a coasting box still leans toward such a peak
PAUSE_STEPS = 5


class Pipeline:
    def __init__(
        self,
        picture: Picture,
        box: Box,
        settings: Settings,
        parts: Parts,
        person: Person | None = None,
    ) -> None:
        """`person` is a recalled one, who was found in the box."""
        p, pose = parts.parameters, Pose.of(box)
        self._p, self._parts, self._camera = p, parts, Camera(p.light_memory)
        picture = self._picture = self._camera.see(picture, box, 0.0)[0]
        self._appearance = Appearance(picture, pose, settings.variant, parts.similarity, p)
        self._figure, self._motion = FigureGround(p), Motion(pose, picture.size, p)
        self._tracks, self._extent = Tracks(p), Extent(p)
        self._shade = Shade(pose, p)
        self._trail = Trail(Moment(0.0, pose, 0j, self._extent.fitted, 0, True, True))
        self._neighbours = Neighbours(self._tracks, self._appearance, p)
        self._depth = TargetDepth(self._tracks, p)
        self._detections = Detections(self._tracks, self._extent, self._trail, p)
        self._box_model = (
            BoxModel(settings.box_model, picture, pose, p) if settings.box_model else None
        )
        self._fitter = Fitter(picture, self._motion, np.array(parts.weights["outline"]), p)
        self._sweep = Sweep(self._appearance.search.tile_size)
        self._people, person_weights = None, None
        if settings.preset == "person":
            person_weights, networks = parts.person_weights, parts.networks(settings.models)
            self._people = People(
                networks, person_weights, self._tracks, self._extent, self._detections, p
            )
            self._people.start(picture, pose, person)
        self._describer = Describer(
            self._appearance, self._camera, self._figure, self._motion, self._tracks,
            self._neighbours, self._depth, self._detections, self._box_model, self._people, p,
        )  # fmt: skip
        self._manager = Manager(
            Identity(parts.weights, person_weights), p, settings.resume == "confirm"
        )
        self._stamp, self._step = 0.0, 1 / DEFAULT_FPS
        self._swept = self._hidden = 0.0  # when a tile was last searched; seconds in that mode
        self._shaded = 0.0  # when the light on the target was last measured
        self._searched_widely = 0.0, 0.0  # when, and the best score of the surroundings then
        self._is_plain = False
        self._appearance.look(picture, Proposal(pose, 1.0), Cues(self._figure))
        self._figure.follow(pose, None)
        self._depth.follow(picture, pose, True, True, self._step)

    @property
    def estimate(self) -> Estimate:
        decision, pose = self._manager.decision, self._shaped(self._motion.pose)
        is_tracking, evidence = decision.mode.is_tracking, decision.evidence
        if self._box_model is not None:
            pose = self._box_model.blended(pose, is_tracking)
        is_partly_hidden = bool(
            not is_tracking
            or decision.mode is Mode.CONTACT
            or evidence.nearer > PARTLY_HIDDEN[0]
            or evidence.partial > PARTLY_HIDDEN[1]
        )
        depth = self._depth.measured if is_tracking else None
        return Estimate(
            pose.box, decision.confidence, decision.state, depth, is_partly_hidden, decision.reason
        )

    @property
    def target_size(self) -> float:
        return self._motion.pose.size

    @property
    def person(self) -> Person | None:
        """Whom the person preset has seen in the box."""
        return self._people.person if self._people else None

    @property
    def absence(self) -> float:
        """Seconds since the target was last sure."""
        return self._motion.absence

    @property
    def moves(self) -> bool:
        """Whether the box holds something that moves against the scene."""
        return min(self._figure.speed, self._figure.level) > self._p.clear_motion / 2

    def update(self, picture: Picture, seconds: float) -> None:
        ended = self._parts.on_stage
        ended(None)
        picture, is_unbroken = self._predict(picture, seconds)
        ended("predict")
        candidates = self._near(picture)
        if not is_unbroken and self._manager.decision.mode.is_tracking:
            # A near target that moves changes the whole picture too.
            is_unbroken = self._appearance.normalised(candidates[0]) > self._p.unbroken_above
            self._motion.is_anywhere = True  # until the identity is sure of it in this view
            if not is_unbroken:
                self._lose_view()
        ended("local search")
        candidates += self._elsewhere(picture, candidates[0])
        ended("wide search")
        if self._people is not None:
            candidates += self._recognised(picture, candidates[0], self._people)
            ended("networks")
        near = candidates[0] if is_unbroken else None
        evidence = [self._describer.describe(each, near) for each in candidates]
        decision = self._manager.step(evidence, seconds)
        ended("decide")
        chosen = candidates[decision.choice]
        self._describer.remember(chosen, evidence, decision)
        self._follow(chosen, decision)
        ended("follow")
        self._learn(chosen, decision)
        if self._people is not None:
            self._learn_people(decision, self._people)
        ended("learn")
        if watch := self._parts.on_decision:
            boxes = [each.pose.box for each in candidates]
            box, sides = self._extent.around(self._motion.pose).box, self._fitter.features.copy()
            looks, chance = self._people.looks if self._people else [], self._manager.probability
            watch(Step(boxes, evidence, decision, chance, seconds, box, sides, looks))

    def offer(self, rows: Array, late: float) -> None:
        """A detector's boxes in the frame of this many seconds ago."""
        if (then := self._trail.at(self._stamp - late)) is not None:
            self._detections.take(rows, then)

    def meet(self, others: Sequence[Pose]) -> None:
        """Where the robot's other targets are."""
        if self._people is not None:
            self._people.shares_looks = bool(others)
        own = self._motion.pose.size  # one of another size is a part of this, or far behind it
        self._tracks.report(
            [Observation(each, is_other=True) for each in others if 0.5 < each.size / own < 2]
        )

    def brought_forward(self, box: Box, late: float) -> Box | None:
        """Where a box of that frame is now, if the track has been on it ever since."""
        then, now, pose = self._trail.at(self._stamp - late), self._trail.newest, Pose.of(box)
        if then is None or then.stretch != now.stretch or not (then.is_sure and now.is_sure):
            return None
        if then.pose.overlap(pose) < TRIMS_ABOVE:
            return None
        return adjusted(now.pose, misfit(then.pose, pose) - (now.fitted - then.fitted)).box

    def was_on_another(self, box: Box, late: float = 0.0) -> bool:
        """Whether it was TRACKING somewhere else in that frame, or as far back as is known."""
        then = self._trail.at(self._stamp - late) or self._trail.oldest
        return then.is_tracking and then.pose.overlap(Pose.of(box)) < TRIMS_ABOVE

    def correct(self, box: Box, is_another: bool) -> bool:
        """Put the box here in the newest frame. Returns whether the look there was learnt.

        An unknown look, where the target may be hidden, is taken for something in front of it.
        """
        p, pose, picture, last = self._p, Pose.of(box), self._picture, self._manager.decision
        agrees = self._trail.newest.pose.overlap(pose) > TRIMS_ABOVE and not is_another
        may_hide = self._motion.could_hide_at(pose) or self._motion.absence < p.correction_patience
        found = self._appearance.look(picture, Proposal(pose, SAME_PLACE), Cues())[0]
        seen = self._describer.describe(found, None)
        is_known = (agrees and last.is_sure and last.mode is Mode.FOLLOWING) or (
            seen.score > p.known_above and seen.view_distance < p.known_within and not seen.claimed
        )
        is_in_view = is_known or is_another or not (may_hide or seen.claimed)
        self._motion.correct(pose, keeps_course=not is_another, is_seen=is_in_view)
        self._break_stretch()
        self._describer.forget()
        self._detections.jump(pose)
        self._figure.follow(pose, None)
        if not is_in_view:
            self._manager.let_go(Reason.UNCONFIRMED_CORRECTION)
        else:
            self._manager.confirm()
            self._describer.confirm()
            self._fitter.anchor()
            if not agrees:
                self._tracks.release(pose)
                self._depth.forget()
            # Of a target that is leaving, the frame's edge and the ground would be learnt.
            if not is_known or picture.share_inside(box) > WHOLLY_INSIDE:
                is_new = is_another or not is_known
                self._appearance.adopt(
                    picture, pose, p.new_look_weight if is_new else p.correction_weight
                )
                self._depth.follow(picture, pose, True, True, self._step)
            if self._people is not None:
                self._people.adopt(picture, pose, is_another)
            if self._box_model is not None and is_another:
                self._box_model.start(picture, pose)
        if self._box_model is not None:
            self._box_model.pose = pose
        self._record()
        return is_in_view

    def accept(self) -> None:
        """The user says that the return on offer is the target."""
        self._take_up(self._manager.decision.evidence.score)
        self._manager.confirm()
        self._record()

    def give_way(self) -> None:
        """Another target holds this place. The view is as it was, and the target still near."""
        self._manager.let_go(Reason.OTHER_TARGET)

    def let_go(self) -> None:
        """Take the target's place as unknown."""
        self._manager.let_go(Reason.NEW_VIEW)
        self._motion.lose_path()
        self._depth.forget()
        self._describer.forget()
        self._forget_surroundings()

    def _lose_view(self) -> None:
        if self._manager.decision.mode.is_tracking:
            self._appearance.catch_up()
        self.let_go()

    def _shaped(self, pose: Pose) -> Pose:
        return self._fitter.fitted(self._extent.around(pose))

    def _forget_surroundings(self) -> None:
        self._trail.stretch += 1
        self._is_plain = False
        self._figure.forget()
        self._fitter.flow.forget()
        self._tracks.forget()

    def _break_stretch(self) -> None:
        """What arrives late about the frames so far is not about the thing in the box now."""
        self._trail.stretch += 1
        self._extent.forget()
        self._shade.forget()
        self._fitter.forget()

    def _predict(self, picture: Picture, seconds: float) -> tuple[Picture, bool]:
        """The frame, and whether it carries on from the last."""
        motion, paused = self._motion, seconds > max(self._p.pause, PAUSE_STEPS * self._step)
        self._stamp, self._step = self._stamp + seconds, seconds
        if picture.size != motion.frame:
            motion.rescale(picture.size)
            self._forget_surroundings()
        seen = motion.pose.box if self._manager.decision.is_sure else None
        picture, shift = self._camera.see(picture, seen, seconds)
        is_unbroken = not paused and shift is not None
        if not is_unbroken and (paused or not self._manager.decision.mode.is_tracking):
            self._lose_view()
        self._picture, last, shift = picture, self._manager.decision, shift or 0j
        self._trail.advance(shift, self._stamp)
        self._figure.advance(shift, self._stamp)
        self._describer.advance(seconds)
        self._neighbours.advance(seconds, last.mode.is_tracking)
        motion.predict(shift, seconds)
        self._fitter.predict(picture, last, seconds)
        for gone in self._tracks.predict(shift, seconds):
            if gone.has_parted and gone.descriptor is not None:
                self._appearance.gallery.others.add(gone.descriptor)
        self._depth.predict(picture, motion.guess, seconds, last.is_sure)
        if self._box_model is not None:
            self._box_model.follow(picture, self._shaped(motion.guess), shift, last.is_sure)
        return picture, is_unbroken

    def _near(self, picture: Picture) -> list[Candidate]:
        """The peaks around the prediction. A plain target mostly needs only a narrow window."""
        p, appearance, last = self._p, self._appearance, self._manager.decision
        around = Proposal(
            self._motion.guess, math.sqrt(p.spread**2 + p.spread_growth * self._hidden)
        )
        when, distractor_score = self._searched_widely
        if (
            self._is_plain
            and self._stamp - when < p.wide_interval
            and not self._fitter.flow.is_alert
        ):
            (found,) = appearance.look(picture, around, Cues(self._figure, self._depth, True))
            if self._is_as_expected(found):
                self._figure.follow(found.pose, found.motion)
                pose = self._extent.hand_over(found.pose, self._step)
                return [replace(found, pose=pose, distractor_score=distractor_score)]
        if is_spinning := self._motion.is_spinning:  # views that are turned far do not align
            self._figure.forget()
        best, *others = appearance.look(
            picture, around, Cues(None if is_spinning else self._figure, self._depth)
        )
        self._searched_widely = self._stamp, best.distractor_score
        if best.window.is_fresh:
            self._neighbours.follow(best.window, last.is_sure)
        if self._stamp == self._step and last.mode.is_tracking:
            appearance.calibrate(best)
        if last.mode is not Mode.HIDDEN:
            best = replace(best, pose=self._extent.hand_over(best.pose, self._step))
            settled = appearance.search.settle(best, self._step)
            best = replace(settled, pose=self._extent.resist(best.pose, settled.pose))
        self._figure.follow(best.pose, best.motion)
        return [best, *others]

    def _is_as_expected(self, candidate: Candidate) -> bool:
        return (
            self._appearance.normalised(candidate) > self._p.plain_above
            and candidate.pose.sizes_from(self._motion.guess) < self._p.plain_within
        )

    def _elsewhere(self, picture: Picture, near: Candidate) -> list[Candidate]:
        """The peaks in a tile, and at the tracks that may be the target."""
        p, motion, last = self._p, self._motion, self._manager.decision
        is_held = last.mode.is_tracking and self._appearance.normalised(near) > p.weak_below
        if is_held and last.mode is Mode.FOLLOWING and last.is_settled:
            self._sweep.restart()
            return []
        if is_held and self._stamp - self._swept < p.redetection_interval:
            return []
        self._swept, tiles = self._stamp, 1 + (self._step > p.slow_above and not is_held)
        proposals = [
            self._sweep.search(motion.guess, motion.home, picture.size) for _ in range(tiles)
        ]
        proposals += self._tracks.proposals(motion.home, 1 if is_held else p.proposals)
        if self._box_model is not None and self._box_model.belief:
            proposals.append(Proposal(self._box_model.pose, 2 * SAME_PLACE))
        same_shape = SAME_SHAPE if last.mode.is_tracking else SAME_SHAPE_IN_DOUBT
        return [
            each
            for proposal in proposals
            for each in self._appearance.look(picture, proposal, Cues(depth=self._depth))
            if self._appearance.normalised(each) > p.found_above
            and _differ(each.pose, near.pose, same_shape)
        ]

    def _recognised(self, picture: Picture, near: Candidate, people: People) -> list[Candidate]:
        """Those who look like the target, and whom the filter does not hold already."""
        box, last = self._extent.around(near.pose), self._manager.decision
        people.look(picture, box, last, self._motion.absence, self._step)
        is_held = self._appearance.normalised(near) > self._p.weak_below
        return [
            self._appearance.at(picture, pose)
            for pose in people.recognised()
            if not (is_held and pose.overlap(box) > ON_IT)
        ]

    def _learn_people(self, decision: Decision, people: People) -> None:
        p, picture, seen = self._p, self._picture, decision.evidence
        if decision.mode.is_tracking and seen.searched and seen.recognised > p.recognised_above:
            self._take_up(seen.score)
        people.follow(picture, self._trail.newest, decision)
        self._record()
        for each in people.looks if decision.is_sure else ():
            if self._tracks.are_apart(self._motion.pose, each.pose):
                sample = self._appearance.search.sample(picture, each.pose)
                self._appearance.training.people.append((sample, each.chance))

    def _take_up(self, score: float) -> None:
        """The box is on the target, though the filter may not know this side of it."""
        p, pose = self._p, self._motion.pose
        self._motion.correct(pose, keeps_course=False, is_seen=True)
        self._describer.confirm()
        rate = p.new_look_weight if score < p.retaken_below else p.correction_weight
        self._appearance.adopt(self._picture, pose, rate)
        self._depth.forget()
        self._depth.follow(self._picture, pose, True, True, self._step)

    def _follow(self, chosen: Candidate, decision: Decision) -> None:
        """Moves the box, and then the tracks around it."""
        p, motion, seconds, seen = self._p, self._motion, self._step, decision.evidence
        if decision.mode is Mode.HIDDEN:
            motion.coast(
                chosen.pose if seen.score > FAINT * p.hold_above else motion.guess, seconds
            )
        elif seen.searched:
            motion.jump(chosen.pose, Shape.FREE if seen.known > 0.5 else Shape.BOUNDED)
            self._break_stretch()
            self._figure.forget()
            if seen.elsewhere:
                self._detections.jump(chosen.pose)
        else:
            motion.follow(chosen.pose, decision.shape, seconds)
        self._hidden = self._hidden + seconds if decision.mode is Mode.HIDDEN else 0.0
        if decision.is_sure:
            motion.confirm(seconds)
        if chosen.window.is_fresh and not seen.searched:
            self._neighbours.discover(chosen.window, motion.pose)
        self._fitter.fit(chosen.window, decision, self._stamp, seconds)
        self._depth.follow(
            self._picture, motion.pose, decision.mode.is_tracking, decision.is_sure, seconds
        )
        self._record()
        self._is_plain = (
            decision.mode is Mode.FOLLOWING
            and decision.is_settled
            and self._stamp > p.gallery_delay
            and seconds < p.motion_interval  # a slow camera leaves time to spare
            and seen.crowding < p.alone_below
            and not any(each.template is not None for each in self._tracks.parted)
            and self._is_as_expected(chosen)
        )

    def _learn(self, chosen: Candidate, decision: Decision) -> None:
        appearance, mode, seconds = self._appearance, decision.mode, self._step
        if mode.is_tracking and self._motion.travel > self._p.still_below:
            appearance.gallery.travel(seconds)
        if mode.is_tracking and (since := self._stamp - self._shaded) > self._p.shade_interval:
            self._shaded, since = self._stamp, min(since, seconds + self._p.shade_interval)
            seen = self._picture, self._motion.pose, since, mode is Mode.FOLLOWING
            self._camera.undo(self._shade.brightening(*seen))
        if mode is Mode.FOLLOWING:
            appearance.learn(chosen, seconds, self._stamp, decision.shows_target, self._is_plain)
            self._figure.get_used(seconds)
        elif mode in (Mode.CHANGING, Mode.CONTACT):
            appearance.hold(chosen, self._stamp)
        elif not mode.is_tracking:
            appearance.discard_doubtful()

    def _record(self) -> None:
        decision, extent = self._manager.decision, self._extent
        pose = extent.around(self._motion.pose)
        self._trail.record(pose, extent.fitted, decision.mode.is_tracking, decision.is_sure)


def _differ(a: Pose, b: Pose, same_shape: float) -> bool:
    """A box that has shrunk onto a sliver of the target is not the same as one around it all."""
    stretch = max(a.w / b.w, b.w / a.w, a.h / b.h, b.h / a.h)
    return a.sizes_from(b) > SAME_PLACE or stretch > same_shape

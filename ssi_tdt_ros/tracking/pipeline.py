"""One target, frame by frame."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.figure import FigureGround
from ssi_tdt_ros.tracking.appearance.model import AppearanceModel
from ssi_tdt_ros.tracking.candidates.candidate import Candidate, Situation, Source
from ssi_tdt_ros.tracking.candidates.dense import DenseSearch
from ssi_tdt_ros.tracking.candidates.match import Match, Search
from ssi_tdt_ros.tracking.candidates.particles import ParticleSearch
from ssi_tdt_ros.tracking.candidates.redetection import Redetection
from ssi_tdt_ros.tracking.candidates.window import Window
from ssi_tdt_ros.tracking.estimate import Box, Estimate
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.examiner import Examiner, by_old_look
from ssi_tdt_ros.tracking.fitter import Fitter
from ssi_tdt_ros.tracking.frame.camera_motion import CameraMotion
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.management.detections import Detections, Verdict
from ssi_tdt_ros.tracking.management.extent import adjusted, misfit
from ssi_tdt_ros.tracking.management.fellows import Fellow, among_fellows
from ssi_tdt_ros.tracking.management.manager import TrackManager
from ssi_tdt_ros.tracking.management.modes import Learning, Mode
from ssi_tdt_ros.tracking.management.motion import Motion
from ssi_tdt_ros.tracking.management.neighbours import Neighbours
from ssi_tdt_ros.tracking.management.trail import Moment, Trail
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

SAME_PLACE = 0.15  # sizes
SAME_SHAPE, SAME_SHAPE_IN_DOUBT = 1.6, 1.2  # the ratio of a side
SAME_THING = 0.3  # the IoU of a correction with the box, above which it only trims that
WHOLLY_INSIDE = 0.8
WHOLE_FROM = 0.95  # score
COVERED_ABOVE = 0.12  # of the box

StageEnded = Callable[[str | None], None]


class Pipeline:
    def __init__(
        self,
        picture: Picture,
        box: Box,
        settings: Settings,
        parameters: Parameters,
        ended: StageEnded = lambda _: None,
    ) -> None:
        pose, self._p, self._ended = Pose.of(box), parameters, ended
        self._camera = CameraMotion()
        picture = self._picture = self._camera.see(picture, box, 0.0)[0]
        search: Search = (
            ParticleSearch(picture, pose, settings.seed, parameters)
            if settings.preset == "paper"
            else DenseSearch(picture, pose, parameters)
        )
        self._model = AppearanceModel(search, picture, pose, settings.variant, parameters)
        self._figure, self._neighbours = FigureGround(parameters), Neighbours(parameters)
        self._motion, self.manager = (
            Motion(pose, picture.size, parameters),
            TrackManager(parameters),
        )
        self._fitter = Fitter(picture, self._motion, self.manager, settings.box_model, parameters)
        self._extent, box_model = self._fitter.extent, self._fitter.model
        self._examiner = Examiner(
            self._model, self._figure, self._motion, self._neighbours, box_model, parameters
        )
        self._uses_unlabelled = settings.variant.startswith("ssi")
        self._old_look = self._model.reference.snapshot
        self._stamp, self._step = 0.0, 1 / DEFAULT_FPS
        self._partly_hidden = self._was_plain = False
        self._surveyed = 0.0, 0.0  # when the surroundings were last searched, and their best score
        self.fellows: Sequence[Fellow] = ()
        self._model.look(picture, Candidate(pose, 1.0), self._figure)
        self._figure.follow(pose, None)
        self._model.depth.follow(picture, pose, True, True, self._step)
        self._trail = Trail(Moment(0.0, pose, 0j, self._extent.fitted, 0, True, True))
        self._detections = Detections(parameters, self._extent, self._trail)
        self._sources: list[Source] = [
            Redetection(search.tile_size),
            self._detections,
            self._model.depth,
        ]
        self._sources += [box_model] if box_model else []

    @property
    def estimate(self) -> Estimate:
        box, manager = self._extent.reported(self._motion.pose).box, self.manager
        depth = self._model.depth.measured if manager.rules.tracking else None
        return Estimate(box, manager.confidence, manager.state, depth, self._partly_hidden)

    @property
    def target_size(self) -> float:
        return self._motion.pose.size

    @property
    def _claim(self) -> float:
        return self.manager.evidence._replace(stranger=0.0).weighed(self._p.identity)

    def as_fellow(self) -> Fellow | None:
        return Fellow(self._trail.newest.pose, self._claim) if self.manager.rules.tracking else None

    def update(self, picture: Picture, seconds: float) -> None:
        self._ended(None)
        picture, is_unbroken = self._predict(picture, seconds)
        self._ended("predict")
        near = self._glance(picture) or self._look(picture)
        self._ended("look")
        far = self._ask_sources(picture, near)
        self._ended("recover")
        match = self._model.settle(picture, far, seconds) if far else self._settle(picture, near)
        self._ended("settle")
        self._judge(picture, match, is_new=far is not None or not is_unbroken)
        self._was_plain = self._is_plain(match)
        self._ended("judge")
        self._fit(picture, match)
        self._ended("fit")
        self._learn(picture, match)
        self._record()
        self._ended("learn")

    def offer(self, rows: Array, late: float) -> None:
        """A detector's boxes in the frame of this many seconds ago."""
        if (then := self._trail.at(self._stamp - late)) is not None:
            self._detections.take(rows, then)

    def brought_forward(self, box: Box, late: float) -> Box | None:
        """Where a box of that frame is now, if the track has been on it ever since."""
        then, now, pose = self._trail.at(self._stamp - late), self._trail.newest, Pose.of(box)
        if then is None or then.stretch != now.stretch or not (then.is_sure and now.is_sure):
            return None
        if then.pose.overlap(pose) < SAME_THING:
            return None
        return adjusted(now.pose, misfit(then.pose, pose) - (now.fitted - then.fitted)).box

    def was_on_another(self, box: Box, late: float = 0.0) -> bool:
        """Whether it was TRACKING somewhere else in that frame, or as far back as is known."""
        then = self._trail.at(self._stamp - late) or self._trail.oldest
        return then.is_tracking and then.pose.overlap(Pose.of(box)) < SAME_THING

    def correct(self, box: Box, was_on_another: bool) -> bool:
        """Put the box here in the newest frame. Returns whether the look there was learnt.

        An unknown look, where the target has just been seen, is taken for something in front.
        """
        p, manager, pose, picture = self._p, self.manager, Pose.of(box), self._picture
        agrees = self._trail.newest.pose.overlap(pose) > SAME_THING and not was_on_another
        self._motion.correct(pose, keeps_course=not was_on_another)
        self._break_stretch()
        if not agrees:
            self._detections.forget()
        if was_on_another:
            self._model.depth.forget()
        match = self._examiner.best(picture, self._model.look(picture, Candidate(pose, SAME_PLACE)))
        evidence = self._examiner.examine(picture, match, Verdict())
        look = evidence._replace(on_path=0.0, leap=0.0).weighed(p.identity)
        is_known = (agrees and not manager.rules.searches) or (
            look > p.unchanged_above and match.pose.overlap(pose) > 0.5
        )
        is_overdue = manager.unseen > p.correction_patience or was_on_another
        is_another = max(evidence.claimed, evidence.familiar) > 0.1 or evidence.covered > 0.5
        is_in_view = is_known or (is_overdue and not is_another)
        manager.correct(is_in_view)
        # Of a target that is leaving, the frame's edge and the ground would be learnt.
        if is_in_view and not (is_known and picture.share_inside(box) < WHOLLY_INSIDE):
            is_new = was_on_another or not is_known
            self._model.adopt(picture, pose, abs(is_new - p.correction_weight))
            if not agrees:
                self._neighbours.release(pose)
                self._model.depth.forget()
            self._model.depth.follow(picture, pose, True, True, self._step)
        self._figure.follow(pose, None)
        self._record()
        return is_in_view

    def let_go(self) -> None:
        """Take the target's place as unknown."""
        self.manager.let_go()
        self._motion.lose_path()
        self._model.depth.forget()
        self._forget_surroundings()

    def _forget_surroundings(self) -> None:
        self._trail.stretch += 1
        self._was_plain = False
        self._figure.forget()
        self._fitter.forget()
        self._neighbours.forget()
        self._detections.forget()

    def _break_stretch(self) -> None:
        """What arrives late about the frames so far is not about the thing in the box now."""
        self._trail.stretch += 1
        self._extent.forget()

    def _predict(self, picture: Picture, seconds: float) -> tuple[Picture, bool]:
        """The frame, and whether it carries on from the last."""
        paused = seconds > max(self._p.pause, 5 * self._step)
        self._stamp, self._step = self._stamp + seconds, seconds
        if picture.size != self._motion.frame:
            self._rescale(picture.size)
        picture, shift = self._camera.see(
            picture, None if self.manager.rules.searches else self._motion.pose.box, seconds
        )
        if paused or shift is None:
            if self.manager.rules.tracking:
                self._model.reference.catch_up()
            self.let_go()
        self._picture = picture
        self._trail.advance(shift or 0j, self._stamp)
        self._motion.predict(shift or 0j, seconds)
        self._fitter.predict(picture, self._stamp, seconds)
        self._neighbours.predict(shift or 0j, seconds, self.manager.rules.tracking)
        self._figure.advance(shift or 0j, self._stamp)
        self._model.depth.predict(picture, self._motion.guess, shift or 0j, seconds)
        return picture, not paused and shift is not None

    def _rescale(self, size: tuple[int, int]) -> None:
        """A new resolution is the same view scaled, perhaps cut at its sides."""
        across, down = size[0] / self._motion.frame[0], size[1] / self._motion.frame[1]
        x, y, w, h, angle = self._motion.pose
        self._motion.restart(Pose(x * across, y * down, w * down, h * down, angle), size)
        self._forget_surroundings()

    def _is_plain(self, match: Match) -> bool:
        """Whether a sure target with no company is as and where it was expected."""
        p, manager = self._p, self.manager
        return (
            manager.mode is Mode.FOLLOWING
            and manager.is_sure
            and self._stamp > p.youth
            and self._step < p.motion_interval  # a slow camera leaves time to spare
            and manager.evidence.overlap < p.contact_above
            and self._neighbours.crowding < p.alone_below
            and not self._neighbours.any_parted
            and self._model.usual.normalised(match.score, match) > p.plain_above
            and match.pose.sizes_from(self._motion.guess) < p.plain_within
        )

    def _glance(self, picture: Picture) -> Match | None:
        """A narrow look, if it will do."""
        last = self._surveyed
        if (
            not self._was_plain
            or self._stamp - last[0] > self._p.survey_interval
            or self._fitter.is_alert
        ):
            return None
        candidate = Candidate(self._motion.guess, self.manager.spread)
        (match,) = self._model.look(picture, candidate, self._figure, is_glance=True)
        return replace(match, distractor_score=last[1]) if self._is_plain(match) else None

    def _look(self, picture: Picture) -> Match:
        model, manager = self._model, self.manager
        figure = None if self._motion.is_spinning else self._figure
        if figure is None:  # views that are turned far against each other do not align
            self._figure.forget()
        matches = model.look(picture, Candidate(self._motion.guess, manager.spread), figure)
        if (window := self._fresh_window(matches[0])) is not None:
            model.unlabelled.parted += self._neighbours.follow(
                window, model.reference, manager.is_sure
            )
        best = self._best(picture, matches)
        self._surveyed = self._stamp, best.distractor_score
        if best.window is None and self._uses_unlabelled and manager.is_sure:
            # Without a window no neighbour can be followed, so the other peaks stand in for them.
            model.unlabelled.parted += [(m.sample, m.descriptor) for m in matches if m is not best]
        if self._stamp == self._step and manager.rules.tracking:
            model.calibrate(best)
        return best

    def _best(self, picture: Picture, matches: list[Match]) -> Match:
        return self._examiner.best(picture, matches) if self._uses_unlabelled else matches[0]

    def _fresh_window(self, match: Match) -> Window | None:
        """Neighbours are looked for on the frames in which motion is measured."""
        window = match.window if self._uses_unlabelled else None
        return window if window and (window.figure is None or window.figure.is_fresh) else None

    def _ask_sources(self, picture: Picture, near: Match) -> Match | None:
        """The best match at any source's candidate, if the manager prefers it to the near one."""
        is_weak = self._model.usual.normalised(near.score, near) < self._p.learn_above
        interval = 0.0 if is_weak else self.manager.search_interval
        situation = Situation(picture, self._stamp, self._motion.guess, self._motion.home, interval)
        found = [
            self._best(picture, self._model.look(picture, candidate))
            for source in self._sources
            for candidate in source.propose(situation)
        ]
        same_shape = SAME_SHAPE if self.manager.rules.tracking else SAME_SHAPE_IN_DOUBT
        found = [match for match in found if _differ(match.pose, near.pose, same_shape)]
        elsewhere = [(self._examine(picture, match, True), match) for match in found]
        if not elsewhere:
            return None
        evidence, far = max(elsewhere, key=lambda each: each[0].weighed(self._p.identity))
        return far if self.manager.prefers(evidence, self._examine(picture, near, False)) else None

    def _settle(self, picture: Picture, near: Match) -> Match:
        if self.manager.mode is not Mode.HIDDEN:
            near = replace(near, pose=self._extent.hand_over(near.pose, self._step))
        if near.is_glance:
            return near
        match = self._model.settle(picture, near, self._step)
        return replace(match, pose=self._extent.resist(near.pose, match.pose))

    def _examine(self, picture: Picture, match: Match, is_new: bool) -> Evidence:
        verdict = self._detections.verdict(match.pose, is_new)
        if self.fellows:
            claim = self._claim if self.manager.rules.tracking and not is_new else -math.inf
            verdict = among_fellows(verdict, self.fellows, Pose.of(match.pose.box), claim)
        return self._examiner.examine(picture, match, verdict)

    def _judge(self, picture: Picture, match: Match, is_new: bool) -> None:
        manager, motion, seconds = self.manager, self._motion, self._step
        self._figure.follow(match.pose, match.motion)
        evidence = self._examine(picture, match, is_new)
        if self._partly_hidden or evidence.score < WHOLE_FROM:
            evidence = evidence._replace(partial=self._model.reference.is_partly_hidden(match))
        if is_new and evidence.score > self._p.hold_above:
            manager.jump(evidence)
            motion.jump(match.pose)
            self._break_stretch()
            self._figure.forget()
            self._detections.jump(match.pose)
        else:
            old = by_old_look(evidence, match, self._old_look) if manager.needs_old_look else None
            self._old_look = self._old_look if old else self._model.reference.snapshot
            manager.update(evidence, old, seconds)
            if manager.mode is not Mode.HIDDEN:
                motion.follow(match.pose, manager.rules.shape, seconds)
            else:
                is_faint = evidence.score > 0.8 * self._p.hold_above
                motion.coast(match.pose if is_faint else motion.guess, seconds)
        manager.advance(seconds)
        self._partly_hidden = (
            not manager.rules.tracking
            or manager.mode is Mode.CONTACT
            or evidence.covered > COVERED_ABOVE
            or bool(evidence.partial)
        )
        if (window := self._fresh_window(match)) is not None and not is_new:
            others = self._detections.others() + [each.pose for each in self.fellows]
            self._neighbours.discover(window, motion.pose, self._model.usual.score, others)

    def _fit(self, picture: Picture, match: Match) -> None:
        window, model, manager = match.window, self._fitter.model, self.manager
        is_fresh = window and window.figure and window.figure.is_fresh
        self._fitter.fit(window if is_fresh else None, self._stamp)
        if model is None or not model.is_fresh:
            return
        if manager.evidence.score < self._p.bridge_below:
            self._bridge(picture, model.pose, self._p.bridge_distance)
        elif self._fitter.is_disputed:  # the colours decide between the two boxes
            self._bridge(
                picture, model.pose, min(manager.evidence.distance + 0.03, self._p.bridge_distance)
            )

    def _bridge(self, picture: Picture, pose: Pose, farthest: float) -> None:
        """Learn a look that changed as the box model watched, if nothing speaks against it."""
        p, match = self._p, self._model.look(picture, Candidate(pose, SAME_PLACE / 3))[0]
        seen = self._examine(picture, match, True)
        against = max(seen.claimed, seen.familiar, seen.off_depth, seen.stranger, seen.outside / 3)
        if seen.carried > 0.5 and seen.distance < farthest and against < 0.1:
            self._motion.correct(pose, keeps_course=True)
            self._break_stretch()
            self.manager.bridge()
            self._fitter.is_disputed = False
            self._model.adopt(picture, pose, p.correction_weight / 1.5, is_certain=False)

    def _learn(self, picture: Picture, match: Match) -> None:
        model, rules, seconds = self._model, self.manager.rules, self._step
        model.depth.follow(picture, self._motion.pose, rules.tracking, not rules.searches, seconds)
        if rules.tracking and self._motion.travel > self._p.still_below:
            model.reference.travel(seconds)
        if self.manager.confirms_path:
            self._motion.confirm(seconds)
        if rules.learning is Learning.NEW_LOOK:
            model.renew(match)
        if rules.learning in (Learning.LABELLED, Learning.NEW_LOOK):
            model.learn(picture, match, seconds, self._stamp, self._was_plain)
            self._figure.get_used(seconds)
        elif rules.learning is Learning.UNLABELLED and self._uses_unlabelled:
            model.hold(match, self._stamp)
        elif rules.learning is Learning.DISCARD:
            model.discard_doubtful()

    def _record(self) -> None:
        manager, extent = self.manager, self._extent
        is_sure = manager.is_sure and manager.mode is not Mode.CONTACT
        self._trail.record(
            extent.around(self._motion.pose), extent.fitted, manager.rules.tracking, is_sure
        )


def _differ(a: Pose, b: Pose, same_shape: float) -> bool:
    """A box that has shrunk onto a sliver of the target is not the same as one around it all."""
    stretch = max(a.w / b.w, b.w / a.w, a.h / b.h, b.h / a.h)
    return a.sizes_from(b) > SAME_PLACE or stretch > same_shape

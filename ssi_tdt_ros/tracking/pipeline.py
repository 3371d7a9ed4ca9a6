"""One target, frame by frame."""

from collections.abc import Callable, Sequence

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.figure import FigureGround
from ssi_tdt_ros.tracking.appearance.model import AppearanceModel
from ssi_tdt_ros.tracking.appearance.reference import MAX_DISTANCE, Snapshot
from ssi_tdt_ros.tracking.camera_motion import CameraMotion
from ssi_tdt_ros.tracking.candidates.candidate import Candidate, Situation, Source
from ssi_tdt_ros.tracking.candidates.dense import DenseSearch
from ssi_tdt_ros.tracking.candidates.match import Match, Search
from ssi_tdt_ros.tracking.candidates.particles import ParticleSearch
from ssi_tdt_ros.tracking.candidates.redetection import Redetection
from ssi_tdt_ros.tracking.candidates.window import Window
from ssi_tdt_ros.tracking.estimate import Box, Estimate
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.management.manager import TrackManager
from ssi_tdt_ros.tracking.management.modes import Learning, Mode
from ssi_tdt_ros.tracking.management.motion import Motion
from ssi_tdt_ros.tracking.management.neighbours import Neighbours
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

SAME_PLACE, SAME_SHAPE = 0.15, 1.6  # sizes; the ratio of a side
UNMEASURED_STOP = 0.2  # what is held against a match whose motion is not known

StageEnded = Callable[[str | None], None]


class Pipeline:
    def __init__(
        self,
        image: Array,
        box: Box,
        settings: Settings,
        parameters: Parameters,
        sources: Sequence[Source] = (),
        ended: StageEnded = lambda _: None,
    ) -> None:
        pose, self._p, self._ended = Pose.of(box), parameters, ended
        self._camera = CameraMotion()
        picture, _ = self._camera.see(image, box, 0.0)
        search: Search = (
            ParticleSearch(picture, pose, settings.seed, parameters)
            if settings.preset == "paper"
            else DenseSearch(picture, pose, parameters)
        )
        self._sources = [Redetection(search.tile_size), *sources]
        self._model = AppearanceModel(search, picture, pose, settings.variant, parameters)
        self._figure, self._neighbours = FigureGround(parameters), Neighbours(parameters)
        self._motion = Motion(pose, picture.size, parameters)
        self.manager = TrackManager(parameters)
        self._uses_unlabelled = settings.variant.startswith("ssi")
        self._old_look: Snapshot | None = None
        self._stamp, self._step = 0.0, 1 / DEFAULT_FPS
        self._model.look(picture, Candidate(pose, "first box", 0.0, 1.0), self._figure)
        self._figure.follow(pose, None)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self._motion.pose.box, self.manager.confidence, self.manager.state)

    def update(self, image: Array, seconds: float) -> None:
        self._ended(None)
        picture, is_unbroken = self._predict(image, seconds)
        self._ended("predict")
        near = self._look(picture)
        self._ended("look")
        far = self._ask_sources(picture, near)
        self._ended("recover")
        match = self._model.settle(picture, far or near, seconds)
        self._ended("settle")
        self._judge(picture, match, is_new=far is not None or not is_unbroken)
        self._ended("judge")
        self._learn(picture, match)
        self._ended("learn")

    def let_go(self) -> None:
        """Take the target's place as unknown."""
        self.manager.let_go()
        self._motion.lose_path()
        self._figure.forget()
        self._neighbours.forget()

    def _predict(self, image: Array, seconds: float) -> tuple[Picture, bool]:
        """The frame, and whether it carries on from the last."""
        paused = seconds > max(self._p.pause, 5 * self._step)
        self._stamp, self._step = self._stamp + seconds, seconds
        if (size := (image.shape[1], image.shape[0])) != self._motion.frame:
            self._rescale(size)
        picture, shift = self._camera.see(image, self._motion.pose.box, seconds)
        if paused or shift is None:
            if self.manager.rules.tracking:
                self._model.reference.catch_up()
            self.let_go()
        self._motion.predict(shift or 0j, seconds, self._stamp)
        self._neighbours.predict(shift or 0j, seconds, self.manager.rules.tracking)
        self._figure.advance(shift or 0j, self._stamp)
        return picture, not paused and shift is not None

    def _rescale(self, size: tuple[int, int]) -> None:
        """A new resolution is the same view scaled, perhaps cut at its sides."""
        across, down = size[0] / self._motion.frame[0], size[1] / self._motion.frame[1]
        x, y, w, h, angle = self._motion.pose
        self._motion = Motion(Pose(x * across, y * down, w * down, h * down, angle), size, self._p)
        self._figure.forget()
        self._neighbours.forget()

    def _look(self, picture: Picture) -> Match:
        model, manager = self._model, self.manager
        guess = Candidate(self._motion.guess, "prediction", self._stamp, manager.spread)
        matches = model.look(picture, guess, self._figure)
        if (window := self._fresh_window(matches[0])) is not None:
            model.unlabelled.parted += self._neighbours.follow(
                window, model.reference, manager.is_sure
            )
        best = self._best(matches)
        if best.window is None and self._uses_unlabelled and manager.is_sure:
            # Without a window no neighbour can be followed, so the other peaks stand in for them.
            model.unlabelled.parted += [(m.sample, m.descriptor) for m in matches if m is not best]
        if self._stamp == self._step and manager.rules.tracking:
            model.calibrate(best)
        return best

    def _fresh_window(self, match: Match) -> Window | None:
        """Neighbours are looked for on the frames in which motion is measured."""
        window = match.window if self._uses_unlabelled else None
        return window if window and (window.figure is None or window.figure.is_fresh) else None

    def _ask_sources(self, picture: Picture, near: Match) -> Match | None:
        """The best match at any source's candidate, if the manager prefers it to the near one."""
        motion, stamp = self._motion, self._stamp
        is_weak = self._model.usual.normalised(near.score, near) < self._p.learn_above
        interval = 0.0 if is_weak else self.manager.search_interval
        situation = Situation(picture, stamp, motion.guess, motion.home, interval)
        found = [
            self._best(self._model.look(picture, motion.brought_forward(candidate, stamp)))
            for source in self._sources
            for candidate in source.propose(situation)
        ]
        found = [match for match in found if _differ(match.pose, near.pose)]
        elsewhere = [(self._examine(picture, match), match) for match in found]
        if not elsewhere:
            return None
        evidence, far = max(elsewhere, key=lambda each: each[0].weighed(self._p.identity))
        return far if self.manager.prefers(evidence, self._examine(picture, near)) else None

    def _best(self, matches: list[Match]) -> Match:
        """The similarity from outside the embedding decides among close peaks."""
        if len(matches) == 1 or not self._uses_unlabelled:
            return matches[0]

        def merit(match: Match) -> float:
            distance = self._model.reference.distance(match.descriptor)
            claimed = self._neighbours.claim_on(match, self._model.reference).claimed
            return match.merit - self._p.distance_mix * distance - self._p.claim_mix * claimed

        return max(matches, key=merit)

    def _examine(self, picture: Picture, match: Match) -> Evidence:
        model, figure, motion = self._model, self._figure, self._motion
        distance = model.reference.distance(match.descriptor)
        score = model.usual.normalised(match.score, match)
        level, clear = (0.0 if match.motion is None else figure.level), self._p.clear_motion
        anomaly, crowding = model.reference.anomaly(match), self._neighbours.crowding
        # A steady target that no longer fits is itself a sign that something else is about.
        is_alone = (not motion.is_anywhere) * (1 - crowding) * ramp(anomaly, 0.6, 0.2)
        return Evidence(
            score=score,
            labelled_score=model.labelled_score(match),
            snapshot_score=score and model.reference.snapshot.score(match),
            distance=min(distance, MAX_DISTANCE),
            anomaly=anomaly,
            distractor=ramp(match.distractor_score, 0, model.usual.score),
            outside=1 - picture.share_inside(match.pose.box),
            motion=min(level, 2 * clear),
            moving=max(figure.speed, motion.travel) > self._p.still_below and figure.stopped < 0.75,
            stopped=UNMEASURED_STOP if match.motion is None else figure.stopped,
            crowding=crowding,
            alone=is_alone * ramp(level, clear / 2, 1.5 * clear),
            on_path=motion.on_path(match.pose),
            leap=motion.leap(match.pose),
            innovation=motion.innovation(match.pose),
            **self._neighbours.claim_on(match, model.reference)._asdict(),
        )

    def _judge(self, picture: Picture, match: Match, is_new: bool) -> None:
        manager, motion, seconds = self.manager, self._motion, self._step
        self._figure.follow(match.pose, match.motion)
        evidence = self._examine(picture, match)
        if is_new and evidence.score > self._p.hold_above:
            manager.jump(evidence)
            motion.jump(match.pose)
            self._figure.forget()
        else:
            manager.update(evidence, self._by_old_look(match, evidence), seconds)
            if manager.mode is not Mode.HIDDEN:
                motion.follow(match.pose, manager.rules.shape, seconds)
            else:
                is_faint = evidence.score > 0.8 * self._p.hold_above
                motion.coast(match.pose if is_faint else motion.guess, seconds)
        manager.advance(seconds)
        if (window := self._fresh_window(match)) is not None and not is_new:
            self._neighbours.discover(window, motion.pose, self._model.usual.score)

    def _by_old_look(self, match: Match, evidence: Evidence) -> Evidence | None:
        if not self.manager.needs_old_look:
            self._old_look = self._model.reference.snapshot
            return None
        assert self._old_look is not None
        score, distance = self._old_look.score(match), self._old_look.distance(match.descriptor)
        return evidence._replace(
            labelled_score=score,
            snapshot_score=score,
            distance=min(distance, MAX_DISTANCE),
            on_path=0.0,
        )

    def _learn(self, picture: Picture, match: Match) -> None:
        model, learning, seconds = self._model, self.manager.rules.learning, self._step
        if self.manager.rules.tracking and self._motion.travel > self._p.still_below:
            model.reference.travel(seconds)
        if self.manager.confirms_path:
            self._motion.confirm(seconds)
        if learning is Learning.NEW_LOOK:
            model.renew(match)
        if learning in (Learning.LABELLED, Learning.NEW_LOOK):
            model.learn(picture, match, seconds, self._stamp)
            self._figure.get_used(seconds)
        elif learning is Learning.UNLABELLED and self._uses_unlabelled:
            model.hold(match, self._stamp)
        elif learning is Learning.DISCARD:
            model.discard_doubtful()


def _differ(a: Pose, b: Pose) -> bool:
    """A box that has shrunk onto a sliver of the target is not the same as one around it all."""
    stretch = max(a.w / b.w, b.w / a.w, a.h / b.h, b.h / a.h)
    return a.sizes_from(b) > SAME_PLACE or stretch > SAME_SHAPE

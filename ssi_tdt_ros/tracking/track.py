"""One track, frame by frame: predict, look, recover, settle, judge, move, learn."""

import math
from collections.abc import Callable

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance import Appearance
from ssi_tdt_ros.tracking.dense import DenseSearch
from ssi_tdt_ros.tracking.elders import Elders
from ssi_tdt_ros.tracking.estimate import Box, Estimate
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.judge import Judge
from ssi_tdt_ros.tracking.motion import Motion
from ssi_tdt_ros.tracking.odds import ODDS
from ssi_tdt_ros.tracking.particles import ParticleSearch
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.recovery import Recovery
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.sighting import Search, Sighting
from ssi_tdt_ros.tracking.watch import CameraWatch

GAP_SECONDS, GAP_FRAMES = 1.0, 5  # after a pause longer than both, the target must be confirmed

StageEnded = Callable[[str | None], None]


class Track:
    def __init__(self, image: Array, box: Box, settings: Settings, ended: StageEnded) -> None:
        pose, self._ended, self._watch = Pose.of(box), ended, CameraWatch()
        picture, _ = self._watch.see(image, box)
        self._size, self._last_step = picture.size, math.inf
        search: Search = (
            ParticleSearch(settings.seed)
            if settings.preset == "paper"
            else DenseSearch(picture, pose)
        )
        self._appearance = Appearance(search, picture, pose, settings.variant)
        self._elders = Elders(self._appearance)
        self._motion, self._recovery = Motion(pose, picture.size), Recovery(search, pose)
        self.judge = Judge(ODDS)
        self._is_new = True

    @property
    def estimate(self) -> Estimate:
        return Estimate(self._motion.pose.box, self.judge.confidence, self.judge.state)

    def update(self, image: Array, seconds: float) -> None:
        self._ended(None)
        picture = self._predict(image, seconds)
        self._ended("predict")
        near = self._look(picture)
        self._ended("look")
        far = self._recover(picture, near)
        self._ended("recover")
        sighting = self._appearance.settle(picture, far or near)
        self._ended("settle")
        self._judge(picture, sighting, seconds)
        self._move(sighting.pose, jumped=far is not None)
        self._ended("judge")
        self._learn(picture, sighting)
        self._ended("learn")

    def _predict(self, image: Array, seconds: float) -> Picture:
        if seconds > max(GAP_SECONDS, GAP_FRAMES * self._last_step):
            self.judge.let_go()
        self._last_step, size = seconds, (image.shape[1], image.shape[0])
        if size != self._size:  # a new resolution: the same view scaled, perhaps cut at its sides
            across, down = size[0] / self._size[0], size[1] / self._size[1]
            x, y, w, h, angle = self._motion.pose
            pose = Pose(x * across, y * down, w * down, h * down, angle)
            self._size, self._motion = size, Motion(pose, size)
            self._recovery.restart(pose)
        picture, shift = self._watch.see(image, self._motion.pose.box)
        if self._watch.view_is_new:
            self.judge.let_go()
            self._motion.jump(self._recovery.home)
            self._recovery.sweep_anew()
        self._motion.predict(shift, seconds)
        return picture

    def _look(self, picture: Picture) -> Sighting:
        sighting = self._appearance.look(picture, self._motion.guess, self.judge.spread)
        if self._is_new and self.judge.held:
            self._appearance.calibrate(sighting)
        self._is_new = False
        return sighting

    def _recover(self, picture: Picture, near: Sighting) -> Sighting | None:
        """Search one more tile if there is doubt, and return what is better there, if anything."""
        judge, guess, belief = self.judge, self._motion.guess, self._appearance.belief_in(near)
        holds = judge.holds(belief)
        has_time = self._appearance.will_rest or not judge.may_learn
        if holds and not (judge.suspects and has_time):
            return None
        # While wary, the model has learnt nothing that could be rolled back.
        asked = self._elders.oldest if holds and not judge.is_wary else self._appearance
        far = asked.look(picture, self._recovery.next_tile(guess, picture.size), None)
        distance = min(far.pose.sizes_from(place) for place in (guess, self._recovery.home))
        if not judge.prefers(self._examine(picture, far, asked), belief, distance):
            self._appearance.keep_unlabelled(far)
            return None
        if asked is not self._appearance:
            self._appearance = self._elders.roll_back()
        judge.let_go()
        return far

    def _examine(self, picture: Picture, sighting: Sighting, asked: Appearance) -> Evidence:
        surprise = min(sighting.pose.sizes_from(self._motion.guess), 1.0)
        return asked.examine(picture, sighting)._replace(surprise=surprise)

    def _judge(self, picture: Picture, sighting: Sighting, seconds: float) -> None:
        evidence = self._examine(picture, sighting, self._appearance)
        elder_belief = self._elders.oldest.opinion_of(sighting.sample)
        self.judge.weigh(evidence._replace(elder_belief=elder_belief), seconds)

    def _move(self, seen: Pose, jumped: bool) -> None:
        motion, judge = self._motion, self.judge
        if not judge.trusts_motion:
            motion.coast(seen if judge.trusts_place else motion.guess)
        elif jumped:
            motion.jump(seen)
        elif not judge.trusts_size:
            motion.follow(self._recovery.toward_home_size(motion.pose, seen))
        else:
            motion.follow(seen if judge.held else self._recovery.near_home_size(seen))

    def _learn(self, picture: Picture, sighting: Sighting) -> None:
        judge, appearance = self.judge, self._appearance
        appearance.keep_unlabelled(sighting)
        if judge.sees_new_look:
            appearance.learn_new_look(picture, sighting)
            return
        if judge.held and not judge.is_wary:
            appearance.get_used_to(sighting, judge.evidence)
        if judge.is_sure:
            self._elders.note_sure_frame(appearance)
        if judge.may_learn:
            appearance.learn(picture, sighting)
            self._recovery.restart(self._motion.pose)

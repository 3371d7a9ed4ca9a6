"""The tracker: one box in, then an estimate for every frame."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking import judge as judging
from ssi_tdt_ros.tracking.appearance import Appearance
from ssi_tdt_ros.tracking.dense import DenseSearch
from ssi_tdt_ros.tracking.estimate import Box, Estimate, State, clipped_box
from ssi_tdt_ros.tracking.judge import Clues, Judge
from ssi_tdt_ros.tracking.motion import Motion
from ssi_tdt_ros.tracking.particles import ParticleSearch
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.recovery import Recovery
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.sighting import Search, Sighting
from ssi_tdt_ros.tracking.watch import CameraWatch, checked

NOMINAL_SECONDS = 1 / 30
GAP_SECONDS, GAP_FRAMES = 1.0, 5  # after a pause longer than both, the target must be confirmed


class Tracker:
    """`on_stage` is called with None as an update begins, and with each stage's name as it ends."""

    def __init__(
        self, settings: Settings | None = None, on_stage: Callable[[str | None], None] | None = None
    ) -> None:
        self._settings = settings or Settings()
        self._on_stage = on_stage or (lambda _: None)
        self._track: _Track | None = None

    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate:
        """Start on this box. If it is refused, the present track goes on."""
        image, stamp = checked(image), _checked_stamp(stamp)
        start = clipped_box(box, image.shape[1], image.shape[0])
        self._track = _Track(image, start, stamp, self._settings, self._on_stage)
        return Estimate(start, 1.0, State.TRACKING)

    def update(self, image: Array, stamp: float | None = None) -> Estimate:
        return self._started().update(checked(image), _checked_stamp(stamp))

    def search(self) -> Estimate:
        """Take the target's place as unknown, as when `init` was given an old picture."""
        return self._started().let_go()

    def _started(self) -> "_Track":
        if self._track is None:
            raise InputError("there is no track yet; call init first")
        return self._track


def _checked_stamp(stamp: float | None) -> float | None:
    if stamp is not None and not math.isfinite(stamp):
        raise InputError(f"the stamp {stamp} is not finite")
    return None if stamp is None else float(stamp)


class _Track:
    def __init__(
        self,
        image: Array,
        box: Box,
        stamp: float | None,
        settings: Settings,
        on_stage: Callable[[str | None], None],
    ) -> None:
        pose = self._first = Pose.of(box)
        self._ended, self._stamp, self._step = on_stage, stamp, math.inf
        self._watch = CameraWatch()
        picture, _ = self._watch.see(image, box)
        self._size = picture.size
        self._search: Search = (
            ParticleSearch(settings.seed)
            if settings.preset == "paper"
            else DenseSearch(picture, pose)
        )
        self._appearance = Appearance(self._search, picture, pose, settings.variant)
        self._motion, self._recovery, self._judge = (
            Motion(pose),
            Recovery(self._search, pose),
            Judge(),
        )

    def update(self, image: Array, stamp: float | None) -> Estimate:
        self._ended(None)
        seconds = self._seconds_until(stamp)
        picture, guess = self._predict(image, seconds)
        self._ended("predict")
        sighting = self._look(picture, guess, self._judge.spread)
        self._ended("look")
        found = (
            self._recover(picture, guess, sighting) if self._judge.wants_more(sighting) else None
        )
        self._ended("recover")
        sighting = self._search.settle(
            picture, found or sighting, self._appearance.query(self._judge.usual_score, None)
        )
        self._ended("settle")
        descriptor = self._appearance.describe(sighting)
        self._judge.weigh(sighting, self._clues(picture, guess, sighting, descriptor), seconds)
        self._move(sighting, jumped=found is not None)
        self._ended("judge")
        if self._judge.trusts:
            self._appearance.learn(picture, sighting, descriptor, self._judge.usual_score)
            self._recovery.restart(self._motion.pose)
        self._ended("learn")
        return self._estimate()

    def let_go(self) -> Estimate:
        self._judge.let_go()
        return self._estimate()

    def _estimate(self) -> Estimate:
        return Estimate(self._motion.pose.box, self._judge.confidence, self._judge.state)

    def _seconds_until(self, stamp: float | None) -> float:
        step = NOMINAL_SECONDS if stamp is None or self._stamp is None else stamp - self._stamp
        # To 0.1 ms, so that the last bits of a float do not change the boxes.
        step = round(round(step, 9), 4)
        step = step if step > 0 else round(NOMINAL_SECONDS, 4)
        if step > max(GAP_SECONDS, GAP_FRAMES * self._step):
            self._judge.let_go()
        self._stamp, self._step = stamp, step
        return step

    def _predict(self, image: Array, seconds: float) -> tuple[Picture, Pose]:
        size = image.shape[1], image.shape[0]
        if size != self._size:  # a new resolution: the same view scaled, perhaps cut at its sides
            across, down = size[0] / self._size[0], size[1] / self._size[1]
            x, y, w, h, angle = self._motion.pose
            pose = Pose(x * across, y * down, w * down, h * down, angle)
            self._size, self._motion = size, Motion(pose)
            self._recovery.restart(pose)
        picture, shift = self._watch.see(image, self._motion.pose.box)
        return picture, self._motion.predict(shift, seconds, size)

    def _look(self, picture: Picture, pose: Pose, spread: float | None) -> Sighting:
        return self._search.look(
            picture, pose, self._appearance.query(self._judge.usual_score, spread)
        )

    def _recover(self, picture: Picture, guess: Pose, near: Sighting) -> Sighting | None:
        far = self._look(picture, self._recovery.next_tile(guess, picture.size), None)
        distance = min(far.pose.sizes_from(each) for each in (guess, self._recovery.home))
        if picture.share_inside(far.pose.box) < 0.5 or not self._judge.prefers(far, near, distance):
            return None
        self._judge.let_go()
        return far

    def _clues(self, picture: Picture, guess: Pose, sighting: Sighting, descriptor: Array) -> Clues:
        pose, likeness = sighting.pose, self._appearance.likeness
        return Clues(
            float(likeness(descriptor)),
            float(np.linalg.norm(descriptor - likeness.first)),
            self._appearance.first_score(sighting),
            picture.share_inside(pose.box),
            pose.sizes_from(guess),
            pose.sizes_from(self._recovery.home),
            abs(math.log(pose.w / pose.h * self._first.h / self._first.w)),
        )

    def _move(self, sighting: Sighting, jumped: bool) -> None:
        belief = self._judge.belief
        if belief <= judging.HOLD_ABOVE:
            self._motion.coast(
                sighting.pose if belief > judging.FOLLOW_ABOVE else self._motion.guess
            )
        elif jumped:
            self._motion.jump(sighting.pose)
        else:
            self._motion.follow(sighting.pose)

"""The paper preset: the same learner under a particle filter, and little else.

It goes by the score alone. It follows no neighbours and takes no detections, so it is for comparing
the variants, not for steering by.
"""

from collections.abc import Sequence

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.particles import Found, ParticleSearch
from ssi_tdt_ros.tracking.appearance.training import Negatives, Training
from ssi_tdt_ros.tracking.depth import TargetDepth
from ssi_tdt_ros.tracking.estimate import MIN_SIDE, Box, Estimate, Reason, State
from ssi_tdt_ros.tracking.frame.camera import Camera
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.parts import Parts
from ssi_tdt_ros.tracking.pipeline import TRIMS_ABOVE
from ssi_tdt_ros.tracking.point import Point
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.sources import Proposal, Sweep
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS
from ssi_tdt_ros.tracking.tracks import Tracks

PAPER = Parameters(
    regulariser=1.3,
    ridge=0.1,
    label_width=0.125,
    hard_negatives=10,
    update_interval=0.06,
    sample_memory=5.5,
    embedding_interval=0.7,
    rounds=2,
    spread=0.75,
    template_mix=1.5,
    hold_above=0.15,
    weak_below=0.2,
    clear_above=0.5,
)
FIRST_SCORE, LEAST_SCORE = 0.5, 0.1  # usual ones


class PaperPipeline:
    person = None

    absence, moves = 0.0, False  # it takes every correction at its word

    def __init__(self, picture: Picture, box: Box, settings: Settings, parts: Parts) -> None:
        p, pose = parts.parameters, Pose.of(box)
        self._p, self._on_stage, self._camera = p, parts.on_stage, Camera(p.light_memory)
        picture = self._picture = self._camera.see(picture, box, 0.0)[0]
        self._search = ParticleSearch(picture, pose, settings.seed, p)
        first = self._search.described(self._search.sample(picture, pose))
        self._training = Training(first.sample, self._search.ranks, settings.variant, p)
        self._descriptor, self._usual = first.descriptor, FIRST_SCORE
        self._training.begin(lambda: self._negatives(pose))
        self._sweep, self._tracks = Sweep(self._search.tile_size), Tracks(p)
        self._depth = TargetDepth(self._tracks, p)
        self._stamp = self._updated = self._in_doubt = 0.0
        self._start_at(pose)

    @property
    def estimate(self) -> Estimate:
        if not self._in_doubt:
            confidence = (1 + ramp(self._score, self._p.hold_above, 1)) / 2
            return Estimate(
                self._pose.box,
                confidence,
                State.TRACKING,
                self._depth.measured,
                reason=Reason.IN_VIEW,
            )
        state = State.LOST if self._in_doubt > self._p.lost_after else State.UNCERTAIN
        return Estimate(self._pose.box, 0.0, state, None, True, self._reason)

    @property
    def target_size(self) -> float:
        return self._pose.size

    def update(self, picture: Picture, seconds: float) -> None:
        p = self._p
        self._on_stage(None)
        self._stamp += seconds
        picture, shift = self._camera.see(picture, self._pose.box, seconds)
        if shift is None or seconds > p.pause or picture.size != self._picture.size:
            self.let_go()
        self._picture = picture
        self._point.predict(shift or 0j, min(seconds, p.course_memory))
        (width, height), ahead = picture.size, self._point.place
        guess = self._pose.at(min(max(ahead.real, 0), width), min(max(ahead.imag, 0), height))
        found = self._look(Proposal(guess, p.spread))
        if self._in_doubt:
            far = self._look(self._sweep.search(guess, self._pose, picture.size))
            found = (
                far
                if self._normalised(far) > max(self._normalised(found), p.clear_above)
                else found
            )
        self._on_stage("search")
        self._follow(found, guess, seconds)
        if not self._in_doubt and self._score > p.weak_below:
            self._learn(found, seconds)
        self._on_stage("learn")

    def correct(self, box: Box, is_another: bool) -> bool:
        pose, picture = Pose.of(box), self._picture
        rate = (
            self._p.new_look_weight if is_another or self._in_doubt else self._p.correction_weight
        )
        sample = self._search.sample(picture, pose)
        self._search.template.anchor(sample, rate)
        self._training.adopt(sample, rate, lambda: self._negatives(pose))
        self._start_at(pose)
        return True

    def was_on_another(self, box: Box, late: float = 0.0) -> bool:
        return not late and self._pose.overlap(Pose.of(box)) < TRIMS_ABOVE

    def brought_forward(self, box: Box, late: float) -> Box | None:
        """It keeps no trail, so a late box is tracked through the frames since."""
        return None

    def give_way(self) -> None:
        self.let_go(Reason.OTHER_TARGET)

    def let_go(self, reason: Reason = Reason.NEW_VIEW) -> None:
        self._in_doubt, self._score, self._reason = self._in_doubt or 1e-6, 0.0, reason
        self._point.velocity = 0j

    def offer(self, rows: Array, late: float) -> None:
        """The paper has no detector."""

    def meet(self, others: Sequence[Pose]) -> None:
        """Nor other targets."""

    def _start_at(self, pose: Pose) -> None:
        self._pose, self._point = pose, Point(pose.centre, self._p.velocity_memory, sightings=1)
        self._score, self._in_doubt, self._reason = 1.0, 0.0, Reason.COVERED
        self._depth.forget()
        self._depth.follow(self._picture, pose, True, True, 1 / DEFAULT_FPS)

    def _look(self, proposal: Proposal) -> Found:
        return self._search.look(
            self._picture, proposal, self._training.learner.filter, self._usual
        )

    def _negatives(self, pose: Pose) -> Negatives:
        return self._search.hard_negatives(self._look(Proposal(pose, 1.0)), pose)

    def _normalised(self, found: Found) -> float:
        return ramp(found.score, 0, self._usual) * (found.contrast > 1)

    def _follow(self, found: Found, guess: Pose, seconds: float) -> None:
        """A doubt ends on two clear frames in a row."""
        p, last, self._score = self._p, self._score, self._normalised(found)
        is_held = (
            min(last, self._score) > p.clear_above if self._in_doubt else self._score > p.hold_above
        )
        self._in_doubt = 0.0 if is_held else self._in_doubt + seconds
        if is_held:
            w, h = (min(max(side, MIN_SIDE), max(self._picture.size)) for side in found.pose[2:4])
            self._pose, self._reason = found.pose._replace(w=w, h=h), Reason.COVERED
            self._point.update(found.pose.centre)
            self._sweep.restart()
        else:
            self._pose = guess.at(*found.pose[:2]) if self._score > p.hold_above else guess
            self._point = Point(self._pose.centre, p.velocity_memory, sightings=1)
        self._tracks.predict(0j, seconds)
        self._depth.predict(self._picture, self._pose, seconds, is_sure=False)
        self._depth.follow(self._picture, self._pose, is_held, is_held, seconds)

    def _learn(self, found: Found, seconds: float) -> None:
        p, training, since = self._p, self._training, self._stamp - self._updated
        self._usual += share(seconds, p.score_memory) * (
            max(found.score, LEAST_SCORE) - self._usual
        )
        if found.other is not None:
            training.parted.append(found.other)
        if is_update := since > p.update_interval:
            self._updated, since = self._stamp, min(since, p.longest_update)
            self._descriptor += share(since, p.usual_memory) * (
                found.look.descriptor - self._descriptor
            )
            negatives = self._search.hard_negatives(found, found.pose)
            training.add(found.look.sample, negatives, self._descriptor, since)
            self._search.template.learn(found.look.sample, since)
        if not is_update or seconds > p.update_interval:
            training.do_chore(self._stamp, p.embedding_interval, self._usual, self._descriptor)


def parameters_of(settings: Settings) -> Parameters:
    return PAPER if settings.preset == "paper" else Parameters()

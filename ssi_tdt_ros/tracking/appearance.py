"""What the target looks like: the learner, fed and spread evenly over the frames."""

from collections import deque

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.improvement import similarity_pulls
from ssi_tdt_ros.learning.learner import Learner, Unlabelled
from ssi_tdt_ros.learning.likeness import Likeness
from ssi_tdt_ros.tracking.evidence import Evidence, Usual
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.sighting import Query, Search, Sighting

MISTAKES = 8  # learnt at each update
FIRST_MISTAKES, FIRST_PASSES = 12, 5
EAGER_FRAMES = 6  # the first frames each give an update
BACKGROUND_LABEL = 0.02
BACKGROUND_EVERY = 3  # updates, for a descriptor of it: those are slow
UNLABELLED_KEPT = 20
UNLABELLED_BALANCE = 0.5
ROUNDS = 2
REST = 10  # idle turns after the rounds and the two turns that renew the embedding
FIRST_USUAL_SHARE, MIN_FIRST_USUAL = 0.9, 0.3
TYPICAL_SCORE, TYPICAL_LIKENESS = 0.5, 0.66  # until the second frame tells
MIN_SECOND_BELIEF = 0.2  # with less, it does not show the target


class Appearance:
    def __init__(self, search: Search, picture: Picture, pose: Pose, variant: str) -> None:
        self._search = search
        self._improves, self._uses_unlabelled = variant != "tdt", variant.startswith("ssi")
        first = search.sample(picture, pose)
        learner = self._learner = Learner(first, search.recipe, as_vectors=variant == "ssi-vdt")
        background: list[Array] = []
        for _ in range(FIRST_PASSES):
            sighting = search.look(picture, pose, Query(learner.filter, 1.0, 1.0))
            samples, labels = sighting.mistakes(pose, FIRST_MISTAKES)
            learner.add(None, samples, labels)
            background.extend(samples[labels <= max(BACKGROUND_LABEL, labels.min())])
        for _ in range(learner.order):
            learner.refine_embedding()
        learner.adopt_embedding()
        descriptors = search.describe(np.array([first, *background[:12]]))
        self._likeness = Likeness(descriptors[0], descriptors[1:])
        self._first_filter = learner.filter / max(float(np.vdot(learner.filter, first)), 1e-3)
        self._unlabelled: deque[tuple[Array, Array]] = deque(maxlen=UNLABELLED_KEPT)
        self._frames = self._updates = 0
        self._turn = 0
        self._improving = False
        self._usual = Usual(TYPICAL_SCORE, sighting.colour, sighting.contrast, TYPICAL_LIKENESS)

    @property
    def will_rest(self) -> bool:
        """Whether the next `learn` has nothing to do, which leaves its frame time to spare."""
        return not self._is_update(self._frames + 1) and self._turn >= ROUNDS + 2

    def look(self, picture: Picture, guess: Pose, spread: float | None) -> Sighting:
        return self._search.look(picture, guess, self._query(spread))

    def settle(self, picture: Picture, sighting: Sighting) -> Sighting:
        return self._search.settle(picture, sighting, self._query(None))

    def belief_in(self, sighting: Sighting) -> float:
        return self._usual.belief_in(sighting)

    def calibrate(self, second: Sighting) -> None:
        """Take what is usual from the second frame: the first, being learnt, would flatter."""
        if self.belief_in(second) > MIN_SECOND_BELIEF:
            likeness = float(self._likeness(second.descriptor))
            score = max(FIRST_USUAL_SHARE * second.score, MIN_FIRST_USUAL)
            self._usual = Usual(score, second.colour, second.contrast, likeness)

    def examine(self, picture: Picture, sighting: Sighting) -> Evidence:
        likeness = float(self._likeness(sighting.descriptor))
        first_score = float(np.vdot(self._first_filter, sighting.sample))
        inside = picture.share_inside(sighting.pose.box)
        return self._usual.evidence_for(sighting, likeness, first_score, inside)

    def opinion_of(self, sample: Array) -> float:
        """Its score as a share of the usual one, from 0 to 1."""
        return min(max(float(np.vdot(self._learner.filter, sample)) / self._usual.score, 0.0), 1.0)

    def get_used_to(self, sighting: Sighting, evidence: Evidence) -> None:
        self._usual.learn(sighting, evidence)

    def keep_unlabelled(self, sighting: Sighting) -> None:
        self._unlabelled.append((sighting.sample, sighting.descriptor))

    def learn(self, picture: Picture, sighting: Sighting) -> None:
        """A trusted frame either gives samples or does one chore, so that none is slow."""
        self._frames += 1
        if self._is_update(self._frames):
            self._add_samples(picture, sighting)
        else:
            self._do_chore()

    def learn_new_look(self, picture: Picture, sighting: Sighting) -> None:
        self._usual.start_over(sighting)
        self._add_samples(picture, sighting)

    def _add_samples(self, picture: Picture, sighting: Sighting) -> None:
        samples, labels = sighting.mistakes(sighting.pose, MISTAKES)
        self._learner.add(sighting.sample, samples, labels)
        self._likeness.learn_target(sighting.descriptor)
        self._search.learn(picture, sighting)
        self._updates += 1
        elsewhere = labels[:-1] < BACKGROUND_LABEL
        if self._updates % BACKGROUND_EVERY == 0 and elsewhere.any():
            rival = samples[elsewhere.argmax()].copy()
            descriptor = self._search.describe(rival[None])[0]
            self._likeness.learn_background(descriptor)
            self._unlabelled.append((rival, descriptor))

    def _is_update(self, frame: int) -> bool:
        return frame <= EAGER_FRAMES or frame % self._search.update_interval == 0

    def _do_chore(self) -> None:
        turn, self._turn = self._turn, (self._turn + 1) % (ROUNDS + 2 + REST)
        if turn == 0:
            self._learner.restart_rounds()
            self._improving = self._improves
        if turn < ROUNDS and self._improving:
            self._improving = self._learner.improve(self._usual.score, self._pulls()) > 0
        elif turn == ROUNDS:
            self._learner.refine_embedding()
        elif turn == ROUNDS + 1:
            self._learner.adopt_embedding()

    def _query(self, spread: float | None) -> Query:
        likeness = self._likeness_of if self._uses_unlabelled else None
        return Query(self._learner.filter, self._usual.score, spread, likeness)

    def _pulls(self) -> Unlabelled | None:
        if not (self._uses_unlabelled and self._unlabelled):
            return None
        samples, descriptors = (np.array(each) for each in zip(*self._unlabelled, strict=True))
        scores = self._learner.signed_scores(samples, self._usual.score)
        balance = UNLABELLED_BALANCE / len(samples)
        return Unlabelled(
            samples, *similarity_pulls(scores, *self._likeness.similarities(descriptors), balance)
        )

    def _likeness_of(self, samples: Array) -> Array:
        return self._likeness(self._search.describe(samples))

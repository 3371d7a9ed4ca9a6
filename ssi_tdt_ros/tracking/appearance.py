"""What the target looks like: the learner, fed and spread evenly over the frames."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.improvement import similarity_pulls
from ssi_tdt_ros.learning.learner import Learner, Unlabelled
from ssi_tdt_ros.learning.likeness import Likeness
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.sighting import Query, Search, Sighting

MISTAKES = 6  # learnt at each update
FIRST_MISTAKES, FIRST_PASSES = 12, 5
EAGER_FRAMES = 2  # the first frames each give an update
BACKGROUND_LABEL = 0.02
UNLABELLED_KEPT = 20
UNLABELLED_BALANCE = 0.5
ROUNDS = 2
REST = 4  # idle turns after the rounds
VETO = 1
RERANK = 1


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
        self.likeness = Likeness(descriptors[0], descriptors[1:])
        self._first_filter = learner.filter / max(float(np.vdot(learner.filter, first)), 1e-3)
        self._unlabelled: deque[tuple[Array, Array]] = deque(maxlen=UNLABELLED_KEPT)
        self._frames = 0
        self._usual_score = 1.0
        self._chores = self._endless_chores()

    def query(self, usual_score: float, spread: float | None) -> Query:
        likeness = self._likeness_of if self._uses_unlabelled and RERANK else None
        return Query(self._learner.filter, usual_score, spread, likeness)

    def describe(self, sighting: Sighting) -> Array:
        """A candidate's descriptor. It is kept as an unlabelled sample, whatever is made of it."""
        descriptor: Array = self._search.describe(sighting.sample[None])[0]
        if self._uses_unlabelled:
            self._unlabelled.append((sighting.sample, descriptor))
        return descriptor

    def first_score(self, sighting: Sighting) -> float:
        """By the filter of the first frame, which scores 1 there and never learns."""
        return float(np.vdot(self._first_filter, sighting.sample))

    def learn(
        self, picture: Picture, sighting: Sighting, descriptor: Array, usual_score: float
    ) -> None:
        """A trusted frame either gives samples or does one chore, so that none is slow."""
        self._frames += 1
        self._usual_score = usual_score
        if self._frames > EAGER_FRAMES and self._frames % self._search.update_interval:
            next(self._chores)
            return
        samples, labels = sighting.mistakes(sighting.pose, MISTAKES)
        elsewhere = np.flatnonzero(labels[:-1] < BACKGROUND_LABEL)[:2]
        descriptors = (
            self._search.describe(samples[elsewhere]) if len(elsewhere) else descriptor[None][:0]
        )
        if self._uses_unlabelled:
            self._unlabelled.extend(zip(samples[elsewhere], descriptors, strict=True))
            # If one of them looks more like the target than the sighting, we may be the ones astray.
            vetoed = elsewhere[self.likeness(descriptors) > self.likeness(descriptor) + 1 - VETO]
            samples, labels = np.delete(samples, vetoed, axis=0), np.delete(labels, vetoed)
        self._learner.add(sighting.sample, samples, labels)
        self.likeness.learn(descriptor, descriptors)
        self._search.learn(picture, sighting)

    def _endless_chores(self) -> Iterator[None]:
        while True:
            yield from self._improvement()
            self._learner.refine_embedding()
            yield
            self._learner.adopt_embedding()
            yield

    def _improvement(self) -> Iterator[None]:
        """Takes the same number of turns in every variant."""
        going = self._improves
        self._learner.restart_rounds()
        for turn in range(ROUNDS + REST):
            going = (
                going
                and turn < ROUNDS
                and self._learner.improve(self._usual_score, self._pulls()) > 0
            )
            yield

    def _pulls(self) -> Unlabelled | None:
        if not self._unlabelled:
            return None
        samples, descriptors = (np.array(each) for each in zip(*self._unlabelled, strict=True))
        scores = self._learner.signed_scores(samples, self._usual_score)
        balance = UNLABELLED_BALANCE / len(samples)
        return Unlabelled(
            samples, *similarity_pulls(scores, *self.likeness.similarities(descriptors), balance)
        )

    def _likeness_of(self, samples: Array) -> Array:
        return self.likeness(self._search.describe(samples))

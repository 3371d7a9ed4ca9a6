"""What the target looks like: the learner, fed and spread evenly over the frames."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ssi_tdt_ros.learning.learner import Learner, Recipe
from ssi_tdt_ros.tracking.appearance.depth import TargetDepth
from ssi_tdt_ros.tracking.appearance.figure import FigureGround
from ssi_tdt_ros.tracking.appearance.reference import Reference, Snapshot
from ssi_tdt_ros.tracking.appearance.unlabelled import UnlabelledSamples
from ssi_tdt_ros.tracking.candidates.candidate import Candidate
from ssi_tdt_ros.tracking.candidates.match import Match, Query, Search
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share

FIRST_PASSES = 5  # for hard negatives in the first frame; as many frames then each give an update
SNAPSHOT_SHARE = 0.8  # of the usual score: what a filter keeps of it as it ages


@dataclass
class Usual:
    """Running means over the frames that were learnt."""

    score: float
    colour: float
    contrast: float

    def normalised(self, score: float, match: Match) -> float:
        """A score as a share of the usual one, marked down for wrong colours; 0 on a blank."""
        if match.contrast < max(1.0, self.contrast / 8):
            return 0.0
        colour = ramp(match.colour, -0.05, max(self.colour, 0.0))
        return ramp(score * max(colour, 0.2) ** 0.3, 0, self.score)

    def learn(self, match: Match, rate: float) -> None:
        self.score = max(self.score + rate * (match.score - self.score), 0.1)
        self.colour += rate * (match.colour - self.colour)
        self.contrast += rate * (match.contrast - self.contrast)


class AppearanceModel:
    def __init__(
        self, search: Search, picture: Picture, pose: Pose, variant: str, parameters: Parameters
    ) -> None:
        self._search, self._p = search, parameters
        self._rounds = 0 if variant == "tdt" else parameters.rounds
        first = search.sample(picture, pose)
        recipe = Recipe(search.ranks, parameters.regulariser, parameters.ridge)
        learner = self._learner = Learner(first, recipe, as_vectors=variant == "ssi-vdt")
        for _ in range(FIRST_PASSES):
            here = Candidate(pose, 1.0)
            match = search.look(picture, here, Query(learner.filter, 1.0))[0]
            learner.add_others(*match.hard_negatives(pose, parameters.hard_negatives * 3 // 2))
        for _ in range(learner.order):
            learner.refine_embedding()
        learner.adopt_embedding()
        self.usual = Usual(0.5, match.colour, match.contrast)  # until the second frame tells
        descriptor = search.describe(first[None])[0]
        snapshot = Snapshot(
            learner.filter, SNAPSHOT_SHARE * self.usual.score, descriptor, first, 0.2
        )
        self.reference = Reference(snapshot, parameters)
        self.unlabelled = UnlabelledSamples(parameters.similarity_width)
        self.depth = TargetDepth(parameters)
        self._chores: deque[Callable[[], object]] = deque()
        self._updates = 0
        self._updated = self._renewed = self._held = 0.0

    def look(
        self,
        picture: Picture,
        candidate: Candidate,
        figure: FigureGround | None = None,
        is_glance: bool = False,
    ) -> list[Match]:
        query = Query(self._learner.filter, self.usual.score, figure, self.depth, is_glance)
        return self._search.look(picture, candidate, query)

    def settle(self, picture: Picture, match: Match, seconds: float) -> Match:
        query = Query(self._learner.filter, self.usual.score)
        return self._search.settle(picture, match, query, seconds)

    def labelled_score(self, match: Match) -> float:
        score = float(np.vdot(self._learner.labelled_filter, match.sample))
        return self.usual.normalised(score, match)

    def calibrate(self, second: Match) -> None:
        """Take what is usual from the second frame: the first, being learnt, would flatter."""
        if self.usual.normalised(second.score, second) > self._p.hold_above:
            self.usual = Usual(max(0.9 * second.score, 0.3), second.colour, second.contrast)
            usual = SNAPSHOT_SHARE * self.usual.score
            self.reference.snapshot = self.reference.snapshot._replace(usual_score=usual)

    def learn(
        self, picture: Picture, match: Match, seconds: float, stamp: float, is_plain: bool
    ) -> None:
        """A frame gives samples or does one chore, so that none is slow; a slow camera's, both."""
        p, since = self._p, stamp - self._updated
        self.usual.learn(match, share(seconds, 1.25 * p.usual_memory))
        interval = p.plain_update_interval if is_plain else p.update_interval
        is_update = not match.is_glance and (self._updates <= FIRST_PASSES or since > interval)
        longest = max(p.longest_update, 1.2 * interval)
        if is_update:
            self._updated, self._updates = stamp, self._updates + 1
            self._add(picture, match, min(max(since, p.update_interval), longest))
            self.reference.learn(match, self._learner.filter, min(since, longest), stamp)
        if not is_update or seconds > interval:
            self._do_chore(stamp, p.embedding_interval * interval / p.update_interval)

    def renew(self, match: Match) -> None:
        self.reference.renew(match, self._learner.filter, SNAPSHOT_SHARE * self.usual.score)

    def adopt(self, picture: Picture, pose: Pose, rate: float, is_certain: bool = True) -> None:
        """Learn a box that the user gave, with this weight against all that came before."""
        search, learner, here = self._search, self._learner, Candidate(pose, 1.0)
        sample = search.sample(picture, pose)
        match = replace(self.look(picture, here)[0], pose=pose, sample=sample)
        if is_certain:
            search.adopt(picture, match, rate)
        else:
            search.learn(picture, match, rate)
        sample = search.sample(picture, pose)  # its colours' likelihoods have changed
        learner.add([sample], rate, *match.hard_negatives(pose, self._p.hard_negatives))
        for _ in range(round(FIRST_PASSES * rate)):
            match = self.look(picture, here)[0]
            learner.add_others(*match.hard_negatives(pose, self._p.hard_negatives))
        learner.restart_rounds()
        self.unlabelled.held.clear()
        match = replace(match, sample=sample, descriptor=search.describe(sample[None])[0])
        self.usual.learn(replace(match, score=min(match.score, self.usual.score)), rate)
        self.reference.adopt(match, learner.filter, SNAPSHOT_SHARE * self.usual.score, rate)

    def hold(self, match: Match, stamp: float) -> None:
        """Keep a sample until the doubt has ended."""
        if stamp - self._held > 2 * self._p.update_interval:
            self._held = stamp
            self.unlabelled.held.append((match.sample, match.descriptor))

    def discard_doubtful(self) -> None:
        self.unlabelled.held.clear()
        self.reference.drop_recent()

    def _add(self, picture: Picture, match: Match, seconds: float) -> None:
        rate, targets = share(seconds, self._p.sample_memory), [match.sample]
        if (late := self.unlabelled.label_held(self.reference.snapshot.descriptor)) is not None:
            targets.insert(0, late)
        self._learner.add(targets, rate, *match.hard_negatives(match.pose, self._p.hard_negatives))
        self._search.learn(picture, match, seconds)

    def _do_chore(self, stamp: float, interval: float) -> None:
        learner = self._learner
        if self._chores:
            self._chores.popleft()()
        elif stamp - self._renewed > interval:
            self._renewed = stamp
            learner.refine_embedding()
            self._chores.append(learner.adopt_embedding)
            self._chores.extend(partial(self._improve, turn) for turn in range(self._rounds))

    def _improve(self, turn: int) -> None:
        learner, usual = self._learner, self.usual.score
        if turn == 0:
            learner.restart_rounds()
        target = self.reference.snapshot.descriptor
        learner.improve(usual, self.unlabelled.pulls(learner, usual, target))
        if turn == self._rounds - 1:
            self.unlabelled.parted.clear()

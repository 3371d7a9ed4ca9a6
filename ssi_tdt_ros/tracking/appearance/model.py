"""What the target looks like: the filter, the similarity and the gallery, and how they learn."""

from dataclasses import replace

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.gallery import Gallery
from ssi_tdt_ros.tracking.appearance.search import Candidate, Cues, Search
from ssi_tdt_ros.tracking.appearance.similarity import NewSimilarity
from ssi_tdt_ros.tracking.appearance.training import FIRST_PASSES, Described, Negatives, Training
from ssi_tdt_ros.tracking.appearance.window import Place, Window
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share
from ssi_tdt_ros.tracking.sources import Proposal

FIRST_SCORE, LEAST_FIRST_SCORE, LEAST_SCORE = 0.5, 0.3, 0.1  # usual ones
SECOND_FRAME = 0.9  # of its score is usual: it is still very like the first
NEXT_TO = 0.15  # sizes
BLANK_BELOW = 1 / 8  # of the usual contrast
WRONG_COLOURS = -0.05, 0.2, 0.3  # the contrast that counts as none, the least share, and its power


class Appearance:
    def __init__(
        self, picture: Picture, pose: Pose, variant: str, similarity: NewSimilarity, p: Parameters
    ) -> None:
        self._p, self.search = p, Search(picture, pose, p)
        self._similarity = similarity(self.search.grid)
        self.training = Training(self.search.sample(picture, pose), self.search.ranks, variant, p)
        self.usual_score = 1.0
        self.training.begin(lambda: self._negatives(picture, pose, p.hard_negatives * 3 // 2))
        first = self._exactly(picture, pose)
        self.usual_score, self.usual_colour, self._contrast = (
            FIRST_SCORE,
            first.colour,
            first.contrast,
        )
        self.gallery = Gallery(first, self._filter, self.usual_score, p)
        self._updates, self._updated, self._held = 0, 0.0, 0.0

    @property
    def _filter(self) -> Array:
        return self.training.learner.filter

    def look(self, picture: Picture, proposal: Proposal, cues: Cues) -> list[Candidate]:
        found = self.search.look(picture, proposal, self._filter, self.usual_score, cues)
        return [replace(each, descriptor=self.describe(each.window, each.place)) for each in found]

    def describe(self, window: Window, place: Place) -> Array:
        descriptor = self._similarity.describe(window, place)
        return descriptor if window.outside is None else self.gallery.completed(descriptor)

    def normalised(self, candidate: Candidate) -> float:
        """Its score as a share of the usual one, marked down for wrong colours; 0 on a blank."""
        if candidate.contrast < max(1.0, BLANK_BELOW * self._contrast):
            return 0.0
        none, least, power = WRONG_COLOURS
        colour = max(ramp(candidate.colour, none, max(self.usual_colour, 0.0)), least)
        return ramp(candidate.score * colour**power, 0, self.usual_score)

    def calibrate(self, second: Candidate) -> None:
        """Take what is usual from the second frame: the first, being learnt, would flatter."""
        if self.normalised(second) > self._p.hold_above:
            self.usual_score = max(SECOND_FRAME * second.score, LEAST_FIRST_SCORE)
            self.usual_colour, self._contrast = second.colour, second.contrast
            self.gallery.calibrate(self.usual_score)

    def learn(
        self, candidate: Candidate, seconds: float, stamp: float, is_sure: bool, is_plain: bool
    ) -> None:
        p, since, target = self._p, stamp - self._updated, self.gallery.usual.descriptor
        self._get_used(candidate, share(seconds, p.score_memory))
        interval = p.plain_update_interval if is_plain else p.update_interval
        is_update = not candidate.is_local and (self._updates <= FIRST_PASSES or since > interval)
        if is_update:
            self._updated, self._updates = stamp, self._updates + 1
            since = min(since, max(p.longest_update, interval + 1 / 30))
            lasted = max(since, p.update_interval)
            negatives = self.search.hard_negatives(
                candidate.window, candidate.pose, p.hard_negatives
            )
            self.training.add(candidate.sample, negatives, target, lasted)
            self.search.learn(candidate, lasted)
            if is_sure:
                self.gallery.learn(candidate, self._filter, since, stamp)
        if not is_update or seconds > interval:  # a slow camera leaves time for both
            cycle = p.embedding_interval * interval / p.update_interval
            self.training.do_chore(stamp, cycle, self.usual_score, target)

    def adopt(self, picture: Picture, pose: Pose, rate: float) -> None:
        """Learn a box that the user gave, with this weight against all that came before."""
        self.search.adopt(picture, self._exactly(picture, pose), rate)
        sample = self.search.sample(picture, pose)  # its colours' likelihoods have changed
        self.training.adopt(
            sample, rate, lambda: self._negatives(picture, pose, self._p.hard_negatives)
        )
        given = self._exactly(picture, pose)
        given = replace(given, descriptor=self.gallery.completed(given.descriptor))
        self._get_used(replace(given, score=min(given.score, self.usual_score)), rate)
        self.gallery.adopt(given, self._filter, self.usual_score, rate)

    def hold(self, candidate: Candidate, stamp: float) -> None:
        """Keep a sample, unlabelled, until the doubt has ended."""
        if stamp - self._held > 2 * self._p.update_interval:
            self._held = stamp
            self.training.held.append(Described(candidate.sample, candidate.descriptor))

    def discard_doubtful(self) -> None:
        self.training.held.clear()
        self.gallery.drop_recent()

    def catch_up(self) -> None:
        self.gallery.catch_up(self._filter)

    def at(self, picture: Picture, pose: Pose) -> Candidate:
        """The candidate at this very pose, with the score of the nearest peak."""
        near = self.look(picture, Proposal(pose, NEXT_TO), Cues())[0]
        return replace(near, pose=pose, sample=self.search.sample(picture, pose))

    def _get_used(self, candidate: Candidate, rate: float) -> None:
        self.usual_score += rate * (max(candidate.score, LEAST_SCORE) - self.usual_score)
        self.usual_colour += rate * (candidate.colour - self.usual_colour)
        self._contrast += rate * (candidate.contrast - self._contrast)

    def _around(self, picture: Picture, pose: Pose) -> Candidate:
        proposal = Proposal(pose, 1.0)
        return self.search.look(picture, proposal, self._filter, self.usual_score, Cues())[0]

    def _negatives(self, picture: Picture, pose: Pose, count: int) -> Negatives:
        return self.search.hard_negatives(self._around(picture, pose).window, pose, count)

    def _exactly(self, picture: Picture, pose: Pose) -> Candidate:
        """The candidate at this very pose, wherever the filter has its peak."""
        near = self._around(picture, pose)
        window, middle = near.window, (near.window.radius,) * 2
        sample, descriptor = (
            self.search.sample(picture, pose),
            self._similarity.describe(window, middle),
        )
        return replace(near, pose=pose, place=middle, sample=sample, descriptor=descriptor)

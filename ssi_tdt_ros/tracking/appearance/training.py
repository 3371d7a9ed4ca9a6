"""The learner's schedule, and the samples that no sure frame has labelled."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.learning.covariance import heat_kernel
from ssi_tdt_ros.learning.improvement import similarity_pulls
from ssi_tdt_ros.learning.learner import Learner, Recipe, Unlabelled
from ssi_tdt_ros.learning.tensors import flat
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.rates import share

FIRST_PASSES = 5  # for hard negatives in the first frame; as many frames then each give an update
KEPT = 8  # unlabelled samples of each kind

Negatives = tuple[Array, Array]  # samples and their labels


class Described(NamedTuple):
    sample: Array
    descriptor: Array


class Training:
    """A frame gives samples or does one chore, so that none is slow."""

    def __init__(self, first: Array, ranks: tuple[int, ...], variant: str, p: Parameters) -> None:
        self._p, self._rounds = p, 0 if variant == "tdt" else p.rounds
        self.learner = Learner(first, Recipe(ranks, p.regulariser, p.ridge), variant == "ssi-vdt")
        kept = KEPT * variant.startswith("ssi")
        self.held: deque[Described] = deque(maxlen=kept)  # perhaps the target
        self.parted: deque[Described] = deque(maxlen=kept)  # seen beside it
        # People, each with the re-identification network's chance that they are the target.
        self.people: deque[tuple[Array, float]] = deque(maxlen=kept)
        self._chores: deque[Callable[[], object]] = deque()
        self._renewed = 0.0

    def begin(self, negatives: Callable[[], Negatives]) -> None:
        """`negatives` searches the first frame with the present filter."""
        for _ in range(FIRST_PASSES):
            self.learner.add_others(*negatives())
        for _ in range(self.learner.order):
            self.learner.refine_embedding()
        self.learner.adopt_embedding()

    def adopt(self, sample: Array, rate: float, negatives: Callable[[], Negatives]) -> None:
        """A sample that the user vouches for, with this weight against all that came before."""
        self.learner.add([sample], rate, *negatives())
        for _ in range(round(FIRST_PASSES * rate)):
            self.learner.add_others(*negatives())
        self.learner.restart_rounds()
        self.held.clear()

    def add(self, sample: Array, negatives: Negatives, target: Array, seconds: float) -> None:
        """A doubt has ended on the target, so the held sample that surely showed it joins."""
        samples = [sample]
        if self.held:
            distances = [float(np.linalg.norm(each.descriptor - target)) for each in self.held]
            if min(distances) < self._p.similarity_width:
                samples.insert(0, self.held[distances.index(min(distances))].sample)
            self.held.clear()
        self.learner.add(samples, share(seconds, self._p.sample_memory), *negatives)

    def do_chore(self, stamp: float, interval: float, usual_score: float, target: Array) -> None:
        """One step of the cycle: solve a mode, re-embed the memory, then the rounds."""
        if self._chores:
            self._chores.popleft()()
        elif stamp - self._renewed > interval:
            self._renewed = stamp
            self.learner.refine_embedding()
            self._chores.append(self.learner.adopt_embedding)
            turns = range(self._rounds)
            self._chores.extend(partial(self._improve, n, usual_score, target) for n in turns)

    def _improve(self, turn: int, usual_score: float, target: Array) -> None:
        if turn == 0:
            self.learner.restart_rounds()
        self.learner.improve(usual_score, self._pulls(usual_score, target))
        if turn == self._rounds - 1:
            self.parted.clear()
            self.people.clear()

    def _pulls(self, usual_score: float, target: Array) -> Unlabelled | None:
        groups = [self._by_descriptors(target)] if self.held or self.parted else []
        if self.people:
            samples, chances = map(np.array, zip(*self.people, strict=True))
            chances = chances.astype(np.float32)
            groups.append((samples, chances, 1 - chances, np.diag(0 * chances)))
        if not groups:
            return None
        *rows, blocks = zip(*groups, strict=True)
        samples, to_target, to_others = map(np.concatenate, rows)
        scores, among = self.learner.signed_scores(samples, usual_score), block_diag(*blocks)
        pulls = similarity_pulls(scores, to_target, to_others, among, 0.5 / len(samples))
        return Unlabelled(samples, *pulls)

    def _by_descriptors(self, target: Array) -> tuple[Array, Array, Array, Array]:
        """Samples, and their similarities to the target, to the others and among themselves.

        What has parted is not the target, however much it resembles it.
        """
        samples, descriptors = map(np.array, zip(*self.held, *self.parted, strict=True))
        descriptors, width, held = flat(descriptors), self._p.similarity_width, len(self.held)
        among = heat_kernel(descriptors, descriptors, width)
        to_target = heat_kernel(descriptors, target.reshape(1, -1), width)[:, 0]
        to_others = among[:, held:].max(axis=1, initial=0)
        to_target[held:] = among[held:] = 0
        np.fill_diagonal(among, 0)
        return samples, to_target, to_others, among

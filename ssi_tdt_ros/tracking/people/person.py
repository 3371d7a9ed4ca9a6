"""The target's embeddings, and those of everyone who has been seen beside it."""

import numpy as np

from ssi_tdt_ros.arrays import Array

VIEWS, OTHERS = 16, 64  # embeddings
SAME_VIEW = 0.85  # cosine
LONGEST_MEMORY = 150  # looks


def unit(embedding: Array) -> Array:
    result: Array = embedding / np.linalg.norm(embedding)
    return result


class Person:
    def __init__(self, views: Array, mean: Array | None = None, looks: float = 1) -> None:
        """`views` is n × numbers; `mean` is that of so many `looks`, counted by legibility."""
        self.views, self.looks = views, looks
        self.mean: Array = views.mean(axis=0) if mean is None else mean
        self._others = views[:0]

    def likeness(self, embedding: Array) -> float:
        return float(unit(self.mean) @ embedding)

    def nearest_view(self, embedding: Array) -> float:
        return float((self.views @ embedding).max())

    def nearest_other(self, embedding: Array) -> float:
        return float((self._others @ embedding).max(initial=0))

    def learn(self, embedding: Array, legible: float = 1.0) -> None:
        """Of too many views, the later of the two most alike goes."""
        self.looks = min(self.looks + legible, LONGEST_MEMORY)
        self.mean = self.mean + (embedding - self.mean) * legible / self.looks
        if self.nearest_view(embedding) < SAME_VIEW:
            self.views = _thinned(np.vstack([self.views, embedding]), VIEWS)

    def learn_other(self, embedding: Array) -> None:
        if self.nearest_other(embedding) < SAME_VIEW:
            self._others = _thinned(np.vstack([self._others, embedding]), OTHERS)

    def adopt(self, embedding: Array, weight: float, alike_above: float) -> None:
        """A look that the user vouches for, with this weight against all that came before."""
        self._others = self._others[self._others @ embedding < alike_above]
        self.learn(embedding)
        self.mean = self.mean + weight * (embedding - self.mean)


def _thinned(rows: Array, count: int) -> Array:
    if len(rows) <= count:
        return rows
    return np.delete(rows, np.tril(rows @ rows.T, -1).max(axis=1).argmax(), axis=0)

"""Copies of the model from times when the track was sure: to ask, and to roll back to."""

from collections import deque
from copy import deepcopy

from ssi_tdt_ros.tracking.appearance import Appearance

KEPT = 2
SURE_FRAMES_APART = 40


class Elders:
    def __init__(self, first: Appearance) -> None:
        self._copies = deque([deepcopy(first)])
        self._sure_frames = 0

    @property
    def oldest(self) -> Appearance:
        return self._copies[0]

    def note_sure_frame(self, present: Appearance) -> None:
        self._sure_frames += 1
        if self._sure_frames >= SURE_FRAMES_APART and present.will_rest:
            self._sure_frames = 0
            if len(self._copies) == KEPT:
                self._copies.popleft()  # first, so that the new copy can have its memory
            self._copies.append(deepcopy(present))

    def roll_back(self) -> Appearance:
        return deepcopy(self.oldest)

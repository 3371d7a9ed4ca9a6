"""OpenCV's trackers behind our interface, with their default parameters."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter

import cv2

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.nanotrack_peer import NanoTrack
from ssi_tdt_ros.evaluation.running import AnyTracker
from ssi_tdt_ros.interface.drawing import displayable
from ssi_tdt_ros.tracking import Box, Estimate, State

PEERS = {
    "csrt": "TrackerCSRT_create",
    "kcf": "TrackerKCF_create",
    "mosse": "legacy.TrackerMOSSE_create",
}


def peer_maker(name: str, network: str = "") -> Callable[[int], AnyTracker]:
    """Fails now, not after the first sequence. `network` is the folder of NanoTrack's files."""
    maker: Callable[[int], AnyTracker]
    maker = partial(NanoTrack, network) if name == "nanotrack" else partial(Peer, name)
    maker(0)
    return maker


class Peer:
    """TRACKING is the peer's own success flag. Where it fails, its last box stands."""

    def __init__(self, name: str, start: int = 0) -> None:
        """A peer has no seed, so it is the same for every start."""
        if name not in PEERS:
            raise InputError(f"unknown peer {name!r}; choose from {', '.join(PEERS)}, nanotrack")
        try:
            self._tracker = attrgetter(PEERS[name])(cv2)()
        except AttributeError:
            raise InputError(
                f"this OpenCV has no {name}: another opencv-* package has overwritten the one with "
                "the contrib modules; install this package by itself, with pipx"
            ) from None
        self._name = name
        self._box = Box(0, 0, 0, 0)

    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate:
        self._box = Box(*box)
        try:
            self._tracker.init(_as_bgr(image), tuple(round(value) for value in self._box))
        except cv2.error as error:
            raise InputError(f"{self._name} cannot start on this box: {error.err}") from error
        return Estimate(self._box, 1.0, State.TRACKING)

    def update(self, image: Array, stamp: float | None = None) -> Estimate:
        try:
            found, box = self._tracker.update(_as_bgr(image))
        except cv2.error:  # they raise where the box has left the image
            found = False
        if found:
            self._box = Box(*map(float, box))
        return Estimate(self._box, float(found), State.TRACKING if found else State.LOST)


class Refusal:
    """Stands for a peer that would not start."""

    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate:
        self._estimate = Estimate(Box(*box), 0.0, State.LOST)
        return self._estimate

    def update(self, image: Array, stamp: float | None = None) -> Estimate:
        return self._estimate


def _as_bgr(image: Array) -> Array:
    return image if image.ndim == 3 and image.itemsize == 1 else displayable(image)

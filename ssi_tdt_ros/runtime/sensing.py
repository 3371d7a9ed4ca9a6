"""What the tracker's node makes of a frame beside its boxes: places, and its sensors' state."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.depth import in_metres
from ssi_tdt_ros.camera.egomotion import Egomotion, Move
from ssi_tdt_ros.camera.images import image_size
from ssi_tdt_ros.camera.lens import ASSUMED_HALF_VIEW, Lens
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.liveness import Liveness
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.placing import Placement, Placer
from ssi_tdt_ros.runtime.session import Answer

SAMPLES = 48, 64  # rows and columns
DEPTH_FROZEN = "depth repeats itself while the picture moves: it is frozen"


class Sensing:
    def __init__(self, image_topic: str) -> None:
        self.placer, self._liveness = Placer(image_topic), Liveness()
        self.egomotion = Egomotion(self.placer.transforms)
        self._depth: Array | None = None
        self._bytes: Any = None
        self.is_repeated = False  # the picture

    def beside(
        self, message: Any, options: TrackerOptions, arrival: float
    ) -> tuple[Array | None, Move | None]:
        """The depth and the camera's move that go with this image."""
        header, size, locator = message.header, image_size(message), self.placer.locator
        depth = locator.depth_for(header, size, options.max_depth_age, arrival)
        return depth, self.egomotion.move(header, size, locator.info, options.camera_axes)

    def see(self, message: Any, answer: Answer, depth: Array | None) -> None:
        """While IDLE, a frame is not decoded, and only its bytes are compared."""
        self.is_repeated, self._bytes = message.data == self._bytes, message.data
        self.see_decoded(answer, depth)

    def see_decoded(self, answer: Answer, depth: Array | None) -> None:
        self._depth = depth if self.placer.locator.is_depth_new else None
        if answer.picture is not None:
            box = answer.selected.estimate.box if answer.selected else None
            self._liveness.see(answer.picture, box, self._depth)
            self.is_repeated |= self._liveness.is_picture_repeated

    def placements(self, answer: Answer, options: TrackerOptions) -> dict[int, Placement]:
        placements, is_frozen = {}, self._liveness.is_depth_frozen
        for number, _, estimate in answer.targets:
            given = replace(estimate, depth=None) if is_frozen else estimate
            place = self.placer.place(given, answer.header, answer.size, options, number)
            if is_frozen and estimate.is_tracking and place.location.point is None:
                location = replace(place.location, problem=DEPTH_FROZEN)
                place = Placement(location, problem=f"no range: {DEPTH_FROZEN}")
            placements[number] = place
        self.placer.keep_only(placements)
        return placements

    def depth_samples(self, size: tuple[int, int], options: TrackerOptions) -> Array | None:
        """A grid of x/z, y/z and z in optical axes, for the follower; z is NaN with no reading.
        It is empty while depth is frozen, which stops the follower sooner than silence would."""
        if self._depth is None:
            return None
        if self._liveness.is_depth_frozen:
            return np.zeros((0, 0, 3), np.float32)
        down, across = ((np.arange(count) + 0.5) / count for count in SAMPLES)
        rows, columns = self._depth.shape
        metres = in_metres(self._depth[np.ix_(np.int_(down * rows), np.int_(across * columns))])
        pixels = np.dstack(np.meshgrid(across * size[0], down * size[1])).reshape(-1, 2)
        try:
            if (info := self.placer.locator.info) is None:
                raise InputError("no camera_info has arrived")
            rays = Lens(info, size, self.placer.is_rectified(options)).rays(pixels)
        except InputError:
            rays = (2 * pixels - size) / size[0] * math.tan(ASSUMED_HALF_VIEW)
        return np.dstack([rays.reshape(*SAMPLES, 2), metres]).astype(np.float32)

"""An image topic of a bag as a recording."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.images import decode_image
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.bag import Bag
from ssi_tdt_ros.recordings.frames import Frame, Recording
from ssi_tdt_ros.recordings.message_types import IMAGES


class BagImages(Recording):
    def __init__(self, bag: Bag, topic: str | None) -> None:
        self._bag = bag
        self._topic = bag.choose(topic, IMAGES, "image")
        self.count = bag.counts[self._topic]
        # One zero stamp is a simulation's first frame; only all of them mean "not stamped".
        stamps = (nanoseconds(message.header.stamp) for _, message in bag.messages(self._topic))
        self._stamped = any(next(stamps, 0) for _ in range(min(self.count, 30)))

    def frames(self) -> Iterator[Frame]:
        for index, (time, message) in enumerate(self._bag.messages(self._topic)):
            stamp = nanoseconds(message.header.stamp) if self._stamped else time
            load = partial(self._decode, index, message)
            yield Frame(index, stamp, load, message.header.frame_id, time)

    def _decode(self, index: int, message: Any) -> Array:
        try:
            return decode_image(message)
        except InputError as error:
            raise InputError(f"frame {index} of {self._topic}: {error}") from error

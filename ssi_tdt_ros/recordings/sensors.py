"""What came with a bag's images, kept as the node keeps it."""

from typing import NamedTuple

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.locator import MAX_DEPTH_AGE, Locator
from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.recordings.frames import Frame


class Sensors(NamedTuple):
    locator: Locator
    transforms: Transforms | None = None
    max_depth_age: float = MAX_DEPTH_AGE

    def take(self, frame: Frame) -> None:
        for role, message in frame.companions:
            if role == "camera_info":
                self.locator.info = message
            elif role == "depth":
                self.locator.add_depth(message, frame.seconds)
            elif self.transforms is not None:
                self.transforms.add(message, role == "/tf_static")

    def depth(self, frame: Frame) -> Array | None:
        if not self.locator.has_depth:
            return None
        from ssi_tdt_ros.recordings.message_types import MESSAGES

        header, size = MESSAGES.header(frame.stamp, frame.frame_id), frame.picture.size
        return self.locator.depth_for(header, size, self.max_depth_age, frame.seconds)

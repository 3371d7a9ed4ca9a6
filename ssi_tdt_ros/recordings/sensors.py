"""What came with a bag's images, kept as the node keeps it."""

from dataclasses import dataclass, field, replace
from typing import Any

from ssi_tdt_ros.camera.egomotion import Egomotion
from ssi_tdt_ros.camera.locator import MAX_DEPTH_AGE, Locator
from ssi_tdt_ros.camera.transforms import Transforms
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.tracking.frame.picture import Picture


@dataclass
class Sensors:
    locator: Locator = field(default_factory=Locator)
    transforms: Transforms = field(default_factory=Transforms)
    max_depth_age: float = MAX_DEPTH_AGE
    camera_axes: str = "auto"
    scan: Any = None  # the newest

    def __post_init__(self) -> None:
        self._egomotion = Egomotion(self.transforms)

    def take(self, frame: Frame) -> None:
        for role, message in frame.companions:
            if role == "camera_info":
                self.locator.info = message
            elif role == "depth":
                self.locator.add_depth(message, frame.seconds)
            elif role == "scan":
                self.scan = message
            elif role == "odom":
                self._egomotion.add(message)
            else:
                self.transforms.add(message, role == "/tf_static")

    def picture(self, frame: Frame) -> Picture:
        """With its depth and the camera's move. Call it once for a frame."""
        locator, picture = self.locator, frame.picture
        if not (locator.has_depth or locator.info):
            return picture
        from ssi_tdt_ros.recordings.message_types import MESSAGES

        header, size = MESSAGES.header(frame.stamp, frame.frame_id), picture.size
        return replace(
            picture,
            depth=locator.depth_for(header, size, self.max_depth_age, frame.seconds),
            move=self._egomotion.move(header, size, locator.info, self.camera_axes),
        )

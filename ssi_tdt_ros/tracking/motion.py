"""Where the target should be now."""

import math

from ssi_tdt_ros.tracking.estimate import MIN_SIDE
from ssi_tdt_ros.tracking.pose import Pose

VELOCITY_RATE = 0.55  # a frame
COASTING_SECONDS = 0.4  # in which an unseen target's speed falls to 1/e
MAX_LEAD_SECONDS = 0.3
MAX_SIZE = 1.2  # of the frame


class Motion:
    """Constant velocity against the scene, on top of the camera's own shift."""

    def __init__(self, pose: Pose, frame: tuple[int, int]) -> None:
        self.pose = self.guess = self._carried = pose
        self._velocity = (0.0, 0.0)
        self._seconds = 1.0
        self._frame = frame

    def predict(self, shift: tuple[float, float], seconds: float) -> None:
        self._seconds, frame = seconds, self._frame
        self._carried = self.pose.at(self.pose.x + shift[0], self.pose.y + shift[1])
        lead = min(seconds, MAX_LEAD_SECONDS)
        x, y = (
            self._carried.x + lead * self._velocity[0],
            self._carried.y + lead * self._velocity[1],
        )
        self.guess = self.pose.at(min(max(x, 0.0), frame[0]), min(max(y, 0.0), frame[1]))

    def follow(self, pose: Pose) -> None:
        vx, vy = self._velocity
        # Cameras that deliver in bursts stamp two frames microseconds apart.
        seconds = max(self._seconds, 1 / 240)
        seen_x, seen_y = (pose.x - self._carried.x) / seconds, (pose.y - self._carried.y) / seconds
        self._velocity = vx + VELOCITY_RATE * (seen_x - vx), vy + VELOCITY_RATE * (seen_y - vy)
        self._place(pose)

    def jump(self, pose: Pose) -> None:
        self._velocity = (0.0, 0.0)
        self._place(pose)

    def coast(self, toward: Pose) -> None:
        """Takes a place but no size: a box must not grow or shrink on what is not the target."""
        fade = math.exp(-self._seconds / COASTING_SECONDS)
        self._velocity = fade * self._velocity[0], fade * self._velocity[1]
        self.pose = self.pose.at(toward.x, toward.y)

    def _place(self, pose: Pose) -> None:
        largest = MAX_SIZE * max(self._frame)
        w, h = (min(max(side, MIN_SIDE), largest) for side in (pose.w, pose.h))
        self.pose = Pose(pose.x, pose.y, float(w), float(h), pose.angle)

"""Whether to start a track, and on which of a detector's boxes."""

import math
from collections.abc import Sequence
from typing import Any

from ssi_tdt_ros.camera.detections import rows_of
from ssi_tdt_ros.camera.messages import NANOSECONDS, nanoseconds
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.options import HandoverOptions
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.pose import Pose

CLASSES_NAMED = 12
STOP_ARRIVES_WITHIN = 0.3  # seconds: it comes on another topic than the IDLE that it causes
NEAR, AHEAD = 1 / 3, 0.2  # of the image: a box's height, and its centre's distance from the middle
AS_NEAR = 0.8  # the ratio of two heights
SAME_PLACE = 0.5  # IoU
LONGEST_GAP = 1.1  # seconds between two sightings


class Handover:
    """Once it is disarmed, only `arm` lets it start the robot again."""

    def __init__(self, is_armed: bool) -> None:
        self.is_armed = is_armed
        self._idle_since, self._size = math.inf, (0, 0)
        self._standing = Standing()

    def arm(self) -> None:
        self.is_armed, self._standing = True, Standing()

    def disarm(self) -> None:
        self.is_armed = False

    def see_track(self, is_idle: bool, size: tuple[int, int], now: float) -> None:
        """LOST is not idle: the tracker still looks for this target, and a detector finds any."""
        self._idle_since, self._size = min(self._idle_since, now) if is_idle else math.inf, size

    def choose(self, message: Any, options: HandoverOptions, now: float) -> Box | None:
        """If none of the message's boxes is of the class, an error says what it holds."""
        if not self.is_armed or now - self._idle_since < STOP_ARRIVES_WITHIN:
            return None
        fitting, (width, height) = _fitting(message, options), self._size
        if options.pick == "standing":
            seconds = nanoseconds(message.header.stamp) / NANOSECONDS or now
            box, stood = self._standing.see([box for _, box in fitting], self._size, seconds)
            return box if stood >= options.stand_seconds else None

        def merit(each: tuple[float, Box]) -> float:
            score, (x, y, w, h) = each
            off_centre = math.hypot(2 * x + w - width, 2 * y + h - height)
            return {"best": score, "largest": w * h, "central": -off_centre}[options.pick]

        return max(fitting, key=merit)[1] if fitting else None


class Standing:
    """Whoever is near, straight ahead, and keeps their place. Of two such, neither."""

    def __init__(self) -> None:
        self._place: Pose | None = None
        self._began = self._seen = 0.0

    def see(
        self, boxes: Sequence[Box], size: tuple[int, int], seconds: float
    ) -> tuple[Box | None, float]:
        """Their box, and for how long they have stood."""
        ahead = [
            box
            for box in sorted(boxes, key=lambda box: -box.h)
            if box.h > NEAR * size[1] and abs(Pose.of(box).x / size[0] - 0.5) < AHEAD
        ]
        if not ahead:
            return None, 0.0
        if len(ahead) > 1 and ahead[1].h > AS_NEAR * ahead[0].h:
            self._place = None
            return None, 0.0
        pose, is_unbroken = Pose.of(ahead[0]), 0 <= seconds - self._seen < LONGEST_GAP
        if not (self._place and is_unbroken and pose.overlap(self._place) > SAME_PLACE):
            self._place, self._began = pose, seconds
        self._seen = seconds
        return ahead[0], seconds - self._began


def _fitting(message: Any, options: HandoverOptions) -> list[tuple[float, Box]]:
    """Scores and boxes."""
    fitting, best = [], dict[str, float]()
    for (*sides, _), each in zip(rows_of(message).tolist(), message.detections, strict=True):
        for hypothesis in (result.hypothesis for result in each.results):
            name, score = hypothesis.class_id, hypothesis.score
            best[name] = max(best.get(name, -math.inf), score)
            if name.casefold() == options.class_name.casefold() and score >= options.min_score:
                fitting.append((score, Box(*sides)))
    if fitting or not message.detections:
        return fitting
    seen = ", ".join(f"{name[:40]!r} ({best[name]:.2f})" for name in sorted(best)[:CLASSES_NAMED])
    raise InputError(
        f"no detection of class {options.class_name!r} scores {options.min_score:g}; "
        f"the detector sees {seen or 'boxes with no class'}"
    )

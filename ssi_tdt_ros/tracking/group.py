"""Several targets in one camera. They are one another's neighbours."""

from collections.abc import Sequence
from itertools import combinations

from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.tracker import Tracker

SAME_THING_ABOVE = 0.55  # IoU


def on_same_thing(a: Tracker, b: Tracker) -> bool:
    first, second = a.estimate, b.estimate
    if not (first.is_tracking and second.is_tracking):
        return False
    return Pose.of(first.box).overlap(Pose.of(second.box)) > SAME_THING_ABOVE


def update_together(
    trackers: Sequence[Tracker], picture: Picture, stamp: float
) -> dict[Tracker, Exception]:
    """The one picture lets them share the work on the camera's motion.

    Returns what any of them raised, which keeps the frame from none of the others.
    """
    failures: dict[Tracker, Exception] = {}
    held = {each: Pose.of(each.estimate.box) for each in trackers if each.estimate.is_tracking}
    for tracker in trackers:
        tracker.meet([pose for other, pose in held.items() if other is not tracker])
        try:
            tracker.update(picture, stamp)
        except Exception as error:
            failures[tracker] = error
    for a, b in combinations(trackers, 2):
        if on_same_thing(a, b):  # whoever held it keeps it; else whoever is surer
            min(b, a, key=lambda each: (each in held, each.estimate.confidence)).give_way()
    return failures

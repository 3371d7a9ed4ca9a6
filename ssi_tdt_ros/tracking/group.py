"""Several targets in one camera. They are one another's neighbours."""

from collections.abc import Sequence
from itertools import combinations

from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.management.fellows import SAME_THING_ABOVE
from ssi_tdt_ros.tracking.tracker import Tracker


def update_together(
    trackers: Sequence[Tracker], picture: Picture, stamp: float
) -> dict[Tracker, Exception]:
    """The one picture lets them share the work on the camera's motion.

    Returns what any of them raised, which keeps the frame from none of the others.
    """
    failures: dict[Tracker, Exception] = {}
    fellows = [tracker.as_fellow() for tracker in trackers]
    for index, tracker in enumerate(trackers):
        tracker.meet([each for at, each in enumerate(fellows) if each and at != index])
        try:
            tracker.update(picture, stamp)
        except Exception as error:
            failures[tracker] = error
    held = [(fellow, each) for each in trackers if (fellow := each.as_fellow())]
    for (a, first), (b, second) in combinations(held, 2):
        if a.pose.overlap(b.pose) > SAME_THING_ABOVE:
            (second if b.claim <= a.claim else first).give_way()
    return failures

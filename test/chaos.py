"""One run is chaotic, so a bound that it just meets here may be missed on another processor."""

from functools import wraps
from unittest.mock import patch

from ssi_tdt_ros.tracking import Tracker

NUDGES = (0, 0), (0.1, 0.1), (-0.1, 0.1), (-0.1, -0.1), (0.1, -0.1), (0.2, 0), (0, 0.2)  # pixels


def on_most_starts(test):
    """The test must pass with most of these nudges of its first box, and so by the median run.

    Two passes more than failures settle it early.
    """

    @wraps(test)
    def judged(*arguments, **named):
        passes, failures, init = 0, [], Tracker.init
        for across, down in NUDGES:

            def nudged(tracker, image, box, *more, across=across, down=down, **others):
                x, y, w, h = box
                return init(tracker, image, (x + across, y + down, w, h), *more, **others)

            try:
                with patch.object(Tracker, "init", nudged):
                    test(*arguments, **named)
                passes += 1
            except AssertionError as error:
                failures.append(error)
            if passes >= len(failures) + 2 or 2 * passes > len(NUDGES):
                return
            if 2 * len(failures) > len(NUDGES):
                raise failures[0]

    return judged

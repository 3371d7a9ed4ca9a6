"""Whom the hand-over starts on, and when."""

import pytest

from ssi_tdt_ros.recordings.message_types import DETECTIONS, MESSAGES, blank
from ssi_tdt_ros.runtime.handover import Handover
from ssi_tdt_ros.runtime.options import HandoverOptions
from ssi_tdt_ros.tracking import Box

AHEAD = Box(270, 100, 100, 300)


def first_choice(boxes_at, handover=None, pick="standing"):
    """The seconds until one is chosen, and its box. The tracker is IDLE from the start."""
    handover = handover or Handover(is_armed=True)
    for tenth in range(0, 80, 2):
        message, now = blank(DETECTIONS), tenth / 10
        message.header = MESSAGES.header((1000 + tenth) * 10**8, "camera")
        message.detections = [MESSAGES.detection(box, 0.9, "person") for box in boxes_at(now)]
        handover.see_track(True, (640, 480), now)
        if box := handover.choose(message, HandoverOptions(pick=pick), now):
            return now, box
    return None


def test_whoever_stands_before_the_robot_is_chosen_after_two_seconds():
    others = Box(10, 50, 130, 400), Box(300, 150, 30, 90)
    seconds, box = first_choice(lambda now: [*others, AHEAD] if now >= 1 and now != 2 else others)
    assert (seconds, box) == (pytest.approx(3.1, abs=0.11), AHEAD)


@pytest.mark.parametrize(
    "boxes_at",
    [
        lambda now: [AHEAD._replace(x=100 + 50 * now)],
        lambda now: [AHEAD._replace(x=20)],
        lambda now: [AHEAD._replace(w=40, h=120)],
        lambda now: [AHEAD._replace(x=200), AHEAD._replace(x=330)],
        lambda now: [AHEAD] * (now % 3 < 1.3),
    ],
    ids=["walks by", "aside", "far", "two", "comes and goes"],
)
def test_nobody_else_is(boxes_at):
    assert first_choice(boxes_at) is None


def test_it_waits_for_a_stop_that_may_be_on_its_way_and_stays_disarmed_until_it_is_armed():
    handover = Handover(is_armed=True)
    assert first_choice(lambda _: [AHEAD], handover, "best") == (0.4, AHEAD)
    handover.disarm()
    assert first_choice(lambda _: [AHEAD], handover, "best") is None
    handover.arm()
    assert first_choice(lambda _: [AHEAD], handover, "best")

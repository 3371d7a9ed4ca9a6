from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from helpers import clip, stamp_of
from ssi_tdt_ros.evaluation.track_report import TrackReport
from ssi_tdt_ros.evaluation.verdict import suspicions
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.scenes.clips import CLIPS, Clip
from ssi_tdt_ros.scenes.walkers import leaves_and_a_stranger_comes
from ssi_tdt_ros.tracking import Box, Estimate, Settings, State
from ssi_tdt_ros.tracking.frame.picture import Picture


class Film:
    def __init__(self, images, fps=30):
        self._images, self.seconds = images, np.arange(len(images)) / fps

    def __getitem__(self, row):
        return Picture.of(self._images[row])


def run_on(boxes, doubted=()):
    lost = Estimate(Box(0, 0, 10, 10), 0.0, State.LOST)
    return [
        Estimate(box, 0.6 if row in doubted else 1.0, State.TRACKING) if box else lost
        for row, box in enumerate(boxes)
    ]


@pytest.mark.parametrize("name", ["walk", "occlusion", "crossing", "leaving"])
def test_a_right_run_is_not_flagged(name):
    images, labels = clip(name)
    assert suspicions(Film(images), run_on(labels), Settings()) == []


def test_a_switch_to_a_look_alike_is_named_from_where_it_happened():
    images, targets, others = zip(*CLIPS["crossing"].people(), strict=True)
    run = run_on(targets[:60] + others[60:], doubted=range(56, 64))
    (found,) = suspicions(Film(images), run, Settings())
    assert found.before < 56 <= found.first < 70
    assert found.last == len(images) - 1


def test_a_stranger_after_the_target_has_left_is_found_by_tracking_backwards():
    story = leaves_and_a_stranger_comes(0)
    images, _, targets = zip(*story.shots(), strict=True)
    strangers = [each.target for each in replace(story, walkers=story.walkers[::-1]).shots()]
    boxes = [*targets[:-50], *strangers[-50:]]
    (found,) = suspicions(Film(images), run_on(boxes), Settings())
    assert (found.before < 70, found.first >= len(boxes) - 50) == (True, True)
    assert "backwards" in found.reason


def test_the_report_opens_with_the_verdict_and_its_pictures():
    images, targets, others = zip(*CLIPS["crossing"].people(), strict=True)
    with closing(TrackReport(Settings())) as report:
        for row, estimate in enumerate(run_on(targets[:60] + others[60:], doubted=range(56, 64))):
            frame = Frame(row, stamp_of(row), partial(np.copy, images[row]))
            frame.seconds = row / 30
            report.add(frame, frame.picture, estimate)
        top = report.html("title", {}).partition("The run")[0]
    assert "probably wrong in 1 stretch" in top
    assert " to 119 (" in top
    assert top.count("data:image/jpeg") == 3


def test_a_box_that_stays_behind_on_the_scenery_is_flagged():
    standing = Clip(120, ((0, 90, 140, 80),))
    walking = replace(standing, target=((0, 90, 140, 80), (120, 400, 140, 80)))
    images, places = [each[0] for each in walking.frames()], [each[1] for each in standing.frames()]
    places = [box._replace(y=places[0].y) for box in places]
    (found,) = suspicions(Film(images, 15), run_on(places), Settings())
    assert found.first < 45 and found.last > 110
    assert "elsewhere" in found.reason


@pytest.mark.parametrize(("detected", "expected"), [(40, [89]), (0, []), (90, [])])
def test_a_detector_bears_witness_only_to_a_target_that_it_has_seen(detected, expected):
    (image,), (box,) = clip("walk", 1)
    elsewhere = Box(400, 10, 30, 60)
    rows = {row: np.array([[*(box if row < detected else elsewhere), 1.0]]) for row in range(90)}
    found = suspicions(Film([image] * 90, 10), run_on([box] * 90), Settings(), rows)
    assert [each.last for each in found] == expected
    assert all(40 <= each.first < 55 and "undetected" in each.reason for each in found)


@pytest.mark.parametrize("length", [1, 2, 20])
def test_a_run_that_is_lost_at_once_has_nothing_to_flag(length):
    images, labels = clip()
    run = run_on([labels[0], *[None] * (length - 1)])
    assert suspicions(Film(images[:length]), run, Settings()) == []

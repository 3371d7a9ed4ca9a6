from functools import cache

import numpy as np
import pytest

from helpers import clip, iou, make_run, track
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.scenes.clips import CLIPS
from ssi_tdt_ros.scenes.detector import detect
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste
from ssi_tdt_ros.tracking import Box, Reason, State, Tracker

IMAGES, LABELS = clip("walk")


@cache
def people(name):
    return tuple(zip(*CLIPS[name].people(), strict=True))


def run(images, labels, rows_of, every=3, late=3, first=None):
    tracker = Tracker()
    estimates = [tracker.init(images[0], first or labels[0], 0.0)]
    for index in range(1, len(images)):
        seen = index - late
        if seen >= 0 and seen % every == 0 and (rows := rows_of(seen)) is not None:
            tracker.offer(rows, seen / 30)
        estimates.append(tracker.update(images[index], index / 30))
    return make_run(estimates, labels)


def exact(index):
    return [[*LABELS[index], 0.9]]


@pytest.mark.parametrize(("every", "late"), [(1, 0), (3, 3), (15, 15), (10, 30)])
@pytest.mark.parametrize("name", ["crossing", "occlusion"])
def test_a_noisy_duplicating_detector_of_any_speed_keeps_the_target(name, every, late):
    (images, labels, others), rng = people(name), np.random.default_rng(0)
    result = run(images, labels, lambda i: detect([labels[i], others[i]] * 2, rng), every, late)
    assert result.tracking[-10:].all()
    assert result.overlaps[-10:].min() > 0.6
    assert scores([result])["misled"] <= 0.02


@pytest.mark.parametrize("late", [0, 15])
def test_detections_fit_a_loose_box(late):
    x, y, w, h = LABELS[0]
    loose = Box(x - 0.15 * w, y - 0.1 * h, 1.3 * w, 1.25 * h)
    without = run(IMAGES, LABELS, lambda _: None, first=loose).overlaps[-15:].mean()
    assert run(IMAGES, LABELS, exact, late=late, first=loose).overlaps[-15:].mean() > without + 0.1


@pytest.mark.parametrize("others", [0, 1, 20])
def test_a_target_that_is_never_detected_tracks_as_without_a_detector(others):
    def rows(index):
        x, y, w, h = LABELS[index]
        carrier = [x - w, y - h / 2, 3 * w, 2.2 * h, 0.9]
        return [carrier, *([20 * i, 5, 15, 30, 0.8] for i in range(19))][:others]

    result, alone = run(IMAGES, LABELS, rows), track(IMAGES, LABELS)
    np.testing.assert_array_equal(result.boxes, alone.boxes)
    np.testing.assert_array_equal(result.confidence, alone.confidence)


def test_a_detector_that_stops_casts_no_doubt_but_one_that_sees_nothing_does():
    stopped = run(IMAGES, LABELS, lambda i: exact(i) if i < 40 else None)
    blind = run(IMAGES, LABELS, lambda i: exact(i) if i < 40 else [])
    assert stopped.tracking.all()
    assert blind.confidence[-15:].mean() < stopped.confidence[-15:].mean() - 0.05


def test_a_box_is_not_left_on_a_picture_of_the_target_that_has_walked_off():
    scenery, start = backdrop(0, 480, 270), Box(100, 90, 36, 90)
    paste(scenery, figure(0), start)
    labels = [start._replace(x=100 + 3 * max(index - 30, 0)) for index in range(90)]
    # The detector follows someone whom the image does not show: the box holds a mere likeness.
    result = run([scenery] * 90, labels, lambda i: [[*labels[i], 0.9]])
    assert result.tracking[:30].all()
    assert not result.tracking[70:].any()
    assert result.results[result.tracking.argmin()].estimate.reason is Reason.UNDETECTED


@pytest.mark.parametrize(("names", "found"), [("target", True), ("stranger", False)])
def test_a_lost_target_is_found_anywhere_at_once_and_a_stranger_is_not(names, found):
    scenery, places = backdrop(0, 2400, 1400), {"first": Box(100, 100, 24, 60)}
    places |= {"target": Box(2200, 1200, 24, 60), "stranger": Box(2200, 700, 24, 60)}
    first, later = scenery.copy(), scenery.copy()
    paste(first, figure(0), places["first"])
    paste(later, figure(0), places["target"])
    paste(later, figure(1), places["stranger"])
    tracker = Tracker()
    tracker.init(first, places["first"], 0.0)
    for index in range(1, 30):
        if index == 10:
            tracker.search()
        estimate = tracker.update(first if index < 10 else later, index / 10)
        if index < 10 or index > 24:
            tracker.offer([[*places["first" if index < 10 else names], 1]], (index - 1) / 10)
    assert (estimate.state == State.TRACKING) == found
    assert (iou(estimate.box, places["target"]) > 0.6) == found


def test_detections_may_come_before_their_frame():
    def boxes(is_early):
        tracker = Tracker()
        tracker.init(IMAGES[0], LABELS[0], 0.0)
        for index in range(1, 30):
            if is_early:
                tracker.offer(exact(index), index / 30)
            box = tracker.update(IMAGES[index], index / 30).box
            if not is_early:
                tracker.offer(exact(index), index / 30)
        return box, tracker.update(IMAGES[30], 1.0).box

    assert boxes(True)[1] == boxes(False)[1] != tuple(track(IMAGES[:31], LABELS[:31]).boxes[-1])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.ones((1001, 5)), "limit of 1000"),
        ([[1, 2, 3, 4]], "shape"),
        ([1, 2, 3, 4, 5], "shape"),
        (None, "shape"),
        ([[1, 2, 3, 4, 5], [1, 2]], "five numbers"),
        ([[1, 2, -3, 4, 1]], "positive size"),
        ([[np.nan, 2, 3, 4, 1]], "finite"),
        ([[1e30, 2, 3, 4, 1]], "finite"),
    ],
)
def test_bad_rows_are_refused_and_the_track_goes_on(rows, cause):
    tracker = Tracker()
    tracker.init(IMAGES[0], LABELS[0], 0.0)
    with pytest.raises(InputError, match=cause):
        tracker.offer(rows, 0.0)
    tracker.offer(np.random.default_rng(0).uniform(1, 400, (1000, 5)), 0.0)
    tracker.offer(exact(0), -50.0)
    assert iou(tracker.update(IMAGES[1], 1 / 30).box, LABELS[1]) > 0.8

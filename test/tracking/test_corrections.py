from dataclasses import replace

import numpy as np
import pytest

from chaos import on_most_starts
from helpers import MODELS, PRESETS, clip, iou, make_run
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.scenes.clips import CLIPS
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste
from ssi_tdt_ros.tracking import Box, Reason, Settings, State, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.history import Past

IMAGES, LABELS = clip("walk")


def run(images, labels, corrections, first=None, settings=None):
    """`corrections` maps the frame after which one is made to its box and its own frame."""
    tracker = Tracker(settings)
    estimates = [tracker.init(images[0], first or labels[0], 0.0)]
    for index in range(1, len(images)):
        estimates.append(tracker.update(images[index], index / 30))
        if index in corrections:
            box, frame = corrections[index]
            tracker.correct(box, None if frame is None else frame / 30)
    return make_run(estimates, labels)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("frame", [None, 30, 20])
@on_most_starts
def test_a_loose_box_is_put_right_and_stays_so(frame, preset):
    x, y, w, h = LABELS[0]
    loose = Box(x - 0.3 * w, y - 0.1 * h, 1.5 * w, 1.25 * h)
    result = run(
        IMAGES, LABELS, {30: (LABELS[frame or 30], frame)}, loose, Settings(preset, models=MODELS)
    )
    assert result.tracking.all()
    assert result.overlaps[25:30].mean() < 0.65
    assert result.overlaps[31:60].mean() > 0.75


@pytest.mark.parametrize("frame", [None, 35, 5])
def test_a_track_on_the_wrong_thing_is_put_on_the_target(frame):
    result = run(IMAGES, LABELS, {40: (LABELS[frame or 40], frame)}, Box(380, 30, 40, 90))
    on_target = result.overlaps > 0.6
    assert (on_target | ~result.tracking)[41:].all()  # never TRACKING a box of the past
    assert (on_target & result.tracking)[48:].all()


@pytest.mark.parametrize("at", range(52, 80, 4))
def test_a_correction_as_the_target_goes_behind_something_does_no_harm(at):
    images, labels = clip("occlusion")
    true = [label for _, label in replace(CLIPS["occlusion"], pillar_x=None).frames()]
    result = run(images, labels, {at: (true[at], None)})
    assert result.tracking[-30:].all()
    assert result.overlaps[-30:].min() > 0.6
    assert scores([result])["misled"] <= 0.02


@pytest.mark.parametrize("after", [3, 60])
def test_a_new_look_is_taken_up_and_the_old_one_kept(after):
    scenery, images, labels = backdrop(0, 480, 270), [], []
    for index in range(190):
        labels.append(Box(60 + 1.8 * index, 90, 36, 90))
        image = scenery.copy()
        if not 18 <= index < 30:  # a look that changes in plain view may be followed unaided
            paste(image, figure(5 if 30 <= index < 140 else 0), labels[-1])
        images.append(image)
    assert not run(images[:130], labels[:130], {}).tracking[-1]
    result = run(images, labels, {30 + after: (labels[30 + after], None)})
    assert (result.tracking & (result.overlaps > 0.6))[100:140].all()
    assert result.overlaps[-10:].min() > 0.6


def test_corrections_while_the_target_stays_behind_a_pillar_teach_it_nothing():
    waiting = ((0, 80, 140, 90), (55, 250, 140, 90), (145, 250, 140, 90), (200, 420, 140, 90))
    scene = replace(CLIPS["occlusion"], length=200, target=waiting)
    images, labels = zip(*scene.frames(), strict=True)
    true = [label for _, label in replace(scene, pillar_x=None).frames()]
    result = run(images, labels, {at: (true[at], None) for at in (65, 125)})
    assert not result.tracking[60:145].any()
    assert result.results[126].estimate.reason is Reason.UNCONFIRMED_CORRECTION
    assert (result.tracking & (result.overlaps > 0.6))[-20:].all()


@pytest.mark.parametrize("has_detector", [False, True])
def test_a_correction_onto_a_companion_is_obeyed(has_detector):
    scenery, tracker = backdrop(0, 480, 270), Tracker()
    for index in range(100):
        image, first = scenery.copy(), Box(60 + 2 * index, 90, 36, 90)
        paste(image, figure(0), first)
        paste(image, figure(3), companion := first._replace(x=first.x + 42))
        estimate = tracker.update(image) if index else tracker.init(image, first)
        if has_detector:
            tracker.offer([[*first, 1], [*companion, 1]])
        if index == 40:
            tracker.correct(companion)
        elif index > 40:
            assert (estimate.state, iou(estimate.box, companion) > 0.6) == (State.TRACKING, True)


def test_refusals_name_the_cause_and_change_nothing():
    tracker, other = Tracker(), Tracker()
    with pytest.raises(InputError, match="call init or recall first"):
        tracker.correct(LABELS[0])
    for each in (tracker, other):
        each.init(IMAGES[0], LABELS[0], 100.0)
        each.update(IMAGES[1], 100.04)
    for box, stamp, cause in (
        ((900, 0, 9, 9), None, "outside"),
        ((900, 0, 9, 9), 100.0, "outside"),
        (None, None, "four numbers"),
        (LABELS[0], 50.0, "too old"),
        (LABELS[0], 150.0, "too new"),
        (LABELS[0], np.nan, "not finite"),
    ):
        with pytest.raises(InputError, match=cause):
            tracker.correct(box, stamp)
    estimate = tracker.update(IMAGES[2], 100.08)
    assert (estimate, estimate.state) == (other.update(IMAGES[2], 100.08), State.TRACKING)


def test_catching_up_takes_numpys_numbers_as_stamps():
    tracker = Tracker()
    tracker.init(IMAGES[0], LABELS[0], 0.0)
    stamps = np.arange(1, 9) / 30
    tracker.catch_up(map(Past.of, stamps, map(Picture.of, IMAGES[1:])))
    assert iou(tracker.update(IMAGES[9], 0.3).box, LABELS[9]) > 0.7

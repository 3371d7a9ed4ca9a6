"""The preset's logic, on stand-ins for its networks; and the real ones, if they are at hand."""

import cv2
import numpy as np
import pytest

from helpers import MODELS, clip, iou, track
from people import (
    BLUE,
    GREEN,
    RED,
    Networks,
    box_at,
    following_red,
    on_real_people,
    operator,
    person_tracker,
    scene,
    show,
    strangers,
)
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking import Box, Reason, Settings, State, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.group import update_together


def test_a_return_with_another_side_showing_is_taken_up_and_no_stranger_is():
    tracker = following_red()
    assert show(tracker, 30)[-1].state == State.LOST
    assert not any(each.is_tracking for each in show(tracker, 60, (BLUE, 70), (GREEN, 250)))
    back = show(tracker, 40, (BLUE, 70), (RED, 280, 5))
    assert all(each.is_tracking for each in back[15:])
    assert iou(back[-1].box, box_at(319)) > 0.7


def test_a_stranger_in_the_targets_place_and_stripes_is_let_go():
    after = show(following_red(), 45, (BLUE, 70))
    assert not any(each.is_tracking for each in after[15:])


def test_a_box_keeps_the_users_framing_and_not_the_detectors():
    tracker = person_tracker()
    tracker.init(scene((RED, 40)), (42, 90, 40, 80))
    assert tracker.knows_person
    assert iou(show(tracker, 150, (RED, 40))[-1].box, (191, 90, 40, 80)) > 0.75


def test_a_box_on_no_person_is_tracked_exactly_as_by_default_and_it_says_so():
    (images, labels), notes, networks = clip("crossing"), [], Networks()
    networks.is_blind = True
    tracker = person_tracker(networks, notes.append)
    estimates = [tracker.init(images[0], labels[0]), *map(tracker.update, images[1:])]
    assert estimates == [each.estimate for each in track(images, labels).results]
    assert (tracker.knows_person, len(notes), "no person" in notes[0]) == (False, 1, True)


def test_one_whom_the_detector_sees_only_later_is_known_from_then_on():
    networks = Networks()
    networks.is_blind, tracker = True, person_tracker(networks)
    tracker.init(scene((RED, 40)), box_at(40))
    networks.is_blind = False
    show(tracker, 60, (RED, 40))
    assert tracker.knows_person


def test_one_in_clear_view_is_held_when_the_detector_stops_seeing_them():
    tracker = following_red(networks := Networks())
    networks.is_blind = True
    assert all(each.is_tracking for each in show(tracker, 150, (RED, 70)))


def test_the_detector_runs_a_few_times_a_second_and_rests_beside_the_robots_own():
    tracker = following_red(networks := Networks())
    assert 4 <= networks.calls["detect"] <= 8
    for n in range(90):
        if n == 30:
            networks.calls.clear()
        assert tracker.update(scene((RED, 70 + n))).is_tracking
        tracker.offer([(*box_at(70 + n), 0.9)])
    assert (networks.calls["detect"], networks.calls["embed"] > 5) == (0, True)


def test_several_targets_share_the_networks():
    networks, places = Networks(), ((RED, 20), (GREEN, 140), (BLUE, 260))
    trackers = [person_tracker(networks) for _ in places]
    for n in range(63):
        picture = Picture.of(scene(*((colour, x + n) for colour, x in places)))
        if n < 3:  # out of step with each other
            trackers[n].init(picture, box_at(places[n][1] + n), n / 30)
            networks.calls.clear()
        assert not update_together(trackers[:n], picture, n / 30)
    assert all(each.estimate.is_tracking for each in trackers)
    assert networks.calls["detect"] <= 12
    assert networks.calls["embed"] <= 3 * networks.calls["detect"]


def test_a_correction_onto_someone_else_makes_them_the_person():
    tracker = following_red()
    tracker.correct(box_at(229))
    after = show(tracker, 45, (RED, 70), (GREEN, 230))
    assert all(each.is_tracking for each in after)
    assert iou(after[-1].box, box_at(274)) > 0.7


@pytest.mark.parametrize("preset", ["person", "default"])
def test_with_confirm_a_return_waits_for_a_yes(preset):
    tracker = (
        person_tracker(resume="confirm")
        if preset == "person"
        else Tracker(Settings(resume="confirm"))
    )
    tracker.init(scene((RED, 40)), box_at(40))
    show(tracker, 30, (RED, 40))
    show(tracker, 30)
    with pytest.raises(InputError, match="no return is on offer"):
        tracker.confirm()
    waiting = show(tracker, 60, (RED, 90))
    assert {each.state for each in waiting} == {State.LOST}
    assert {each.reason for each in waiting[30:]} == {Reason.OFFERED}
    assert iou(tracker.confirm().box, box_at(149)) > 0.6
    assert all(each.is_tracking for each in show(tracker, 20, (RED, 150)))


def test_an_offer_ends_when_its_person_has_gone():
    tracker = following_red(resume="confirm")
    show(tracker, 30)
    assert show(tracker, 30, (RED, 90))[-1].reason is Reason.OFFERED
    assert show(tracker, 30, (BLUE, 120))[-1].reason is not Reason.OFFERED


def zoomed(last_zoom):
    """The operator, as if they came nearer or walked off, and then kept that distance."""
    zooms, images, labels = last_zoom ** np.linspace(0, 1.5, 120).clip(max=1), [], []
    for image, (x, y, w, h), zoom in zip(*operator(120), zooms, strict=True):
        matrix = cv2.getRotationMatrix2D((x + w / 2, y + 0.6 * h), 0, zoom)
        images.append(cv2.warpAffine(image, matrix, (640, 480), borderValue=(90, 90, 90)))
        labels.append(Box(*matrix @ (x, y, 1), zoom * w, zoom * h))
    return images, labels


@on_real_people
@pytest.mark.parametrize("zoom", [0.17, 7])
def test_the_real_networks_hold_one_who_is_too_small_or_too_near_for_them(zoom):
    run = track(*zoomed(zoom), Settings(preset="person", models=MODELS))
    assert (run.tracking & (run.overlaps > 0.2)).mean() > 0.9


@on_real_people
def test_the_real_networks_take_up_the_target_and_no_stranger():
    images, labels = operator(130)
    images[30:100], labels[30:100] = strangers(70), [None] * 70
    run = track(images, labels, Settings(preset="person", models=MODELS))
    assert not run.tracking[30:100].any()
    assert np.all(run.tracking[-15:] & (run.overlaps[-15:] > 0.5))

"""Scenes in which a tracker that trusts its own score follows the wrong thing."""

import cv2
import numpy as np
import pytest

from helpers import clip, iou, track
from ssi_tdt_ros.scenes.covers import SIDES, faded, slid_over
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, pillar, with_noise
from ssi_tdt_ros.tracking import Box, Reason, State, Tracker
from ssi_tdt_ros.tracking.appearance.model import Appearance


def standing(seed):
    image, box = backdrop(seed, 320, 240), Box(140, 70, 40, 100)
    paste(image, figure(seed), box)
    return image, box


def assert_lets_go_and_finds_again(image, box, frames):
    tracker = Tracker()
    tracker.init(next(frames)[0], box)
    answers = [(tracker.update(frame), gone) for frame, gone in frames]
    assert answers[20][0].state == State.TRACKING
    assert all(
        each.state != State.TRACKING and each.confidence < 0.5 for each, gone in answers if gone
    )
    back = [tracker.update(image) for _ in range(15)][-1]
    assert (back.state, iou(back.box, box) > 0.7) == (State.TRACKING, True)


@pytest.mark.parametrize("seconds", [2, 5, 10])
@pytest.mark.parametrize("seed", range(4))
def test_a_board_that_slides_over_a_standing_target(seed, seconds):
    image, box = standing(seed)
    texture = backdrop(seed + 50, 400, 400) if seed % 2 else pillar(seed)[..., :3]
    assert_lets_go_and_finds_again(image, box, slid_over(image, box, texture, SIDES[seed], seconds))


@pytest.mark.parametrize("seconds", [2, 5, 10])
def test_a_scene_that_fades_to_one_without_the_target(seconds):
    image, box = standing(seconds)
    assert_lets_go_and_finds_again(image, box, faded(image, backdrop(99, 320, 240), seconds))


def test_a_standing_target_is_kept_while_the_light_changes_slowly():
    image, box = standing(0)
    lit = [cv2.convertScaleAbs(image, alpha=1 - i / 700) for i in range(300)]
    assert track(lit, [box] * 300).tracking.all()


def test_a_target_that_rests_and_then_rolls_away_is_kept():
    rng, scenery = np.random.default_rng(0), backdrop(0, 400, 200)
    pattern = cv2.resize(rng.integers(0, 256, (4, 8), np.uint8), (120, 60), interpolation=2)
    images, labels = [], []
    for index in range(120):
        rolled = 2 * max(index - 45, 0)
        ball = np.full((60, 60, 4), (40, 0, 220, 0), np.uint8)
        ball[..., 1] = np.roll(pattern, rolled, axis=1)[:, :60]
        ball[..., 3] = cv2.circle(np.zeros((60, 60), np.uint8), (30, 30), 29, 255, cv2.FILLED)
        labels.append(Box(60 + rolled, 70, 60, 60))
        paste(image := scenery.copy(), ball, labels[-1])
        images.append(with_noise(image, rng))
    run = track(images, labels)
    assert run.tracking.all()
    assert run.overlaps.min() > 0.3


@pytest.mark.parametrize("seed", range(3))
def test_the_background_in_a_loose_box_does_not_hold_it(seed):
    rng = np.random.default_rng(seed)
    scenery = cv2.resize(rng.integers(40, 220, (40, 60, 3), np.uint8), (360, 240), interpolation=2)
    images, labels = [], []
    for index in range(80):
        image, x = scenery.copy(), 60 + 2 * index
        paste(image, figure(seed), Box(x, 80, 26, 80))
        images.append(with_noise(image, rng))
        labels.append(Box(x - 24, 72, 74, 96))
    run = track(images, labels)
    assert run.tracking[-1]
    assert run.centre_errors[-1] < 15


def test_the_confidence_is_high_in_clear_view():
    assert np.median(track(*clip("walk")).confidence) > 0.95


def test_a_minute_beside_a_stranger_does_not_make_them_the_target():
    """A filter that learnt them would come to score them well."""
    (image, box), stranger = standing(0), backdrop(0, 320, 240)
    paste(stranger, figure(500), box)
    rng, tracker = np.random.default_rng(0), Tracker()
    tracker.init(image, box, 0.0)
    for stamp in np.arange(0.2, 2, 0.2):
        tracker.update(with_noise(image, rng), stamp)
    for stamp in np.arange(2, 3, 0.2):
        tracker.update(backdrop(0, 320, 240), stamp)
    later = [tracker.update(with_noise(stranger, rng), stamp) for stamp in np.arange(3, 63, 0.2)]
    assert not any(each.is_tracking for each in later)
    assert later[-1].confidence < 0.1


def looks_of(name, monkeypatch):
    """For each frame: whether its last look at the prediction was narrow, and the estimate."""
    (images, labels), tracker, narrow, look = clip(name), Tracker(), [], Appearance.look

    def noted(appearance, picture, proposal, cues):
        narrow.extend([cues.is_local] * (cues.figure is not None))
        return look(appearance, picture, proposal, cues)

    monkeypatch.setattr(Appearance, "look", noted)
    tracker.init(images[0], labels[0])
    for image in images[1:]:
        estimate = tracker.update(image)
        yield narrow[-1], estimate


def test_a_plain_target_gets_narrow_windows_between_wide_ones(monkeypatch):
    story = "".join("n" if is_narrow else "W" for is_narrow, _ in looks_of("walk", monkeypatch))
    assert story.count("n") > len(story) / 3
    assert "nnn" not in story


def test_a_hidden_target_gets_no_narrow_window(monkeypatch):
    looks = list(looks_of("occlusion", monkeypatch))
    assert {is_narrow for is_narrow, estimate in looks if not estimate.is_tracking} == {False}


@pytest.mark.parametrize(
    ("name", "reason"),
    [("occlusion", Reason.COVERED), ("leaving", Reason.LEFT_VIEW), ("covered", Reason.NEW_VIEW)],
)
def test_the_estimate_says_why_the_tracking_ended(name, reason):
    reasons = []
    for seed in range(3):
        run = track(*clip(name, 75, seed))
        reasons.append(run.results[run.tracking.argmin()].estimate.reason)
    assert reasons.count(reason) >= 2, reasons

"""Scenes in which a tracker that trusts its own score follows the wrong thing."""

import cv2
import numpy as np
import pytest

from helpers import clip, iou, track
from ssi_tdt_ros.scenes.covers import SIDES, faded, slid_over
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, pillar, with_noise
from ssi_tdt_ros.tracking import Box, Settings, State, Tracker
from ssi_tdt_ros.tracking.candidates.candidate import Candidate
from ssi_tdt_ros.tracking.management.modes import Mode
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pipeline import Pipeline
from ssi_tdt_ros.tracking.pose import Pose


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


def started(name, sources=(), variant="ssi-tdt"):
    images, labels = clip(name)
    return Pipeline(images[0], labels[0], Settings(variant=variant), Parameters(), sources)


@pytest.mark.parametrize(("variant", "knows"), [("ssi-tdt", True), ("tdt", False)])
def test_a_neighbour_is_known_when_it_touches_the_target(variant, knows):
    pipeline, touched = started("crossing", variant=variant), False
    for image in clip("crossing")[0][1:]:
        pipeline.update(image, 1 / 30)
        touched |= pipeline.manager.mode in (Mode.CONTACT, Mode.OCCLUDED)
    assert touched == knows


class Tip:
    """A source that names one place, some frames late."""

    def __init__(self, box, seen, late):
        self._candidate, self._due = Candidate(Pose.of(box), "tip", seen, 0.5), seen + late

    def propose(self, situation):
        return [self._candidate] if abs(situation.stamp - self._due) < 0.01 else []


@pytest.mark.parametrize(("names", "found"), [("target", True), ("stranger", False)])
def test_a_late_outside_candidate_is_followed_only_if_it_is_the_target(names, found):
    scenery, places = backdrop(0, 2400, 1400), {"first": Box(100, 100, 24, 60)}
    places |= {"target": Box(2200, 1200, 24, 60), "stranger": Box(2200, 700, 24, 60)}
    first, later = scenery.copy(), scenery.copy()
    paste(first, figure(0), places["first"])
    paste(later, figure(0), places["target"])
    paste(later, figure(1), places["stranger"])
    tip = Tip(places[names], seen=2.0, late=0.3)
    pipeline = Pipeline(first, places["first"], Settings(), Parameters(), [tip])
    for index in range(1, 30):
        if index == 10:
            pipeline.let_go()
        pipeline.update(first if index < 10 else later, 0.1)
    estimate = pipeline.estimate
    assert (estimate.state == State.TRACKING) == found
    assert (iou(estimate.box, places["target"]) > 0.6) == found

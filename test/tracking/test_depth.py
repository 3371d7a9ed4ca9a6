import numpy as np
import pytest

from helpers import MODELS, PRESETS, clip, iou
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, pillar, with_noise
from ssi_tdt_ros.tracking import Box, Settings, State, Tracker

BOX = Box(400, 140, 80, 200)


def depth_of(depth):
    return Tracker().init(backdrop(0, 640, 480), BOX, depth=depth).depth


def metres():
    """A target that fills a third of its box, with noise, holes and a twig in front."""
    rng = np.random.default_rng(0)
    depth = np.full((480, 640), 7.0, np.float32)
    depth[140:340, 427:453] = rng.normal(3, 0.02, (200, 26))
    depth[230:240] = 1.0
    depth[rng.random(depth.shape) < 0.3] = np.nan
    return depth


def test_depth_is_that_of_the_nearest_large_surface_in_any_form():
    millimetres = np.nan_to_num(1000 * metres()).astype(np.uint16)
    for depth in (metres(), metres().astype(float), metres()[::2, ::2], millimetres):
        assert depth_of(depth) == pytest.approx(3, abs=0.02)


@pytest.mark.parametrize(
    "value", [np.uint16(0), np.uint16(65535), *np.float32([0, -2, np.inf, -np.inf, np.nan, 3e38])]
)
def test_impossible_readings_give_none_and_so_does_a_hole_with_ground_around_it(value):
    depth = np.full((480, 640), 7000 if value.dtype == np.uint16 else 7, value.dtype)
    depth[140:340, 425:455] = value
    assert depth_of(depth) is None
    assert depth_of(np.full_like(depth, value)) is None


def test_depth_of_the_wrong_kind_is_refused_and_the_track_goes_on():
    (first, second), labels = clip("walk", 2)
    tracker = Tracker()
    tracker.init(first, labels[0])
    for depth, cause in ((metres(), "not registered"), (second, "rows × columns"), (3.0, "NumPy")):
        with pytest.raises(InputError, match=cause):
            tracker.update(second, depth=depth)
    assert iou(tracker.update(second).box, labels[1]) > 0.8


def crossing(sprite, at, speed):
    """A target at 4 m, and another that crosses it at this depth."""
    scenery, rng = backdrop(1, 480, 270), np.random.default_rng(0)
    for index in range(round(330 / speed)):
        image, depth = scenery.copy(), np.full((270, 480), 9, np.float32)
        target = Box(200 + 0.2 * index, 85, 40, 100)
        other = Box(60 + speed * index, 135 - 200 / at, 160 / at, 400 / at)
        for z, picture, box in sorted(
            [(4, figure(1), target), (at, sprite, other)], key=lambda t: -t[0]
        ):
            depth[paste(image, picture, box)] = z
        depth += rng.normal(0, 0.03, depth.shape)
        depth[rng.random(depth.shape) < 0.2] = 0
        yield with_noise(image, rng), depth, target


@pytest.mark.parametrize("speed", [1.5, 4])
@pytest.mark.parametrize(("other", "at"), [(1, 3.4), (1, 4.6), (1, 2), (7, 2)])
def test_the_range_and_the_box_are_never_those_of_a_passer_by(other, at, speed):
    frames, tracker = crossing(figure(other), at, speed), Tracker()
    image, depth, target = next(frames)
    tracker.init(image, target, depth=depth)
    for image, depth, target in frames:
        estimate = tracker.update(image, depth=depth)
        assert estimate.depth is None or estimate.depth == pytest.approx(4, abs=0.1)
        assert estimate.state != State.TRACKING or iou(estimate.box, target) > 0.4
    assert estimate.depth is not None


@pytest.mark.parametrize("preset", PRESETS)
def test_an_occluder_that_only_depth_shows_gives_no_range(preset):
    (image,), (box,) = clip("walk", 1)
    tracker, far = Tracker(Settings(preset, models=MODELS)), np.full((270, 480), 4.0)
    tracker.init(image, box, depth=far)
    depths = [tracker.update(image, depth=far / (1 + (20 <= i < 50))).depth for i in range(90)]
    assert (depths[19], set(depths[20:50]), depths[-1]) == (4, {None}, 4)


@pytest.mark.parametrize("side", ["below", "beside"])
def test_without_depth_a_cover_of_part_of_the_target_is_noticed(side):
    scenery, box, tracker = backdrop(2, 320, 240), Box(140, 70, 40, 100), Tracker()
    paste(scenery, figure(2), box)
    tracker.init(scenery, box)
    assert not any(tracker.update(scenery).partly_hidden for _ in range(30))
    covered = scenery.copy()
    paste(covered, pillar(0), Box(110, 135, 100, 100) if side == "below" else Box(162, 0, 60, 240))
    assert all(tracker.update(covered).partly_hidden for _ in range(90))

"""What people do before a robot. The identity was fitted on other seeds of these stories."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from helpers import make_run
from ssi_tdt_ros.scenes import walkers
from ssi_tdt_ros.tracking import Reason, State, Tracker

SEEDS = range(4)


def followed(story, with_depth=False, change=lambda _, shot: shot):
    tracker, estimates, labels = Tracker(), [], []
    for index, shot in enumerate(story.shots()):
        image, depth, label = change(index, shot)
        depth = depth if with_depth else None
        estimates.append(
            tracker.update(image, depth=depth) if index else tracker.init(image, label, depth=depth)
        )
        labels.append(label)
    return make_run(estimates, labels)


def held(run):
    return run.tracking & (run.overlaps > 0.2)


def test_a_stranger_in_another_coat_is_not_taken_up_after_the_target_has_left():
    for seed in SEEDS:
        run = followed(walkers.leaves_and_a_stranger_comes(seed))
        assert held(run)[:30].all()
        assert not run.tracking[85:].any()
        assert run.results[80].estimate.reason in (Reason.LEFT_VIEW, Reason.COVERED)


def test_nor_is_one_whom_the_filter_cannot_tell_from_the_target():
    """Red and yellow, and all else is the same."""
    for seed in SEEDS:
        story = walkers.leaves_and_a_stranger_comes(seed)
        coats = (40, 40, 190), (30, 200, 220)
        pair = tuple(
            each._replace(clothes=each.clothes._replace(coat=coat, shirt=(230, 230, 230)))
            for each, coat in zip(story.walkers, coats, strict=True)
        )
        assert not followed(replace(story, walkers=pair)).tracking[85:].any()


def test_a_quick_turn_on_the_spot_is_no_cover():
    """A dark bag takes the place of a white shirt from one frame to the next."""
    clothes = walkers.Clothes((40, 40, 190), (230,) * 3, (35,) * 3, (110, 60, 30), (30, 35, 45))
    path = (1.5, 0, 2.5, 0), (2.1, 0, 2.5, 1), (3, 0, 2.5, 1), (5, 0.6, 3.7, 1)
    runs = [followed(walkers.Story(seed, 5, (walkers.Walker(clothes, path),))) for seed in SEEDS]
    assert min(held(run)[-45:].mean() for run in runs) > 0.9


def test_the_target_itself_is_taken_up_again():
    assert sum(held(followed(walkers.leaves_and_returns(seed)))[-30:].all() for seed in SEEDS) >= 3


def test_one_who_turns_and_waits_is_kept():
    assert np.median([held(followed(walkers.turns_and_waits(s))).mean() for s in SEEDS]) > 0.97


@pytest.mark.parametrize("with_depth", [False, True])
def test_one_who_walks_up_until_only_the_legs_show_is_kept(with_depth):
    runs = [followed(walkers.walks_up(seed), with_depth) for seed in SEEDS]
    assert np.median([held(run)[-45:].mean() for run in runs]) > 0.97


@pytest.mark.parametrize("wrong", [walkers.WALL, 5.0, 1.2, np.nan])
def test_bad_depth_on_the_target_gives_no_range_and_loses_nothing(wrong):
    def spoilt(index, shot):
        is_spoilt = (shot.depth < walkers.WALL) & (30 <= index < 60)
        return shot._replace(depth=np.where(is_spoilt, wrong, shot.depth))

    run = followed(walkers.strolls(0), True, spoilt)
    assert held(run).all()
    assert {each.estimate.depth for each in run.results[30:45]} == {None}
    assert run.results[-1].estimate.depth is not None


def test_a_door_into_other_light_changes_little():
    def lit(index, shot):
        done = np.clip((index - 30) / 10, 0, 1)
        return shot._replace(
            image=cv2.transform(shot.image, np.diag(1 - done * np.array([0.65, 0.5, 0.35])))
        )

    for seed in SEEDS:
        run = followed(replace(walkers.strolls(seed), seconds=3), change=lit)
        assert {each.estimate.state for each in run.results} == {State.TRACKING}
        assert run.confidence[40:50].mean() > 0.9
        assert run.overlaps[-1] > 0.6

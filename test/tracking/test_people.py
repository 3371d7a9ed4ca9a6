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

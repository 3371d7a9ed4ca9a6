"""The manager's verdicts on stories told in evidence."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssi_tdt_ros.tracking import State
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.management.manager import TrackManager
from ssi_tdt_ros.tracking.management.modes import Learning, Mode
from ssi_tdt_ros.tracking.parameters import Parameters


def scored(score, **others):
    values = {"distance": 0.12, "motion": 0.3, "moving": 1.0, "on_path": 1.0, **others}
    return Evidence(score=score, labelled_score=score, snapshot_score=score, **values)


CLEAR = scored(1.0)
CHANGED = scored(0.5, distance=0.37)
STILL = scored(0.6, moving=0.0)
TOUCHED = scored(0.6, overlap=0.4)
COVERED = scored(0.3, overlap=0.9, distance=0.4, claimed=0.35)
STRANGER = scored(0.5, distance=0.45, on_path=0.0, outside=0.3, claimed=0.3)
FAIR = scored(0.7, distance=0.25, on_path=0.0)
GONE = scored(0.05, distance=0.45)


def tell(manager, evidence, seconds, fps=30, old_look=None):
    modes = []
    for _ in range(max(round(seconds * fps), 1)):
        manager.update(evidence, old_look if manager.needs_old_look else None, 1 / fps)
        manager.advance(1 / fps)
        modes.append(manager.mode)
    return modes


@pytest.fixture
def manager():
    manager = TrackManager(Parameters())
    assert set(tell(manager, CLEAR, 1)) == {Mode.FOLLOWING}
    return manager


CAUSES = {
    Mode.FOLLOWING: CLEAR,
    Mode.CHANGING: CHANGED,
    Mode.RENEWING: CHANGED,
    Mode.STANDING: STILL,
    Mode.CONTACT: TOUCHED,
    Mode.OCCLUDED: COVERED,
    Mode.DOUBTED: STRANGER,
    Mode.HIDDEN: GONE,
}


def reach(manager, mode, fps):
    """Returns the mode that it came from."""
    for _ in range(5 * fps):
        before = manager.mode
        if tell(manager, CAUSES[mode], 0, fps) == [mode]:
            return before
    pytest.fail(f"{mode.name} was not reached")


@pytest.mark.parametrize("fps", [5, 30, 90])
@pytest.mark.parametrize("second", Mode, ids=lambda mode: mode.name)
@pytest.mark.parametrize("first", Mode, ids=lambda mode: mode.name)
def test_every_mode_is_reached_from_every_other(manager, first, second, fps):
    reach(manager, first, fps)
    if not first.value.tracking and second not in (Mode.OCCLUDED, Mode.DOUBTED, Mode.HIDDEN):
        tell(manager, CLEAR, 0.2, fps)  # a poor match alone must not end a doubt
    reach(manager, second, fps)
    assert (manager.state == State.TRACKING) == second.value.tracking


def test_only_tracking_frames_are_labelled():
    learnt = {m for m in Mode if m.value.learning in (Learning.LABELLED, Learning.NEW_LOOK)}
    assert learnt == {Mode.FOLLOWING, Mode.RENEWING}
    assert all(mode.value.tracking for mode in learnt)


def test_a_new_look_is_taken_up_only_after_it_has_lasted(manager):
    modes = tell(manager, CHANGED, 3)
    assert [mode for mode, _ in groupby(modes)][:2] == [Mode.CHANGING, Mode.RENEWING]
    assert modes.index(Mode.RENEWING) >= Parameters().new_look_after * 30


def test_a_box_that_stands_never_takes_up_a_new_look(manager):
    assert set(tell(manager, STILL, 20)) == {Mode.STANDING}


def test_confidence_reacts_to_the_present_frame(manager):
    assert manager.confidence > 0.95
    tell(manager, GONE, 0)
    assert (manager.state, manager.confidence < 0.5) == (State.UNCERTAIN, True)


def test_time_does_not_restore_confidence(manager):
    tell(manager, GONE, 2)
    tell(manager, STRANGER._replace(claimed=0.0), 60)
    assert (manager.state, manager.confidence < 0.1) == (State.LOST, True)


def test_learning_does_not_restore_confidence_but_the_old_look_does(manager):
    tell(manager, GONE, 2)
    modes = tell(manager, FAIR, 5, old_look=FAIR)
    assert Mode.RENEWING in modes
    before = manager.confidence
    assert 0.5 < before < 0.85
    tell(manager, CLEAR, 30, old_look=FAIR)  # the new look, now learnt, fits perfectly
    assert manager.confidence < before + 0.02
    tell(manager, CLEAR, 2, old_look=CLEAR._replace(on_path=0.0))
    assert manager.confidence > 0.95


def test_a_jump_is_confirmed_before_it_reads_tracking(manager):
    tell(manager, GONE, 1)
    assert manager.prefers(CLEAR, GONE)
    manager.jump(CLEAR)
    assert manager.state == State.LOST
    assert tell(manager, CLEAR, 0.3)[-1] is Mode.FOLLOWING


def test_a_good_match_is_not_left_for_an_equal_one_or_one_out_of_reach(manager):
    assert not manager.prefers(CLEAR, CLEAR)
    assert not manager.prefers(CLEAR._replace(on_path=0.0, leap=2.0), CHANGED)


def test_slow_and_fast_cameras_lose_the_target_alike():
    times = []
    for fps in (5, 30, 90):
        manager = TrackManager(Parameters())
        tell(manager, CLEAR, 1, fps)
        times.append(
            tell(manager, COVERED._replace(claimed=0.1), 3, fps).index(Mode.OCCLUDED) / fps
        )
    assert np.ptp(times) < 0.25


unit = st.floats(0, 1)


@given(
    st.lists(
        st.tuples(
            st.builds(Evidence, bias=st.just(1), **dict.fromkeys(Evidence._fields[1:], unit)), unit
        )
    )
)
def test_confidence_is_under_a_half_unless_tracking(story):
    manager = TrackManager(Parameters())
    for evidence, seconds in story:
        tell(manager, evidence, seconds, 10, evidence)
        assert (manager.confidence >= 0.5) == (manager.state == State.TRACKING)

"""The manager's decisions on stories told in evidence, under weights that one can do by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssi_tdt_ros.tracking import Reason, State
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.identity import Identity
from ssi_tdt_ros.tracking.manager import Manager, Mode, Shape
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.parts import shipped_weights

# The odds against the target are view_distance + 100 · outside.
BY_HAND = {
    "choice": {"score": 1, "elsewhere": -0.2},
    "causes": [
        {"name": "look changed", "gate": "view_distance", "weights": {}},
        {"name": "left the view", "gate": "outside", "weights": {"bias": np.log(100)}},
    ],
}


def likely(probability, **others):
    values = {"score": 0.5, "old_score": 1.0, "view_distance": 1 / probability - 1}
    return Evidence(**values | others)


CLEAR = likely(0.99, score=1.0)
CAUSES = {
    Mode.FOLLOWING: CLEAR,
    Mode.CHANGING: likely(0.65),
    Mode.STANDING: likely(0.99, resting=1.0, intruded=1.0),
    Mode.CONTACT: likely(0.99, overlap=0.5),
    Mode.DOUBTED: likely(0.3),
    Mode.HIDDEN: likely(0.99, score=0.05),
}


@pytest.fixture
def manager():
    return Manager(Identity(BY_HAND), Parameters())


def tell(manager, evidence, seconds=0, fps=30):
    return [manager.step([evidence], 1 / fps) for _ in range(max(round(seconds * fps), 1))][-1]


@pytest.mark.parametrize("second", Mode, ids=lambda mode: mode.name)
@pytest.mark.parametrize("first", Mode, ids=lambda mode: mode.name)
def test_every_mode_is_reached_from_every_other(manager, first, second):
    assert tell(manager, CAUSES[first]).mode is first
    decision = tell(manager, CAUSES[second])
    assert (decision.mode, decision.state == State.TRACKING) == (second, second.is_tracking)


def test_the_confidence_is_that_of_the_summed_odds(manager):
    assert tell(manager, likely(0.8, outside=0.0025)).confidence == pytest.approx(1 / 1.5)


def test_coming_back_needs_more_than_staying(manager):
    assert tell(manager, likely(0.53), 5).state == State.TRACKING
    tell(manager, likely(0.4))
    decision = tell(manager, likely(0.53), 60)
    assert (decision.state, decision.reason) == (State.LOST, Reason.UNCONFIRMED_RETURN)


@pytest.mark.parametrize("fps", [7, 30])
def test_after_a_long_search_a_moment_of_likeness_is_not_enough(manager, fps):
    tell(manager, likely(0.05), 10, fps)
    for _ in range(20):
        assert tell(manager, likely(0.9, hopped=1), 0.3, fps).state == State.LOST
        tell(manager, likely(0.3), 1, fps)
    assert tell(manager, likely(0.9, hopped=1), 0.8, fps).state == State.TRACKING


def test_a_brief_absence_or_a_new_view_needs_no_such_confirmation(manager):
    tell(manager, likely(0.05), 2)
    assert tell(manager, likely(0.6, hopped=1)).state == State.TRACKING
    tell(manager, likely(0.05), 10)
    manager.let_go(Reason.NEW_VIEW)
    assert tell(manager, likely(0.6, hopped=1), 0.1).state == State.TRACKING


def test_one_frame_never_confirms_another_thing(manager):
    decision = manager.step([likely(0.99), CLEAR._replace(elsewhere=1.0)], 1 / 30)
    assert (decision.choice, decision.state) == (1, State.UNCERTAIN)
    assert tell(manager, CLEAR).state == State.TRACKING


def test_a_good_candidate_is_not_left_for_an_equal_one(manager):
    assert manager.step([CLEAR, CLEAR._replace(elsewhere=1.0)], 1 / 30).choice == 0


def test_the_reason_is_what_ended_the_tracking(manager):
    assert tell(manager, CLEAR).reason is Reason.IN_VIEW
    assert tell(manager, likely(0.7, outside=0.5)).reason is Reason.LEFT_VIEW
    assert tell(manager, likely(0.01), 3).reason is Reason.LEFT_VIEW


def test_the_box_keeps_its_shape_beside_another_and_under_cover(manager):
    shapes = [tell(manager, CAUSES[mode]).shape for mode in (Mode.CONTACT, Mode.HIDDEN)]
    assert shapes == [Shape.GUARDED, Shape.KEPT]


def test_the_gallery_learns_neither_a_fresh_return_nor_a_box_that_has_come_to_rest(manager):
    seen = CLEAR, CLEAR._replace(returned=0.9), CLEAR._replace(idle=1.0), likely(0.85)
    assert [tell(manager, each).shows_target for each in seen] == [True, False, False, False]


@pytest.mark.parametrize("fps", [5, 30, 90])
def test_slow_and_fast_cameras_lose_the_target_alike(manager, fps):
    assert tell(manager, CAUSES[Mode.HIDDEN], 0.4, fps).state == State.UNCERTAIN
    assert tell(manager, CAUSES[Mode.HIDDEN], 0.2, fps).state == State.LOST


unit = st.floats(0, 1)
any_evidence = st.builds(
    Evidence,
    **dict.fromkeys(Evidence._fields[1:], unit)
    | {"bias": st.just(1.0), "elsewhere": st.booleans()},
)


@given(st.lists(any_evidence, max_size=8))
def test_confidence_is_under_a_half_unless_tracking(story):
    manager = Manager(Identity(shipped_weights()), Parameters())
    for evidence in story:
        decision = tell(manager, evidence)
        assert (decision.confidence >= 0.5) == (decision.state == State.TRACKING)


@given(
    any_evidence, st.sampled_from(["view_distance", "overlap", "leap", "undetected", "off_depth"])
)
def test_worse_evidence_never_makes_the_shipped_identity_surer(evidence, name):
    identity = Identity(shipped_weights())
    assert (
        identity.weigh(evidence._replace(**{name: 1.0}))[0] <= identity.weigh(evidence)[0] + 1e-12
    )

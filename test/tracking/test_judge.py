"""The judge's verdicts on stories told in evidence."""

import pytest

from ssi_tdt_ros.tracking import State
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.judge import Judge
from ssi_tdt_ros.tracking.odds import ODDS

CLEAR = Evidence(
    belief=1.0,
    score=0.55,
    rival=0.1,
    colour=0.45,
    colour_ratio=1.0,
    likeness=0.66,
    usual_likeness=0.66,
    first_score=0.35,
    inside=1.0,
    elder_belief=0.9,
    usual_score=0.55,
    steadiness=0.8,
)
CHANGED = CLEAR._replace(belief=0.2, score=0.12, dip=1.0, likeness=0.52, first_score=0.1)
FADING = [CLEAR._replace(belief=belief) for belief in (1.0, 1.0, 0.8, 0.6, 0.4)]
GONE = CHANGED._replace(belief=0.05, score=0.03, colour_ratio=0.3, surprise=0.8)


def new_looks(judge, frames):
    """How often the judge takes up a new look, as it is told these frames."""
    count = 0
    for evidence in frames:
        judge.weigh(evidence, 1 / 30)
        count += judge.sees_new_look
    return count


def test_a_weak_sighting_that_lingers_on_the_path_is_taken_up():
    judge = Judge(ODDS)
    assert new_looks(judge, FADING + [CHANGED] * 5) == 0
    assert (judge.state, judge.may_learn) == (State.UNCERTAIN, False)
    assert new_looks(judge, [CHANGED] * 3 + [CLEAR] * 8) == 1
    assert judge.state == State.TRACKING


@pytest.mark.parametrize(
    "doubt",
    [{"rival": 0.25}, {"colour_ratio": 0.5}, {"surprise": 0.6}, {"dip": 15}, {"inside": 0.6}],
    ids=lambda doubt: next(iter(doubt)),
)
def test_one_that_could_be_something_else_is_not(doubt):
    judge = Judge(ODDS)
    assert new_looks(judge, FADING + [CHANGED._replace(**doubt)] * 30) == 0
    assert judge.state == State.LOST


def test_nor_is_one_after_a_sudden_fall_a_long_absence_or_a_cut():
    assert new_looks(Judge(ODDS), [CLEAR, *[CHANGED] * 30]) == 0
    assert new_looks(Judge(ODDS), FADING + [GONE] * 30 + [CHANGED] * 30) == 0
    judge = Judge(ODDS)
    judge.let_go()
    assert new_looks(judge, [CHANGED] * 30) == 0


def test_a_candidate_is_confirmed_before_it_reads_tracking():
    judge = Judge(ODDS)
    new_looks(judge, [GONE] * 30 + [CLEAR, GONE, CLEAR])
    assert judge.state == State.LOST
    new_looks(judge, [CLEAR])
    assert judge.state == State.TRACKING

import numpy as np
import pytest

from helpers import make_run
from ssi_tdt_ros.evaluation.highlights import Highlights
from ssi_tdt_ros.evaluation.labels.truth import Labels
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.tracking import Box, Estimate, State

LABEL = Box(0, 0, 30, 30)
RUN = make_run(
    [
        Estimate(LABEL, 1.0, State.TRACKING),
        Estimate(Box(15, 0, 30, 30), 0.75, State.TRACKING),  # IoU 1/3
        Estimate(Box(90, 0, 30, 30), 0.55, State.TRACKING),
        Estimate(LABEL, 0.25, State.LOST),
        Estimate(LABEL, 0.05, State.TRACKING),
    ],
    [LABEL] * 4 + [None],
)


def test_scores_worked_out_by_hand():
    result = scores([RUN])
    assert result["auc"] == pytest.approx((20 + 7 + 0 + 20) / 21 / 4)
    assert result["followed"] == pytest.approx(2 / 4)
    assert result["misled"] == pytest.approx(2 / 5)
    assert result["precision"] == pytest.approx(3 / 4)
    assert result["f_score"] == pytest.approx(7 / 12)
    assert result["calibration_error"] == pytest.approx((0 + 0.25 + 0.55 + 0.75 + 0.05) / 5)


def test_a_short_sequence_counts_as_much_as_a_long_one():
    perfect = make_run([Estimate(LABEL, 1.0, State.TRACKING)] * 100, [LABEL] * 100)
    assert scores([RUN, perfect])["followed"] == pytest.approx(0.75)


def test_a_break_is_where_a_failure_begins():
    highlights = Highlights(Labels(None, RUN.truth.boxes), with_pictures=True)
    for index, result in enumerate(RUN.results):
        highlights.see(Frame(index, 0, lambda: np.zeros((9, 9), np.uint8)), {"a": result.estimate})
    assert [each.first for each in highlights.breaks["a"].longest] == [2]

"""The instrument that writes the weights."""

import sys
from pathlib import Path

import numpy as np
import pytest

from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.identity import Identity
from ssi_tdt_ros.tracking.parts import Parts, shipped_weights

sys.path.append(str(Path(__file__).parents[1] / "tools"))

import fit_default
import lessons
import likelihood
import logs


def test_known_weights_are_found_again_and_a_wrong_sign_is_refused():
    rng, true = np.random.default_rng(0), {"bias": -3.0, "view_distance": 6.0, "leap": -2.0}
    rows = [Evidence(overlap=1.0, view_distance=a, leap=b) for a, b in rng.random((4000, 2))]
    identity = Identity(
        {"choice": {}, "causes": [{"name": "contact", "gate": "overlap", "weights": true}]}
    )
    values, right = np.array(rows, np.float32), np.array([identity.weigh(each)[0] for each in rows])

    def fitted(inputs):
        return likelihood.fit_causes([("contact", "overlap", inputs)], values, right, 1 - right)[0][
            "weights"
        ]

    assert fitted("+view_distance -leap") == pytest.approx(true, abs=0.2)
    assert "leap" not in fitted("+view_distance +leap")


def test_the_shipped_weights_have_the_causes_and_the_signs_that_the_tool_fits():
    for (name, gate, inputs), cause in zip(
        fit_default.CAUSES, shipped_weights()["causes"], strict=True
    ):
        assert (cause["name"], cause["gate"]) == (name, gate)
        for each, weight in cause["weights"].items():
            assert {f"~{each}", f"{'+' if weight > 0 else '-'}{each}"} & {"~bias", *inputs.split()}


def test_logging_and_fitting_give_the_same_weights_twice():
    def weights():
        kind, episode = next(lessons.painted(lessons.FIRST_SEED))
        return fit_default.fit([logs.logged(kind, "", False, episode, Parts())], {})

    first = weights()
    assert first == weights()
    assert np.shape(first["outline"]) == np.shape(shipped_weights()["outline"])

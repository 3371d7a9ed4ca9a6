import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import logm

from ssi_tdt_ros.learning.classifier import ridge_coefficients
from ssi_tdt_ros.learning.covariance import FLOOR, log_covariances
from ssi_tdt_ros.learning.embedding import regularised
from ssi_tdt_ros.learning.improvement import MAX_STEP, similarity_pulls, step_size
from ssi_tdt_ros.learning.learner import Learner, Recipe, Unlabelled
from ssi_tdt_ros.learning.memory import TARGET_SLOTS, Memory
from ssi_tdt_ros.loops.layout import CHANNELS
from ssi_tdt_ros.tracking.appearance.correlation import correlate

seeds = st.integers(0, 2**32 - 1)
SHAPE = (5, 4, CHANNELS)


def noise(rng, *count):
    return (rng.normal(size=(*count, *SHAPE)) / np.sqrt(np.prod(SHAPE))).astype(np.float32)


def taught(rng, as_vectors=False):
    target = noise(rng)
    learner = Learner(target, Recipe((4, 3, 5), 0.2, 0.05), as_vectors)
    for _ in range(6):
        learner.add([target + 0.3 * noise(rng)], 0.05, noise(rng, 6), np.zeros(6))
        learner.refine_embedding()
        learner.adopt_embedding()
    return learner, target


@settings(max_examples=10)
@given(seeds, st.booleans())
def test_the_folded_filter_scores_every_shift_as_the_ensemble_does(seed, as_vectors):
    rng = np.random.default_rng(seed)
    learner, _ = taught(rng, as_vectors)
    for _ in range(2):
        learner.improve(
            0.8, Unlabelled(noise(rng, 3), np.array([1.0, 0, 0]), np.array([0, 1.0, 1]))
        )
    members = learner.members
    assert len(members) > 1
    window = rng.normal(size=(9, 10, SHAPE[2])).astype(np.float32)
    scores = correlate(window, learner.filter)
    assert scores.shape == (5, 7)
    for top, left in np.ndindex(scores.shape):
        sample = window[top : top + 5, left : left + 4]
        votes = [
            m.embedding(sample.reshape(1, *m.embedding.shape))[0] @ m.direction for m in members
        ]
        literal = np.average(votes, weights=[m.weight for m in members])
        assert scores[top, left] == pytest.approx(literal, abs=1e-3)


def test_an_unlabelled_look_alike_is_scored_down_until_the_rounds_restart():
    rng = np.random.default_rng(0)
    learner, target = taught(rng)
    look_alike = 0.8 * target + 0.6 * noise(rng)

    def ratio():
        return np.vdot(learner.filter, look_alike) / np.vdot(learner.filter, target)

    before = ratio()
    assert learner.improve(0.8, Unlabelled(look_alike[None], np.zeros(1), np.ones(1))) > 0
    assert ratio() < before - 0.05
    learner.restart_rounds()
    assert ratio() == pytest.approx(before)


@given(seeds)
def test_the_dual_ridge_is_the_primal_one(seed):
    rng = np.random.default_rng(seed)
    y, labels, weights = rng.normal(size=(8, 5)), rng.random(8), rng.random(8) * (np.arange(8) > 0)
    primal = np.linalg.solve(y.T * weights @ y + 0.3 * np.eye(5), y.T @ (weights * labels))
    np.testing.assert_allclose(
        ridge_coefficients(y @ y.T, labels, weights, 0.3) @ y, primal, atol=1e-9
    )


@given(seeds)
def test_semiboost_pulls_against_literal_sums(seed):
    rng = np.random.default_rng(seed)
    h, positive, negative, s = rng.normal(size=5), rng.random(5), rng.random(5), rng.random((5, 5))
    p, q = similarity_pulls(h, positive, negative, s, 0.7)
    for i in range(5):
        rises = [sum(s[i, j] * np.exp(sign * (h[j] - h[i])) for j in range(5)) for sign in (1, -1)]
        assert p[i] == pytest.approx(np.exp(-2 * h[i]) * positive[i] + 0.35 * rises[0])
        assert q[i] == pytest.approx(np.exp(2 * h[i]) * negative[i] + 0.35 * rises[1])


@given(seeds)
def test_the_line_search_finds_semiboosts_alpha_for_votes(seed):
    rng = np.random.default_rng(seed)
    p, q, h = rng.random(6), rng.random(6), rng.choice([-1.0, 1.0], 6)
    alpha = np.log(np.where(h > 0, p, q).sum() / np.where(h > 0, q, p).sum()) / 4
    assert step_size(p, q, h) == pytest.approx(np.clip(alpha, 0, MAX_STEP), abs=MAX_STEP / 20)


def test_log_covariances_against_the_matrix_logarithm():
    rng = np.random.default_rng(0)
    cues, blocks = rng.normal(size=(1, 30, 4)), rng.dirichlet(np.ones(30), 2)
    moments = [
        sum(b * np.outer(z, z) for b, z in zip(block, cues[0], strict=True)) for block in blocks
    ]
    literal = np.ravel([logm(moment + FLOOR * np.eye(4)) for moment in moments])
    np.testing.assert_allclose(log_covariances(cues, blocks)[0], literal, atol=1e-8)


def test_memory_is_bounded_and_keeps_the_first_sample():
    rng = np.random.default_rng(0)
    first = noise(rng)
    memory = Memory(first)
    size = memory.samples.shape
    for _ in range(300):
        newest = noise(rng)
        slot = memory.add_target(newest, 0.1)[-1]
        memory.add_others(noise(rng, 5), np.zeros(5))
    assert memory.samples.shape == size
    np.testing.assert_array_equal(memory.samples[[0, slot]], [first, newest])
    assert memory.weights[0] > 0.1
    assert memory.weights[1:TARGET_SLOTS].sum() == pytest.approx(1, abs=0.01)


def test_a_scatter_that_is_only_rounding_is_made_positive_definite():
    assert np.linalg.eigvalsh(regularised(np.diag([3e-6, -2e-6]), 0.3))[0] > 0.2


def test_the_ridge_is_not_lost_in_a_large_gram_matrix():
    gram = np.full((8, 8), 1e9, np.float32)
    coefficients = ridge_coefficients(gram, np.ones(8, np.float32), np.ones(8), 0.1)
    np.testing.assert_allclose(gram @ coefficients, 1, rtol=0.01)

"""The supplement's propositions, against literal sums over all pairs."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssi_tdt_ros.learning.embedding import Embedding, regularised, scatter, solve_mode, unfold
from ssi_tdt_ros.learning.graphs import neighbour_graphs
from ssi_tdt_ros.learning.tensors import flat, project

seeds = st.integers(0, 2**32 - 1)
sides = st.integers(3, 6)


def problem(seed, shape, count=14):
    rng = np.random.default_rng(seed)
    is_target = np.arange(count) < 5
    samples = rng.normal(size=(count, *shape))
    samples[is_target] += rng.normal(size=shape)
    factors = [rng.normal(size=(side, side - 1)) for side in shape]
    return samples, is_target, factors, neighbour_graphs(flat(samples) @ flat(samples).T, is_target)


def pair_sum(embedded, weights):
    pairs = product(range(len(embedded)), repeat=2)
    return sum(((embedded[i] - embedded[j]) ** 2).sum() * weights[i, j] for i, j in pairs)


@given(seeds, sides, sides)
def test_mode_products_equal_u_transposed_x_v(seed, rows, columns):
    samples, _, (u, v), _ = problem(seed, (rows, columns))
    np.testing.assert_allclose(project(samples, [u, v]), [u.T @ x @ v for x in samples], atol=1e-10)


@given(seeds, sides, sides, sides)
def test_mode_products_at_order_three(seed, a, b, c):
    samples, _, factors, _ = problem(seed, (a, b, c))
    literal = np.einsum("nabc,ai,bj,ck->nijk", samples, *factors)
    np.testing.assert_allclose(project(samples, factors), literal, atol=1e-10)


@given(seeds, sides, sides)
def test_scatter_is_d_v_minus_w_v(seed, rows, columns):
    x, _, (u, v), graphs = problem(seed, (rows, columns))
    for w in graphs:
        d_v = sum(w[i].sum() * x[i] @ v @ v.T @ x[i].T for i in range(len(x)))
        w_v = sum(w[i, j] * x[i] @ v @ v.T @ x[j].T for i, j in np.ndindex(w.shape))
        np.testing.assert_allclose(
            scatter(unfold(project(x, [u, v], 0), 0), w), d_v - w_v, atol=1e-9
        )


@given(seeds, st.lists(sides, min_size=1, max_size=3))
def test_half_the_pair_sum_is_the_trace_in_every_mode_and_graph(seed, shape):
    samples, _, factors, graphs = problem(seed, tuple(shape))
    for weights, (mode, u) in product(graphs, enumerate(factors)):
        matrix = scatter(unfold(project(samples, factors, mode), mode), weights)
        assert np.trace(u.T @ matrix @ u) == pytest.approx(
            pair_sum(project(samples, factors), weights) / 2
        )


@given(seeds)
def test_graphs_are_symmetric_and_keep_to_their_classes(seed):
    _, is_target, _, (intrinsic, penalty) = problem(seed, (4, 4))
    same = is_target[:, None] == is_target
    for graph, allowed in ((intrinsic, same), (penalty, ~same)):
        np.testing.assert_array_equal(graph, graph.T)
        assert not graph[~allowed].any()
        assert not graph.diagonal().any()
        assert (graph.sum(axis=1) > 0).all()


@given(seeds, st.lists(sides, min_size=2, max_size=3))
def test_each_alternating_step_solves_its_eigenproblem_and_does_not_worsen_it(seed, shape):
    samples, _, factors, graphs = problem(seed, tuple(shape))
    for mode in [*range(len(shape))] * 2:
        a, b = (scatter(unfold(project(samples, factors, mode), mode), graph) for graph in graphs)
        old, new = factors[mode], solve_mode(a, b, shape[mode] - 1, 0.2)
        a = regularised(a, 0.2)
        np.testing.assert_allclose(new.T @ a @ new, np.eye(new.shape[1]), atol=1e-8)
        np.testing.assert_allclose(
            b @ new, a @ new * np.diag(new.T @ b @ new), rtol=1e-6, atol=1e-6
        )
        before, after = (np.trace(np.linalg.solve(u.T @ b @ u, u.T @ a @ u)) for u in (old, new))
        assert after <= before * (1 + 1e-9)
        factors[mode] = new


@given(seeds, st.sampled_from([(5, 4), (4, 3, 5), (60,)]))
def test_refined_reports_the_gram_matrix_of_its_embedding(seed, shape):
    samples, is_target, _, _ = problem(seed, shape)
    embedding = Embedding.unsolved(shape, [2] * len(shape), 0.2)
    for mode in range(len(shape)):
        embedding, gram = embedding.refined(samples, is_target, mode)
        np.testing.assert_allclose(gram, embedding(samples) @ embedding(samples).T, atol=1e-8)
    assert embedding(samples).shape == (len(samples), 2 ** len(shape))


@given(
    seeds,
    st.sampled_from(["blank", "identical", "few"]),
    st.sampled_from([(6, 5), (4, 3, 5), (200,)]),
    st.integers(1, 9),
)
def test_singular_scatter_gives_finite_results(seed, kind, shape, count):
    samples = np.random.default_rng(seed).normal(size=(count, *shape)).astype(np.float32)
    samples = {"blank": samples * 0, "identical": samples * 0 + samples[0], "few": samples[:2]}[
        kind
    ]
    embedding = Embedding.unsolved(shape, [2] * len(shape), 0.2)
    for mode in range(len(shape)):
        embedding, _ = embedding.refined(samples, np.arange(len(samples)) % 2 == 0, mode)
    assert np.isfinite(embedding(samples)).all()

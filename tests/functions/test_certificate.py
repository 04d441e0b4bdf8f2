"""A certificate is checked as a sceptic would check it: by its definition alone."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from brute_force import dominance, random_problem

import monoopt as mo


def check(result, below, y, weights, up, down):
    table = result.certificate()
    assert list(table) == ["better", "worse", "at_least", "amount"]
    assert below[table.worse, table.better].all()
    assert ((y[table.worse] >= table.at_least) & (y[table.better] < table.at_least)).all()
    assert (table.amount > 0).all()
    assert not table.duplicated(["better", "worse", "at_least"]).any()
    for role, cost in (("better", up), ("worse", down)):
        carried = table.groupby([role, "at_least"]).amount.sum()
        rows = carried.index.get_level_values(role)
        assert (carried <= cost * weights[rows] * (1 + 1e-11)).all()
    assert table.amount.sum() == pytest.approx(result.objective, rel=1e-11, abs=0)


def test_small_tables_with_ties_weights_and_missing_values():
    for seed in range(150):
        problem = random_problem(seed, most_rows=25)
        alpha = [None, 0.1, 2 / 3][seed % 3]
        loss, costs = (mo.linear_loss(alpha), (alpha, 1 - alpha)) if alpha else ("absolute", (1, 1))
        result = mo.relabel(problem.X, problem.y, loss=loss, **problem.class_options)
        check(result, problem.below, problem.y, problem.w, *costs)


@pytest.mark.parametrize("spread", [0, 1, 15])
def test_a_larger_table_with_any_weights(spread):
    rng = np.random.default_rng(spread)
    X, y = rng.integers(0, 9, (800, 3)), rng.integers(0, 5, 800)
    weights = np.exp(spread * rng.normal(size=800))
    check(mo.relabel(X, y, sample_weight=weights), dominance(X), y, weights, 1, 1)


def test_graphs_with_paths_and_cycles():
    for seed in range(40):
        graph = nx.gnm_random_graph(30, 40, seed=seed, directed=True)
        rng = np.random.default_rng(seed)
        y, weights = rng.integers(0, 3, 30), rng.integers(1, 4, 30)
        below = np.isfinite(nx.floyd_warshall_numpy(graph))
        check(mo.relabel(graph, y, sample_weight=weights), below, y, weights, 1, 1)


def test_rows_and_classes_have_the_users_names_after_pickling():
    y = pd.Series(["good", "poor", "good"], index=["a", "b", "c"])
    result = pickle.loads(pickle.dumps(mo.relabel([0, 1, 2], y, classes=["poor", "good"])))
    assert result.certificate().to_numpy().tolist() == [["b", "a", "good", 1]]


@pytest.mark.parametrize("y", [[0, 1], [1, 1]])
def test_monotone_labels_need_no_pairs(y):
    assert mo.relabel([0, 1], y).certificate().shape == (0, 4)


def test_what_pairs_cannot_prove_is_refused():
    with pytest.raises(mo.InputError, match="absolute loss or a linear loss"):
        mo.relabel([0, 1, 2], [2, 1, 0], loss="squared").certificate()
    with pytest.raises(mo.InputError, match="a loss of 1, and pins or quotas have raised it to 2"):
        mo.relabel([0, 1, 2], [1, 0, 0], pinned={0: 1}).certificate()

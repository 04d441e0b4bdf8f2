from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import tables
from brute_force import dominance, random_problem

import monoopt as mo
from monoopt import roughsets
from monoopt.roughsets import reduct_search

# Table 4.1: the labels in each of the granules G1..G9.
GRANULES = ["11", "132", "22", "1", "111133", "222", "13", "331", "33"]


def objects(mask):
    return (np.flatnonzero(mask) + 1).tolist()


def unions(problem):
    """Each union: its name, its rows, and each row's cone as a line of a matrix."""
    for k in range(problem.n_classes):
        yield (">=", k), problem.y >= k, problem.below
        yield ("<=", k), problem.y <= k, problem.below.T


def test_table_4_1():
    granule = np.repeat(range(9), [len(labels) for labels in GRANULES])
    X, y = np.c_[granule % 3, granule // 3] + 1, [int(label) for label in "".join(GRANULES)]

    def lower(rough):
        return [set(granule[rough.lower("==", k)] + 1) for k in (1, 2, 3)]

    assert lower(roughsets.classical(X, y)) == [{1, 4}, {3, 6}, {9}]
    assert lower(roughsets.variable_precision(X, y, precision=2 / 3)) == [{1, 4, 5}, {3, 6}, {8, 9}]
    assert roughsets.classical(X, y).quality == 10 / 24


def test_table_4_2():
    X, y = mo.datasets.table_4_2()
    rough = roughsets.drsa(X, y)
    assert objects(rough.lower("<=", 1)) == [1, 5]
    assert objects(rough.lower(">=", 2)) == [4, 6, 7, 8, 9, 10]
    assert objects(rough.lower("<=", 2)) == [1, 4, 5]
    assert objects(rough.lower(">=", 3)) == [9, 10]
    assert objects(rough.boundary(2)) == [2, 3]
    assert rough.quality == 0.5
    assert rough.to_frame().loc[">=", 2].tolist() == [7, 6, 8, 2, 0.75]
    assert [end.tolist() for end in rough.decisions] == [
        [1, 1, 1, 2, 1, 2, 2, 2, 3, 3],
        [1, 3, 3, 2, 1, 3, 3, 3, 3, 3],
    ]
    assert [end.tolist() for end in roughsets.stochastic_drsa(X, y, alpha=0.6).decisions] == [
        [1, 1, 1, 2, 1, 2, 2, 2, 3, 3],
        [1, 2, 2, 2, 1, 2, 3, 3, 3, 3],
    ]
    relaxed = roughsets.vc_drsa(X, y, level=4 / 5).lower("<=", 2)
    assert (relaxed[5], relaxed[2]) == (True, False)  # x6 and x3 in section 4.1.4


def test_windsor():
    X, y, directions = tables.load("windsor")
    strict = roughsets.drsa(X, y, directions=directions).to_frame()
    relaxed = roughsets.vc_drsa(X, y, epsilon=0.1, directions=directions).to_frame()
    assert strict.index.tolist() == [
        (">=", 2),
        (">=", 3),
        (">=", 4),
        ("<=", 1),
        ("<=", 2),
        ("<=", 3),
    ]
    assert strict["size"].tolist() == [409, 271, 135, 137, 275, 411]
    assert strict["lower"].tolist() == [294, 200, 90, 46, 179, 337]
    assert relaxed["lower"].tolist() == [391, 268, 135, 134, 275, 409]


@pytest.mark.parametrize("seed", range(60))
def test_dominance_against_the_definitions(seed):
    problem = random_problem(seed, most_rows=25, zero_weights=False)
    data, options, w = (problem.X, problem.y), problem.class_options, np.array(problem.weights)
    share = Fraction(1 + seed % 4, 5)
    strict = roughsets.drsa(*data, **options)
    by_level = roughsets.vc_drsa(*data, level=float(share), **options)
    by_members = roughsets.vc_drsa(*data, level=float(share), members_only=True, **options)
    by_epsilon = roughsets.vc_drsa(*data, epsilon=float(share), **options)
    for union, inside, cone in unions(problem):
        assert np.array_equal(strict.lower(*union), ~(cone & ~inside).any(axis=1))
        assert np.array_equal(strict.upper(*union), (cone.T & inside).any(axis=1))
        enough = cone @ (w * inside) >= share * (cone @ w)
        assert np.array_equal(by_level.lower(*union), enough)
        assert np.array_equal(by_members.lower(*union), enough & inside)
        few = cone @ (w * ~inside) <= share * w[~inside].sum()
        assert np.array_equal(by_epsilon.lower(*union), few & inside)
    for rough in strict, by_level, by_epsilon:
        codes = np.arange(problem.n_classes)
        doubtful = np.any([rough.boundary(k) for k in codes], axis=0)
        assert rough.quality == pytest.approx(float(w[~doubtful].sum() / w.sum()))
        at_least = np.transpose([rough.lower(">=", k) for k in codes])
        assert np.array_equal(rough.decisions[0], (at_least * codes).max(axis=1))


@pytest.mark.parametrize("seed", range(40))
def test_stochastic_against_the_probabilities(seed):
    problem = random_problem(seed, most_rows=25, zero_weights=False)
    data, options = (problem.X, problem.y), problem.class_options
    shares = mo.class_probabilities(*data, **options).probabilities
    for alpha in 0.6, 2 / 3, 0.9, 1:
        rough = roughsets.stochastic_drsa(*data, alpha=alpha, **options)
        for k in range(problem.n_classes):
            assert np.array_equal(rough.lower(">=", k), shares[:, k:].sum(axis=1) > alpha - 1e-9)
            assert np.array_equal(
                rough.lower("<=", k), shares[:, : k + 1].sum(axis=1) > alpha - 1e-9
            )
    assert np.array_equal(rough.decisions, roughsets.drsa(*data, **options).decisions)


@pytest.mark.parametrize("seed", range(40))
def test_classical_against_the_definitions(seed):
    problem = random_problem(seed, most_rows=25, zero_weights=False)
    w, equal = np.array(problem.weights), dominance(problem.X, [0] * problem.X.shape[1])
    options = {"classes": range(problem.n_classes), "sample_weight": problem.w}
    for precision in Fraction(2, 3), 1:
        rough = roughsets.variable_precision(problem.X, problem.y, precision=precision, **options)
        for k in range(problem.n_classes):
            share = equal @ (w * (problem.y == k)) / (equal @ w)
            assert np.array_equal(rough.lower("==", k), share >= precision)
            assert np.array_equal(rough.upper("==", k), (share >= 1 - precision) & (share > 0))


@pytest.mark.parametrize("seed", range(1, 40, 2))
def test_rows_without_weight_influence_nothing(seed):
    problem = random_problem(seed, most_rows=25)
    X, y, w, kept = problem.X, problem.y, problem.w, problem.w > 0
    for function, options in [
        (roughsets.drsa, {}),
        (roughsets.vc_drsa, {"level": 0.7}),
        (roughsets.vc_drsa, {"epsilon": 0.2}),
        (roughsets.stochastic_drsa, {}),
        (roughsets.classical, {}),
    ]:
        whole = function(X, y, sample_weight=w, **options)
        part = function(X[kept], y[kept], sample_weight=w[kept], **options)
        assert np.array_equal(np.array(whole.decisions)[:, kept], part.decisions)
        pd.testing.assert_frame_equal(whole.to_frame(), part.to_frame())


def test_labels_index_and_graphs():
    y = pd.Series(["low", "high", "low", "high"], index=list("abcd"))
    for X in [0, 1, 2, 3], nx.path_graph("abcd", nx.DiGraph):
        rough = roughsets.drsa(X, y, classes=["low", "high"])
        assert rough.lower(">=", "high").to_dict() == dict(zip("abcd", [0, 0, 0, 1], strict=True))
        assert rough.decisions[1].tolist() == ["low", "high", "high", "high"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda *data: roughsets.drsa(*data).lower(">", 1), '">=" or "<="'),
        (lambda *data: roughsets.classical(*data).lower(">=", 1), '"=="'),
        (lambda *data: roughsets.drsa(*data).boundary(7), "no class 7"),
        (lambda *data: roughsets.vc_drsa(*data), "either level"),
        (lambda *data: roughsets.vc_drsa(*data, level=90), "at most 1"),
        (lambda *data: roughsets.vc_drsa(*data, epsilon=np.nan), "at least 0"),
        (lambda *data: roughsets.stochastic_drsa(*data, alpha=0.5), "above 0.5"),
        (lambda _, y: roughsets.vc_drsa(nx.DiGraph([(0, 1)]), y, level=0.9), "needs a table"),
        (lambda _, y: roughsets.core(nx.DiGraph([(0, 1)]), y), "a graph has none"),
        (lambda _, y: roughsets.reducts(np.eye(2, 25), y), "limit is 24"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(mo.InputError, match=message):
        call([0, 1], [1, 2])


def reduct_problem(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(rng.integers(2, 14), 6)).astype(float)
    X[rng.random(X.shape) < 0.05] = np.nan
    y, weights = rng.integers(3, size=len(X)), np.append(1, rng.integers(5, size=len(X) - 1))
    return X, y, {"directions": rng.choice([1, 1, -1, 0], 6), "sample_weight": weights}


def reducts_by_definition(X, y, directions, sample_weight):
    X, y = X[sample_weight > 0], y[sample_weight > 0]

    def inconsistent(columns):
        pairs = dominance(X[:, columns], directions[columns]) if columns else True
        pairs = pairs & (y[:, None] > y)
        return (pairs | pairs.T).any(axis=1).sum()

    subsets = (subset for size in range(7) for subset in combinations(range(6), size))
    enough = [s for s in subsets if inconsistent(list(s)) == inconsistent(list(range(6)))]
    return [s for s in enough if not any(set(other) < set(s) for other in enough)]


@pytest.mark.parametrize("seed", range(50))
def test_reducts_against_every_subset(seed):
    X, y, options = reduct_problem(seed)
    every = reducts_by_definition(X, y, **options)
    assert roughsets.reducts(X, y, **options) == every
    assert set(roughsets.core(X, y, **options)) == set.intersection(*map(set, every))
    smallest = roughsets.smallest_reduct(X, y, **options)
    assert smallest in every
    assert len(smallest) == len(every[0])


def test_a_smallest_reduct_on_each_solver(solver):
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(30, 11)), rng.integers(2, size=30)
    smallest = roughsets.smallest_reduct(X, y, directions=0, solver=solver)
    assert len(smallest) == len(roughsets.reducts(X, y, directions=0)[0])


def test_reduct_searches_stop_at_their_limits(monkeypatch):
    monkeypatch.setattr(reduct_search, "MAX_REDUCTS", 2)
    with pytest.raises(mo.LimitError, match="more than 2 reducts"):
        roughsets.reducts([[0, 0, 0], [1, 1, 1]], [1, 2])


@pytest.mark.parametrize(
    ("search", "message"),
    [(roughsets.reducts, "Raise time_limit"), (roughsets.smallest_reduct, r"quality: \['a'\]")],
)
def test_reduct_searches_end_by_default(monkeypatch, search, message):
    hours = iter(range(0, 10**6, 3600))
    monkeypatch.setattr("monoopt.roughsets.discernibility.monotonic", lambda: next(hours))
    with pytest.raises(mo.TimeLimitError, match=message):
        search({"a": [0, 1]}, [1, 2])
    assert search({"a": [0, 1]}, [1, 2], time_limit=None) in [("a",), [("a",)]]

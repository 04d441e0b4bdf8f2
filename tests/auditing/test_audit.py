import networkx as nx
import numpy as np
import pandas as pd
import pytest
import tables
from brute_force import dominance, monotone_labellings, random_problem

import monoopt as mo
from monoopt.algorithms.conflicts import compared_share
from monoopt.data import read_sample


def violations(below, y):
    """[i, j]: row j dominates row i, and has a lower y."""
    return below & (y[:, None] > y)


@pytest.mark.parametrize("seed", range(120))
def test_against_the_definitions(seed):
    problem = random_problem(seed, most_rows=40)
    y, w, below = problem.y, problem.w, problem.below
    report = mo.audit(problem.X, y, **problem.class_options)
    pairs = violations(below, y)
    conflicts = (pairs | pairs.T) @ w * (w > 0)
    assert report.conflicts == pytest.approx(conflicts)
    assert np.array_equal(report.inconsistent, conflicts > 0)
    assert report.violating_pairs == pytest.approx(w @ pairs @ w)
    assert report.quality == pytest.approx(w[conflicts == 0].sum() / w.sum())

    table = report.to_frame()
    assert table["conflicts"].is_monotonic_decreasing
    assert np.array_equal(table["counter_example"].isna(), table["conflicts"] == 0)
    for row, line in table[w[table.index] > 0].iterrows():
        assert line["lower"] == y[below[row] & (w > 0)].min()
        assert line["upper"] == y[below[:, row] & (w > 0)].max()
        if line["conflicts"]:
            other, opponents = line["counter_example"], (pairs | pairs.T)[row] & (w > 0)
            assert opponents[other]
            assert line["counter_label"] == y[other]
            assert abs(y[other] - y[row]) == abs(y[opponents] - y[row]).max()


@pytest.mark.parametrize("seed", range(80))
def test_changes_against_every_optimum(seed):
    problem = random_problem(seed)
    every = monotone_labellings(problem.below, problem.n_classes)
    loss = abs(every - problem.y) @ problem.w
    changed = (every[loss < loss.min() + 1e-9] != problem.y) & (problem.w > 0)
    table = mo.audit(problem.X, problem.y, **problem.class_options).to_frame().sort_index()
    assert np.array_equal(table["change"] == "forced", changed.all(axis=0))
    assert np.array_equal(table["change"] != "none", changed.any(axis=0))


@pytest.mark.parametrize("directions", [[1, 1], [1, -1, 1], [1, 1, 0]])
def test_changes_among_many_classes(directions):
    rng = np.random.default_rng(0)
    X, y = rng.integers(9, size=(300, len(directions))), rng.integers(100, size=300)
    optima = mo.relabel(X, y, directions=directions)
    change = mo.audit(X, y, directions=directions).to_frame().sort_index()["change"]
    assert np.array_equal(change == "forced", (y < optima.least) | (y > optima.greatest))
    assert np.array_equal(change == "none", (y == optima.least) & (y == optima.greatest))


@pytest.mark.parametrize("seed", range(20))
def test_a_whole_weight_is_that_many_rows(seed):
    rng = np.random.default_rng(seed)
    X, y, copies = rng.integers(4, size=(15, 3)), rng.integers(3, size=15), rng.integers(4, size=15)
    weighted = mo.audit(X, y, sample_weight=copies)
    repeated = mo.audit(X.repeat(copies, axis=0), y.repeat(copies))
    below, rows = dominance(X.repeat(copies, axis=0)), copies.sum()
    share = ((below | below.T).sum() - rows) / (rows * (rows - 1))
    assert weighted.comparable_share == repeated.comparable_share == pytest.approx(share)
    assert weighted.violating_pairs == repeated.violating_pairs
    assert weighted.quality == pytest.approx(repeated.quality)


def test_comparable_share_at_its_extremes_and_when_estimated():
    x = np.arange(50)
    assert mo.audit(x, x, sample_weight=1 / (1 + x)).comparable_share == 1
    assert mo.audit(np.c_[x, -x], x, sample_weight=1 / (1 + x)).comparable_share == 0
    assert mo.audit([3], [1]).comparable_share_exact
    large = mo.audit(np.random.default_rng(0).random((30_000, 3)), np.zeros(30_000))
    assert large.comparable_share == pytest.approx(1 / 4, abs=0.01)
    assert not large.comparable_share_exact


@pytest.mark.parametrize("name", [*tables.THESIS, "auto_mpg"])
def test_real_tables(name):
    X, y, directions = tables.load(name)
    report = mo.audit(X, y, directions=directions)
    assert report.inconsistent.sum() == tables.expected(name)["inconsistent_rows"]
    assert report.contradicted == []


def test_a_contradicted_column_is_named():
    X, y, directions = tables.load("california")
    assert mo.audit(X, y, directions=directions).contradicted == ["rooms_per_household"]


def test_continuous_predictions():
    rng = np.random.default_rng(0)
    X = rng.random((3000, 3))
    assert mo.audit(X, X.sum(axis=1)).violating_pairs == 0
    scores = X.sum(axis=1) + 0.3 * np.sin(9 * X[:, 0])
    report = mo.audit(X, scores)
    assert report.violating_pairs == violations(dominance(X), scores).sum() > 0
    assert np.array_equal(report.to_frame().sort_index()["label"], scores)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["<b>", "q", "r"]),
        pd.Index([2**60 + 1, 5, 5]),
        pd.date_range("2020", periods=3, tz="UTC"),
        pd.MultiIndex.from_tuples([(1, "a"), (1, "b"), (2, "a")]),
    ],
)
def test_answers_in_the_users_index_and_labels(index):
    y = pd.Series(["mid", "low", "high"], index=index)
    report = mo.audit(
        pd.DataFrame({"x": [0, 1, 2]}, index=index), y, classes=["low", "mid", "high"]
    )
    table = report.to_frame()
    assert report.inconsistent.index.equals(index)
    assert table["counter_example"].iloc[:2].tolist() == [index[1], index[0]]
    assert table["counter_label"].iloc[:2].tolist() == ["low", "mid"]
    assert table["change"].tolist() == ["optional", "optional", "none"]
    assert "<b>" not in report._repr_html_()


def test_a_label_that_only_a_row_without_weight_has_is_not_misreported():
    table = mo.audit([0, 1, 2], [1, 9, 2], sample_weight=[1, 0, 1]).to_frame()
    assert table["label"].isna().tolist() == [False, True, False]


def test_a_graph_is_refused():
    with pytest.raises(mo.InputError, match="needs a table"):
        mo.audit(nx.DiGraph([(0, 1)]), [1, 0])


def test_an_audit_that_could_compare_almost_nothing_says_so_first():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((500, 2)), columns=["debt", "age"])
    free_age = {"debt": 1, "age": 0}
    wide = rng.random((500, 20))
    clump = X.assign(age=X.age.clip(0.1))  # many pairs, but all among a tenth of the rows
    for report in (
        mo.audit(X, -X.debt, directions=free_age),
        mo.audit(X, -X.debt, directions=free_age, sample_weight=np.full(500, 9)),
        mo.audit(pd.concat([X, X]), np.tile(-X.debt, 2), directions=free_age),
        mo.audit(clump, X.debt, directions=free_age),
        mo.audit(wide, -wide.sum(axis=1)),
        mo.audit([1], [1]),
    ):
        assert report.conclusive is False
        assert repr(report).startswith("Too few rows are comparable to tell")
    for report in (
        mo.audit(X, X.debt),
        mo.audit(X.round(1), X.debt, directions=free_age),
        mo.audit(X.round(1), X.debt, directions=0),
        mo.audit([1, 1], [1, 2]),
    ):
        assert report.conclusive is True
        assert repr(report).startswith("Audit(")


@pytest.mark.parametrize("seed", range(30))
def test_compared_share_by_the_definition(seed):
    rng = np.random.default_rng(seed)
    X, weights = (
        rng.integers(4, size=(12, 2 + seed % 4)),
        np.append(rng.integers(3, size=10), [1, 1]),
    )
    X[-2:, 0], directions = (0, 1), [1] * (X.shape[1] - 1) + [seed % 3 - 1]
    a, b = X[:, None], X[None]
    above = ((a == b) | (directions * (a - b) > 0)).all(axis=2) & (a != b).any(axis=2)
    compared = (above | above.T) @ weights > 0
    found = compared_share(read_sample(X, directions, weights))
    assert found == pytest.approx(np.average(compared, weights=weights))

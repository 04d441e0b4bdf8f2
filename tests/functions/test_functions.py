"""Isotonic regression, class probabilities and intervals, and the theorems that tie them."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from brute_force import is_monotone, min_max_fit, monotone_labellings, random_problem
from tables import THESIS, expected, load

import monoopt as mo
from monoopt.algorithms import likelihood

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")


def at_least(result):
    """P(y >= k) for every class but the lowest."""
    return np.asarray(result.probabilities)[:, ::-1].cumsum(axis=1)[:, -2::-1]


def test_least_squares_matches_the_min_max_formula(route):
    for seed in range(200 if route == "mincut" else 30):
        problem = random_problem(seed)
        y = problem.y + (seed % 3 == 0) * np.random.default_rng(seed).normal(size=len(problem.y))
        result = mo.isotonic_regression(problem.X, y, solver=route, **problem.options)
        wanted, counts = min_max_fit(problem.below, y, problem.w), problem.w > 0
        assert result.fitted[counts] == pytest.approx(wanted[counts])
        assert result.objective == pytest.approx(np.nansum(problem.w * (wanted - y) ** 2))
        assert is_monotone(result.fitted, problem.below)


@pytest.mark.parametrize("quantile", [0.1, 0.5, 2 / 3])
def test_quantile_regression_is_the_least_optimum(quantile):
    for seed in range(100):
        problem = random_problem(seed, zero_weights=False)
        values, y = np.unique(problem.y**2 * 1.5), problem.y**2 * 1.5
        fits = values[monotone_labellings(problem.below, len(values))]
        losses = np.maximum(quantile * (y - fits), (quantile - 1) * (y - fits)) @ problem.w
        result = mo.isotonic_regression(
            problem.X, y, loss="quantile", quantile=quantile, **problem.options
        )
        assert result.objective == pytest.approx(losses.min())
        assert result.fitted.tolist() == fits[losses < losses.min() + 1e-9].min(axis=0).tolist()


def test_intervals_are_the_narrowest_optimum():
    for seed in range(150):
        problem, beta = random_problem(seed, most_rows=4), [0, 0.1, 0.25, 1 / 3][seed % 4]
        ends = monotone_labellings(problem.below, problem.n_classes)
        lower, upper = np.array([p for p in product(ends, ends) if (p[0] <= p[1]).all()]).swapaxes(
            0, 1
        )
        losses = (
            beta * (upper - lower) + abs(problem.y - problem.y.clip(lower, upper))
        ) @ problem.w
        result = mo.class_intervals(problem.X, problem.y, beta=beta, **problem.class_options)
        assert result.objective == pytest.approx(losses.min())
        narrowest = ((upper - lower) @ problem.w)[losses < losses.min() + 1e-9].min()
        assert (result.upper - result.lower) @ problem.w == pytest.approx(narrowest)
        assert (result.lower <= result.upper).all()
        assert is_monotone(result.lower, problem.below)
        assert is_monotone(result.upper, problem.below)


@pytest.mark.parametrize("seed", range(40))
def test_theorem_3_2_the_binary_mle_is_the_isotonic_regression(seed):
    problem = random_problem(seed, most_rows=40, zero_weights=False)
    y = problem.y % 2
    mle = mo.class_probabilities(problem.X, y, method="mle", classes=[0, 1], **problem.options)
    fitted = mo.isotonic_regression(problem.X, y, **problem.options).fitted
    assert mle.probabilities[:, 1] == pytest.approx(fitted, abs=1e-4)


@pytest.mark.parametrize("method", ["isotonic", "mle"])
def test_theorem_3_3_the_estimates_are_monotone_distributions(method):
    for seed in range(60):
        problem = random_problem(seed, most_rows=40)
        result = mo.class_probabilities(
            problem.X, problem.y, method=method, **problem.class_options
        )
        assert result.gap <= 1e-6
        assert (result.probabilities >= 0).all()
        assert result.probabilities.sum(axis=1) == pytest.approx(1)
        assert all(is_monotone(q, problem.below, 1e-12) for q in at_least(result).T)


@pytest.mark.parametrize("alpha", [0.1, 0.25, 1 / 3, 0.5, 0.6])
def test_theorems_3_6_and_3_9_relabelling_is_a_quantile_of_the_probabilities(alpha):
    for seed in range(60):
        problem = random_problem(seed, most_rows=40, zero_weights=False)
        q = at_least(mo.class_probabilities(problem.X, problem.y, **problem.class_options))
        result = mo.relabel(
            problem.X, problem.y, loss=mo.linear_loss(alpha), **problem.class_options
        )
        assert result.least.tolist() == (q > alpha + 1e-9).sum(axis=1).tolist()
        assert result.greatest.tolist() == (q >= alpha - 1e-9).sum(axis=1).tolist()


@pytest.mark.parametrize("beta", [0, 0.1, 1 / 3, 0.4])
def test_theorem_4_5_the_intervals_are_the_stochastic_decision(beta):
    for seed in range(60):
        problem = random_problem(seed, most_rows=40, zero_weights=False)
        q = at_least(mo.class_probabilities(problem.X, problem.y, **problem.class_options))
        result = mo.class_intervals(problem.X, problem.y, beta=beta, **problem.class_options)
        assert result.lower.tolist() == (q >= 1 - beta - 1e-9).sum(axis=1).tolist()
        assert result.upper.tolist() == (q > beta + 1e-9).sum(axis=1).tolist()


def test_the_mle_matches_its_model():
    for seed in range(40):
        problem = random_problem(seed, most_rows=25)
        direct = mo.class_probabilities(problem.X, problem.y, method="mle", **problem.class_options)
        solved = mo.solve(mo.models.multiclass_mle(problem.X, problem.y, **problem.class_options))
        assert direct.objective == pytest.approx(solved.objective, rel=2e-6, abs=1e-9)
        assert direct.probabilities == pytest.approx(solved.probabilities, abs=1e-2)


@pytest.mark.parametrize("on_graph", [False, True])
def test_newton_steps_end_where_the_convex_minorant_does_alone(monkeypatch, on_graph):
    rng = np.random.default_rng(0)
    X = rng.random((400, 3))
    y = np.digitize(X.sum(axis=1) + 0.5 * rng.normal(size=400), [0.8, 1.3, 1.7, 2.2])
    X = nx.DiGraph(mo.hasse_diagram(X)) if on_graph else X
    with monkeypatch.context() as patch:
        patch.setattr(likelihood, "MAX_ROUNDS", 1)
        newton = mo.class_probabilities(X, y, method="mle")
    monkeypatch.setattr(likelihood, "NEWTON_STEPS", 0)
    alone = mo.class_probabilities(X, y, method="mle")
    assert max(newton.gap, alone.gap) <= 1e-6
    assert newton.objective == pytest.approx(alone.objective, rel=1e-6)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("heavy", [1e3, 1e8])
def test_the_gap_of_the_mle_holds_for_weights_far_apart(heavy):
    weights = np.array([heavy, 1, 3])  # in reverse order, so all three rows are pooled
    result = mo.class_probabilities([0, 1, 2], [2, 1, 0], method="mle", sample_weight=weights)
    optimum = weights @ np.log1p([4 / heavy, heavy + 3, (heavy + 1) / 3])
    assert result.objective * (1 - result.gap) <= optimum * (1 + 1e-12)
    assert result.gap <= 1e-6


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("heavy", [1e13, 1e30])
def test_an_unproved_mle_is_refused(heavy):
    with pytest.raises(mo.LimitError, match="billion times apart"):
        mo.class_probabilities([0, 1, 2], [2, 1, 0], method="mle", sample_weight=[heavy, 1, 3])


@pytest.mark.parametrize("name", [*THESIS, "auto_mpg"])
def test_published_figures(name):
    (X, y, directions), figures = load(name), expected(name)
    options = {"directions": directions}
    assert mo.class_intervals(X, y, beta=0.25, **options).objective == figures["interval_025"]
    isotonic = mo.class_probabilities(X, y, **options)
    assert isotonic.objective == pytest.approx(figures["isotonic_sse"], abs=1e-4)
    mle = mo.class_probabilities(X, y, method="mle", **options)
    assert (mle.objective, mle.gap <= 1e-6) == (pytest.approx(figures["mle"], abs=1e-3), True)


def test_published_regression(route):
    X, y, directions = load("auto_mpg", y="target")
    result = mo.isotonic_regression(X, y, directions=directions, solver=route)
    assert result.objective == pytest.approx(expected("auto_mpg")["target_sse"], abs=1e-3)
    assert result.fitted.equals(mo.isotonic_regression(X, y, directions=directions).fitted)


def test_table_4_2(route):
    X, y = mo.datasets.table_4_2()
    q = at_least(mo.class_probabilities(X, y, solver=route))
    assert q[:, 0] == pytest.approx([0, 1 / 2, 1 / 2, 1, 0, 1, 1, 1, 1, 1])
    assert q[:, 1] == pytest.approx([0, 1 / 3, 1 / 3, 0, 0, 1 / 3, 1 / 2, 1 / 2, 1, 1])
    mle = mo.class_probabilities(X, y, method="mle", solver=route)
    assert mle.objective == pytest.approx(3 * np.log(3))
    assert mle.probabilities.equals(mo.class_probabilities(X, y, method="mle").probabilities)
    intervals = mo.class_intervals(X, y, beta=0.4, solver=route)
    assert intervals.objective == pytest.approx(2.6)
    assert list(intervals.lower) == [1, 1, 1, 2, 1, 2, 2, 2, 3, 3]
    assert list(intervals.upper) == [1, 2, 2, 2, 1, 2, 3, 3, 3, 3]


@pytest.mark.parametrize(
    ("X", "y", "options", "fitted"),
    [
        ([(0, 0), (1, 0), (0, 1), (1, 1)], [1, 0, 2, 1], {}, [0.5, 0.5, 1.5, 1.5]),
        ([(0, 0), (2, 1), (1, 2)], [3, 0, 6], {}, [1.5, 1.5, 6]),
        ([(0, 0)] * 3 + [(1, 1)], [1, 1, 1, 0], {}, [0.75] * 4),
        ([(0, 0)] * 2, [0, 1], {}, [0.5, 0.5]),
        ([0, 1, 2], [1, 9, 2], {"sample_weight": [1, 0, 1]}, [1, 1.5, 2]),
        (np.float32([0, 1]), np.int8([1, 0]), {}, [0.5, 0.5]),
        ([0, 1, 2], [9, 1, 1], {"loss": "absolute"}, [1, 1, 1]),
        ([(0, "A"), (1, "B")], [1, 0], {"directions": [1, 0]}, [1, 0]),
        ([(0, "A"), (1, "A")], [1, 0], {"directions": [1, 0]}, [0.5, 0.5]),
        ([2, np.nan, 3], [1, 0, 1], {}, [1, 0, 1]),
        ([0, 1, 2, 3], [1e-30, 0.1, 0.7, 1e30], {}, [1e-30, 0.1, 0.7, 1e30]),
    ],
)
def test_small_regressions(X, y, options, fitted, route):
    assert mo.isotonic_regression(X, y, solver=route, **options).fitted.tolist() == fitted


def test_an_absent_class_keeps_its_column():
    result = mo.class_probabilities([0, 1, 2, 3], pd.Series([0, 0, 2, 2]), classes=[0, 1, 2])
    assert list(result.probabilities) == [0, 1, 2]
    assert result.probabilities.to_numpy().tolist() == [[1, 0, 0]] * 2 + [[0, 0, 1]] * 2


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_offset_and_scale_carry_over_to_the_fit(columns, loss):
    rng = np.random.default_rng(0)
    X, y = rng.random((500, columns)), rng.integers(0, 4096, 500) / 1024

    def fit(targets):
        return mo.isotonic_regression(X, targets, loss=loss).fitted

    assert fit(y + 1e9) - 1e9 == pytest.approx(fit(y), abs=2e-7)
    assert fit(y * 1e-9) * 1e9 == pytest.approx(fit(y), rel=1e-12)


@pytest.mark.parametrize("seed", range(25))
def test_a_graph_gives_the_same_answers_as_its_table(seed):
    problem = random_problem(seed, most_rows=20)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(problem.y)))
    graph.add_edges_from(np.argwhere(problem.below).tolist())  # equal rows form cycles
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    if nx.is_directed_acyclic_graph(graph):
        graph = nx.transitive_reduction(graph)
    calls = [
        (mo.relabel, {}),
        (mo.relabel, {"loss": "zero_one", "solver": "highs"}),
        (mo.isotonic_regression, {}),
        (mo.class_probabilities, {}),
        (mo.class_probabilities, {"method": "mle"}),
        (mo.class_intervals, {}),
    ]
    for function, options in calls:
        on_graph = function(graph, problem.y, sample_weight=problem.w, **options)
        on_table = function(problem.X, problem.y, **problem.options, **options)
        pd.testing.assert_frame_equal(on_graph.to_frame(), on_table.to_frame(), atol=1e-4)


def test_values_keyed_by_node():
    graph = nx.DiGraph([("b", "c"), ("a", "b"), ("c", "b")])
    fitted = mo.isotonic_regression(graph, {"a": 0, "b": 1, "c": 3}).fitted
    assert fitted.to_dict() == {"a": 0, "b": 2, "c": 2}
    solution = mo.solve(
        mo.models.monotone_approximation(graph, pd.Series({"a": 2, "b": 1, "c": 1}))
    )
    assert solution.labels.to_dict() == {"a": 1, "b": 1, "c": 1}

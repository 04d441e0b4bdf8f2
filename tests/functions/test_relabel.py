import numpy as np
import pandas as pd
import pytest
from brute_force import best_labellings, label_bounds, random_loss, random_problem
from tables import LARGE, THESIS, expected, load

import monoopt as mo
from monoopt.algorithms import explicit
from monoopt.losses import is_v_shaped

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")


def check_against_brute_force(seed, route):
    problem = random_problem(seed)
    loss, matrix = random_loss(seed, problem.n_classes)
    objective, optima = best_labellings(problem, matrix)
    if is_v_shaped(-np.diff(matrix.astype(float))):
        lower, upper = label_bounds(problem)
        optima = optima[((lower <= optima) & (optima <= upper)).all(axis=1)]
    result = mo.relabel(problem.X, problem.y, loss=loss, solver=route, **problem.class_options)
    assert result.objective == pytest.approx(objective), seed
    assert result.least.tolist() == result.labels.tolist() == optima.min(axis=0).tolist(), seed
    assert result.greatest.tolist() == optima.max(axis=0).tolist(), seed
    assert result.changed.tolist() == (result.labels != problem.y).tolist()
    assert result.ambiguous.tolist() == (result.least != result.greatest).tolist()


def test_every_route_matches_brute_force(route):
    for seed in range(700 if route == "mincut" else 140):
        check_against_brute_force(seed, route)


def test_rows_that_are_ambiguous_over_many_classes():
    x = np.arange(300)
    result = mo.relabel(np.tile(x, 2), np.r_[x, x + 700], classes=range(1000))
    assert (list(result.least[:300]), list(result.greatest[:300])) == (list(x), list(x + 700))


@pytest.mark.parametrize("name", THESIS)
def test_published_figures(name, route):
    (X, y, directions), figures = load(name), expected(name)
    result = mo.relabel(X, y, directions=directions, solver=route)
    assert result.solver == route
    assert result.objective == figures["absolute"]
    assert (result.least.sum(), result.greatest.sum(), result.ambiguous.sum()) == (
        figures["least_sum"],
        figures["greatest_sum"],
        figures["ambiguous_rows"],
    )
    losses = {"squared": "squared", "zero_one": "zero_one", "linear_025": mo.linear_loss(0.25)}
    for key, loss in losses.items():
        found = mo.relabel(X, y, loss=loss, directions=directions, solver=route)
        assert found.objective == figures[key]


@pytest.mark.parametrize("name", [*THESIS, "auto_mpg"])
def test_published_sizes(name):
    (X, y, directions), figures = load(name), expected(name)
    diagram = mo.hasse_diagram(X, directions=directions)
    assert (len(diagram), diagram.size()) == (figures["distinct_points"], figures["cover_arcs"])
    assert (~mo.reduce(X, y, directions=directions).fixed).sum() == figures["inconsistent_rows"]


@pytest.mark.parametrize("name", LARGE)
def test_large_tables(name):
    X, y, directions = load(name)
    assert mo.relabel(X, y, directions=directions).objective == expected(name)["absolute"]


def test_diamonds_by_cut_and_on_highs():
    by_cut, on_highs = (mo.relabel(*mo.datasets.diamonds(), solver=s) for s in ("auto", "highs"))
    assert by_cut.objective == on_highs.objective == 3680
    pd.testing.assert_frame_equal(by_cut.to_frame(), on_highs.to_frame())


def test_the_solver_itself_finds_the_flow(solver, monkeypatch):
    """With whole gains, reading the sets from a solver's flow must have nothing left to send."""
    monkeypatch.setattr(explicit.arcflow, "_discharge", lambda *_: pytest.fail("flow was left"))
    X, y = mo.datasets.diamonds()
    for route in (solver, "networkx"):
        assert mo.relabel(X[::40], y[::40], solver=route).objective > 0


def test_worked_examples(route):
    X = [(0.15, 0.3), (0.3, 0.15), (0.4, 0.8), (0.6, 0.5), (0.7, 0.7), (0.9, 0.8)]
    result = mo.relabel(X, [1, 1, 2, 3, 2, 3], solver=route)
    assert (result.objective, list(result.least)) == (1, [1, 1, 2, 2, 2, 3])
    assert list(result.greatest) == [1, 1, 2, 3, 3, 3]
    result = mo.relabel(*mo.datasets.table_4_2(), solver=route)
    assert (result.objective, list(result.least)) == (3, [1, 1, 1, 2, 1, 2, 2, 2, 3, 3])
    assert list(result.greatest) == [1, 2, 2, 2, 1, 2, 3, 3, 3, 3]
    result = mo.relabel([0, 1], [1, 0], solver=route)
    assert (result.objective, list(result.least), list(result.greatest)) == (1, [0, 0], [1, 1])


def test_reduction_report():
    reduction = mo.reduce(*mo.datasets.table_4_2())
    assert list(reduction.lower) == [1, 1, 1, 2, 1, 2, 2, 2, 3, 3]
    assert list(reduction.upper) == [1, 3, 3, 2, 1, 3, 3, 3, 3, 3]
    full, reduced = (
        mo.models.monotone_approximation(*mo.datasets.table_4_2(), reduce=r) for r in (False, True)
    )
    assert reduction.fixed_variables == len(full.d) - len(reduced.d) == 13
    assert reduction.removed_constraints == len(full.monotone) - len(reduced.monotone)


@pytest.mark.parametrize("scale", [1e-200, 1e-9, np.pi, 1e200])
def test_the_scale_of_the_weights_does_not_matter(scale, route):
    weights = np.array([0.1, 0.2, 0.3]) * scale
    result = mo.relabel([0, 1, 2], [1, 1, 0], sample_weight=weights, solver=route)
    assert (list(result.least), list(result.greatest)) == ([0, 0, 0], [1, 1, 1])


def test_tiny_weights_count_beside_large_ones(route):
    weights = [1e12, 2e12, 2e-3, 1e-3]
    result = mo.relabel([0, 1, 2, 3], [1, 0, 1, 0], sample_weight=weights, solver=route)
    assert list(result.least) == list(result.greatest) == [0, 0, 1, 1]


def test_a_row_of_weight_zero_influences_nothing():
    result = mo.relabel([0, 1, 2], [9, 5, 1], sample_weight=[1, 0, 2])
    assert (result.objective, list(result.labels)) == (1, [1, 1, 1])
    assert list(result.changed) == [True, True, False]

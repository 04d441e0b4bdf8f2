"""Models whose numbers are far from 1, or far from each other."""

import numpy as np
import pyomo.environ as pyo
import pytest

import monoopt as mo
from monoopt.solvers import Session

RNG = np.random.default_rng(1)
X = RNG.random((40, 2))
VALUES = X.sum(axis=1) + RNG.normal(0, 0.4, 40)
LABELS = np.digitize(VALUES, [0.7, 1, 1.3])
WEIGHTS = RNG.random(40) + 0.1


def chain():
    return mo.models.monotone_approximation([0, 1, 2], [1, 0, 0])


@pytest.mark.parametrize("scale", [1e-9, 1e25])
def test_a_flow_with_tiny_or_huge_capacities(solver, scale):
    weights = WEIGHTS * scale
    solution = mo.solve(mo.models.max_flow(X, LABELS, sample_weight=weights), solver)
    best = pytest.approx(mo.relabel(X, LABELS, sample_weight=weights).objective, abs=0, rel=1e-6)
    assert solution.objective == best
    assert weights @ abs(solution.labels - LABELS) == best


def test_one_heavy_row_does_not_drown_the_others(solver):
    weights = np.append(1e9, WEIGHTS[1:])
    solution = mo.solve(mo.models.interval_loss(X, LABELS, sample_weight=weights), solver)
    best = mo.class_intervals(X, LABELS, sample_weight=weights).objective
    assert solution.objective == pytest.approx(best)


def test_a_likelihood_beyond_the_solvers_is_not_called_infeasible(solver):
    model = mo.models.multiclass_mle([0, 1], [1, 0], sample_weight=[1e13, 1])
    with pytest.raises(mo.SolverError, match="far apart"):
        mo.solve(model, solver)


@pytest.mark.parametrize("outlier", [1e6, 1e9])
def test_one_far_target_does_not_blur_the_others(solver, outlier):
    y = np.append(VALUES[1:], outlier)
    solution = mo.solve(mo.models.isotonic_regression(X, y), solver)
    assert solution.objective == pytest.approx(mo.isotonic_regression(X, y).objective, rel=2e-6)


def test_an_optimum_far_from_the_centre_of_its_square(solver):
    model = pyo.ConcreteModel()
    model.x = pyo.Var()
    model.cost = pyo.Objective(expr=model.x * model.x - 2e5 * model.x)
    assert mo.solve(model, solver).objective == pytest.approx(-1e10)


@pytest.mark.parametrize("scale", [1e-10, 1e16])
def test_a_side_constraint_counts_at_any_scale(solver, scale):
    model, later = chain(), chain()
    session = Session(later, solver)
    session.solve()
    for edited in (model, later):
        edited.audited = pyo.Constraint(expr=scale * edited.label[0] >= 2 * scale)
    assert mo.solve(model, solver).labels.tolist() == session.solve().labels.tolist() == [1, 1, 1]


def test_the_dual_of_a_scaled_row(solver):
    model = pyo.ConcreteModel()
    model.x = pyo.Var()
    model.cost = pyo.Objective(expr=3 * model.x)
    model.floor = pyo.Constraint(expr=1e-4 * model.x >= 1e-13)
    solution = mo.solve(model, solver)
    assert (solution.objective * 1e9, solution.dual(model.floor)) == pytest.approx((3, 3e4))


@pytest.mark.parametrize("large", [1e5, 1e8, 1e11])
def test_a_large_coefficient_never_gets_a_rounding(integer_solver, large):
    model = chain()
    model.amount = pyo.Var(bounds=(1, None))
    model.switch = pyo.Constraint(expr=model.amount <= large * model.d[0, 2])
    solution = mo.solve(model, integer_solver)
    assert (solution.labels.tolist(), solution.objective, solution.gap) == ([1, 1, 1], 2, 0)


@pytest.mark.parametrize("heavy", [10, 1e4, 1e7])
def test_a_class_size_is_kept_or_refused(solver, heavy):
    weights = np.array([1, 1, heavy, 1])
    try:
        result = mo.relabel(
            range(4), [0, 0, 1, 1], sample_weight=weights, class_sizes={1: heavy + 2}, solver=solver
        )
    except mo.SolverError:
        assert heavy > 1e4
    else:
        assert result.least.tolist() == result.greatest.tolist() == [0, 1, 1, 1]

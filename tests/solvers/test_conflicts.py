"""An infeasible model names constraints that cannot hold together, none of them needless."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest

import monoopt as mo
from monoopt.solvers import conflict


def firms(**options):
    X = pd.DataFrame({"size": [1, 2, 3, 4]}, index=["ash", "birch", "cedar", "deal"])
    return mo.models.monotone_approximation(X, [1, 0, 0, 1], **options)


def error_of(model, solver="auto"):
    with pytest.raises(mo.InfeasibleError) as caught:
        mo.solve(model, solver)
    return caught.value


def pinned(model):
    model.harmless = pyo.Constraint(expr=model.label[3] >= 2)
    model.high = pyo.Constraint(expr=model.label[0] >= 2)
    model.low = pyo.Constraint(expr=model.label[2] <= 1)
    return model


def test_the_users_constraints_and_then_the_order_between_them(any_solver):
    model = pinned(firms())
    error = error_of(model, any_solver)
    assert error.conflict == [
        model.high,
        model.low,
        model.monotone[1, 0, 2],
        model.monotone[2, 1, 2],
    ]
    assert "high, low, monotone[birch,ash,2], monotone[cedar,birch,2]." in str(error)


def test_an_implicit_order(solver):
    model = pinned(firms(implicit=True))
    assert "high, low, monotone[birch,ash,2], monotone[cedar,birch,2]." in str(
        error_of(model, solver)
    )


def test_an_implicit_order_too_large_to_list(monkeypatch):
    monkeypatch.setattr(conflict, "LARGEST_LISTED_ORDER", 1)
    model = pinned(firms(implicit=True))
    assert "high, low, monotone['d[cedar,2] >= d[ash,2]']." in str(error_of(model))
    monkeypatch.setattr(conflict, "MOST_COMPARED", 1)
    assert error_of(model).conflict == [model.high, model.low, model.monotone]
    model.low.set_value(model.label[0] <= 1)
    assert error_of(model).conflict == [model.high, model.low]


def test_fixed_variables_of_a_large_implicit_order(monkeypatch):
    monkeypatch.setattr(conflict, "LARGEST_LISTED_ORDER", 1)
    model = mo.models.monotone_approximation(range(4), [0, 2, 1, 2], implicit=True)
    model.d[0, 2].fix(1)
    model.d[1, 3].fix(1)
    model.d[3, 2].setub(0.5)
    (found,) = error_of(model).conflict
    assert str(found.expr) in ("d[0,2]  <=  d[3,2]", "d[1,3]  <=  d[3,2]")


@pytest.mark.parametrize("implicit", [False, True])
def test_a_conflict_names_its_block(implicit):
    model = pyo.ConcreteModel()
    model.part = pinned(firms(implicit=implicit))
    assert "part.high, part.low, part.monotone[birch,ash,2]" in str(error_of(model))


def test_constraints_that_leave_an_observed_class_no_probability(solver):
    model = mo.models.multiclass_mle([1, 2, 3], [0, 1, 0])
    model.harmless = pyo.Constraint(expr=model.p[0, 1] >= 0.1)
    model.never = pyo.Constraint(expr=model.p[2, 2] <= 0)
    error = error_of(model, solver)
    assert "force a logarithm of zero: never, monotone[2,1,2]." in str(error)


def test_rows_that_were_pinned_by_fixing(solver):
    model = firms()
    model.d[0, 2].fix(1)
    model.d[2, 2].fix(0)
    error = error_of(model, solver)
    assert error.conflict == [model.monotone[1, 0, 2], model.monotone[2, 1, 2]]
    assert "Fixed variables take part: d[ash,2], d[cedar,2]." in str(error)


def test_a_variable_that_has_no_value_left():
    model = firms()
    model.d[1, 2].bounds = 0.2, 0.8
    error = error_of(model)
    assert error.conflict == []
    assert "no value is allowed to d[birch,2]" in str(error)


@pytest.mark.parametrize("seed", range(6))
def test_no_constraint_of_a_conflict_is_needless(integer_solver, seed):
    rng = np.random.default_rng(seed)
    model = mo.models.monotone_approximation(rng.integers(0, 3, (4, 2)), [0, 1, 2, 1])
    variables = list(model.d.values())
    points = np.array(list(product([0, 1], repeat=len(variables))))

    def holds(constraint):
        def at(point):
            for variable, value in zip(variables, point.tolist(), strict=True):
                variable.value = value
            return constraint.slack() >= 0

        return np.array([at(point) for point in points])

    model.own = pyo.ConstraintList()
    feasible = np.all([holds(row) for row in model.component_data_objects(pyo.Constraint)], axis=0)
    while feasible.any():
        total = sum(int(a) * model.label[i] for i, a in enumerate(rng.choice([-2, -1, 1, 2], 4)))
        feasible &= holds(model.own.add(total == int(rng.integers(-2, 3))))

    found = error_of(model, integer_solver).conflict
    held = np.array([holds(constraint) for constraint in found])
    assert not held.all(axis=0).any()
    assert all(np.delete(held, row, axis=0).all(axis=0).any() for row in range(len(found)))
    is_own = [constraint.parent_component() is model.own for constraint in found]
    assert is_own == sorted(is_own, reverse=True)


@pytest.mark.parametrize("any_solver", ["scip", "ipopt"], indirect=True)
def test_a_nonlinear_conflict(any_solver):
    model = pyo.ConcreteModel()
    model.x, model.y = pyo.Var(bounds=(-9, 9)), pyo.Var(bounds=(-9, 9))
    model.cost = pyo.Objective(expr=model.x)
    model.disc = pyo.Constraint(expr=model.x**2 + model.y**2 <= 1)
    model.harmless = pyo.Constraint(expr=model.y <= 5)
    model.far = pyo.Constraint(expr=model.x >= 2)
    assert error_of(model, any_solver).conflict == [model.disc, model.far]


def test_a_long_search_does_not_hold_up_the_message(monkeypatch):
    monkeypatch.setattr(conflict, "PATIENCE", 1e-9)
    error = error_of(pinned(firms()))
    assert "Ask this error for its conflict" in str(error)
    assert len(error.conflict) == 4
    assert "high, low" in str(error)


def test_the_error_outlives_edits_and_crosses_processes():
    model = pinned(firms())
    error = error_of(model)
    model.low.set_value(model.label[2] <= 2)
    assert model.low in error.conflict
    assert str(pickle.loads(pickle.dumps(error))) == str(error)

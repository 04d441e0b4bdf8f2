"""Answers that are checked against the model's expressions: nonlinear ones, and those read in."""

import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.gdp import Disjunction

import monoopt as mo


def two_variables(domain=pyo.Reals, values=(None, None)):
    model = pyo.ConcreteModel()
    model.x = pyo.Var([0, 1], within=domain, bounds=(0, 5), initialize=dict(enumerate(values)))
    model.cost = pyo.Objective(expr=model.x[0] + 2 * model.x[1])
    return model


@pytest.mark.parametrize("domain", [pyo.Reals, pyo.Integers])
@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize("power", [1, 2])
def test_a_broken_constraint_is_seen_at_any_scale(domain, scale, power):
    model = two_variables(domain, (1, 1))
    model.floor = pyo.Constraint(expr=scale * model.x[0] ** power + scale * model.x[1] >= 3 * scale)
    with pytest.raises(mo.InputError, match="do not satisfy floor"):
        mo.read_solution(model)
    model.x[1].set_value(2 - 1e-9, skip_validation=True)
    assert mo.read_solution(model).objective == pytest.approx(5)


def test_a_large_whole_term_excuses_no_miss():
    model = two_variables(pyo.Integers, (3, 1))
    model.floor = pyo.Constraint(expr=1e7 * model.x[0] + model.x[1] >= 3e7 + 2)
    with pytest.raises(mo.InputError, match="do not satisfy floor"):
        mo.read_solution(model)


def test_a_difference_may_miss_zero_by_a_solvers_tolerance():
    model = two_variables(values=(1, 1 + 1e-9))
    model.equal = pyo.Constraint(expr=2 * (model.x[0] - model.x[1]) == 0)
    assert mo.read_solution(model).objective == pytest.approx(3)


@pytest.mark.parametrize("any_solver", ["ipopt", "scip"], indirect=True)
def test_a_special_ordered_set_is_never_passed_over(any_solver):
    model = two_variables()
    model.cost.sense = pyo.maximize
    model.one = pyo.SOSConstraint(var=model.x, sos=1)
    if any_solver == "scip":
        assert mo.solve(model, any_solver).objective == pytest.approx(10)
    else:
        with pytest.raises(mo.SolverError, match="does not satisfy one"):
            mo.solve(model, any_solver)


def test_a_disjunction_is_refused_until_it_is_transformed(any_solver):
    model = two_variables(values=(0, 0))
    model.either = Disjunction(expr=[[model.x[0] >= 3], [model.x[1] >= 2]])
    with pytest.raises(mo.InputError, match=r"gdp\.bigm"):
        mo.solve(model, any_solver)
    with pytest.raises(mo.InputError, match="Disjunct"):
        mo.read_solution(model)
    pyo.TransformationFactory("gdp.bigm").apply_to(model)
    assert mo.solve(model, any_solver).objective == pytest.approx(3)


def test_a_logical_constraint_is_never_passed_over(any_solver):
    model = two_variables()
    model.on = pyo.BooleanVar()
    model.must = pyo.LogicalConstraint(expr=model.on.land(~model.on))
    with pytest.raises(mo.InputError, match="logical_to_linear"):
        mo.solve(model, any_solver)


@pytest.mark.parametrize("use", [mo.solve, mo.show, mo.read_solution])
@pytest.mark.parametrize(
    ("value", "edit"),
    [
        (pyo.Param.NoValue, lambda m: m.x[0].setub(m.p)),
        (pyo.Param.NoValue, lambda m: m.rows.add(m.x[0] <= m.p)),
        (0, lambda m: m.cost.set_value(m.x[0] / m.p)),
        (np.inf, lambda m: m.rows.add(m.x[0] >= m.p)),
    ],
)
def test_a_model_that_cannot_be_evaluated_is_bad_input(use, value, edit):
    model = two_variables(values=(0, 0))
    model.p, model.rows = pyo.Param(mutable=True, default=value), pyo.ConstraintList()
    edit(model)
    with pytest.raises(mo.InputError, match="cannot be evaluated"):
        use(model)

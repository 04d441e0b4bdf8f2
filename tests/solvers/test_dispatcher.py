import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyomo.environ as pyo
import pytest
from brute_force import random_problem

import monoopt as mo
from monoopt.solvers import Session
from monoopt.solvers.backends import highs


def chain(y, **options):
    return mo.models.monotone_approximation(range(len(y)), y, **options)


def two_variables(sense=pyo.minimize):
    model = pyo.ConcreteModel()
    model.x, model.y = pyo.Var(), pyo.Var()
    model.cost = pyo.Objective(expr=sense * (2 * model.x + model.y), sense=sense)
    return model


@pytest.mark.parametrize("sense", [pyo.minimize, pyo.maximize])
def test_a_dual_is_the_rate_of_the_objective_in_the_bound(solver, sense):
    model = two_variables(sense)
    model.above = pyo.Constraint(expr=model.x >= 1)
    model.between = pyo.Constraint(expr=model.y >= model.x)
    model.slack = pyo.Constraint([1, 2], rule=lambda m, i: (-9, m.x + m.y, 9 * i))
    solution = mo.solve(model, solver)
    assert solution.objective == 3 * sense
    assert solution.dual(model.above) == pytest.approx(3 * sense)
    assert solution.dual(model.between) == pytest.approx(-sense)
    assert solution.dual(model.slack) == {1: 0, 2: 0}


@pytest.mark.parametrize("scale", [1, 1e-9])
def test_duals_of_a_convex_model(solver, scale):
    model = mo.models.isotonic_regression([0, 1], [3 * scale, scale])
    assert mo.solve(model, solver).dual(model.monotone[1, 0]) == pytest.approx(-2 * scale, rel=0.01)


def test_infeasible_and_unbounded(solver):
    model = chain([1, 0, 0])
    model.pins = pyo.Constraint(expr=model.label[0] - model.label[2] >= 1)
    with pytest.raises(mo.InfeasibleError):
        mo.solve(model, solver)
    model.pins.set_value(2 * sum(model.label.values()) == 7)  # only fractions can do that
    with pytest.raises(mo.InfeasibleError):
        mo.solve(model, solver)
    model = two_variables()
    model.row = pyo.Constraint(expr=model.x + model.y <= 1)
    with pytest.raises(mo.UnboundedError):
        mo.solve(model, solver)


def test_a_missing_solver_is_never_swapped(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert mo.available_solvers() == ["highs"]
    assert mo.solve(chain([1, 0])).solver == "highs"
    for call in (
        lambda: mo.solve(chain([1, 0]), "cbc"),
        lambda: mo.relabel([0], [0], solver="cbc"),
    ):
        with pytest.raises(mo.SolverUnavailableError, match=r"Available: highs\..*coinor-cbc"):
            call()
    with pytest.raises(mo.SolverUnavailableError, match="no working solver named 'higs'"):
        mo.solve(chain([1, 0]), "higs")


def test_a_program_that_cannot_solve_is_not_available(tmp_path, monkeypatch, capfd):
    shutil.copy(shutil.which("false"), tmp_path / "cbc")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert mo.available_solvers() == ["highs"]
    assert capfd.readouterr() == ("", "")


def test_nothing_left_to_decide_needs_no_solver():
    solution = mo.solve(chain([0, 1, 1], reduce=True))
    assert (solution.solver, solution.objective, list(solution.labels)) == ("none", 0, [0, 1, 1])


def test_other_pyomo_solvers_pass_through():
    model = chain([1, 0, 0])
    assert mo.solve(model, "appsi_highs").objective == 1
    model.one = pyo.Constraint(expr=sum(model.label.values()) == 4)
    solution = mo.solve(model, "appsi_highs")
    assert (solution.solver, list(solution.labels)) == ("appsi_highs", [0, 0, 1])


def test_silent_unless_asked(solver, capfd):
    mo.solve(chain([1, 0]), solver)
    assert capfd.readouterr() == ("", "")
    mo.solve(chain([1, 0]), solver, verbose=True)
    assert "ptimal" in capfd.readouterr().out.replace("PTIMAL", "ptimal")


def test_options_reach_the_solver():
    model = chain([1, 0, 2, 0, 1])
    assert mo.solve(model, options={"threads": 1}).objective == mo.solve(model).objective
    with pytest.raises(mo.SolverError, match="iteration limit"):
        mo.solve(model, options={"simplex_iteration_limit": 0, "presolve": "off"})
    with pytest.raises(mo.InputError, match="option 'presolv'"):
        mo.solve(model, options={"presolv": "off"})


def test_threads(solver, capfd):
    problems = [random_problem(seed, most_rows=30) for seed in range(24)]

    def objective(problem):
        model = mo.models.monotone_approximation(problem.X, problem.y, **problem.options)
        return mo.solve(model, solver).objective

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(objective, problems))
    assert found == pytest.approx([mo.relabel(p.X, p.y, **p.options).objective for p in problems])
    assert capfd.readouterr() == ("", "")


def test_a_side_constraint_gets_the_integer_optimum(solver):
    model = chain([1, 0, 0])
    model.one = pyo.Constraint(expr=sum(model.label.values()) == 4)
    solution = mo.solve(model, solver)
    assert (list(solution.labels), solution.objective, solution.integer) == ([0, 0, 1], 2, True)
    assert "integer optimum" in repr(solution)
    assert not any(variable.is_integer() for variable in model.d.values())


@pytest.mark.parametrize(
    "edit",
    [
        lambda m: m.add_component("audited", pyo.Constraint(expr=m.label[3] <= 1)),
        lambda m: m.d[0, 2].fix(1),
        lambda m: m.d[0, 2].setlb(1),
        lambda m: m.monotone[1, 0, 2].deactivate(),
        lambda m: m.monotone[1, 0, 2].set_value(m.d[0, 2] >= m.d[1, 2]),
        lambda m: m.loss.set_value(m.loss.expr + m.d[0, 2]),
        lambda m: m.loss.set_sense(pyo.maximize),
    ],
)
def test_an_edited_reduced_model_is_refused(edit, tmp_path):
    model = chain([1, 0, 0, 1], reduce=True)
    assert mo.solve(model).objective == mo.solve(model.clone()).objective == 1
    edit(model)
    for call in (mo.solve, lambda m: mo.solve(m.clone()), lambda m: mo.write(m, tmp_path / "m.lp")):
        with pytest.raises(mo.InputError, match="reduce=False"):
            call(model)


def test_tangent_cuts_leave_the_model_as_it_was(solver):
    model = mo.models.multiclass_mle(*mo.datasets.table_4_2())
    parts = [part.name for part in model.component_objects()]
    assert 0 <= mo.solve(model, solver).gap <= 1e-6
    assert [part.name for part in model.component_objects()] == parts
    assert "edited" not in str(mo.inspection.describe(model))


def test_edited_convex_models(solver):
    model = mo.models.multiclass_mle([0, 1], [1, 0])
    model.prior = pyo.Constraint(expr=model.p[1, 2] >= 0.8)
    assert mo.solve(model, solver).probabilities[:, 1] == pytest.approx([0.8, 0.8], abs=1e-4)
    model.prior.set_value(model.p[1, 2] == 1)
    with pytest.raises(mo.InfeasibleError):
        mo.solve(model, solver)
    model = mo.models.isotonic_regression([0, 1], [1, 0])
    model.far = pyo.Constraint(expr=model.fit[0] >= 50)
    assert mo.solve(model, solver).fitted == pytest.approx([50, 50], abs=1e-3)


def test_a_quadratic_that_was_multiplied_out(solver):
    model = two_variables()
    model.cost.expr = model.x * model.x + model.x * model.y + model.y * model.y - 3 * model.x
    assert mo.solve(model, solver).objective == pytest.approx(-3, rel=1e-5)


def test_a_large_quadratic_goes_by_tangents_on_highs(monkeypatch):
    monkeypatch.setattr(highs, "LARGEST_QP", (1, 1))
    X, y = mo.datasets.table_4_2()
    solution = mo.solve(mo.models.isotonic_regression(X, y), "highs")
    assert 0 < solution.gap <= 1e-6
    assert solution.objective == pytest.approx(mo.isotonic_regression(X, y).objective, rel=1e-6)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.x.fix(), "x is fixed, but has no value"),
        (lambda m: setattr(m.x, "domain", pyo.RangeSet(0, 10, 5)), "domain of x"),
        (lambda m: m.cost.set_value(pyo.exp(m.x)), "must be convex"),
        (lambda m: m.cost.set_value(-(m.x**2)), "not convex"),
        (lambda m: m.add_component("c", pyo.Constraint(expr=m.x * m.y <= 1)), "c is not linear"),
        (lambda m: m.add_component("o", pyo.Objective(expr=m.x)), "one active objective, not 2"),
        (lambda m: m.add_component("l", pyo.LogicalConstraint(expr=True)), "LogicalConstraint"),
    ],
)
def test_what_the_solvers_cannot_take_is_refused(edit, message):
    model = two_variables()
    edit(model)
    with pytest.raises(mo.InputError, match=message):
        mo.solve(model)


def test_a_session_takes_in_new_constraints(solver):
    model = chain([1, 0, 0])
    session = Session(model, solver)
    first = session.solve()
    model.audited = pyo.Constraint(expr=model.label[0] >= 2)
    second = session.solve()
    assert (first.objective, list(first.labels)) == (1, [0, 0, 0])
    assert (second.objective, list(second.labels)) == (2, [1, 1, 1])


@pytest.mark.parametrize("value", [0.5, 2])
def test_a_variable_fixed_where_it_cannot_be(solver, value):
    model = chain([1, 0, 0])
    model.d[2, 2].fix(value, skip_validation=True)
    with pytest.raises(mo.InfeasibleError):
        mo.solve(model, solver)


def test_odd_bounds(solver):
    model = chain([1, 0, 0])
    model.z = pyo.Var(within=pyo.Integers, bounds=(0.5, 3.5))
    model.no_limit = pyo.Constraint(expr=model.label[0] <= np.inf)
    model.loss.expr += model.z
    solution = mo.solve(model, solver, time_limit=1e12)
    assert (solution.objective, solution.dual(model.no_limit)) == (2, 0)


def test_a_solver_name_is_checked_even_with_nothing_to_decide():
    model = chain([0, 1, 1], reduce=True)
    assert mo.solve(model, "HiGHS").objective == mo.solve(model, "appsi_highs").objective == 0
    with pytest.raises(mo.SolverUnavailableError):
        mo.solve(model, "higs")


def test_another_interface_fails_with_a_solver_error():
    model = two_variables()
    model.curved = pyo.Constraint(expr=pyo.exp(model.x) <= model.y)
    with pytest.raises(mo.SolverError, match="appsi_highs ended without an optimum"):
        mo.solve(model, "appsi_highs")


def test_an_edited_flow_has_no_labels():
    model = mo.models.max_flow([0, 1, 2], [1, 0, 0])
    model.supply[0, 2].setub(0.5)
    solution = mo.solve(model)
    assert solution.objective == solution.to_frame().loc["supply[0,2]", "value"] == 0.5
    with pytest.raises(mo.InputError, match="edited flow"):
        _ = solution.labels


def test_numbers_too_far_apart_are_refused(solver):
    y, X = [0, 2, 1, 1], range(4)
    with pytest.raises(mo.LimitError, match="costs differ"):
        mo.solve(chain(y, sample_weight=[1e14, 1, 1, 1]), solver)
    with pytest.raises(mo.LimitError, match="weights differ"):
        mo.solve(mo.models.multiclass_mle(X, y, sample_weight=[1e6, 1, 1, 1]), solver)
    assert mo.solve(chain(y, sample_weight=[1e-14, 1, 1, 1]), solver).objective == pytest.approx(1)
    assert mo.relabel(X, y, sample_weight=[1e14, 1, 1, 1], solver=solver).objective == 1

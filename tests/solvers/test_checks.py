"""No solver is taken at its word."""

import shutil
import sys

import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.opt import SolverFactory

import monoopt as mo
from monoopt.solvers.backends.base import Backend
from monoopt.solvers.backends.highs import Highs
from monoopt.solvers.request import infeasible, unbounded

X, Y = mo.datasets.table_4_2()


def relabelling():
    return mo.models.monotone_approximation(X, Y)


def market_split(rows, columns, constant=0):
    """Share goods as evenly as can be. From 6 rows and 50 columns, no solver finishes."""
    shares = np.random.default_rng(0).integers(1, 100, (rows, columns)).tolist()
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(columns), within=pyo.Binary)
    model.miss = pyo.Var(range(rows), bounds=(0, None))

    @model.Constraint(range(rows))
    def split(m, i):
        return sum(a * m.x[j] for j, a in enumerate(shares[i])) + m.miss[i] == sum(shares[i]) // 2

    model.cost = pyo.Objective(expr=constant + sum(model.miss.values()))
    return model


def test_a_variable_without_a_square_is_not_pulled_to_zero(any_solver):
    years, y = np.arange(2000, 2012), [3, 5, 4, 8, 7, 11, 10, 14, 13, 17, 19, 18]
    model = mo.models.isotonic_regression(years, y)
    model.a, model.b = pyo.Var(), pyo.Var()
    model.line = pyo.Constraint(range(12), rule=lambda m, i: m.fit[i] == m.a + years[i] * m.b)
    assert mo.solve(model, any_solver).objective == pytest.approx(17.493, abs=1e-3)


def test_logarithms_of_millions(any_solver):
    c = [2e6, 1e6, 3e6, 2.5e6]
    model = pyo.ConcreteModel()
    model.p = p = pyo.Var(range(4), bounds=(1, None))
    model.rising = pyo.Constraint(range(3), rule=lambda _, i: p[i] <= p[i + 1])
    model.loss = pyo.Objective(expr=sum(p[i] - c[i] * pyo.log(p[i]) for i in p))
    rates = mo.solve(model, any_solver).values(p)
    assert rates == pytest.approx([1.5e6, 1.5e6, 2.75e6, 2.75e6], rel=2e-3)


LOOSE = {
    "highs": {"mip_rel_gap": 0.2},
    "appsi_highs": {"mip_rel_gap": 0.2},
    "glpk": {"mipgap": 0.2},
    "cbc": {"ratioGap": 0.2},
    "scip": {"limits/gap": 0.2},
}


def check_stopped_early(solution):
    assert 0 < solution.gap <= 0.2
    assert solution.bound == pytest.approx(5000, abs=1e-3)
    assert solution.gap == pytest.approx(1 - solution.bound / solution.objective)
    assert "optimum" not in repr(solution)


def test_the_gap_is_what_was_proved(integer_solver):
    model = market_split(6, 50, constant=5000)
    check_stopped_early(mo.solve(model, integer_solver, options=LOOSE[integer_solver]))
    check_stopped_early(mo.solve(model, integer_solver, gap=0.2))
    model.cost.expr, model.cost.sense = -model.cost.expr, pyo.maximize
    solution = mo.solve(model, integer_solver, gap=0.2)
    assert -6250 <= solution.objective < solution.bound == pytest.approx(-5000, abs=1e-3)


def test_the_gap_through_pyomos_interface_to_highs():
    model = market_split(6, 50, constant=5000)
    check_stopped_early(mo.solve(model, "appsi_highs", options=LOOSE["appsi_highs"]))
    model = market_split(2, 12, constant=1e6)
    solution = mo.solve(model, "appsi_highs")
    assert (solution.objective, solution.gap) == (pytest.approx(mo.solve(model).objective), 0)


def test_the_best_answer_at_the_time_limit(integer_solver):
    model = market_split(7, 60, constant=10)
    with pytest.raises(mo.TimeLimitError, match="best answer") as caught:
        mo.solve(model, integer_solver, time_limit=0.7)
    best = caught.value.solution
    assert best.bound == pytest.approx(10, abs=1e-4)
    assert best.gap == pytest.approx(1 - best.bound / best.objective)
    assert model.x[0].value is None
    best.load()
    assert pyo.value(model.cost) == pytest.approx(best.objective)
    assert [row() for row in model.split.values()] == pytest.approx(
        [row.ub for row in model.split.values()]
    )


def test_a_time_limit_before_any_answer(any_solver):
    with pytest.raises(mo.TimeLimitError) as caught:
        mo.solve(relabelling(), any_solver, time_limit=1e-9)
    assert caught.value.solution is None


@pytest.mark.parametrize("gap", [-0.1, 1, "1%", np.nan, None])
def test_a_gap_is_a_share(gap):
    with pytest.raises(mo.InputError, match="gap must be"):
        mo.solve(relabelling(), gap=gap)


@pytest.mark.parametrize("integer_solver", ["scip"], indirect=True)
@pytest.mark.parametrize("name", ["scip", "scip_direct"])
def test_absent_duals_are_not_zero(integer_solver, name):
    assert mo.solve(relabelling(), name).objective == 3
    flow = mo.solve(mo.models.max_flow(X, Y), name)
    boost = mo.solve(mo.models.lpboost_dual([[1, 0], [0, -1]], [1, -1]), name)
    for solution, answer in [(flow, "labels"), (boost, "weights")]:
        with pytest.raises(mo.SolverError, match="gave no duals"):
            getattr(solution, answer)


def test_the_users_own_duals_are_kept_and_filled(any_solver):
    model = relabelling()
    model.dual = kept = pyo.Constraint(expr=model.label[0] >= 3)
    objective = mo.solve(model, any_solver).objective
    assert model.dual is kept
    assert objective == mo.solve(model, "appsi_highs").objective > 3

    model = pyo.ConcreteModel()
    model.x = pyo.Var()
    model.floor = pyo.Constraint(expr=model.x >= 2)
    model.cost = pyo.Objective(expr=3 * model.x)
    model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    model.dual[model.floor] = 99
    mo.solve(model, any_solver)
    assert model.dual.get(model.floor) == (None if any_solver == "scip" else pytest.approx(3))


def test_a_copy_that_pyomo_scaled(solver):
    model = relabelling()
    model.many = pyo.Constraint(expr=sum(model.label.values()) >= 23)
    model.scaling_factor = pyo.Suffix(direction=pyo.Suffix.EXPORT)
    model.scaling_factor[model.d] = 10
    copy = pyo.TransformationFactory("core.scale_model").create_using(model)
    assert mo.solve(copy, solver).objective == pytest.approx(4)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
@pytest.mark.parametrize(
    ("solver", "name"), [("glpk", "glpsol"), ("cbc", "cbc")], indirect=["solver"]
)
@pytest.mark.parametrize(
    "script",
    [
        'ulimit -f 0; exec {real} "$@"',
        '{real} "$@"; for f; do :; done; head -c 60 "$f" > "$f.cut"; mv "$f.cut" "$f"',
        '{real} "$@"; for f; do :; done; rm "$f"',
    ],
    ids=["no room", "cut short", "missing"],
)
def test_a_damaged_solution_file(solver, name, script, tmp_path, monkeypatch):
    real, stand_in = shutil.which(name), tmp_path / name
    stand_in.write_text(f'#!/bin/sh\nexec {real} "$@"\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert mo.solve(relabelling(), solver).objective == 3
    stand_in.write_text("#!/bin/sh\n" + script.format(real=real) + "\n")
    with pytest.raises(mo.SolverError, match="without an optimum"):
        mo.solve(relabelling(), solver)


def claims(error):
    def lie(_):
        raise error()

    return lie


LIES = {
    "zeros": lambda found: found._replace(x=0 * found.x),
    "out of order": lambda found: found._replace(x=1 - found.x),
    "absent values": lambda found: found._replace(x=np.nan * found.x),
    "zero duals": lambda found: found._replace(duals=0 * found.duals),
    "zeros without duals": lambda found: found._replace(x=0 * found.x, duals=None),
    "infeasible": claims(infeasible),
    "unbounded": claims(unbounded),
}


@pytest.mark.parametrize("lie", LIES.values(), ids=LIES)
def test_a_wrong_answer_is_tried_again_or_refused(lie, monkeypatch):
    class Hasty(Highs):
        def run(self, program, request):
            found = super().run(program, request)
            return found if request.careful else lie(found)

    class Wrong(Highs):
        def run(self, program, request):
            return lie(super().run(program, request))

    for kind in (Hasty, Wrong):
        monkeypatch.setattr(kind, "is_available", lambda _: True)
        monkeypatch.setitem(Backend.by_name, kind.__name__.lower(), kind)
    solution = mo.solve(relabelling(), "hasty")
    assert (solution.objective, solution.gap) == (3, 0)
    with pytest.raises(mo.SolverError, match="wrong ended without an optimum"):
        mo.solve(relabelling(), "wrong")


def circle():
    model = pyo.ConcreteModel()
    model.x, model.y = pyo.Var(bounds=(0, 5)), pyo.Var(bounds=(0, 5))
    model.unused = pyo.Var(bounds=(2, 3))
    model.dual = pyo.Constraint(expr=model.x**2 + model.y**2 <= 13)
    model.gain = pyo.Objective(expr=model.x + model.y, sense=pyo.maximize)
    return model


@pytest.mark.parametrize("any_solver", ["ipopt", "scip"], indirect=True)
def test_a_nonlinear_model_goes_to_the_solver_as_it_is(any_solver):
    model = circle()
    solution = mo.solve(model, any_solver)
    assert solution.objective == pytest.approx(26**0.5)
    assert (model.x.value, model.unused.value) == pytest.approx((6.5**0.5, 2), abs=1e-3)
    model.x.domain = model.y.domain = pyo.Integers
    assert mo.solve(model, any_solver, relax=True).objective == pytest.approx(26**0.5)
    if any_solver == "ipopt":  # a local method proves no bound, and knows no integers
        assert (solution.bound, solution.gap) == (np.inf, np.inf)
        assert solution.dual(model.dual) == pytest.approx(1 / 26**0.5)
        with pytest.raises(mo.SolverError, match="cannot keep variables whole"):
            mo.solve(model, any_solver)
    else:
        assert solution.gap < 1e-6
        assert mo.solve(model, any_solver).objective == 5


@pytest.mark.parametrize("any_solver", ["ipopt"], indirect=True)
def test_ipopt_needs_no_start_for_logarithms(any_solver):
    model = mo.models.multiclass_mle(X, Y)
    model.loose = pyo.Constraint(expr=model.p[0, 1] ** 2 <= 2)
    assert mo.solve(model, any_solver).objective == pytest.approx(3.295837, abs=1e-5)


@pytest.mark.parametrize("any_solver", ["ipopt"], indirect=True)
def test_a_nonlinear_answer_is_checked_too(any_solver):
    sloppy = {"bound_relax_factor": 0.1, "constr_viol_tol": 0.1}
    with pytest.raises(mo.SolverError, match="does not satisfy dual"):
        mo.solve(circle(), any_solver, options=sloppy)


def test_a_time_limit_that_an_interface_would_ignore_is_refused(monkeypatch):
    monkeypatch.setattr(type(SolverFactory("cplex_direct")), "available", lambda *_, **__: True)
    with pytest.raises(mo.InputError, match="cannot give cplex_direct a time_limit"):
        mo.solve(relabelling(), "cplex_direct", time_limit=2)


@pytest.mark.parametrize("name", ["gurobi_direct", "gurobi_persistent"])
def test_gurobi_solves_and_keeps_to_a_time_limit(name):
    pytest.importorskip("gurobipy", reason="Gurobi is not installed, and needs a licence")
    assert mo.solve(relabelling(), name).objective == 3
    with pytest.raises(mo.TimeLimitError, match="best answer"):
        mo.solve(market_split(7, 60, constant=10), name, time_limit=1)


def test_a_broken_constraint_on_no_variables_is_infeasible():
    model = mo.models.monotone_approximation([0, 1], [1, 1])  # one class, so nothing to choose
    model.never = pyo.Constraint(expr=model.label[0] >= 2)
    with pytest.raises(mo.InfeasibleError):
        mo.solve(model)

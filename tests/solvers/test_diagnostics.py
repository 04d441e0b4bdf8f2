"""What one asks of a solve, besides the optimum."""

import os
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest
from test_checks import circle, market_split

import monoopt as mo

X, Y = mo.datasets.table_4_2()


def one_of_three():
    model = mo.models.monotone_approximation([0, 1, 2], [1, 0, 0])
    model.one = pyo.Constraint(expr=sum(model.label.values()) == 4)
    return model


def test_the_relaxation(any_solver):
    model = one_of_three()
    solution = mo.solve(model, any_solver, relax=True)
    assert solution.objective == pytest.approx(4 / 3)
    assert solution.values(model.d) == pytest.approx([1 / 3] * 3)
    with pytest.raises(mo.InputError):
        _ = solution.labels
    model.d.domain = pyo.Binary
    assert mo.solve(model, any_solver, relax=True).objective == pytest.approx(4 / 3)
    assert mo.solve(model, any_solver).objective == 2


def workshop():
    model = pyo.ConcreteModel()
    model.make = make = pyo.Var(["chair", "table", "shelf"], within=pyo.NonNegativeReals)
    model.profit = pyo.Objective(
        expr=3 * make["chair"] + 5 * make["table"] + make["shelf"], sense=pyo.maximize
    )
    model.limit = pyo.Constraint(["glue", "oak", "hours"])
    model.limit["glue"] = make["chair"] <= 4
    model.limit["oak"] = 2 * make["table"] <= 12
    model.limit["hours"] = 3 * make["chair"] + 2 * make["table"] + 4 * make["shelf"] <= 18
    return model


def test_sensitivity(any_solver):
    model = workshop()
    solution = mo.solve(model, any_solver)
    model.limit["glue"] = model.make["chair"] <= 99  # a solution is a snapshot
    limits, products = solution.sensitivity(model.limit), solution.sensitivity(model.make)
    known = np.nan if any_solver == "scip" else 1
    wanted = pd.DataFrame({"slack": [2, 0, 0], "dual": known * np.array([0, 1.5, 1])})
    assert limits.index.tolist() == ["glue", "oak", "hours"]
    pd.testing.assert_frame_equal(limits.reset_index(drop=True), wanted.astype(float), atol=1e-6)
    assert products["value"].to_dict() == pytest.approx(
        {"chair": 2, "table": 6, "shelf": 0}, abs=1e-6
    )
    costs = pytest.approx(known * np.array([0, 0, -3]), abs=1e-6, nan_ok=True)
    assert products["reduced_cost"].to_numpy() == costs


def test_sensitivity_is_by_the_names_of_rows():
    X = pd.DataFrame({"size": [1, 2, 3]}, index=["ash", "birch", "cedar"])
    model = mo.models.monotone_approximation(X, [1, 0, 0])
    model.audited = pyo.Constraint(expr=model.label[0] >= 1.5)
    solution = mo.solve(model, relax=True)
    assert solution.sensitivity(model.monotone).loc[("birch", "ash", 2)].tolist() == [0, -2]
    assert solution.sensitivity(model.d).loc[("cedar", 2)].tolist() == [0.5, 0]
    assert solution.sensitivity(model.audited).loc["audited"].tolist() == [0, 1]
    with pytest.raises(mo.InputError, match="a constraint or a variable"):
        solution.sensitivity(model.loss)


def test_an_order_that_was_never_listed_has_no_duals():
    model = mo.models.monotone_approximation(X, Y, implicit=True)
    with pytest.raises(mo.InputError, match="implicit=False"):
        mo.solve(model).sensitivity(model.monotone)


@pytest.mark.parametrize("any_solver", ["ipopt"], indirect=True)
def test_sensitivity_of_a_nonlinear_model(any_solver):
    model = circle()
    model.loose = pyo.Constraint(expr=model.x + model.y <= 9)
    found = mo.solve(model, any_solver).sensitivity(model.loose)
    assert found.loc["loose"].tolist() == pytest.approx([9 - 26**0.5, 0], abs=1e-6)


def priced_relabelling():
    rng = np.random.default_rng(0)
    X = rng.random((80, 2))
    model = mo.models.monotone_approximation(X, np.digitize(X.sum(1) + rng.normal(0, 0.5, 80), [1]))
    model.least, model.price = (pyo.Param(mutable=True, initialize=value) for value in (130, 1))
    model.total = pyo.Constraint(expr=sum(model.label.values()) >= model.least)
    model.share = pyo.Constraint(expr=model.price * model.label[0] + model.label[1] <= 3.5)
    return model


CHANGES = {
    "right-hand side": lambda m: m.least.set_value(131),
    "bound": lambda m: m.d[5, 2].setub(0.9),
    "cost": lambda m: m.loss.set_value(m.loss.expr + 0.1 * m.d[7, 2]),
    "new row": lambda m: m.add_component(
        "new", pyo.Constraint(expr=m.label[2] + m.label[3] <= 3.9)
    ),
    "coefficient": lambda m: m.price.set_value(1.1),
    "row dropped": lambda m: next(iter(m.monotone.values())).deactivate(),
    "fixed": lambda m: m.d[9, 2].fix(0),
    "new variable": lambda m: m.add_component("spare", pyo.Var(bounds=(1, 2))),
}


@pytest.mark.parametrize("relax", [True, False])
def test_a_session_sees_every_change(solver, relax):
    model = priced_relabelling()
    session = mo.Session(model, solver, relax=relax)
    session.solve()
    for change in CHANGES.values():
        change(model)
        solution = session.solve()
        assert pyo.value(model.loss) == pytest.approx(solution.objective)
        assert solution.objective == pytest.approx(mo.solve(model, relax=relax).objective)
    model.least.set_value(999)
    with pytest.raises(mo.InfeasibleError):
        session.solve()
    model.least.set_value(131)
    assert session.solve().objective == pytest.approx(solution.objective)


ITERATIONS = {
    "highs": r"Simplex +iterations: (\d+)",
    "glpk": r"(?m)^[*# ] *(\d+): ",
    "cbc": r"- (\d+) iterations",
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_session_starts_from_the_last_basis(solver, change, capfd):
    def iterations():
        session.solve()
        return int([0, *re.findall(ITERATIONS[solver], capfd.readouterr().out)][-1])

    model = priced_relabelling()
    session = mo.Session(model, solver, relax=True, verbose=True)
    cold = iterations()
    CHANGES[change](model)
    keeps_matrix = list(CHANGES).index(change) < 4
    warm = iterations()
    assert cold > 20
    assert warm < cold / 3 or not (keeps_matrix or solver == "highs")


def test_the_log_says_how_the_model_is_scaled(solver, capfd):
    mo.solve(one_of_three(), solver, verbose=True)
    assert "scaling: none needed" in capfd.readouterr().out
    model = one_of_three()
    model.loss.expr *= 2**-30
    model.one.set_value(1024 * sum(model.label.values()) == 4096)
    mo.solve(model, solver, verbose=True)
    said = "1 of 3 constraints divided by 1.02e+03; objective divided by 9.31e-10"
    assert said in capfd.readouterr().out


def test_reading_what_pyomo_solved(solver):
    model = mo.models.monotone_approximation(X, Y)
    with pytest.raises(mo.InputError, match="Solve the model first"):
        mo.read_solution(model)
    pyomo = pyo.SolverFactory(solver)
    pyomo.solve(model)
    solution = mo.read_solution(model)
    assert (solution.objective, abs(solution.labels - Y).sum(), solution.gap) == (3, 3, np.inf)

    flow = mo.models.max_flow(X, Y)
    pyomo.solve(flow)
    with pytest.raises(mo.SolverError, match="no duals"):
        _ = mo.read_solution(flow).labels
    flow.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    pyomo.solve(flow)
    solution = mo.read_solution(flow)
    assert (solution.bound, abs(solution.labels - Y).sum(), solution.gap) == (3, 3, 0)


def test_values_that_are_no_relabelling_are_not_read_as_one():
    model = one_of_three()
    pyo.SolverFactory("highs").solve(model)
    with pytest.raises(mo.InputError):
        _ = mo.read_solution(model).labels
    model.d[0, 2].value = 1
    with pytest.raises(mo.InputError, match=r"do not satisfy monotone\[1,0,2\]"):
        mo.read_solution(model)


def test_comparing_solvers():
    model = one_of_three()
    table = mo.compare(model)
    assert table.index.tolist() == mo.available_solvers()
    assert table.columns.tolist() == ["objective", "gap", "seconds"]
    assert (table[["objective", "gap"]] == [2, 0]).all(axis=None)
    assert (table["seconds"] > 0).all()
    assert model.d[0, 2].value is None
    stopped = mo.compare(market_split(7, 60, constant=10), ["highs"], time_limit=0.5).loc["highs"]
    assert (stopped["note"], stopped["gap"] > 0) == ("time limit", True)


INTEGER_PROGRAM = """
from test_checks import market_split
model = market_split(7, 60)
"""
QUADRATIC_PROGRAM = """
import numpy as np
from monoopt.solvers.backends import highs
highs.LARGEST_QP = 10**6, 10**6
X = np.random.default_rng(0).random((6000, 3))
model = mo.models.isotonic_regression(X[:, :2], X.sum(axis=1))
"""
SOLVE = """
try:
    mo.solve(model, sys.argv[1], verbose=True)
except KeyboardInterrupt:
    sys.exit(42)
"""


def exit_code_after_ctrl_c(build, solver, once_the_log_says):
    command = [sys.executable, "-c", "import sys, monoopt as mo" + build + SOLVE, solver]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            next(line for line in process.stdout if once_the_log_says in line)
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        finally:
            process.kill()
    return process.returncode


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")


@posix_only
def test_ctrl_c_ends_an_integer_program(integer_solver):
    assert exit_code_after_ctrl_c(INTEGER_PROGRAM, integer_solver, "the integer program") == 42


@posix_only
def test_ctrl_c_is_heard_beside_the_signal_handler_of_polars():
    pytest.importorskip("polars")
    build = "\nimport polars" + INTEGER_PROGRAM
    assert exit_code_after_ctrl_c(build, "highs", "the integer program") == 42


@posix_only
@pytest.mark.parametrize("any_solver", ["highs", "ipopt"], indirect=True)
def test_ctrl_c_ends_a_quadratic_program(any_solver):
    assert exit_code_after_ctrl_c(QUADRATIC_PROGRAM, any_solver, "scaling") == 42

"""The examples of a user's own models, each against the same problem in SciPy."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import highspy
import numpy as np
import pyomo.environ as pyo
import pytest
from scipy.optimize import LinearConstraint, linprog, milp, minimize

import monoopt as mo

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    (script,) = EXAMPLES.glob(f"*_{name}*.py")
    return SimpleNamespace(**runpy.run_path(str(script)))


def rises(X):
    """A row of coefficients for each pair of rows of which one dominates the other."""
    X = X.reshape(len(X), -1)
    high, low = ((X[:, None] >= X).all(axis=2) & ~np.eye(len(X), dtype=bool)).nonzero()
    return np.eye(len(X))[high] - np.eye(len(X))[low]


def least(loss, size, *constraints):
    """The minimum of a smooth loss, which returns its value and its gradient."""
    options = {"ftol": 1e-11, "maxiter": 500}
    found = minimize(loss, np.zeros(size), jac=True, constraints=constraints, options=options)
    assert found.success
    return found


def huber(errors, delta):
    clipped = errors.clip(-delta, delta)
    return clipped @ (2 * errors - clipped), 2 * clipped


def test_minimax():
    run = example("minimax")
    order, eye, ones = rises(run.X), np.eye(40), np.ones((40, 1))
    rows = np.block([[-order, np.zeros((len(order), 1))], [eye, -ones], [-eye, -ones]])
    limits = np.r_[np.zeros(len(order)), run.y, -run.y]
    wanted = linprog(np.r_[np.zeros(40), 1], rows, limits, bounds=(None, None)).fun
    assert run.solution.objective == pytest.approx(wanted)
    assert abs(run.solution.fitted - run.y).max() == pytest.approx(wanted)


def test_huber():
    run = example("huber")
    wanted = least(lambda p: huber(p - run.y, run.delta), 40, LinearConstraint(rises(run.X), 0))
    assert run.solution.objective == pytest.approx(wanted.fun, rel=1e-5)
    assert huber(run.solution.fitted - run.y, run.delta)[0] == pytest.approx(wanted.fun, rel=1e-5)


def test_nearly_isotonic():
    run = example("nearly_isotonic")

    def loss(z):
        errors = z[:30] - run.y
        return errors @ errors + run.price * z[30:].sum(), np.r_[2 * errors, [run.price] * 29]

    falls = np.eye(59)[30:]
    steps = np.diff(np.eye(59)[:30], axis=0)
    wanted = least(loss, 59, LinearConstraint(np.r_[falls, falls + steps], 0))
    assert run.solution.objective == pytest.approx(wanted.fun, rel=1e-5)
    assert run.solution.fitted == pytest.approx(wanted.x[:30], abs=5e-3)


def test_lipschitz():
    run = example("lipschitz")
    steps = np.diff(np.eye(40)[run.x.argsort()], axis=0)
    bounded = LinearConstraint(steps, 0, run.slope * (steps @ run.x))
    wanted = least(lambda p: (((p - run.y) ** 2).sum(), 2 * (p - run.y)), 40, bounded)
    assert run.solution.objective == pytest.approx(wanted.fun, rel=1e-5)
    assert run.solution.fitted == pytest.approx(wanted.x, abs=5e-3)


def test_fairness():
    run = example("fairness")
    approved, in_a = run.y == "approve", run.in_a
    difference = in_a / in_a.sum() - ~in_a / (~in_a).sum()
    constraints = [LinearConstraint(rises(run.X), 0), LinearConstraint(difference, -0.05, 0.05)]
    found = milp(1 - 2 * approved, constraints=constraints, integrality=1, bounds=(0, 1))
    assert run.solution.objective == pytest.approx(found.fun + approved.sum())
    assert run.solution.objective > run.free.objective
    assert abs(difference @ (run.solution.labels == "approve")) <= 0.05


def test_a_loss_may_add_variables_as_the_objective_is_summed():
    X, y = mo.datasets.table_4_2()
    model = mo.models.monotone_values(X, directions=1, bounds=(0, None))
    model.excess = pyo.VarList(bounds=(0, None))

    def loss(error):
        over, under = model.excess.add(), model.excess.add()
        return (error - over + under) ** 2 + 2 * 0.5 * (over + under)

    model.loss = pyo.Objective(expr=sum(loss(model.fit[i] - y[i]) for i in model.ROWS))
    order = LinearConstraint(rises(X.to_numpy()), 0)
    wanted = least(lambda p: huber(p - y.to_numpy(), 0.5), 10, order).fun
    assert huber(mo.solve(model).fitted - y, 0.5)[0] == pytest.approx(wanted, rel=1e-5)


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_the_file_of_a_users_factory_keeps_its_variables_whole(suffix, tmp_path):
    model = mo.models.monotone_approximation([0, 1, 2], [1, 0, 0])
    model.one = pyo.Constraint(expr=sum(model.d.values()) == 1)
    mo.models.kit.Formulation(title="Exactly one").attach(model)
    mo.write(model, path := str(tmp_path / f"model{suffix}"))
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(path)
    highs.run()
    assert highs.getObjectiveValue() == mo.solve(model).objective == 2


def test_thresholds_beyond_their_bounds_are_no_labels():
    model = mo.models.monotone_approximation([0, 1], [0, 1])
    model.d[1, 2].setub(2)
    with pytest.raises(mo.InputError, match="other than 0 and 1"):
        _ = mo.solve(model).labels

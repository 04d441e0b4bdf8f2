"""Building and solving the Pyomo models: against other ways to write them, and on each solver.

Usage: python benchmarks/models.py [cvxpy] [pairs] [solvers]
"""

import sys
from functools import partial

import cvxpy as cp
import numpy as np
import pyomo.environ as pyo
from common import header, increasing, row, timed

import monoopt as mo
from monoopt.data import read_classes

TABLES = ["windsor", "esl", "lev", "car"]
FACTORIES = [
    "monotone_approximation",
    "max_flow",
    "interval_loss",
    "isotonic_regression",
    "multiclass_mle",
]


def every_pair(X, y):
    """(3.11) as it is printed: a constraint for each comparable pair of rows and threshold."""
    rows, ks = range(len(y)), range(2, y.max() + 1)
    pairs = [(i, j) for i, j in np.argwhere((X[:, None] >= X).all(axis=2)).tolist() if i != j]
    model = pyo.ConcreteModel()
    model.d = d = pyo.Var(rows, ks, bounds=(0, 1))
    model.loss = pyo.Objective(expr=sum(1 - d[i, k] if y[i] >= k else d[i, k] for i, k in d))
    model.monotone = pyo.Constraint(pairs, ks, rule=lambda _, i, j, k: d[i, k] >= d[j, k])
    model.nested = pyo.Constraint(rows, ks[:-1], rule=lambda _, i, k: d[i, k] >= d[i, k + 1])
    pyo.SolverFactory("highs").solve(model)
    return pyo.value(model.loss)


def on_cover_arcs(total, arcs):
    """(3.11) in CVXPY on HiGHS, given each distinct row's loss per class and the cover arcs."""
    d = cp.Variable((len(total), total.shape[1] - 1), bounds=[0, 1])
    loss = cp.Minimize(total[:, 0].sum() + cp.sum(cp.multiply(np.diff(total), d)))
    return cp.Problem(loss, [d[arcs[:, 1]] >= d[arcs[:, 0]], d[:, :-1] >= d[:, 1:]]).solve(cp.HIGHS)


def reduced_model(X, y):
    return mo.solve(mo.models.monotone_approximation(X, y, reduce=True)).objective


def against_cvxpy():
    """CVXPY is handed the distinct rows and their arcs, which our time includes finding."""
    header("table", "reduced model, s", "CVXPY, s", "ratio", "target")
    for name in TABLES:
        X, y = increasing(name)
        sample, classes = read_classes(X, y), np.unique(y)
        given = sample.class_weights() @ abs(classes - classes[:, None]), sample.order.cover_arcs()
        calls = partial(reduced_model, X, y), partial(on_cover_arcs, *given)
        assert np.isclose(*(call() for call in calls))
        # They take turns, since milliseconds drift with the state of the machine.
        ours, cvxpy = np.min([[timed(call)[0] for call in calls] for _ in range(20)], axis=0)
        row(name, ours, cvxpy, cvxpy / ours, "2x")


def against_every_pair():
    header("table", "reduced model, s", "every pair, s", "ratio")
    for name in TABLES:
        X, y = increasing(name)
        ours, loss = timed(partial(reduced_model, X, y), 20)
        naive, naive_loss = timed(partial(every_pair, X, y), 1)
        assert np.isclose(naive_loss, loss)
        row(name, ours, naive, naive / ours)


def on_each_solver():
    X, y = increasing("windsor")
    solvers = mo.available_solvers()
    header("windsor, seconds to solve", "constraints", *solvers)
    rng = np.random.default_rng(0)
    cones = 1 * (X[:, None] >= X[rng.choice(len(X), 100)]).all(axis=2)
    models = {
        name + ", reduced" * reduce: getattr(mo.models, name)(X, y, reduce=reduce)
        for name in FACTORIES
        for reduce in (False, True)
    }
    models["lpboost_dual, 100 rules"] = mo.models.lpboost_dual(cones, np.where(y > 2, 1, -1))
    for name, model in models.items():
        times = [timed(lambda m=model, s=solver: mo.solve(m, s), 3)[0] for solver in solvers]
        row(name, f"{model.nconstraints():,}", *times)


if __name__ == "__main__":
    mo.relabel([0, 1], [1, 0], solver="highs")  # compile first
    parts = {"cvxpy": against_cvxpy, "pairs": against_every_pair, "solvers": on_each_solver}
    for part in sys.argv[1:] or parts:
        parts[part]()

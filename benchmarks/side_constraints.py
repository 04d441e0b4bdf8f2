"""Side constraints priced into the minimum cut.

Usage: python benchmarks/side_constraints.py [quotas] [explicit] [models] [million]

quotas    every class within 1% of its size, against the unconstrained `relabel`
explicit  the same against the explicit model on HiGHS, which is stopped after a minute
models    a constraint of one's own on a model with an implicit order, built and solved
million   a million rows, with the peak memory of the process; run it by itself
"""

import resource
import sys
import time
import warnings

import numpy as np
import pyomo.environ as pyo
from common import header, increasing, into_classes, row, timed, uniform

import monoopt as mo

PATIENCE = 60  # seconds for the explicit model
GAPS = {
    "diamonds": 0,
    "adult": 0,
    "wine_white": 0,
    "california": 0.0025,
    "uniform 100,000 x 4": 0,
    "skewed 100,000 x 4": 0,
}


def table(name):
    """The skewed tables have small classes between large ones, so that their quotas bind hard."""
    if " " not in name:
        return increasing(name)
    kind, rows, _, columns = name.split()
    X, target = uniform(int(rows.replace(",", "")), int(columns))
    if kind == "uniform":
        return X, into_classes(target)
    return X, 1 + np.searchsorted(np.quantile(target, [0.5, 0.55, 0.9, 0.93]), target)


def within_one_percent(y):
    labels, sizes = np.unique_counts(y)
    limits = np.floor([0.99 * sizes, 1.01 * sizes]).T
    return dict(zip(labels.tolist(), map(tuple, limits.tolist()), strict=True))


def quota_row(name, gap):
    X, y = table(name)
    plain, unconstrained = timed(lambda: mo.relabel(X, y))
    seconds, result = timed(lambda: mo.relabel(X, y, class_sizes=within_one_percent(y), gap=gap))
    losses = (f"{loss:,.0f}" for loss in (unconstrained.objective, result.objective, result.bound))
    row(name, f"{gap:.2%}", *losses, seconds, seconds / plain)


def quota_header():
    header("Table", "Gap", "Loss unconstrained", "Loss", "Bound", "Seconds", "x unconstrained")


def quotas():
    quota_header()
    for name, gap in GAPS.items():
        quota_row(name, gap)
    for name in ("uniform 100,000 x 4", "skewed 100,000 x 4"):
        quota_row(name, 0.001)


def million():
    quota_header()
    for name in ("uniform 1,000,000 x 4", "skewed 1,000,000 x 4"):
        quota_row(name, 0.001)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def explicit_model(X, y):
    model = mo.models.monotone_approximation(X, y)
    rows, sizes = range(len(y)), within_one_percent(y)

    def at_least(k):
        if not 1 < k <= len(sizes):
            return len(y) * (k == 1)
        return pyo.quicksum(model.d[i, k] for i in rows)

    model.sizes = pyo.ConstraintList()
    for k, (least, most) in enumerate(sizes.values(), start=1):
        model.sizes.add((least, at_least(k) - at_least(k + 1), most))
    return model


def explicit():
    header("Table", "Gap", "Priced, seconds", "Explicit on HiGHS, seconds", "Ratio")
    for name, gap in list(GAPS.items())[:5]:
        X, y = table(name)
        sizes = within_one_percent(y)
        ours, result = timed(
            lambda X=X, y=y, s=sizes, g=gap: mo.relabel(X, y, class_sizes=s, gap=g)
        )
        start = time.perf_counter()
        try:
            solution = mo.solve(explicit_model(X, y), "highs", gap=gap, time_limit=PATIENCE)
        except mo.LimitError:
            row(name, f"{gap:.2%}", ours, "too large to build", "")
        except mo.TimeLimitError:
            seconds = time.perf_counter() - start
            row(
                name, f"{gap:.2%}", ours, f"stopped at {seconds:.0f}", f"over {seconds / ours:,.0f}"
            )
        else:
            seconds = time.perf_counter() - start
            assert abs(solution.objective - result.objective) <= gap * result.objective + 1e-6
            row(name, f"{gap:.2%}", ours, seconds, seconds / ours)


def with_own_constraint(X, y):
    """The mean class of the rows that are low in the first column may not fall short of +2%."""
    group = np.flatnonzero(X[:, 0] <= np.median(X[:, 0])).tolist()
    model = mo.models.monotone_approximation(X, y, implicit=True)
    wanted = 1.02 * (y[group] - y.min() + 1).sum()
    model.lifted = pyo.Constraint(expr=pyo.quicksum(model.label[i] for i in group) >= wanted)
    return mo.solve(model, gap=0.001)


def models():
    header("Table", "Loss unconstrained", "Loss", "Bound", "Seconds", "x unconstrained")
    for name in ("credit_default", "uniform 100,000 x 4"):
        X, y = table(name)
        plain, unconstrained = timed(lambda X=X, y=y: mo.relabel(X, y))
        seconds, found = timed(lambda X=X, y=y: with_own_constraint(X, y))
        losses = (
            f"{loss:,.0f}" for loss in (unconstrained.objective, found.objective, found.bound)
        )
        row(name, *losses, seconds, seconds / plain)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mo.DirectionWarning)
    parts = {part.__name__: part for part in (quotas, explicit, models, million)}
    for part in sys.argv[1:] or ["quotas", "models"]:
        parts[part]()

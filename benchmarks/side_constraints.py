"""Side constraints priced into the minimum cut.

million    a million rows with every class within 1% of its size, and the peak memory
quotas     the same limits on smaller tables, against the unconstrained `relabel`
models     a constraint of one's own on a model with an implicit order, built and solved
stopping   how soon a search ends at limits that clash, at a time limit, and at Ctrl-C
explicit   the quotas against the explicit model on HiGHS; a minute a table, so only on request
"""

import argparse
import resource
import signal
import threading
import time
import warnings
from functools import partial

import numpy as np
import pyomo.environ as pyo
from common import header, increasing, into_classes, row, timed, uniform

import monoopt as mo

PATIENCE = 60  # seconds for the explicit model
AHEAD = 100  # the target against that model
GAPS = {
    "diamonds": 0,
    "adult": 0,
    "wine_white": 0,
    "california": 0.0025,
    "uniform 100,000 x 4": 0,
    "skewed 100,000 x 4": 0,
}
FIGURES = "Loss unconstrained", "Loss", "Bound", "Seconds", "x unconstrained", "Target"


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


def quota_row(name, gap, target):
    X, y = table(name)
    plain, unconstrained = timed(lambda: mo.relabel(X, y))
    seconds, result = timed(lambda: mo.relabel(X, y, class_sizes=within_one_percent(y), gap=gap))
    losses = (f"{loss:,.0f}" for loss in (unconstrained.objective, result.objective, result.bound))
    row(name, f"{gap:.2%}", *losses, seconds, seconds / plain, target)


def quota_header():
    header("Table", "Gap", *FIGURES)


def quotas():
    quota_header()
    for name, gap in GAPS.items():
        quota_row(name, gap, "proved")
    for name in ("uniform 100,000 x 4", "skewed 100,000 x 4"):
        quota_row(name, 0.001, "at most 50x")


def million():
    quota_header()
    for name in ("uniform 1,000,000 x 4", "skewed 1,000,000 x 4"):
        quota_row(name, 0.001, "at most 2 GB")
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


def explicit(names, until_ahead):
    header("Table", "Gap", "Priced, seconds", "Explicit on HiGHS, seconds", "Ratio", "Target")
    for name in names:
        X, y = table(name)
        gap = GAPS[name]
        ours, result = timed(partial(mo.relabel, X, y, class_sizes=within_one_percent(y), gap=gap))
        patience = max(PATIENCE, AHEAD * ours) if until_ahead else PATIENCE
        start = time.perf_counter()
        try:
            solution = mo.solve(explicit_model(X, y), "highs", gap=gap, time_limit=patience)
        except mo.LimitError:
            theirs = "too large to build", ""
        except mo.TimeLimitError:
            seconds = time.perf_counter() - start
            theirs = f"stopped at {seconds:.0f}", f"over {seconds / ours:,.0f}"
        else:
            seconds = time.perf_counter() - start
            assert abs(solution.objective - result.objective) <= gap * result.objective + 1e-6
            theirs = seconds, seconds / ours
        row(name, f"{gap:.2%}", ours, *theirs, f"{AHEAD}x if it takes over a minute")


def with_own_constraint(X, y):
    """The mean class of the rows that are low in the first column may not fall short of +2%."""
    group = np.flatnonzero(X[:, 0] <= np.median(X[:, 0])).tolist()
    model = mo.models.monotone_approximation(X, y, implicit=True)
    wanted = 1.02 * (y[group] - y.min() + 1).sum()
    model.lifted = pyo.Constraint(expr=pyo.quicksum(model.label[i] for i in group) >= wanted)
    return mo.solve(model, gap=0.001)


def models():
    header("Table", *FIGURES)
    for name in ("credit_default", "uniform 100,000 x 4"):
        X, y = table(name)
        plain, unconstrained = timed(lambda X=X, y=y: mo.relabel(X, y))
        seconds, found = timed(lambda X=X, y=y: with_own_constraint(X, y))
        losses = (
            f"{loss:,.0f}" for loss in (unconstrained.objective, found.objective, found.bound)
        )
        row(name, *losses, seconds, seconds / plain, "at most 200x")


def seconds_until(ending, call):
    start = time.perf_counter()
    try:
        call()
    except ending as error:
        return time.perf_counter() - start, error
    raise AssertionError(f"There was no {ending.__name__}.")


def stopping():
    header("Ending", "Table", "Seconds to end", "Message")
    for name in ("california", "uniform 100,000 x 4"):
        X, y = table(name)
        limits = {
            "class_sizes": {1: (len(y) // 2, None), 2: (10, None)},
            "max_changes": len(y) // 4,
        }
        seconds, error = seconds_until(mo.InfeasibleError, partial(mo.relabel, X, y, **limits))
        row("limits that clash", name, seconds, error)

    X, y = table("california")  # whose proof takes minutes
    search = partial(mo.relabel, X, y, class_sizes=within_one_percent(y))
    seconds, error = seconds_until(mo.TimeLimitError, partial(search, time_limit=5))
    row("time limit of 5 s", "california", seconds - 5, error)
    for solver in ("highs", "glpk", "cbc"):
        for after in (0.2, 3):
            main = threading.main_thread().ident
            threading.Timer(after, signal.pthread_kill, [main, signal.SIGINT]).start()
            seconds, _ = seconds_until(KeyboardInterrupt, partial(search, solver=solver))
            row(f"Ctrl-C after {after} s, on {solver}", "california", seconds - after, "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["million", "quotas", "models", "stopping"])
    parser.add_argument("--tables", nargs="+", default=list(GAPS)[:5], help="for explicit")
    parser.add_argument(
        "--until-ahead", action="store_true", help=f"let explicit run for {AHEAD} times our time"
    )
    arguments = parser.parse_args()
    parts = {part.__name__: part for part in (million, quotas, models, stopping)}
    parts["explicit"] = partial(explicit, arguments.tables, arguments.until_ahead)

    warnings.simplefilter("ignore", mo.DirectionWarning)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C
    X, y = table("uniform 300 x 3")
    mo.relabel(X, y, class_sizes=within_one_percent(y))  # compile first
    for part in arguments.parts:
        parts[part]()

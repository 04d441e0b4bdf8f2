"""Reasons, counterfactuals, the check of any model, and the size of a report.

python benchmarks/decisions.py [contributions] [counterfactuals] [check] [report]
"""

import sys
import time

import lightgbm
import numpy as np
import pandas as pd
import partly_monotone
from common import header, into_classes, load, row, timed, uniform
from threadpoolctl import threadpool_limits

import monoopt as mo

ROWS, APPLICANTS = 100_000, 40


def tables():
    """Each table as X, y and directions, where y is 1 for the bad outcome."""
    X, y, directions = load("credit_default")
    yield "credit_default", X, (y == y.max()).astype(int), directions
    for name in "compas", "german_credit":
        task, _ = partly_monotone.load(name)
        yield name, task.X, task.y.astype(int), task.directions


def boosted(X, y, directions=None):
    """LightGBM at its default size: 100 trees of 31 leaves."""
    constraints = directions and list(directions.values())
    model = lightgbm.LGBMClassifier(monotone_constraints=constraints, n_jobs=1, verbose=-1)
    return model.fit(X, y)


def contributions():
    print(f"\n## Contributions of {ROWS:,} rows (target: at least 10x)")
    header("table", "monoopt, s", "LightGBM's pred_contrib, s", "ratio", "distinct first reasons")
    for name, X, y, directions in tables():
        model = mo.MonotoneRuleClassifier(directions=directions).fit(X, y)
        peer, rows = boosted(X, y, directions), X.sample(ROWS, replace=True, random_state=0)
        ours, _ = timed(lambda: model.contributions(rows))  # noqa: B023
        theirs, _ = timed(lambda: peer.predict(rows, pred_contrib=True), repeats=1)  # noqa: B023
        reasons = model.reasons(X[model.predict(X) == 1], raising=True)["reason_1"]
        row(name, ours, theirs, theirs / ours, reasons.nunique())


def seconds(method, *arguments, **options):
    start = time.process_time()
    result = method(*arguments, **options)
    return time.process_time() - start, result


def counterfactuals():
    print(f"\n## Counterfactuals of {APPLICANTS} rows, all columns mutable (target: at most 100x)")
    header("table", "explain, ms", "median, ms", "median ratio", "greatest ratio", "got the class")
    cases = [(name, X, y, directions, {"at_most": 0}) for name, X, y, directions in tables()]
    cases.append(("diamonds", *mo.datasets.diamonds(), None, {"at_least": 3}))
    for name, X, y, directions, goal in cases:
        model = mo.MonotoneRuleClassifier(directions=directions).fit(X, y)

        def gets_it(rows, model=model, goal=goal):
            predicted = model.predict(rows)
            return (predicted >= goal.get("at_least", 0)) & (predicted <= goal.get("at_most", 9))

        rows = [one for _, one in X[~gets_it(X)].sample(APPLICANTS, random_state=0).iterrows()]
        model.counterfactual(rows[0], **goal)  # loads Pyomo
        explain = np.median([seconds(model.explain, one)[0] for one in rows])
        times, results = zip(*(seconds(model.counterfactual, r, **goal) for r in rows), strict=True)
        reached = gets_it([result.row for result in results if result.found]).sum()
        median = np.median(times)
        row(name, 1e3 * explain, 1e3 * median, median / explain, max(times) / explain, reached)


def check():
    print("\n## check_monotone on LightGBM (target: only the constrained one passes)")
    header("table", "constraints", "passes", "most rows that break one column", "seconds")
    for name, X, y, directions in list(tables())[:2]:
        for given in None, directions:
            model = boosted(X, y, given)
            taken, result = seconds(mo.check_monotone, model, X, directions=directions)
            share = result.to_frame()["share"].max()
            row(name, "yes" if given else "no", result.monotone, f"{share:.1%}", taken)


def report():
    print("\n## Reports on 1,000,000 rows (target: under 2 MB)")
    header("report", "MB", "seconds for the page")
    X, target = uniform(1_000_000, 4)
    X, y = pd.DataFrame((X * 30).astype(int), columns=list("abcd")), into_classes(target)
    makers = {"audit": mo.audit, "relabel": mo.relabel, "fit": mo.MonotoneRuleClassifier().fit}
    for name, make in makers.items():
        taken, page = seconds(make(X, y).to_html)
        row(name, len(page.encode()) / 1e6, taken)


if __name__ == "__main__":
    parts = {part.__name__: part for part in [contributions, counterfactuals, check, report]}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()

"""The one-call functions against their peers. isodistrreg needs Python 3.13."""

import warnings
from functools import cache

import baseline
import cvxpy as cp
import numpy as np
from common import LARGE, geometric_mean, header, increasing, into_classes, row, timed, uniform
from sklearn.isotonic import IsotonicRegression

import monoopt as mo
from monoopt.data import read_classes


@cache
def table(name):
    rng = np.random.default_rng(0)
    if name == "random labels, 100,000 x 8":
        return rng.random((100_000, 8)), rng.integers(1, 6, 100_000)
    if name == "one factor, 100,000 x 30":
        factor = rng.normal(size=100_000)
        X = factor[:, None] + 0.5 * rng.normal(size=(100_000, 30))
        return X, into_classes(factor + 0.7 * rng.normal(size=100_000))
    if name.startswith("uniform"):
        X, target = uniform(*map(int, name.replace(",", "").split()[1::2]))
        return X, into_classes(target)
    return increasing(name)


@cache
def baseline_run(name):
    return timed(lambda: baseline.relabel(*table(name)))


def relabelling():
    header("relabel", "monoopt, s", "NumPy + OR-Tools, s", "ratio")
    ratios = []
    wide = ["random labels, 100,000 x 8", "one factor, 100,000 x 30"]
    for name in [*LARGE, "uniform 100,000 x 4", *wide]:
        ours, result = timed(lambda name=name: mo.relabel(*table(name)))
        theirs, loss = baseline_run(name)
        assert result.objective == loss
        ratios.append(theirs / ours)
        row(name, ours, theirs, theirs / ours)
    row("geometric mean of the real tables", "", "", geometric_mean(ratios[: len(LARGE)]))


def regression():
    header("function and table", "monoopt, s", "peer, s", "ratio", "peer")
    relabelled = "NumPy + OR-Tools relabelling the same rows"
    X, target = uniform(100_000, 4)
    ours, theirs = (
        timed(lambda: mo.isotonic_regression(X, target))[0],
        baseline_run("uniform 100,000 x 4")[0],
    )
    row("isotonic_regression, uniform 100,000 x 4", ours, theirs, theirs / ours, relabelled)
    for name in ("credit_default", "california"):
        ours, theirs = (
            timed(lambda name=name: mo.class_probabilities(*table(name)))[0],
            baseline_run(name)[0],
        )
        row(f"class_probabilities, {name}", ours, theirs, theirs / ours, relabelled)
    for rows in (1_000, 100_000, 1_000_000):
        X, y = uniform(rows, 1)
        ours, result = timed(lambda X=X, y=y: mo.isotonic_regression(X, y))
        theirs, fitted = timed(lambda X=X, y=y: IsotonicRegression().fit_transform(X, y))
        assert np.allclose(result.fitted, fitted)
        row(f"isotonic_regression, {rows:,} x 1", ours, theirs, theirs / ours, "scikit-learn")


def probabilities():
    from isodistrreg import IDR

    header("class_probabilities", "monoopt, s", "isodistrreg, s", "ratio")
    for size in ("1,000 x 2", "1,000 x 4", "10,000 x 2", "10,000 x 4"):
        X, y = table(f"uniform {size}")
        ours = timed(lambda X=X, y=y: mo.class_probabilities(X, y), repeats=20)[0]
        theirs = timed(lambda X=X, y=y: IDR(y.astype(float), X), repeats=20)[0]
        row(f"uniform {size}", ours, theirs, theirs / ours)


def clarabel_mle(counts, arcs):
    points, classes = counts.shape
    q = cp.Variable((points, classes - 1))
    at_least = cp.hstack([np.ones((points, 1)), q, np.zeros((points, 1))])
    p, seen = at_least[:, :-1] - at_least[:, 1:], counts.nonzero()
    loss = cp.Minimize(-counts[seen] @ cp.log(p[seen]))
    return cp.Problem(loss, [p >= 0, q[arcs[:, 1]] >= q[arcs[:, 0]]]).solve(cp.CLARABEL)


def likelihood():
    header("MLE", "distinct rows", "monoopt, s", "CVXPY + Clarabel, s", "ratio")
    synthetic = ["uniform 500 x 2", "uniform 500 x 4", "uniform 1,000 x 2", "uniform 1,000 x 4"]
    for name in ["housing", "windsor", "car", *synthetic]:
        X, y = table(name)
        sample = read_classes(X, y)
        given = sample.class_weights(), sample.order.cover_arcs()
        ours, result = timed(lambda X=X, y=y: mo.class_probabilities(X, y, method="mle"))
        theirs, loss = timed(lambda given=given: clarabel_mle(*given))
        assert abs(result.objective - loss) < 1e-4 * loss
        row(name, sample.order.size, ours, theirs, theirs / ours)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    mo.class_probabilities(*table("windsor"), method="mle")  # compile first
    relabelling()
    regression()
    likelihood()
    probabilities()

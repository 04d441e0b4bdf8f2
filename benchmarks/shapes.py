"""Tables of many shapes, to find what is slow. Each gives X, a continuous target and options."""

import numpy as np
import pandas as pd
from common import noisy_sum, uniform


def _rising(X, rng, **options):
    return X, noisy_sum(X, rng), options


def _one_factor(rows, columns, rng):
    factor = rng.normal(size=rows)
    X = factor[:, None] + 0.5 * rng.normal(size=(rows, columns))
    return X, factor + 0.7 * rng.normal(size=rows), {}


def _missing(rows, rng):
    X, target = uniform(rows, 4)
    return np.where(rng.random(X.shape) < 0.1, np.nan, X), target, {}


def _many_regions(rows, rng):
    X, target = uniform(rows, 3)
    table = pd.DataFrame(X).assign(region=rng.integers(0, rows // 20 + 1, rows).astype(str))
    return table, target, {"directions": [1, 1, 1, 0]}


def _sorted(rows, rng):
    X, target = uniform(rows, 4)
    order = X[:, 0].argsort()
    return X[order], target[order], {}


def _two_antichains(rows, rng):
    step = np.arange(rows) % (rows // 2)
    lift = np.where(np.arange(rows) < rows // 2, 0, rows)
    X = np.column_stack([step + lift, lift - step, lift + rng.permutation(step)])
    return X, rng.normal(size=rows) - (lift > 0), {}


SHAPES = {
    **{
        f"uniform x {d}": lambda n, rng, d=d: _rising(rng.random((n, d)), rng)
        for d in (1, 2, 3, 4, 8, 30)
    },
    "skewed x 4": lambda n, rng: _rising(rng.lognormal(size=(n, 4)), rng),
    "correlated x 4": lambda n, rng: _one_factor(n, 4, rng),
    "correlated x 30": lambda n, rng: _one_factor(n, 30, rng),
    "five values x 8": lambda n, rng: _rising(rng.integers(0, 5, (n, 8)), rng),
    "binary x 30": lambda n, rng: _rising(1 * (rng.random((n, 30)) < 0.2), rng),
    "random labels x 4": lambda n, rng: (rng.random((n, 4)), rng.normal(size=n), {}),
    "random labels x 8": lambda n, rng: (rng.random((n, 8)), rng.normal(size=n), {}),
    "reversed labels x 4": lambda n, rng: (*uniform(n, 4), {"directions": -1}),
    "weights x 4": lambda n, rng: (*uniform(n, 4), {"sample_weight": rng.exponential(size=n)}),
    "missing x 4": _missing,
    "unordered column": _many_regions,
    "sorted x 4": _sorted,
    "chain x 3": lambda n, rng: _rising(np.arange(n).repeat(3).reshape(n, 3), rng),
    "two antichains": _two_antichains,
}

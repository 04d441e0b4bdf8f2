"""Small random problems, and their answers straight from the definitions."""

from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

import monoopt as mo

WEIGHTS = [Fraction(w) for w in ("0", "1", "2", "1/10", "2/10", "3/10", "1/3")]


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    directions: list
    weights: list  # exact fractions
    n_classes: int

    @property
    def below(self):
        return dominance(self.X, self.directions)

    @property
    def w(self):
        return np.array(self.weights, dtype=float)

    @property
    def options(self):
        return {"directions": self.directions, "sample_weight": self.w}

    @property
    def class_options(self):
        return {**self.options, "classes": range(self.n_classes)}


def random_problem(seed, most_rows=6, zero_weights=True):
    """Few values, so that there are ties and duplicates; some weights and missing values."""
    rng = np.random.default_rng(seed)
    rows, columns, n_classes = (
        rng.integers(1, most_rows + 1),
        rng.integers(1, 5),
        rng.integers(2, 5),
    )
    X = rng.integers(0, rng.integers(2, 5), (rows, columns)).astype(float)
    if seed % 4 == 0:
        X[rng.random(X.shape) < 0.1] = np.nan
    directions = rng.choice([1, -1, 0], columns, p=[0.6, 0.3, 0.1]).tolist()
    choices = WEIGHTS[0 if zero_weights else 1 :] if seed % 2 else WEIGHTS[1:2]
    weights = [WEIGHTS[1]] + [choices[i] for i in rng.integers(0, len(choices), rows - 1)]
    return Problem(X, rng.integers(0, n_classes, rows), directions, weights, int(n_classes))


def random_loss(seed, n_classes):
    """A loss as monoopt takes it, and as a matrix of fractions."""
    rng = np.random.default_rng(seed)
    step = np.arange(n_classes) - np.arange(n_classes)[:, None]
    alpha = [Fraction(1, 10), Fraction(1, 3), Fraction(3, 4)][seed % 3]
    linear = np.where(step > 0, alpha * step, (alpha - 1) * step)
    insensitive = (abs(step) - 1).clip(0)
    anything = rng.integers(0, 4, step.shape) * Fraction(1, 10)
    return [
        ("absolute", abs(step)),
        ("squared", step**2),
        ("zero_one", 1 * (step != 0)),
        (mo.linear_loss(float(alpha)), linear),
        (insensitive, insensitive),
        (anything.astype(float), anything),
        (np.minimum(abs(step), 2), np.minimum(abs(step), 2)),
    ][seed % 7]


def dominance(X, directions=None):
    """below[i, j]: row j dominates row i."""
    X = np.asarray(X, dtype=float).reshape(len(X), -1)
    sign = np.ones(X.shape[1]) if directions is None else np.array(directions)
    a, b = X[:, None], X[None]
    compared = np.where(sign == 0, a == b, sign * a <= sign * b)
    return (compared | (np.isnan(a) & np.isnan(b))).all(axis=2)


def is_monotone(values, below, slack=0):
    values = np.asarray(values)
    return bool((values[:, None] <= values[None] + slack)[below].all())


def monotone_labellings(below, n_classes):
    every = np.array(list(product(range(n_classes), repeat=len(below))))
    return every[(~below | (every[:, :, None] <= every[:, None])).all(axis=(1, 2))]


def label_bounds(problem):
    """(3.12) on the rows that have weight; the others lie between their neighbours."""
    below, counts, top = problem.below, problem.w > 0, problem.n_classes - 1
    lower = np.where(below & counts, problem.y, top).min(axis=1)
    upper = np.where(below.T & counts, problem.y, 0).max(axis=1)
    return (
        np.where(below.T & counts, lower, 0).max(axis=1),
        np.where(below & counts, upper, top).min(axis=1),
    )


def best_labellings(problem, matrix, allowed=lambda labels: True):
    """The least loss and all the labellings that reach it; (None, []) if there are none."""
    feasible = [d for d in monotone_labellings(problem.below, problem.n_classes) if allowed(d)]
    losses = [np.dot(problem.weights, matrix[problem.y, d].astype(object)) for d in feasible]
    if not feasible:
        return None, []
    least = min(losses)
    return float(least), np.array(
        [d for d, loss in zip(feasible, losses, strict=True) if loss == least]
    )


def min_max_fit(below, y, weights):
    """Isotonic regression: the max over upper sets of the min over lower sets of the mean."""
    uppers = monotone_labellings(below, 2).astype(bool)

    def mean(rows):
        return np.average(y[rows], weights=weights[rows])

    return np.array(
        [
            max(min(mean(u & ~v) for v in uppers if not v[i]) for u in uppers if u[i])
            if weights[i] > 0
            else np.nan
            for i in range(len(y))
        ]
    )

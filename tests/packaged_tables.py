"""Real tables that come with installed packages, so that the conformance suite always has some."""

import functools

import numpy as np
import pandas as pd
import scipy.sparse
from brute_force import dominance
from scipy.optimize import linprog
from sklearn.datasets import load_diabetes, load_iris

import monoopt as mo


def diabetes():
    X, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    directions = {"bmi": 1, "bp": 1, "s3": -1, "s5": 1}
    return X[list(directions)], pd.qcut(progression, 4, labels=False) + 1, directions


def iris():
    X, species = load_iris(return_X_y=True, as_frame=True)
    directions = {"sepal length (cm)": 1, "sepal width (cm)": -1}
    return X[list(directions)], species + 1, directions


def some_diamonds():
    X, y = mo.datasets.diamonds()
    grades = {name: X[name].cat.codes for name in ["cut", "color", "clarity"]}
    return X.assign(**grades)[::150], y[::150], dict.fromkeys(X, 1)


PACKAGED = {table.__name__: table for table in [diabetes, iris, some_diamonds]}


def least_linear_loss(below, y, too_high, too_low):
    """The optimum over monotone labels, by an LP with a constraint for every comparable pair."""
    n_rows = len(y)
    lower, upper = np.nonzero(below)
    rows = scipy.sparse.eye_array(n_rows, format="csr")
    difference = rows[lower] - rows[upper]
    # A label is y + raised - lowered.
    return linprog(
        np.repeat([too_high, too_low], n_rows),
        A_ub=scipy.sparse.hstack([difference, -difference]),
        b_ub=-difference @ y,
    ).fun


@functools.cache
def optima(name):
    """The figures that expected.json has for the other tables, found without any Pyomo model."""
    X, y, directions = PACKAGED[name]()
    y = y.to_numpy()
    below = dominance(X, list(directions.values()))
    # Theorem 4.5: the two ends of the intervals are separate problems, each with a linear loss.
    ends = least_linear_loss(below, y, 0.75, 0.25) + least_linear_loss(below, y, 0.25, 0.75)
    squared_errors = [
        mo.isotonic_regression(X, y >= k, directions=directions).objective
        for k in range(2, y.max() + 1)
    ]
    return {
        "absolute": round(least_linear_loss(below, y, 1, 1)),
        "interval_025": round(4 * ends) / 4,
        "isotonic_sse": sum(squared_errors),
        "mle": mo.class_probabilities(X, y, directions=directions, method="mle").objective,
    }

"""A small table with every kind of column and awkward names, and the rule models fitted to it."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import monoopt as mo

INCOME, DEBT = 'income "net"; --', "debt's\n%s"
REGIONS = ["O'Hare", "a\\b", "'); DROP TABLE t; --", "Łódź", "", "NULL"]
GRADES = ["poor", 'so "so"', "good"]
CLASSES = ["it's low", "mid", "High"]
DIRECTIONS = {
    INCOME: 1,
    DEBT: mo.column(-1, special=[-7, -8]),
    "select": 0,
    "région": 0,
    "grade": GRADES,
    "constant": 1,
}
CLASSIFIERS = ["two classes", "three classes", "LPRules", "MORE", "DomLEM"]
MODELS = [*CLASSIFIERS, "squared", "poisson"]


def applicants(rows, seed=0, gaps=True):
    """The table, and a number that depends on its columns both singly and jointly."""
    rng = np.random.default_rng(seed)
    income, debt, age = rng.integers(0, 8, (3, rows))
    region, grade = rng.integers(0, len(REGIONS), rows), rng.integers(0, 3, rows)
    merit = income / 3 - debt / 3 - abs(age - 3) / 2 + region % 2 + grade / 2
    merit += 2 * (income > 3) * (debt < 4) + (grade > 0) * (age > 4) * (region < 3)
    X = pd.DataFrame({INCOME: income / 10, DEBT: debt * 1.0, "select": age + 20, "constant": 1})
    X["région"], X["grade"] = np.array(REGIONS)[region], np.array(GRADES)[grade]
    if gaps:
        for name, cell in [(INCOME, np.nan), (DEBT, -7), (DEBT, np.nan), ("région", None)]:
            changed = rng.random(rows) < 0.08
            X.loc[changed, name] = cell
            merit += changed * (1.5 if cell == -7 else -1)
    return X, merit + rng.normal(size=rows) / 3


@cache
def fitted(name):
    X, merit = applicants(150 if name in ("LPRules", "MORE", "DomLEM") else 1000)
    labels = np.array(CLASSES)[np.searchsorted(np.quantile(merit, [0.35, 0.7]), merit)]
    model, y = {
        "two classes": (mo.MonotoneRuleClassifier(alpha=0.4), merit > 1),
        "three classes": (mo.MonotoneRuleClassifier(classes=CLASSES), labels),
        "LPRules": (mo.LPRulesClassifier(classes=CLASSES), labels),
        "MORE": (mo.MOREClassifier(classes=CLASSES, n_rules=15), labels),
        "DomLEM": (mo.DomLEMClassifier(classes=CLASSES), labels),
        "squared": (mo.MonotoneRuleRegressor(), merit),
        "poisson": (mo.MonotoneRuleRegressor(loss="poisson"), np.exp(merit / 3)),
    }[name]
    return model.set_params(directions=DIRECTIONS).fit(X, pd.Series(y, name="rating"))


def scores(model, X):
    return model.rules_.scores(model.schema_.read(X))


def old_model():
    """A model that monoopt 0.1 saved, and its table."""
    folder = Path(__file__).parent / "saved" / "mixed"
    X = pd.read_csv(folder / "houses.csv", parse_dates=["sold"])
    return mo.load(folder / "MonotoneRuleClassifier.json"), X

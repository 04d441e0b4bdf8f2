"""UTADIS, Choquet and Sugeno: fitting times, and Sugeno beside the package sugeno-classifier.

python benchmarks/utility_models.py [diamonds] [sizes] [shapes] [wide] [peer]
"""

import sys
import warnings
from functools import partial

import numpy as np
from common import THESIS, header, increasing, into_classes, load, row, timed, uniform
from shapes import SHAPES
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

import monoopt as mo

MODELS = {
    "UTADIS": mo.UTADISClassifier,
    "Choquet": mo.ChoquetClassifier,
    "Sugeno": mo.SugenoClassifier,
}


def fit_time(estimator, X, y, sample_weight=None, repeats=5, **options):
    return timed(partial(estimator(**options).fit, X, y, sample_weight), repeats, budget=1)


def diamonds():
    X, y, directions = load("diamonds")
    rules, _ = fit_time(mo.MonotoneRuleClassifier, X, y, directions=directions)
    header("Diamonds", "Seconds", "Against MonotoneRuleClassifier", "Target", "Training error")
    for name, estimator in (MODELS | {"Tree": mo.MonotoneTreeClassifier}).items():
        seconds, model = fit_time(estimator, X, y, directions=directions)
        target = "" if name == "Sugeno" else "under 10"
        row(name, seconds, seconds / rules, target, abs(model.predict(X) - y).mean())


def sizes():
    header("Seconds to fit / predict, 8 columns and 5 classes", *MODELS)
    for rows in 10, 1_000, 100_000:
        X, target = uniform(rows, 8)
        cells = []
        for estimator in MODELS.values():
            seconds, model = fit_time(estimator, X, into_classes(target))
            cells.append(f"{seconds:.2g} / {timed(partial(model.predict, X))[0]:.2g}")
        row(f"{rows:,} rows", *cells)


def shapes(rows=20_000):
    header(f"Seconds to fit {rows:,} rows in 5 classes", *MODELS)
    for name, make in SHAPES.items():
        X, target, options = make(rows, np.random.default_rng(0))
        y = into_classes(target)
        fits = {
            key: partial(fit_time, each, X, y, repeats=1, **options) for key, each in MODELS.items()
        }
        if X.shape[1] > 20:
            fits["Choquet"] = lambda: ["see wide"]
        row(name, *(fit()[0] for fit in fits.values()))


def wide(rows=20_000):
    header(f"Columns, on {rows:,} rows", "Seconds to fit Choquet")
    for columns in 10, 20, 30, 40:
        X, target = uniform(rows, columns)
        row(columns, fit_time(mo.ChoquetClassifier, X, into_classes(target), repeats=1)[0])


def cross_validated(estimator, X, y):
    """The error rate, and the mean seconds to fit and predict."""

    def errors(train, test):
        return np.sum(clone(estimator).fit(X[train], y[train]).predict(X[test]) != y[test])

    folds = StratifiedKFold(5, shuffle=True, random_state=1).split(X, y)
    seconds, wrong = np.sum([timed(partial(errors, *fold), repeats=1) for fold in folds], axis=0)
    return wrong / len(y), seconds / 5


def peer():
    """It takes two classes only, so each table is cut at its most even threshold."""
    from classifier.sugeno_classifier import SugenoClassifier

    # Its defaults, and the setting that its README shows.
    rivals = [SugenoClassifier(), SugenoClassifier(maxitivity=2, margin=0.01)]
    header(
        "Two classes", "Error", "sugeno-classifier", "with maxitivity=2", "Seconds",
        "Times as fast as the faster (target 2)",
    )  # fmt: skip
    lines = []
    for name in THESIS:
        X, y = increasing(name)
        y = 1 * min((y > k for k in np.unique(y)), key=lambda high: abs(high.mean() - 0.5))
        results = [cross_validated(each, X, y) for each in (mo.SugenoClassifier(), *rivals)]
        errors, seconds = zip(*results, strict=True)
        lines.append([*errors, seconds[0], min(seconds[1:]) / seconds[0]])
        row(name, *lines[-1])
    row("median for speed, else mean", *np.mean(lines, axis=0)[:-1], np.median(lines, axis=0)[-1])


def main():
    warnings.simplefilter("ignore", mo.DirectionWarning)
    X, target = uniform(1_000, 4)
    for estimator in [*MODELS.values(), mo.MonotoneRuleClassifier, mo.MonotoneTreeClassifier]:
        estimator().fit(X, into_classes(target))  # loads the kernels
    parts = {part.__name__: part for part in (diamonds, sizes, shapes, wide, peer)}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()

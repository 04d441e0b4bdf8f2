"""MonotoneRuleClassifier beside K - 1 monotone XGBoost and LightGBM models, one thread each.

python benchmarks/classifiers.py [--keep FILE]
"""

import argparse
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import lightgbm
import numpy as np
import xgboost
from common import LARGE, THESIS, geometric_mean, header, increasing, kept, row
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

import monoopt as mo
from monoopt.data import class_shares

BY_FORMULA = ["cpu", "balance"]  # their labels come from a formula, which flatters the ramps
LEAST_PROBABILITY = 1e-6  # in the log loss; the peers' thresholds can give a class none at all
MEASURES = ["mean absolute error", "log loss", "parts", "seconds per fit"]
METHODS = ["monoopt", "XGBoost", "LightGBM"]


class Rules:
    def fit(self, X, y, classes):
        self.model = mo.MonotoneRuleClassifier(classes=classes).fit(X, y)

    def probabilities(self, X):
        return self.model.predict_proba(X)

    def parts(self):
        return len(self.model.rules_.parts)


class Boosted:
    """A binary model of y >= k for each class but the lowest, at its library's defaults."""

    def fit(self, X, y, classes):
        self.models = [self.make((1,) * X.shape[1]).fit(X, y >= k) for k in classes[1:]]

    def probabilities(self, X):
        at_least = np.column_stack([model.predict_proba(X)[:, 1] for model in self.models])
        return class_shares(-np.sort(-at_least, axis=1))

    def parts(self):
        return sum(map(self.leaves, self.models))


class XGBoost(Boosted):
    def make(self, constraints):
        return xgboost.XGBClassifier(monotone_constraints=constraints, n_jobs=1)

    def leaves(self, model):
        return sum(tree.count("leaf=") for tree in model.get_booster().get_dump())


class LightGBM(Boosted):
    def make(self, constraints):
        return lightgbm.LGBMClassifier(monotone_constraints=constraints, n_jobs=1, verbose=-1)

    def leaves(self, model):
        lines = model.booster_.model_to_string().splitlines()
        return sum(int(line.split("=")[1]) for line in lines if line.startswith("num_leaves="))


def on_fold(method, X, y, train, test):
    classes = np.unique(y[train])
    start = time.process_time()
    method.fit(X[train], y[train], classes)
    seconds = time.process_time() - start
    shares = method.probabilities(X[test])
    median = classes[(shares.cumsum(axis=1)[:, :-1] <= 0.5).sum(axis=1)]
    of_truth = (shares * (y[test, None] == classes)).sum(axis=1)
    log_loss = -np.log(np.maximum(of_truth, LEAST_PROBABILITY)).mean()
    return abs(median - y[test]).mean(), log_loss, method.parts(), seconds


def on_table(method, name, seeds):
    """The mean of each measure over the folds."""
    X, y = increasing(name)
    folds = [fold for seed in seeds for fold in KFold(10, shuffle=True, random_state=seed).split(X)]
    return np.mean([on_fold(method(), X, y, *fold) for fold in folds], axis=0)


def side_by_side(name, seeds, keep):
    """The figures of one table, as measures x methods."""
    of_peers = [
        kept(keep, f"{peer.__name__} {name} {seeds}", partial(on_table, peer, name, seeds))
        for peer in (XGBoost, LightGBM)
    ]
    return np.transpose([on_table(Rules, name, seeds), *of_peers])


def compare(title, names, seeds, left_out, target, keep):
    results = {name: side_by_side(name, seeds, keep) for name in names}
    for place, measure in enumerate(MEASURES):
        header(f"{title}: {measure}", *METHODS, "of XGBoost's", "of LightGBM's")
        lines = {name: [*r[place], *(r[place, 0] / r[place, 1:])] for name, r in results.items()}
        for name, line in lines.items():
            row(name, *line)
        for without in left_out:
            counted = np.array([line for name, line in lines.items() if name not in without])
            label = "geometric mean" + f" without {', '.join(without)}" * bool(without)
            row(label, *map(geometric_mean, counted.T))
        if place == 0:
            row("target, for the last mean", "", "", "", target, target)


def on_random_labels(tables=10):
    """Any rule is one too many."""
    header(f"Random labels, {tables} tables of 8 columns", "with any part", "mean parts")
    rng = np.random.default_rng(0)
    for rows, classes, direction in product([100, 3000], [2, 5], [1, 0]):
        model, sizes = mo.MonotoneRuleClassifier(directions=direction), []
        for _ in range(tables):
            model.fit(rng.random((rows, 8)), rng.integers(classes, size=rows))
            sizes.append(len(model.rules_.parts))
        label = f"{rows:,} rows, {classes} classes, direction {direction}"
        row(label, np.count_nonzero(sizes), np.mean(sizes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a JSON file of the peers' figures, times too")
    keep = parser.parse_args().keep
    warnings.simplefilter("ignore", mo.DirectionWarning)
    mo.MonotoneRuleClassifier().fit(*increasing("esl"))  # compiles
    with threadpool_limits(1):
        compare("Thesis sets", THESIS, [100, 101, 102], [[], BY_FORMULA], 0.95, keep)
        # On nursery every error is near 0, and their ratio would rule the mean.
        compare("Large sets", ["auto_mpg", *LARGE], [100], [["nursery"]], 1.0, keep)
        on_random_labels()


if __name__ == "__main__":
    main()

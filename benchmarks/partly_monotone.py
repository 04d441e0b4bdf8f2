"""The rule models beside tuned, monotone LightGBM and EBM, on tables that are partly monotone.

python benchmarks/partly_monotone.py [--ebm FILE] [--only folds|splits] [TABLE ...]

The EBM is slow, so it runs only with --ebm, and only where FILE does not yet hold its figures.
"""

import argparse
import json
import os
import time
import warnings
from functools import partial
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from common import geometric_mean, header, kept, row
from sklearn.metrics import log_loss, mean_poisson_deviance, mean_squared_error
from sklearn.model_selection import KFold, train_test_split
from threadpoolctl import threadpool_limits

import monoopt as mo

TABLES = [
    "heart", "german_credit", "hmda", "compas", "law_school", "auto_mpg",
    "concrete", "ames", "abalone", "king_county", "bike_sharing", "be_mtpl97",
]  # fmt: skip
# The benchmark of monotone neural networks, with the mononet project's figures on unseen test rows.
MONONET = {"compas": 0.684, "heart": 0.839, "auto_mpg": 9.76, "blog": 0.173}
TARGETS = {"lightgbm": ["0.96", "1.02", "0.033", "0.5"], "ebm": ["0.91", "", "", ""]}


class Task(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray  # a count is divided by its exposure, which is its weight
    weights: np.ndarray
    directions: dict
    kind: str  # "binary", "regression" or "count"

    def take(self, rows):
        return self._replace(X=self.X.iloc[rows], y=self.y[rows], weights=self.weights[rows])

    def loss(self, predicted):
        if self.kind == "binary":
            return log_loss(self.y, predicted)
        if self.kind == "regression":
            return mean_squared_error(self.y, predicted)
        return mean_poisson_deviance(self.y * self.weights, predicted * self.weights)


def load(name):
    """A task, and which of its rows are the published test rows, if any are."""
    folder = Path(os.environ["MONOOPT_DATA"]) / "partial"
    about = json.loads((folder / "datasets.json").read_text())[name]
    table = pd.read_csv(folder / about["file"])
    X = table[list(about["directions"])].astype(dict.fromkeys(about["categorical"], "category"))
    y = np.log(table["target"]) if "score_on" in about else table["target"]
    weights = np.asarray(table.get("exposure", np.ones(len(table))))
    task = Task(X, y.to_numpy() / weights, weights, about["directions"], about["task"])
    return task, np.asarray(table.get("split") == "test")


def mean_of(model, X):
    return model.predict_proba(X)[:, 1] if hasattr(model, "predict_proba") else model.predict(X)


def rules(task, max_rules=None):
    """Each method returns a fitted model and its number of parts."""
    if task.kind == "binary":
        model = mo.MonotoneRuleClassifier()
    else:
        model = mo.MonotoneRuleRegressor(loss="poisson" if task.kind == "count" else "squared")
    model.set_params(directions=task.directions, max_rules=max_rules)
    model.fit(task.X, task.y, task.weights)
    return model, len(model.rules_.parts)


def boosted_trees(task):
    """The better of 6 and 31 leaves, stopped early on a fifth of the rows, then fitted on all."""

    def make(leaves, rounds):
        kind = lightgbm.LGBMClassifier if task.kind == "binary" else lightgbm.LGBMRegressor
        return kind(
            objective={"count": "poisson"}.get(task.kind, task.kind),
            num_leaves=leaves,
            n_estimators=rounds,
            learning_rate=0.05,
            monotone_constraints=list(task.directions.values()),
            monotone_constraints_method="intermediate",
            n_jobs=1,
            verbose=-1,
        )

    parts = train_test_split(np.arange(len(task.y)), test_size=0.2, random_state=0)
    inner, held_out = map(task.take, parts)
    trials = []
    for leaves in 6, 31:
        trial = make(leaves, 3000).fit(
            inner.X,
            inner.y,
            sample_weight=inner.weights,
            eval_set=[(held_out.X, held_out.y)],
            eval_sample_weight=[held_out.weights],
            callbacks=[lightgbm.early_stopping(50, verbose=False)],
        )
        trials.append((*trial.best_score_["valid_0"].values(), leaves, trial.best_iteration_))
    model = make(*min(trials)[1:]).fit(task.X, task.y, sample_weight=task.weights)
    lines = model.booster_.model_to_string().splitlines()
    return model, sum(int(line.split("=")[1]) for line in lines if line.startswith("num_leaves="))


def ebm(task):
    from interpret import glassbox

    options = {"monotone_constraints": list(task.directions.values()), "outer_bags": 2, "n_jobs": 1}
    if task.kind == "binary":
        model = glassbox.ExplainableBoostingClassifier(**options)
    else:
        objective = "poisson_deviance" if task.kind == "count" else "rmse"
        model = glassbox.ExplainableBoostingRegressor(objective=objective, **options)
    model.fit(task.X, task.y, sample_weight=task.weights)
    return model, sum(scores.size for scores in model.term_scores_)


METHODS = {
    "monoopt": rules,
    "lightgbm": boosted_trees,
    "ebm": ebm,
    "max_rules=10": lambda task: rules(task, 10),
}


def on_fold(method, task, train, test):
    start = time.process_time()
    model, parts = METHODS[method](task.take(train))
    seconds = time.process_time() - start
    return mean_of(model, task.X.iloc[test]), parts, seconds


def on_folds(method, task, seed):
    """The loss, pooled over three folds, and the mean parts and seconds."""
    predicted, figures = np.empty(len(task.y)), []
    for train, test in KFold(3, shuffle=True, random_state=seed).split(task.X):
        predicted[test], *parts_and_seconds = on_fold(method, task, train, test)
        figures.append(parts_and_seconds)
    return task.loss(predicted), *np.mean(figures, axis=0)


def compare_on_folds(names, seed, ebm_file):
    methods = [method for method in METHODS if method != "ebm" or ebm_file]
    header("Loss (parts, seconds)", *methods)
    results = []
    for name in names:
        task, figures = load(name)[0], []
        for method in methods:
            path = ebm_file if method == "ebm" else None
            figures.append(kept(path, f"{name} {seed}", partial(on_folds, method, task, seed)))
        row(name, *("{:.4g} ({:,.0f}, {:.3g})".format(*three) for three in figures))
        results.append(figures)
    header("monoopt over", "loss", "at worst", "parts", "seconds")
    for place, method in enumerate(methods[1:], start=1):
        loss, parts, seconds = np.transpose([np.divide(r[0], r[place]) for r in results])
        losses = f"{geometric_mean(loss):.4f}", f"{loss.max():.3f}"
        row(method, *losses, geometric_mean(parts), geometric_mean(seconds))
        if method in TARGETS:
            row("target", *TARGETS[method])


def compare_on_splits(names):
    methods = "monoopt", "lightgbm"
    header("Accuracy, squared error or (blog) its root; (parts, seconds)", *methods, "mononet")
    for name in names:
        task, is_test = load(name)
        cells, truth = [], task.y[is_test]
        for method in methods:
            predicted, parts, seconds = on_fold(method, task, ~is_test, is_test)
            if task.kind == "binary":
                figure = np.mean((predicted >= 0.5) == truth)
            else:
                figure = mean_squared_error(truth, predicted) ** (0.5 if name == "blog" else 1)
            cells.append(f"{figure:.4g} ({parts:,}, {seconds:.3g})")
        row(name, *cells, MONONET[name])
    print("\nTargets: mononet's figure on compas and blog; blog under 0.150 in LightGBM's time.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*TABLES, "blog"])
    parser.add_argument("--ebm", type=Path, help="a JSON file in which to keep the EBM's figures")
    parser.add_argument("--only", choices=["folds", "splits"])
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    arguments = parser.parse_args()
    names = arguments.tables
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for method in rules, boosted_trees:  # imports and compilation
            method(load("heart")[0])
        if arguments.only != "splits":
            compare_on_folds([n for n in names if n in TABLES], arguments.seed, arguments.ebm)
        if arguments.only != "folds":
            compare_on_splits([name for name in names if name in MONONET])


if __name__ == "__main__":
    main()

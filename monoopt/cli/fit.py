"""``monoopt fit``"""

from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

import monoopt as mo
from monoopt._utils.compiled import timed
from monoopt.cli.arguments import LEARNERS
from monoopt.cli.problem import Problem, read_problem
from monoopt.cli.report import check_report, write_report
from monoopt.cli.terminal import (
    Answer,
    aligned,
    on_terminal,
    records,
    shown,
    working,
)
from monoopt.errors import InputError
from monoopt.files.writing import check_destination

MOST_CLASSES = 20  # a target of numbers with more values is a quantity, not a grade


def run(arguments: Namespace) -> Answer:
    if arguments.output and arguments.output.suffix.lower() != ".json":
        raise InputError(
            f"fit saves a model, so --output must end in .json, unlike {arguments.output}. "
            "To write a table of predictions, give that model to monoopt predict."
        )
    problem = read_problem(arguments)
    distinct = problem.y.nunique()
    if problem.y.dtype.kind in "iuf" and distinct > MOST_CLASSES and not arguments.quantiles:
        raise InputError(
            f"Column {problem.y.name!r} has {distinct:,} distinct numbers, too many for classes. "
            "Cut it into classes, as in --quantiles 4, or list them with --classes."
        )
    if arguments.output:
        check_destination(arguments.output, problem.sheet.sources)
    check_report(arguments, problem)
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    if (arguments.cv or 0) > (rows := np.count_nonzero(weights)):
        raise InputError(f"--cv {arguments.cv} asks for more folds than the {rows} rows.")
    learner = getattr(mo, LEARNERS[arguments.learner])(directions=problem.directions)
    model, seconds = timed(lambda: _fitted(learner, problem))

    figures = problem.figures | {
        "learner": arguments.learner,
        "classes": model.ordered_classes_.tolist(),
    }
    lines = problem.lines | {"learner": arguments.learner}
    with working("scoring"):
        predictions = {"training": _places(model, model.predict(problem.X))}
    if arguments.cv:
        predictions["cross_validated"] = _out_of_fold(model, problem, weights, arguments.cv)
    for name, predicted in predictions.items():
        steps = abs(predicted - _places(model, problem.y))
        mean, rate = (float(np.average(loss, weights=weights)) for loss in (steps, steps > 0))
        figures[name] = {"mean_absolute_error": mean, "error_rate": rate}
        lines[f"{name.replace('_', '-')} error"] = f"{mean:.3f} classes; {rate:.1%} of rows wrong"
    figures["seconds"], lines["time"] = round(seconds, 3), f"{seconds:.2f} s"
    if arguments.report:
        from monoopt.export.report import model_page

        measured = {name: shown(lines[name]) for name in lines if name not in ("learner", "time")}
        write_report(arguments, "Model", partial(model_page, model, figures=measured))
        lines["report"] = arguments.report
    if arguments.output:
        mo.save(model, arguments.output)
        lines["written"] = arguments.output
    if not hasattr(model, "rules_"):
        return Answer(figures, aligned(lines))
    figures["rules"] = records(model.rules_.to_frame())
    rules = model.rules_ if model.rules_.parts else "No rules: every row gets the same class."
    return Answer(figures, f"{rules}\n\n{aligned(lines)}")


def _fitted(learner: Any, problem: Problem) -> Any:
    if "verbose" not in learner.get_params():
        with working("fitting"):
            return learner.fit(problem.X, problem.y, problem.weights)
    learner.set_params(verbose=on_terminal()).fit(problem.X, problem.y, problem.weights)
    return learner.set_params(verbose=False)


def _out_of_fold(model: Any, problem: Problem, weights: Any, folds: int) -> Any:
    """Each row's class as predicted without its fold. Folds are seeded, and share every class."""
    X, y = problem.X, _places(model, problem.y)
    shuffled = np.random.default_rng(0).permutation(weights.nonzero()[0])
    dealt = shuffled[np.argsort(y[shuffled], kind="stable")]
    predicted = y.copy()
    for fold in range(folds):
        test = dealt[fold::folds]
        train = np.setdiff1d(dealt, test, assume_unique=True)
        learner = clone(model).set_params(classes=range(len(model.ordered_classes_)))
        with working(f"fold {fold + 1} of {folds}"):
            learner.fit(X.iloc[train], y[train], weights[train])
            predicted[test] = learner.predict(X.iloc[test])
    return predicted


def _places(model: Any, labels: Any) -> Any:
    """Labels as places among the model's classes."""
    return pd.Index(model.ordered_classes_).get_indexer(labels)

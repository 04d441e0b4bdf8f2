"""``monoopt fit``"""

import shutil
from argparse import Namespace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

import monoopt as mo
from monoopt._utils.compiled import timed
from monoopt._utils.progress import on_terminal
from monoopt.cli.choices import LEARNERS
from monoopt.cli.problem import Problem, read_problem
from monoopt.cli.report import check_report, write_report
from monoopt.cli.scoring import Scorer, in_words
from monoopt.cli.terminal import Answer, aligned, records, shown, working
from monoopt.errors import InputError, Parameter, first_few
from monoopt.export.listing import Listing, first_lines, listing
from monoopt.files.writing import check_destination

MOST_CLASSES = 20  # a target of numbers with more values is an amount, not a grade
SCREENFUL = 25  # lines of a terminal that the rules may fill
OVERRUN = 1.3  # times as many, if that shows them all

_PARAMETERS = ("loss", "alpha", "max_rules", "unknown")  # options that go to the estimator
# The attributes that show a model better than rules do, and their keys under --json.
_OUTLINES = {"tree_": "leaves", "utilities_": "utilities", "capacity_": "capacity"}


def run(arguments: Namespace) -> Answer:
    problem = read_problem(arguments)
    _check_options(arguments, problem)
    estimator = _estimator(arguments, problem)
    model, seconds = timed(lambda: _fitted(estimator, problem))

    figures = problem.figures | {"learner": arguments.learner}
    lines = problem.lines | {"learner": arguments.learner}
    if left_out := _columns_left_out(arguments, problem):
        lines["columns not named"] = first_few(left_out)
    if hasattr(model, "ordered_classes_"):
        figures["classes"] = model.ordered_classes_.tolist()
    else:
        lines["learner"] += f", as a regression with {getattr(model, 'loss', 'squared')} loss"
    scorer = Scorer(model, problem.X, problem.y, problem.weights)
    figures["training"] = scorer.on_training_rows()
    lines |= in_words("training", figures["training"])
    if arguments.cv:
        figures["cross_validated"] = scorer.cross_validated(arguments.cv)
        lines |= in_words("cross-validated", figures["cross_validated"])
    measured = {name: shown(value) for name, value in lines.items()}
    figures["seconds"], lines["time"] = round(seconds, 3), f"{seconds:.2f} s"

    if arguments.output:
        mo.save(model, arguments.output)
        lines["written"] = arguments.output
    if arguments.report:
        from monoopt.export.report import model_page

        page = partial(model_page, model, figures=measured, target=problem.y.name)
        write_report(arguments, "Model", page)
        lines["report"] = arguments.report
    for attribute, key in _OUTLINES.items():
        if (outline := getattr(model, attribute, None)) is not None:
            figures[key] = records(outline.to_frame())
            text = _with_hint(first_lines(str(outline), *_room(arguments.all)))
            return Answer(figures, f"{text}\n\n{aligned(lines)}")
    if not hasattr(model, "rules_"):
        return Answer(figures, aligned(lines))
    figures["rules"] = records(model.rules_.to_frame())
    return Answer(figures, f"{_rules_text(model.rules_, arguments.all)}\n\n{aligned(lines)}")


def _check_options(arguments: Namespace, problem: Problem) -> None:
    """Refuse a mistake before the fit, which may be long."""
    if arguments.output:
        if arguments.output.suffix.lower() != ".json":
            raise InputError(
                f"fit saves a model, so --output must end in .json, unlike {arguments.output}. "
                "To write a table of predictions, give that model to monoopt predict."
            )
        check_destination(arguments.output, problem.sheet.sources)
    check_report(arguments, problem)
    rows = len(problem.y) if problem.weights is None else np.count_nonzero(problem.weights)
    if (arguments.cv or 0) > rows:
        raise InputError(f"--cv {arguments.cv} asks for more folds than the {rows} rows.")


def _columns_left_out(arguments: Namespace, problem: Problem) -> list[str]:
    """The file's columns to which no option gives a role."""
    named = {*problem.X, *arguments.wording.columns.values(), getattr(problem.ids, "name", None)}
    return [name for name in problem.sheet.names if name not in named]


def _estimator(arguments: Namespace, problem: Problem) -> Any:
    learner, y = LEARNERS[arguments.learner], problem.y
    regression = _is_regression(arguments, y)
    name = learner.regressor if regression else learner.classifier
    if name is None:
        raise InputError(
            f"--learner {arguments.learner} needs classes, and {y.name!r} has {y.nunique():,} "
            "distinct numbers. Cut it, as in --quantiles 4, or list the classes with --classes."
        )
    estimator = attrgetter(name)(mo)(directions=problem.directions)
    for parameter in _PARAMETERS:
        value = getattr(arguments, parameter)
        if value is not None and parameter in estimator.get_params():
            estimator.set_params(**{parameter: value})
        elif value is not None and (parameter, value) != ("loss", "squared"):
            target = "numbers" if regression else "classes"
            cause = f" has no meaning for --learner {arguments.learner} on a target of {target}."
            raise InputError(Parameter(parameter), cause)
    return estimator


def _is_regression(arguments: Namespace, y: pd.Series) -> bool:
    numeric = y.dtype.kind in "iuf" and not arguments.quantiles
    if arguments.loss and not numeric:
        raise InputError(f"--loss asks for a regression, but {y.name!r} is read as classes.")
    return numeric and (bool(arguments.loss) or y.nunique() > MOST_CLASSES)


def _fitted(estimator: Any, problem: Problem) -> Any:
    if "verbose" not in estimator.get_params():
        with working("fitting"):
            return estimator.fit(problem.X, problem.y, problem.weights)
    estimator.set_params(verbose=on_terminal()).fit(problem.X, problem.y, problem.weights)
    return estimator.set_params(verbose=False)


def _rules_text(rules: Any, whole: bool) -> str:
    if not rules.parts:
        return "No rules: every row gets the same prediction."
    lines, width = _room(whole)
    shown = listing(rules, OVERRUN * lines, width)
    return _with_hint(listing(rules, lines, width) if shown.left_out else shown)


def _room(whole: bool) -> tuple[float, int]:
    """The lines that the model may fill, and their width."""
    return np.inf if whole else SCREENFUL, shutil.get_terminal_size(fallback=(100, 0)).columns


def _with_hint(shown: Listing) -> str:
    if not shown.left_out:
        return shown.text
    return f"{shown.text}\n... and {shown.left_out}: see --all, or --report model.html."

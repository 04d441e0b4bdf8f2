"""``monoopt directions``"""

import shlex
from argparse import Namespace
from typing import Any

import pandas as pd

import monoopt as mo
from monoopt.cli.problem import read_problem
from monoopt.cli.terminal import Answer, records, working


def run(arguments: Namespace) -> Answer:
    problem = read_problem(arguments, all_by_default=True)
    X, y = problem.X, problem.y
    orders = {name: _with_order(X[name], declared) for name, declared in problem.directions.items()}
    with working(f"weighing {X.shape[1]:,} columns"):
        found = mo.suggest_directions(X, y, directions=orders, sample_weight=problem.weights)
    options = _as_options(found, arguments)
    table = found.round(1).astype(object).fillna("").reset_index().to_string(index=False)
    advice = f"{y.name} rises with direction 1, and falls with -1. As options:\n  {options}"
    figures = {"columns": records(found.reset_index()), "options": options}
    return Answer(problem.figures | figures, f"{table}\n\n{advice}")


def _with_order(column: pd.Series, declared: Any) -> Any:
    """An entry of ``directions`` that gives an order to all but plain categories."""
    unordered = isinstance(column.dtype, pd.CategoricalDtype) and not column.cat.ordered
    return mo.column(0 if unordered else 1, special=getattr(declared, "special", ()))


def _as_options(found: pd.DataFrame, arguments: Namespace) -> str:
    """The findings, in the words that the other commands take."""
    unordered = found["shape"] == "unordered"
    columns = {
        "--increasing": found["direction"] > 0,
        "--decreasing": found["direction"] < 0,
        "--free": (found["direction"] == 0) & ~unordered,
        "--unordered": unordered,
    }
    options = [[option, *found.index[marked]] for option, marked in columns.items() if marked.any()]
    options += [["--order", *words] for words in arguments.order]
    options += [["--special", *words] for words in arguments.special]
    return " ".join(map(shlex.join, options))

"""Reducts: minimal sets of columns that keep the quality of approximation (4.9)."""

from collections.abc import Hashable
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Mask
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Directions, read_classes
from monoopt.errors import LimitError, TimeLimitError
from monoopt.roughsets.discernibility import SEPARATORS_KEPT, CoverSearch, Discernibility

MAX_COLUMNS = 24  # for listing all reducts, which keeps a byte for each subset of the columns
MAX_REDUCTS = 20_000
TIME_LIMIT = 60.0  # seconds; the size of a table does not tell how hard its reducts are


@shared_parameters
def reducts(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    time_limit: float | None = TIME_LIMIT,
) -> list[tuple[Hashable, ...]]:
    """Every minimal set of columns on which `drsa` has the quality that it has on all of them.

    ``directions=0`` gives the reducts of classical rough sets. Past 24 columns or 20,000 reducts
    this raises `LimitError`; `smallest_reduct` has neither limit.

    Parameters
    ----------
    X, y, directions, classes, sample_weight
    time_limit : float or None, default 60
        The seconds after which `TimeLimitError` is raised.

    Returns
    -------
    list of tuples
        The names of the columns of each reduct, the smallest first.

    Examples
    --------
    >>> reducts({"a": [0, 1, 1], "b": [0, 0, 1], "c": [0, 1, 2]}, [1, 2, 3])
    [('c',), ('a', 'b')]
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    columns = len(sample.cells)
    if columns > MAX_COLUMNS:
        raise _too_many(f"X has {columns} columns, and the limit is {MAX_COLUMNS}")
    table = Discernibility(sample, time_limit)
    # Subset s keeps column j if its bit j is set, counting from the highest.
    bits, sizes = 1 << np.arange(columns)[::-1], np.bitwise_count(np.arange(1 << columns))
    undecided = np.ones(1 << columns, dtype=bool)

    def rule_out(fixed: Mask, kept: int) -> None:
        undecided.reshape([2] * columns)[tuple(kept if f else slice(None) for f in fixed)] = False

    found = []
    for size in range(columns + 1):
        for subset in (undecided & (sizes == size)).nonzero()[0][::-1].tolist():
            if not undecided[subset]:
                continue
            kept = subset & bits > 0
            separators = table.separators(kept)
            for separator in separators[:SEPARATORS_KEPT]:
                rule_out(separator, 0)
            if len(separators) == 0:
                rule_out(kept, 1)
                found.append(tuple(compress(table.names, kept)))
            if len(found) > MAX_REDUCTS:
                raise _too_many(f"there are more than {MAX_REDUCTS:,} reducts, the limit")
    return found


@shared_parameters
def core(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[Hashable, ...]:
    """The columns that are in every reduct: without any one of them, the quality falls.

    Parameters
    ----------
    X, y, directions, classes, sample_weight

    Returns
    -------
    tuple
        The names of the columns.

    Examples
    --------
    >>> core({"a": [0, 1, 1], "b": [0, 0, 1], "copy of b": [0, 0, 1]}, [1, 2, 3])
    ('a',)
    """
    table = Discernibility(read_classes(X, y, directions, classes, sample_weight))
    needed = (len(table.separators(~dropped)) for dropped in np.eye(len(table.names), dtype=bool))
    return tuple(compress(table.names, needed))


@shared_parameters
def smallest_reduct(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    solver: str = "auto",
    time_limit: float | None = TIME_LIMIT,
) -> tuple[Hashable, ...]:
    """A reduct with the fewest columns, from a set covering model; of several, any one.

    The model has a constraint for each pair of rows to tell apart, and gains those that its last
    optimum failed. The problem is NP-hard.

    Parameters
    ----------
    X, y, directions, classes, sample_weight, solver
    time_limit : float or None, default 60
        The seconds after which `TimeLimitError` is raised. It names the fewest columns found.

    Returns
    -------
    tuple
        The names of the columns.

    Examples
    --------
    >>> smallest_reduct({"a": [0, 1, 1], "b": [0, 0, 1], "c": [0, 1, 2]}, [1, 2, 3])
    ('c',)
    """
    from monoopt.models.reduct import column_cover  # loads Pyomo
    from monoopt.solvers import choose_solver, solve

    solver = choose_solver(solver)
    table = Discernibility(read_classes(X, y, directions, classes, sample_weight), time_limit)
    search = CoverSearch(table)
    optimum = np.zeros(len(table.names), dtype=bool)
    try:
        while search.improve(optimum) > optimum.sum():
            pairs = (pair.nonzero()[0].tolist() for pair in search.known)
            model = column_cover(len(optimum), pairs)
            optimum = solve(model, solver, time_limit=table.seconds_left()).values(model.kept) > 0.5
    except TimeLimitError:
        best = list(compress(table.names, search.best))
        raise TimeLimitError(
            f"No reduct was proved smallest within time_limit={time_limit:g} seconds. At least "
            f"{optimum.sum()} columns are needed, and these {len(best)} keep the quality: {best}."
        ) from None
    return tuple(compress(table.names, search.best))


def _too_many(fault: str) -> LimitError:
    return LimitError(f"The reducts cannot be listed: {fault}. Use smallest_reduct and core.")

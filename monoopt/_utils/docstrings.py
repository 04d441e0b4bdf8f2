"""The descriptions of parameters that many functions and estimators share."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

Documented = TypeVar("Documented", bound=Callable[..., Any])

SHARED = {
    "X": """X : table
    A DataFrame, a dict of columns, an array or a list of rows.""",
    "y": """y : array-like
    The outcome of each row.""",
    "directions": """directions : dict, list or int, optional
    For each column, 1 if y rises with it, -1 if y falls with it, 0 for no constraint, or a list
    of its values in the order in which y rises. By default y rises with every column.""",
    "classes": """classes : list, optional
    The classes from lowest to highest. Numbers and ordered Categoricals need no such list.""",
    "sample_weight": """sample_weight : array-like, optional
    The weight of each row. Weight 2 is the row twice, and weight 0 is no row.""",
    "solver": """solver : str, default "auto"
    The name of the solver to use. "auto" picks the fastest that is installed.""",
    "unknown": """unknown : {"auto", "error", "average", "worst", "highest"}, default "auto"
    What prediction does with a new category, or with a gap or special code in a column that had
    none. "auto" refuses the first and warns of the others, and "error" refuses all. "average" and
    "worst" score such a cell as the column's most ordinary or its lowest-scoring value, and
    "highest" as its highest-scoring one, which is the cautious choice if y is a risk.""",
    "ax": """ax : Matplotlib axes, optional
    Where to draw, as a list if the plot has several panels. By default, on a new figure.""",
    "reduce": """reduce : bool, default False
    Whether to leave out the variables that the order alone decides (Theorems 3.1 and 3.5). A
    reduced model must not be edited.""",
    "implicit": """implicit : bool, default False
    Whether to hold the order as one component, in place of a constraint for each arc. That suits
    large tables. Only monoopt's own functions can solve or write such a model.""",
    "penalty": """penalty : float, default 1.0
    A multiple of the penalty that the data choose. Higher gives fewer and shorter rules.""",
    "breakpoints": """breakpoints : int or "all", default 3
    How many times each column's utility may bend between its ends, at even steps of its quantiles.
    0 makes it linear, and "all" lets it bend at every value.""",
    "max_rules": """max_rules : int, optional
    The most rules and ramps, together, that the model may have.""",
    "max_rounds": """max_rounds : int, default 200
    The most rounds of new rules. A fit that ends here warns.""",
    "cells": """cells : list of Cells
    The columns of a table, as the estimator has read them. Its own methods take the table.""",
    "sample": """sample : Sample
    The checked input, from `read_sample`, `read_values` or `read_classes`.""",
    "verbose": """verbose : bool, default False
    Whether to show progress.""",
}


def shared_parameters(documented: Documented) -> Documented:
    '''Replace each docstring line that only lists shared parameters by their descriptions.

    >>> @shared_parameters
    ... def fit(y, verbose):
    ...     """y, verbose"""
    >>> print(fit.__doc__)
    y : array-like
        The outcome of each row.
    verbose : bool, default False
        Whether to show progress.
    '''
    lines = inspect.cleandoc(documented.__doc__ or "").splitlines()
    documented.__doc__ = "\n".join(map(_described, lines))
    return documented


def _described(line: str) -> str:
    names = line.split(", ")
    if all(name in SHARED for name in names):
        return "\n".join(SHARED[name] for name in names)
    return line

"""Monotone values with no objective: the start of a model of the user's own."""

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Directions
from monoopt.errors import InputError, Parameter
from monoopt.models import kit
from monoopt.models.kit.rows import row_labels


@shared_parameters
@kit.without_garbage_collection
def monotone_values(
    X: Any,
    *,
    directions: Directions = None,
    bounds: tuple[float | None, float | None] = (None, None),
    implicit: bool = False,
) -> pyo.ConcreteModel:
    """A value for each row, constrained to be no lower than that of any row that it dominates.

    The model has no objective. Give it one, or make it a block of a larger model.

    Parameters
    ----------
    X : table or networkx.DiGraph
        The rows, or a graph in which each edge u -> v says that u's value is at most v's.
    directions
    bounds : pair, default (None, None)
        The least and the greatest value; None sets no bound.
    implicit

    Returns
    -------
    ConcreteModel
        ``model.fit[i]`` is the value of the row at position i, for each i in ``model.ROWS``. The
        solution has ``fitted``.

    Examples
    --------
    >>> from monoopt import solve
    >>> model = monotone_values([0, 1, 2], bounds=(0, 10))
    >>> model.cost = pyo.Objective(expr=2 * model.fit[0] - 3 * model.fit[1] + model.fit[2])
    >>> solve(model).fitted.tolist()
    [0.0, 10.0, 10.0]
    """
    lower, upper = _read_bounds(bounds)
    sample = kit.read_sample(X, directions)
    sample = replace(sample, index=row_labels(sample))  # a graph is answered by node
    values = kit.Values.between(sample, lower, upper)
    model = values.new_model("monotone_values", implicit)

    return kit.Formulation(
        title="Monotone values",
        notes=kit.sample_notes(sample),
        answers={"fitted": partial(values.fitted, model.p)},
    ).attach(model)


def _read_bounds(bounds: Any) -> tuple[float, float]:
    if isinstance(bounds, tuple | list | np.ndarray) and len(bounds) == 2:
        lower = -np.inf if bounds[0] is None else bounds[0]
        upper = np.inf if bounds[1] is None else bounds[1]
        if isinstance(lower, Real) and isinstance(upper, Real) and float(lower) < float(upper):
            return float(lower), float(upper)
    raise InputError(
        Parameter("bounds"),
        f" must be (least, greatest), each a number or None and the first lower, not {bounds!r}.",
    )

"""The isotonic regression QP (1.19)."""

from functools import partial
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Directions, ValueSample
from monoopt.models import kit
from monoopt.reduction import bounds_of


@shared_parameters
@kit.without_garbage_collection
def isotonic_regression(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
) -> pyo.ConcreteModel:
    """The monotone values closest to y in weighted squared error, as the quadratic program (1.19).

    With ``reduce``, a row that conflicts with no other keeps its target (Theorem 3.1), and each of
    the others is bounded by the targets that it conflicts with.

    Parameters
    ----------
    X, y, directions, sample_weight, reduce

    Returns
    -------
    ConcreteModel
        ``model.p`` has the variables, and ``model.fit[i]`` is the fitted value of row i. The
        solution has ``fitted``.
    """
    sample = kit.read_values(X, y, directions, sample_weight)
    if reduce:
        values = kit.Values(sample, bounds_of(sample, sample.targets), reduced=True)
    else:
        values = kit.Values.between(sample)
    constant, squares = _merge_equal_rows(sample, values)
    model = values.new_model("isotonic_regression")

    p = model.p
    model.loss = pyo.Objective(expr=constant + sum(w * (p[i] - y) ** 2 for i, w, y in squares))

    return kit.Formulation(
        title="Isotonic regression (1.19)",
        notes=values.notes(),
        answers={"fitted": partial(values.fitted, p)},
        reduced=reduce,
        formulas={"loss": r"\sum_{i} w_{i} (p_{i} - y_{i})^2"},
    ).attach(model)


def _merge_equal_rows(
    sample: ValueSample, values: kit.Values
) -> tuple[float, list[tuple[int, float, float]]]:
    """Equal rows act as one with their mean target, and their spread around it is a constant.

    Returns that constant, and the row, weight and mean target of each variable that has weight.
    """
    weight = sample.per_point(sample.weights)
    anchor, excess = sample.anchored(sample.weights)
    mean = anchor + excess / np.where(weight > 0, weight, 1)
    constant = float(sample.weights @ (sample.targets - mean[sample.point]) ** 2)
    points = values.points[weight[values.points] > 0]
    columns = (column[points].tolist() for column in (sample.first_row, weight, mean))
    return constant, list(zip(*columns, strict=True))

"""The isotonic regression QP (1.19)."""

from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt.data import Directions, read_values
from monoopt.models.ordering import (
    describe,
    describe_reduction,
    factory,
    index_set,
    monotone,
    per_row,
)
from monoopt.reduction import Bounds, bounds_of
from monoopt.solvers import Formulation, Solution


@factory
def isotonic_regression(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
) -> pyo.ConcreteModel:
    """The monotone values closest to y in weighted squared error, as the quadratic program (1.19).

    ``model.p`` has the variables, and ``model.fit[i]`` is the fitted value of row i. The solution
    has ``fitted``. With ``reduce``, a row that conflicts with no other keeps its target (Theorem
    3.1), and each of the others is bounded by the targets that it conflicts with.
    """
    sample = read_values(X, y, directions, sample_weight)
    unbounded = np.full(sample.order.size, np.inf)
    bounds = bounds_of(sample, sample.targets) if reduce else Bounds(-unbounded, unbounded)
    row, (low, high) = sample.first_row, bounds.open_arcs(sample.order).T
    free = (bounds.lower < bounds.upper).nonzero()[0]
    free = free[row[free].argsort()]
    limits = {int(row[p]): (float(bounds.lower[p]), float(bounds.upper[p])) for p in free}
    # Equal rows act as one with their mean target; their spread around it is a constant.
    w, (anchor, excess) = sample.per_point(sample.weights), sample.anchored(sample.weights)
    mean = anchor + excess / np.where(w > 0, w, 1)
    constant = float(sample.weights @ (sample.targets - mean[sample.point]) ** 2)
    terms = [(int(row[p]), float(w[p]), float(mean[p])) for p in free if w[p] > 0]

    model = pyo.ConcreteModel("isotonic_regression")
    model.OPEN = index_set(row[free])
    model.DOMINATES = index_set(row[high], row[low])

    model.p = p = pyo.Var(model.OPEN, bounds=limits)
    fixed = zip(row.tolist(), bounds.lower.tolist(), strict=True)
    model.fit = per_row(sample, [p[i] if i in limits else value for i, value in fixed])
    model.loss = pyo.Objective(expr=constant + sum(w * (p[i] - y) ** 2 for i, w, y in terms))
    model.monotone = monotone(p, model.DOMINATES)

    def fitted(solution: Solution) -> Any:
        values = bounds.lower.copy()
        values[free] = solution.values(solution.model.p)
        return sample.answer(values[sample.point], "fitted")

    return Formulation(
        title="Isotonic regression (1.19)",
        notes=(*describe(sample), describe_reduction(reduce, sample.order.size, len(free))),
        answers={"fitted": fitted},
        reduced=reduce,
    ).attach(model)

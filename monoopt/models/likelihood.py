"""The multiclass maximum likelihood problem (3.1) under stochastic dominance (3.2)."""

from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt.data import Directions, class_shares, read_classes
from monoopt.models.ordering import Thresholds, factory, monotone, nested
from monoopt.reduction import bounds_of
from monoopt.solvers import Formulation, Solution


@factory
def multiclass_mle(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
) -> pyo.ConcreteModel:
    """The class probabilities of greatest likelihood: minimise (3.1) subject to (3.2).

    ``model.q[i, k]`` is P(y >= k) at row i, so that (3.2) is an order constraint, and
    ``model.p[i, k]`` is P(y = k). The solution has ``probabilities``. With ``reduce``, the
    probabilities that Theorem 3.1 sets to 0 or 1 are left out.
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    thresholds = Thresholds.of(sample, reduce)
    counts, lower, row = sample.class_weights(), thresholds.bounds.lower, sample.first_row
    observed = [(int(row[x]), int(k) + 1, float(counts[x, k])) for x, k in np.argwhere(counts)]
    model = thresholds.new_model("multiclass_mle")

    def at_least(i: int, k: int) -> Any:
        point = sample.point[i]
        return q[row[point], k] if (row[point], k) in model.OPEN else int(k <= lower[point] + 1)

    def p(_: Any, i: int, k: int) -> Any:
        return at_least(i, k) - at_least(i, k + 1)

    model.q = q = pyo.Var(model.OPEN, bounds=(0, 1))
    model.p = pyo.Expression(range(len(sample.point)), range(1, len(sample.classes) + 1), rule=p)
    model.loss = pyo.Objective(
        expr=sum(-n * pyo.log(p(model, i, k)) for i, k, n in sorted(observed))
    )
    model.monotone = monotone(q, model.DOMINATES)
    model.nested = nested(q, model.STEPS)

    return Formulation(
        title="Multiclass maximum likelihood (3.1) under (3.2)",
        notes=thresholds.notes(),
        answers={"probabilities": lambda solution: _probabilities(thresholds, solution)},
        reduced=reduce,
    ).attach(model)


def _probabilities(thresholds: Thresholds, solution: Solution) -> Any:
    sample, model = thresholds.sample, solution.model
    at_least = (thresholds.bounds.lower[:, None] >= np.arange(1, len(sample.classes))).astype(float)
    at_least[thresholds.points, thresholds.levels - 1] = solution.values(model.q).clip(0, 1)
    if not solution.edited:  # an edit may have a say in the free values
        seen = sample.class_weights() > 0
        at_least[~(seen[:, :-1] | seen[:, 1:])] = np.nan
        at_least = bounds_of(sample, sample.labels).complete(sample.order, at_least)
    shares = class_shares(np.minimum.accumulate(at_least, axis=1))
    return sample.answer_by_class(shares[sample.point])

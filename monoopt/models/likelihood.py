"""The multiclass maximum likelihood problem (3.1) under stochastic dominance (3.2)."""

from functools import partial
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Directions, class_shares
from monoopt.models import kit
from monoopt.reduction import bounds_of
from monoopt.solvers import Solution


@shared_parameters
@kit.without_garbage_collection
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

    Parameters
    ----------
    X, y, directions, classes, sample_weight, reduce

    Returns
    -------
    ConcreteModel
        ``model.q[i, k]`` is P(y >= k) at row i, so that (3.2) is an order constraint, and
        ``model.p[i, k]`` is P(y = k). The solution has ``probabilities``.
    """
    sample = kit.read_classes(X, y, directions, classes, sample_weight)
    thresholds = kit.Thresholds.of(sample, reduce)
    counts, row = sample.class_weights(), sample.first_row
    observed = [(int(row[x]), int(k) + 1, float(counts[x, k])) for x, k in np.argwhere(counts)]
    model = thresholds.new_model("multiclass_mle")

    model.q = q = thresholds.variables(model, initialize=_uniform(thresholds))
    p = partial(_probability, thresholds, q)
    model.p = kit.per_row(
        model, p, range(1, len(sample.classes) + 1), formula="q_{i,k} - q_{i,k+1}"
    )
    model.loss = pyo.Objective(expr=sum(-n * pyo.log(p(i, k)) for i, k, n in sorted(observed)))
    thresholds.add_order(model, q)

    return kit.Formulation(
        title="Multiclass maximum likelihood (3.1) under (3.2)",
        notes=thresholds.notes(),
        answers={"probabilities": partial(_probabilities, thresholds, q)},
        reduced=reduce,
        formulas={"loss": r"-\sum_{i} w_{i} \log(q_{i,y_i} - q_{i,y_i+1})"},
    ).attach(model)


def _probability(thresholds: kit.Thresholds, q: Any, i: int, k: int) -> Any:
    return thresholds.at_least(q, i, k) - thresholds.at_least(q, i, k + 1)


def _uniform(thresholds: kit.Thresholds) -> dict[tuple[int, int], float]:
    """A start at which every logarithm exists: all the open classes are equally likely."""
    lower, upper = (bound[thresholds.points] for bound in thresholds.bounds)
    at_least = (upper + 1 - thresholds.thresholds) / (upper + 1 - lower)
    return dict(zip(thresholds.pairs, at_least.tolist(), strict=True))


def _probabilities(thresholds: kit.Thresholds, q: Any, solution: Solution) -> Any:
    sample = thresholds.sample
    at_least = (thresholds.bounds.lower[:, None] >= np.arange(1, len(sample.classes))).astype(float)
    at_least[thresholds.points, thresholds.thresholds - 1] = solution.values(q).clip(0, 1)
    if not solution.edited:  # an edit may have a say in the free values
        seen = sample.class_weights() > 0
        at_least[~(seen[:, :-1] | seen[:, 1:])] = np.nan
        at_least = bounds_of(sample, sample.labels).complete(sample.order, at_least)
    shares = class_shares(np.minimum.accumulate(at_least, axis=1))
    return sample.answer_by_class(shares[sample.point])

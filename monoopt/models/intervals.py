"""The interval loss problem (4.25)."""

from functools import partial
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import check_beta
from monoopt.data import Directions
from monoopt.losses import LinearLoss, loss_matrix
from monoopt.models import kit
from monoopt.models.kit.components import monotone, nested
from monoopt.solvers.implicit import ImplicitOrder

_IMPLICIT_ORDER = r"""l_{i,k} \ge l_{j,k},\quad u_{i,k} \ge u_{j,k} && \forall\, i \succeq j,\ k
l_{i,k} \ge l_{i,k+1},\quad u_{i,k} \ge u_{i,k+1} && \forall\, i,\ k
u_{i,k} \ge l_{i,k} && \forall\, i,\ k"""


@shared_parameters
@kit.without_garbage_collection
def interval_loss(
    X: Any,
    y: Any,
    *,
    beta: float = 0.25,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
    implicit: bool = False,
) -> pyo.ConcreteModel:
    """The monotone intervals of classes with the least interval loss, as the program (4.25).

    The objective is the sum of two linear losses (Lemma 4.1).

    Parameters
    ----------
    X, y
    beta : float, default 0.25
        The cost of each class of an interval's width, from 0 to below 0.5.
    directions, classes, sample_weight, reduce, implicit

    Returns
    -------
    ConcreteModel
        ``model.l[i, k]`` and ``model.u[i, k]`` are 1 if the lower or the upper end of row i is at
        least k; ``model.lower[i]`` and ``model.upper[i]`` are the ends, 1..K. The solution has
        ``lower`` and ``upper``.
    """
    beta = check_beta(beta)
    sample = kit.read_classes(X, y, directions, classes, sample_weight)
    thresholds, n_classes = kit.Thresholds.of(sample, reduce), len(sample.classes)
    lower_loss = loss_matrix(LinearLoss(1 - beta), n_classes)
    upper_loss = loss_matrix(LinearLoss(beta), n_classes)
    model = thresholds.new_model("interval_loss", implicit)

    model.l = thresholds.variables(model)
    model.u = thresholds.variables(model)
    model.lower = thresholds.class_numbers(model, model.l)
    model.upper = thresholds.class_numbers(model, model.u)
    model.loss = pyo.Objective(
        expr=thresholds.total(lower_loss, model.l) + thresholds.total(upper_loss, model.u)
    )
    if implicit:
        model.monotone = _implicit_order(thresholds, model.l, model.u)
    else:
        _add_order(thresholds, model.l, model.u, model)

    return kit.Formulation(
        title=f"Interval loss (4.25) with beta = {beta:g}",
        notes=thresholds.notes(families=2),
        answers={
            "lower": partial(thresholds.labels, model.l, name="lower"),
            "upper": partial(thresholds.labels, model.u, name="upper"),
        },
        integral=[model.l, model.u],
        whole_vertices=True,
        reduced=reduce,
        formulas={"monotone": _IMPLICIT_ORDER},
    ).attach(model)


def _add_order(thresholds: kit.Thresholds, lower: Any, upper: Any, model: Any) -> None:
    thresholds.add_order_sets(model)
    model.monotone_lower = monotone(lower, model.DOMINATES)
    model.monotone_upper = monotone(upper, model.DOMINATES)
    model.nested_lower = nested(lower, model.STEPS)
    model.nested_upper = nested(upper, model.STEPS)
    model.ordered_ends = pyo.Constraint(lower.index_set(), rule=partial(_ordered, lower, upper))


def _ordered(lower: Any, upper: Any, _: Any, i: int, k: int) -> Any:
    return upper[i, k] >= lower[i, k]


def _implicit_order(thresholds: kit.Thresholds, lower: Any, upper: Any) -> ImplicitOrder:
    """Since u_ik >= l_ik, the two ends act as the thresholds 1 and 2 of the pair (i, k)."""
    order, pairs = thresholds.sample.order, thresholds.points
    if len(pairs):
        order, pairs = order.layered(thresholds.points, thresholds.thresholds)
    return ImplicitOrder(
        partial(_add_order, thresholds, lower, upper),
        order,
        [*lower.values(), *upper.values()],
        points=np.tile(pairs, 2),
        thresholds=np.repeat([2, 1], len(pairs)),
        binary=True,
    )

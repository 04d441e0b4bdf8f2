"""The interval loss problem (4.25)."""

from typing import Any

import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.parameters import check_beta
from monoopt.data import Directions, read_classes
from monoopt.losses import LinearLoss, loss_matrix
from monoopt.models.ordering import Thresholds, factory, monotone, nested
from monoopt.solvers import Formulation


@factory
def interval_loss(
    X: Any,
    y: Any,
    *,
    beta: float = 0.25,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
) -> pyo.ConcreteModel:
    """The monotone intervals of classes with the least interval loss, as the program (4.25).

    ``model.l[i, k]`` and ``model.u[i, k]`` are 1 if the lower or the upper end of row i is at
    least k; ``model.lower[i]`` and ``model.upper[i]`` are the ends, 1..K. The objective is the
    sum of two linear losses (Lemma 4.1). The solution has ``lower`` and ``upper``.
    """
    beta = check_beta(beta)
    sample = read_classes(X, y, directions, classes, sample_weight)
    thresholds, n_classes = Thresholds.of(sample, reduce), len(sample.classes)
    l_constant, l_cost = thresholds.costs(loss_matrix(LinearLoss(1 - beta), n_classes))
    u_constant, u_cost = thresholds.costs(loss_matrix(LinearLoss(beta), n_classes))
    model = thresholds.new_model("interval_loss")

    model.l = pyo.Var(model.OPEN, bounds=(0, 1))
    model.u = pyo.Var(model.OPEN, bounds=(0, 1))
    model.lower = thresholds.class_numbers(model.l)
    model.upper = thresholds.class_numbers(model.u)
    model.loss = pyo.Objective(
        expr=(l_constant + u_constant)
        + sum(l_cost[v] * model.l[v] + u_cost[v] * model.u[v] for v in model.OPEN)
    )
    model.monotone_lower = monotone(model.l, model.DOMINATES)
    model.monotone_upper = monotone(model.u, model.DOMINATES)
    model.nested_lower = nested(model.l, model.STEPS)
    model.nested_upper = nested(model.u, model.STEPS)
    model.ordered_ends = pyo.Constraint(model.OPEN, rule=lambda m, i, k: m.u[i, k] >= m.l[i, k])

    return Formulation(
        title=f"Interval loss (4.25) with beta = {beta:g}",
        notes=thresholds.notes(families=2),
        answers={
            "lower": lambda s: thresholds.read_classes(s.values(s.model.l), "lower"),
            "upper": lambda s: thresholds.read_classes(s.values(s.model.u), "upper"),
        },
        integral=[model.l, model.u],
        reduced=reduce,
    ).attach(model)

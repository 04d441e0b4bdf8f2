"""The monotone approximation LP (3.11)."""

from typing import Any

import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats
from monoopt.data import ClassSample, Directions, read_classes
from monoopt.losses import ClassLoss, Loss, is_v_shaped, read_loss
from monoopt.models.ordering import Thresholds, factory, monotone, nested
from monoopt.solvers import Formulation


def monotone_approximation(
    X: Any,
    y: Any,
    *,
    loss: Loss = "absolute",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
) -> pyo.ConcreteModel:
    """The cheapest monotone relabelling, as the linear program (3.11).

    ``model.d[i, k]`` is 1 if the new class of row i is at least k, and ``model.label[i]`` is that
    class, 1..K. The solution has ``labels``. With ``reduce``, the variables that Theorem 3.5
    decides are left out, provided that the loss never falls away from the true class.

    >>> model = monotone_approximation([0, 1], ["high", "low"], classes=["low", "high"])
    >>> print(model.monotone[1, 0, 2].expr)
    d[0,2]  <=  d[1,2]
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    return approximation_model(thresholds_under(sample, costs, reduce), costs.matrix)


def thresholds_under(sample: ClassSample, loss: ClassLoss, reduce: bool) -> Thresholds:
    """The open thresholds, reduced only if that is valid for this loss."""
    return Thresholds.of(sample, reduce and is_v_shaped(loss.savings))


@factory
def approximation_model(thresholds: Thresholds, loss: Floats) -> pyo.ConcreteModel:
    constant, cost = thresholds.costs(loss)
    model = thresholds.new_model("monotone_approximation")

    model.d = d = pyo.Var(model.OPEN, bounds=(0, 1))
    model.label = thresholds.class_numbers(d)
    model.loss = pyo.Objective(expr=constant + sum(cost[i, k] * d[i, k] for i, k in model.OPEN))
    model.monotone = monotone(d, model.DOMINATES)
    model.nested = nested(d, model.STEPS)

    return Formulation(
        title="Monotone approximation (3.11)",
        notes=thresholds.notes(),
        answers={"labels": lambda s: thresholds.read_classes(s.values(s.model.d), "label")},
        integral=[d],
        reduced=thresholds.reduced,
    ).attach(model)

"""The monotone approximation LP (3.11)."""

from functools import partial
from typing import Any

import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import ClassSample, Directions
from monoopt.losses import ClassLoss, Loss, is_v_shaped, read_loss
from monoopt.models import kit


@shared_parameters
def monotone_approximation(
    X: Any,
    y: Any,
    *,
    loss: Loss = "absolute",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
    implicit: bool = False,
) -> pyo.ConcreteModel:
    """The cheapest monotone relabelling, as the linear program (3.11).

    Parameters
    ----------
    X, y
    loss : str, LinearLoss or matrix, default "absolute"
        The cost of giving a row another class, as in `relabel`. One that falls away from the true
        class allows no reduction.
    directions, classes, sample_weight, reduce, implicit

    Returns
    -------
    ConcreteModel
        ``model.d[i, k]`` is 1 if the new class of row i is at least k, and ``model.label[i]`` is
        that class, 1..K. The solution has ``labels``.

    Examples
    --------
    >>> model = monotone_approximation([0, 1], ["high", "low"], classes=["low", "high"])
    >>> print(model.monotone[1, 0, 2].expr)
    d[0,2]  <=  d[1,2]
    """
    sample = kit.read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    return approximation_model(thresholds_under(sample, costs, reduce), costs.matrix, implicit)


def thresholds_under(sample: ClassSample, loss: ClassLoss, reduce: bool) -> kit.Thresholds:
    """The open thresholds, reduced only if that is valid for this loss."""
    return kit.Thresholds.of(sample, reduce and is_v_shaped(loss.savings))


@kit.without_garbage_collection
def approximation_model(
    thresholds: kit.Thresholds, loss: Floats, implicit: bool = False
) -> pyo.ConcreteModel:
    model = thresholds.new_model("monotone_approximation", implicit)

    model.d = d = thresholds.variables(model)
    model.label = thresholds.class_numbers(model, d)
    model.loss = pyo.Objective(expr=thresholds.total(loss, d))  # (3.10)
    thresholds.add_order(model, d, implicit)

    return kit.Formulation(
        title="Monotone approximation (3.11)",
        notes=thresholds.notes(),
        answers={"labels": partial(thresholds.labels, d)},
        integral=[d],
        whole_vertices=True,
        reduced=thresholds.reduced,
    ).attach(model)

"""Isotonic regression on any partial order."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between
from monoopt.algorithms.labelling import linear_labels
from monoopt.algorithms.least_squares import fit_values
from monoopt.algorithms.upper_sets import choose_route
from monoopt.data import Directions, ValueSample, read_values
from monoopt.errors import InputError
from monoopt.losses import LinearLoss
from monoopt.results import Regression


@shared_parameters
def isotonic_regression(
    X: Any,
    y: Any,
    *,
    loss: str | LinearLoss = "squared",
    quantile: float | None = None,
    directions: Directions = None,
    sample_weight: ArrayLike | None = None,
    solver: str = "auto",
) -> Regression:
    """Fit the monotone values that are closest to y (1.19), exactly.

    Parameters
    ----------
    X, y
    loss : str or LinearLoss, default "squared"
        "squared", "absolute" or "quantile". Where optima tie, the least is returned.
    quantile : float, optional
        The quantile whose pinball loss is meant. ``loss=linear_loss(1 - quantile)`` is the same.
    directions, sample_weight, solver

    Returns
    -------
    Regression
        The ``fitted`` value of each row.

    Examples
    --------
    >>> isotonic_regression([(0, 0), (2, 1), (1, 2)], [3, 0, 6]).fitted.tolist()
    [1.5, 1.5, 6.0]
    >>> isotonic_regression([0, 1, 2], [9, 1, 1], loss="absolute").fitted.tolist()
    [1.0, 1.0, 1.0]
    """
    route = choose_route(solver)
    sample = read_values(X, y, directions, sample_weight)
    alpha = asymmetry(loss, quantile)
    fitted = fit_points(sample, alpha, route)[sample.point]
    error = np.where(sample.weights > 0, fitted - sample.targets, 0)
    if alpha is None:
        losses = error**2
    else:
        losses = abs(error) if loss == "absolute" else error * (alpha - (error < 0))
    return Regression(
        float((sample.weights * losses).sum()), route, sample.answer(fitted, "fitted")
    )


def asymmetry(loss: Any, quantile: float | None) -> float | None:
    """The alpha of the linear loss (2.8) that a regression loss amounts to; None if squared."""
    name = loss if isinstance(loss, str) else None
    if name == "quantile":
        return 1 - between("quantile", quantile, 0, 1)
    if quantile is not None:
        raise InputError('quantile= goes with loss="quantile".')
    if isinstance(loss, LinearLoss):
        return loss.alpha
    if name not in ("squared", "absolute"):
        raise InputError(f'loss must be "squared", "absolute" or "quantile", not {loss!r}.')
    return 0.5 if name == "absolute" else None


def fit_points(sample: ValueSample, alpha: float | None, route: str) -> Floats:
    """The fitted value of each point. Under a linear loss it is one of the targets."""
    if alpha is None:
        return fit_values(sample, route)
    values, labels = np.unique(sample.targets, return_inverse=True)
    least = linear_labels(sample, labels, alpha, route, "least").lower
    return sample.order.extend(values[least], sample.weighted)

"""Monotone intervals of classes."""

from typing import Any

from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import check_beta
from monoopt.algorithms.labelling import narrowest_intervals
from monoopt.algorithms.upper_sets import choose_route
from monoopt.data import Directions, read_classes
from monoopt.results import Intervals


@shared_parameters
def class_intervals(
    X: Any,
    y: Any,
    *,
    beta: float = 0.25,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    solver: str = "auto",
) -> Intervals:
    """Give each row a monotone interval of classes that minimises the interval loss (4.25).

    Of the optima the narrowest is returned, which is the stochastic decision at alpha = 1 - beta
    (Theorem 4.5).

    Parameters
    ----------
    X, y
    beta : float, default 0.25
        The cost of each class of width, from 0 up to but not including 1/2. Each class by which
        the interval misses the label costs 1.
    directions, classes, sample_weight, solver

    Returns
    -------
    Intervals
        The ``lower`` and the ``upper`` class of each row.

    Examples
    --------
    >>> result = class_intervals([0, 1, 2], [2, 1, 3], beta=0.25)
    >>> result.lower.tolist(), result.upper.tolist(), result.objective
    ([1, 1, 3], [2, 2, 3], 0.5)
    """
    beta, route = check_beta(beta), choose_route(solver)
    sample = read_classes(X, y, directions, classes, sample_weight)
    lower, upper = (end[sample.point] for end in narrowest_intervals(sample, beta, route))
    losses = beta * (upper - lower) + abs(sample.labels - sample.labels.clip(lower, upper))
    return Intervals(
        objective=float((sample.weights * losses).sum()),
        solver=route,
        lower=sample.answer_labels(lower, "lower"),
        upper=sample.answer_labels(upper, "upper"),
    )

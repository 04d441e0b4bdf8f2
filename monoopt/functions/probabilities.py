"""Class probabilities under stochastic dominance."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt.algorithms.least_squares import fit_thresholds
from monoopt.algorithms.likelihood import maximum_likelihood
from monoopt.algorithms.upper_sets import choose_route
from monoopt.data import Directions, class_shares, read_classes
from monoopt.errors import InputError
from monoopt.results import Probabilities


@shared_parameters
def class_probabilities(
    X: Any,
    y: Any,
    *,
    method: Literal["isotonic", "mle"] = "isotonic",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    solver: str = "auto",
) -> Probabilities:
    """Estimate each row's class probabilities, so that P(y >= k) is monotone for every k.

    Parameters
    ----------
    X, y
    method : {"isotonic", "mle"}, default "isotonic"
        "isotonic" is the multiple isotonic regression (3.5). It is exact, and its objective is the
        squared error summed over the thresholds. "mle" minimises the negative log-likelihood (3.1)
        to a proved relative ``gap`` of 1e-6.
    directions, classes, sample_weight, solver

    Returns
    -------
    Probabilities
        The ``probabilities`` of each row's classes.

    Examples
    --------
    >>> class_probabilities([0, 1, 2], [0, 2, 1]).probabilities.tolist()
    [[1.0, 0.0, 0.0], [0.0, 0.5, 0.5], [0.0, 0.5, 0.5]]
    """
    if method not in ("isotonic", "mle"):
        raise InputError(f'method must be "isotonic" or "mle", not {method!r}.')
    route = choose_route(solver)
    sample = read_classes(X, y, directions, classes, sample_weight)
    if method == "mle":
        at_least, gap = maximum_likelihood(sample, route)
        shares = class_shares(at_least)
        losses = -np.log(np.where(sample.weights > 0, shares[sample.point, sample.labels], 1))
    else:
        at_least, gap = fit_thresholds(sample, route), 0.0
        shares, losses = class_shares(at_least), np.zeros(len(sample.labels))
        for k, fit in enumerate(at_least.T, start=1):
            losses += ((sample.labels >= k) - fit[sample.point]) ** 2
    return Probabilities(
        objective=float((sample.weights * losses).sum()) + 0.0,
        solver=route,
        probabilities=sample.answer_by_class(shares[sample.point]),
        classes=sample.classes.values,
        gap=gap,
    )

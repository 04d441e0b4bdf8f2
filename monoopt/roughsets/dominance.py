"""Dominance-based rough sets: strict, variable-consistency and stochastic."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Mask
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.exact import TOLERANCE
from monoopt._utils.parameters import check_share
from monoopt.algorithms.conflicts import conflict_weights
from monoopt.algorithms.labelling import narrowest_intervals
from monoopt.algorithms.upper_sets import choose_route
from monoopt.data import ClassSample, Directions, read_classes
from monoopt.errors import InputError
from monoopt.order.counting import cone_weights
from monoopt.reduction import Bounds, bounds_of
from monoopt.roughsets.approximations import Approximations
from monoopt.roughsets.regions import IntervalRegions, UnionRegions


@shared_parameters
def drsa(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Approximations:
    """Approximate the unions of classes by dominance cones (4.6, 4.7).

    A row is certainly at least k if every row that dominates it is at least k.

    Parameters
    ----------
    X, y, directions, classes, sample_weight

    Returns
    -------
    Approximations
        The lower and the upper approximation of each union of classes.

    Examples
    --------
    >>> rough = drsa([0, 1, 2, 3], [0, 1, 0, 1])
    >>> rough.lower(">=", 1).tolist(), rough.upper(">=", 1).tolist(), rough.quality
    ([False, False, False, True], [False, True, True, True], 0.5)
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    return Approximations(sample, strict_regions(sample))


@shared_parameters
def vc_drsa(
    X: Any,
    y: Any,
    *,
    level: float | None = None,
    epsilon: float | None = None,
    members_only: bool = False,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Approximations:
    """Variable-consistency DRSA, by one of two measures; give ``level`` or ``epsilon``.

    Parameters
    ----------
    X, y
    level : float, optional
        A row is in a union's lower approximation if at least this share of its cone is in the
        union (4.13, 4.14). 1 gives `drsa`.
    epsilon : float, optional
        A row of a union is in its lower approximation if its cone holds at most this share of the
        rows outside the union. 0 gives `drsa`.
    members_only : bool, default False
        With ``level``, whether the row itself must be in the union too.
    directions, classes, sample_weight

    Returns
    -------
    Approximations
        The lower and the upper approximation of each union of classes.

    Examples
    --------
    >>> vc_drsa([0, 1, 2, 3], [0, 1, 0, 1], epsilon=0.5).lower(">=", 1).tolist()
    [False, True, False, True]
    """
    if (level is None) == (epsilon is None):
        raise InputError(
            "Give either level= (rough membership, such as 0.9) or epsilon= (such as 0.05)."
        )
    sample = read_classes(X, y, directions, classes, sample_weight)
    if level is not None:
        return Approximations(sample, membership_regions(sample, level, members_only))
    return Approximations(sample, epsilon_regions(sample, epsilon))


@shared_parameters
def stochastic_drsa(
    X: Any,
    y: Any,
    *,
    alpha: float = 0.75,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    solver: str = "auto",
) -> Approximations:
    """Stochastic DRSA (4.16, 4.17): a row is certainly at least k if P(y >= k) >= ``alpha``.

    P is the isotonic estimate (4.19), though by Theorem 4.5 it need not be computed.

    Parameters
    ----------
    X, y
    alpha : float, default 0.75
        Above 1/2 and at most 1, where the result is that of `drsa`.
    directions, classes, sample_weight, solver

    Returns
    -------
    Approximations
        The lower and the upper approximation of each union of classes.

    Examples
    --------
    >>> lower, upper = stochastic_drsa([0, 1, 2, 3], [1, 0, 0, 1], alpha=0.6).decisions
    >>> lower.tolist(), upper.tolist()
    ([0, 0, 0, 1], [0, 0, 0, 1])
    """
    alpha, route = check_share("alpha", alpha, above=0.5), choose_route(solver)
    sample = read_classes(X, y, directions, classes, sample_weight)
    if alpha == 1:
        return Approximations(sample, strict_regions(sample))
    return Approximations(sample, _per_row(sample, narrowest_intervals(sample, 1 - alpha, route)))


def strict_regions(sample: ClassSample) -> IntervalRegions:
    """The approximations of `drsa`."""
    return _per_row(sample, bounds_of(sample, sample.labels))


def membership_regions(sample: ClassSample, level: Any, members_only: bool) -> UnionRegions:
    """The approximations of `vc_drsa` by rough membership."""
    level, strict = check_share("level", level, above=0), strict_regions(sample)
    if level == 1:
        return strict

    def admitted(cones: Floats) -> Mask:
        """Per row and k, whether classes 0..k make up enough of the cone."""
        inside = cones.cumsum(axis=1)
        enough = (inside >= (level - TOLERANCE) * inside[:, -1:]) & (inside > 0)
        return enough[sample.point]

    regions, codes = strict.tabled(), np.arange(len(sample.classes))
    below, above = cone_weights(sample.order, sample.class_weights())
    at_least, at_most = admitted(above[:, ::-1])[:, ::-1], admitted(below)
    if members_only:
        at_least &= sample.labels[:, None] >= codes
        at_most &= sample.labels[:, None] <= codes
    regions.at_least |= at_least
    regions.at_most |= at_most
    return regions


def epsilon_regions(sample: ClassSample, epsilon: Any) -> UnionRegions:
    """The approximations of `vc_drsa` by the epsilon measure."""
    epsilon, strict = check_share("epsilon", epsilon), strict_regions(sample)
    if epsilon == 0:
        return strict
    regions, weights = strict.tabled(), sample.weights
    for k in range(1, len(sample.classes)):
        # The outsiders in a row's cone are its conflicts in the two-class problem at k.
        inside = sample.labels >= k
        doubtful = (weights > 0) & (strict.bounds.lower < k) & (k <= strict.bounds.upper)
        members, others = doubtful & inside, doubtful & ~inside
        outsiders = conflict_weights(sample, inside.astype(np.int64), members, others)
        allowed = epsilon * (1 + TOLERANCE)
        regions.at_least[:, k] |= members & (outsiders <= allowed * weights[~inside].sum())
        regions.at_most[:, k - 1] |= others & (outsiders <= allowed * weights[inside].sum())
    return regions


def _per_row(sample: ClassSample, bounds: Bounds) -> IntervalRegions:
    return IntervalRegions(Bounds(*(end[sample.point] for end in bounds)), len(sample.classes))

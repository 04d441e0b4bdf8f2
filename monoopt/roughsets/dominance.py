"""Dominance-based rough sets: strict, variable-consistency and stochastic."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt.algorithms.labelling import narrowest_intervals
from monoopt.algorithms.upper_sets import choose_route
from monoopt.arrays import Floats, Mask
from monoopt.data import ClassSample, Directions, read_classes
from monoopt.errors import InputError
from monoopt.exact import TOLERANCE
from monoopt.limits import check_cells
from monoopt.order.counting import cone_weights
from monoopt.reduction import Bounds, bounds_of
from monoopt.roughsets.approximations import Approximations
from monoopt.roughsets.regions import IntervalRegions, TabledRegions
from monoopt.roughsets.thresholds import check_share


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

    >>> rough = drsa([0, 1, 2, 3], [0, 1, 0, 1])
    >>> rough.lower(">=", 1).tolist(), rough.upper(">=", 1).tolist(), rough.quality
    ([False, False, False, True], [False, True, True, True], 0.5)
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    return Approximations(sample, strict_regions(sample))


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

    With ``level``, a row is in a union's lower approximation if at least that share of its cone is
    in the union (4.13, 4.14). The row itself need not be, unless ``members_only`` is set.
    With ``epsilon``, a row of the union is in its lower approximation if its cone holds at most
    that share of the rows outside the union. ``level=1`` and ``epsilon=0`` are `drsa`.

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

    P is the isotonic estimate (4.19), though by Theorem 4.5 it need not be computed. ``alpha`` is
    above 1/2 and at most 1, where the result is that of `drsa`. ``solver`` is as in `relabel`.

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


def membership_regions(
    sample: ClassSample, level: Any, members_only: bool
) -> IntervalRegions | TabledRegions:
    """The approximations of `vc_drsa` by rough membership."""
    level = check_share("level", level, above=0)
    if level == 1:
        return strict_regions(sample)

    def admitted(cones: Floats, totals: Floats) -> Mask:
        size = cones.sum(axis=1, keepdims=True)
        return (size - _outside(cones) >= level * size * (1 - TOLERANCE)) & (size > 0)

    return _relaxed(sample, admitted, members_only)


def epsilon_regions(sample: ClassSample, epsilon: Any) -> IntervalRegions | TabledRegions:
    """The approximations of `vc_drsa` by the epsilon measure."""
    epsilon = check_share("epsilon", epsilon)
    if epsilon == 0:
        return strict_regions(sample)

    def admitted(cones: Floats, totals: Floats) -> Mask:
        return _outside(cones) <= epsilon * _outside(totals) * (1 + TOLERANCE)

    return _relaxed(sample, admitted, members_only=True)


def _relaxed(
    sample: ClassSample, admitted: Callable[[Floats, Floats], Mask], members_only: bool
) -> TabledRegions:
    """DRSA's lower approximations, and the rows that are ``admitted`` beside them.

    ``admitted(cones, totals)`` judges the upward unions from the weight of each class in each
    point's cone, and in all. The downward unions are the upward ones of the reversed classes.
    """
    codes = np.arange(len(sample.classes))
    check_cells(len(sample.labels), len(codes))
    weights = sample.class_weights()
    totals, cones = weights.sum(axis=0, keepdims=True), cone_weights(sample.order, weights)
    at_least = admitted(cones.above, totals)[sample.point]
    at_most = admitted(cones.below[:, ::-1], totals[:, ::-1])[sample.point, ::-1]
    if members_only:
        at_least &= sample.labels[:, None] >= codes
        at_most &= sample.labels[:, None] <= codes
    lower, upper = strict_regions(sample).bounds
    return TabledRegions(at_least | (lower[:, None] >= codes), at_most | (upper[:, None] <= codes))


def _outside(weights: Floats) -> Floats:
    """For each upward union, the weight of the classes outside it."""
    outside = np.zeros_like(weights)
    outside[:, 1:] = weights[:, :-1].cumsum(axis=1)
    return outside


def _per_row(sample: ClassSample, bounds: Bounds) -> IntervalRegions:
    return IntervalRegions(Bounds(*(end[sample.point] for end in bounds)), len(sample.classes))

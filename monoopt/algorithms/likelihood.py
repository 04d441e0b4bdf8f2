"""The multiclass maximum likelihood estimate (3.1) under stochastic dominance (3.2)."""

from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.exact import near_one
from monoopt.algorithms.least_squares import Targets, least_squares
from monoopt.algorithms.upper_sets import best_upper_sets
from monoopt.data import ClassSample
from monoopt.data.tally import Tally
from monoopt.order import Blocks, Order
from monoopt.reduction import bounds_of

GAP = 1e-6
MAX_STEPS = 2_000
ZERO, ONE = -2, -1  # where the two constants follow the variables


class Likelihood(NamedTuple):
    """-sum of weight x log(q[top] - q[bottom]), where q is the variables followed by 0 and 1."""

    weight: Floats
    top: Ints
    bottom: Ints
    size: int

    def probabilities(self, q: Floats) -> Floats:
        q = np.append(q, [0.0, 1.0])
        return q[self.top] - q[self.bottom]

    def per_variable(self, values: Floats, bottom_sign: int) -> Floats:
        """A value per term, summed over the terms in which each variable occurs."""
        sums = np.zeros(self.size + 2)
        np.add.at(sums, self.top, values)
        np.add.at(sums, self.bottom, bottom_sign * values)
        return sums[: self.size]


def maximum_likelihood(sample: ClassSample, route: str) -> tuple[Floats, float]:
    """P(y >= k) as points x the classes but the lowest, and a bound on the relative gap.

    Only the values that occur in the likelihood are determined; see `Bounds.complete` for the rest.
    """
    n_classes = len(sample.classes)
    limits.check_cells(len(sample.labels), n_classes)
    lower, upper = bounds = bounds_of(sample, sample.labels)
    tally = Tally(sample, sample.labels, near_one(sample.weights))
    uncertain = (tally.weights > 0) & (lower < upper)[tally.points]
    points, labels = tally.points[uncertain], tally.labels[uncertain]
    at_least = np.full((sample.order.size, n_classes - 1), np.nan)
    gap = 0.0
    if len(points):
        # A term is P(y >= label) - P(y >= label + 1); the bounds may have fixed one of the two.
        free = np.array([labels > lower[points], labels < upper[points]])
        points, thresholds = np.array([points, points])[free], np.array([labels, labels + 1])[free]
        layers, pair = sample.order.layered(points, thresholds)
        variable = np.array([[ONE], [ZERO]]).repeat(len(labels), axis=1)
        variable[free] = pair
        start = np.zeros(layers.size)  # every class between the bounds equally likely
        start[pair] = (upper[points] - thresholds + 1) / (upper[points] - lower[points] + 1)
        likelihood = Likelihood(tally.weights[uncertain], variable[0], variable[1], layers.size)
        q, gap = _iterative_convex_minorant(layers, likelihood, start, route)
        at_least[points, thresholds - 1] = q[pair]
    return bounds.complete(sample.order, at_least), gap


def _iterative_convex_minorant(
    order: Order, likelihood: Likelihood, q: Floats, route: str
) -> tuple[Floats, float]:
    """Projected Newton steps with a diagonal Hessian: each is a weighted isotonic regression."""
    everything, weight = Blocks.single(order.size), likelihood.weight
    gap = np.inf
    for _ in range(MAX_STEPS):
        p = likelihood.probabilities(q)
        slope, curvature = (
            likelihood.per_variable(weight / p, -1),
            likelihood.per_variable(weight / p**2, 1),
        )
        # The objective is convex, and its tangent plane is lowest at the indicator of an upper set.
        corner = best_upper_sets(order, everything, slope, route, both=False).smallest
        gap = max(float(slope @ (corner - q) / -(weight @ np.log(p))), 0.0)
        if gap <= GAP:
            break
        goal = least_squares(order, everything, Targets(curvature, q, slope), route).clip(0, 1)
        change = likelihood.probabilities(goal) / p - 1
        step, promised = 1.0, weight @ change
        if promised <= 0:
            break
        while step * change.min() <= -1 or weight @ np.log1p(step * change) < 0.3 * step * promised:
            step /= 2
        q = (1 - step) * q + step * goal
    return q, gap

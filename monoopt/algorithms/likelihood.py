"""The multiclass maximum likelihood estimate (3.1) under stochastic dominance (3.2)."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.exact import near_one
from monoopt.algorithms.least_squares import Targets, least_squares
from monoopt.algorithms.upper_sets import best_upper_sets
from monoopt.data import ClassSample
from monoopt.data.tally import Tally
from monoopt.errors import LimitError
from monoopt.order import Blocks, Order
from monoopt.order.layout import dense_ranks, lexical_ranks
from monoopt.reduction import bounds_of

GAP = 1e-6
WIDEST_GAP = 1e-4  # that is accepted when rounding allows no more
MAX_ROUNDS = 200
NEWTON_STEPS = 15  # in a round; steps that need more are probably going in circles
STEEPEST_FALL = 0.7  # the share of any probability that one Newton step may take away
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

    def value(self, q: Floats) -> float:
        p = self.probabilities(q)
        return float(-self.weight @ np.log(p)) if p.min() > 0 else np.inf

    def slope(self, q: Floats) -> Floats:
        """Minus the gradient."""
        return self.per_variable(self.weight / self.probabilities(q), -1)

    def curvature(self, q: Floats) -> Floats:
        """The diagonal of the Hessian."""
        return self.per_variable(self.weight / self.probabilities(q) ** 2, 1)

    def pooled(self, pool: Ints) -> "Likelihood":
        """The same function of one variable for each pool."""
        size = int(pool.max()) + 1
        pool = np.append(pool, [size, size + 1])  # the two constants
        return Likelihood(self.weight, pool[self.top], pool[self.bottom], size)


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
        q, gap = _minimise(layers, likelihood, start, route)
        if gap > WIDEST_GAP:
            raise LimitError(
                "Rounding leaves the maximum of the likelihood unproved, as it does when weights "
                'are a billion times apart. Bring them closer, or use method="isotonic".'
            )
        at_least[points, thresholds - 1] = q[pair]
    return bounds.complete(sample.order, at_least), gap


def _minimise(
    order: Order, likelihood: Likelihood, best: Floats, route: str
) -> tuple[Floats, float]:
    """From a monotone start, the monotone optimum and a bound on its relative gap.

    Each round opens with a step of the iterative convex minorant algorithm, which is sure to
    converge, but slowly. Newton steps follow; they are not sure to, but seldom need a second round.
    """
    everything, floor = np.zeros(order.size, dtype=np.int64), 0.0
    for _ in range(MAX_ROUNDS):
        before = likelihood.value(best)
        goal = _regress(order, likelihood, best, everything, route)
        best = _line_search(likelihood, best, goal)
        steps = _newton_steps(order, likelihood, best, goal, route)
        for q, pool, monotone in islice(steps, NEWTON_STEPS):
            best = min(monotone, best, key=likelihood.value)
            value = likelihood.value(best)
            if abs(value - likelihood.value(q)) <= GAP * value:  # else a proof is not worth trying
                floor = max(floor, _lower_bound(order, likelihood, q, pool, route))
            if value - floor <= GAP * value:
                return best, max(1 - floor / value, 0.0)
        if likelihood.value(best) >= before:  # rounding allows no more
            break
    floor = max(floor, _lower_bound(order, likelihood, best, everything, route))
    return best, max(1 - floor / likelihood.value(best), 0.0)


def _newton_steps(
    order: Order, likelihood: Likelihood, q: Floats, goal: Floats, route: str
) -> Iterator[tuple[Floats, Ints, Floats]]:
    """Newton's method on pools of variables, at first those that ``goal`` makes equal.

    A step ignores the order. Pools that it leaves out of order are joined into blocks, and a
    regression within each block splits it into the next pools. Yields each step's values and pools,
    and monotone values near them.
    """
    pool = dense_ranks(goal)
    while True:
        goal = _newton_goal(likelihood, q, pool, goal)
        q = _toward(likelihood, q, goal)
        rising = goal.argsort(kind="stable")
        highest_below, lowest_above = order.first_below(rising[::-1]), order.first_above(rising)
        yield q, pool, (goal[highest_below] + goal[lowest_above]) / 2
        block = _join_violators(pool, goal, np.array([highest_below, lowest_above]))
        goal = _regress(order, likelihood, q, block, route)
        q = _toward(likelihood, q, goal)
        pool = lexical_ranks(block, dense_ranks(goal))


def _regress(order: Order, likelihood: Likelihood, q: Floats, block: Ints, route: str) -> Floats:
    """The optimum of the quadratic model with a diagonal Hessian, under the order within blocks."""
    blocks, goal = Blocks.numbered(block), np.empty(order.size)
    targets = Targets(likelihood.curvature(q), q, likelihood.slope(q)).take(blocks.points)
    goal[blocks.points] = least_squares(order, blocks, targets, route)
    return goal.clip(0, 1)


def _newton_goal(likelihood: Likelihood, q: Floats, pool: Ints, guess: Floats) -> Floats:
    """The optimum of the full quadratic model at q, among values that are equal within pools."""
    from scipy.sparse import csr_array, diags_array
    from scipy.sparse.linalg import cg

    _, top, bottom, size = pooled = likelihood.pooled(pool)
    values = np.empty(size)
    values[pool] = guess
    p = likelihood.probabilities(q)
    curvature = likelihood.weight / p**2
    slope = pooled.per_variable(curvature * (2 * p - pooled.probabilities(values)), -1)
    # With the diagonal scaled to 1, the Hessian is the identity less what links two pools.
    scale = pooled.per_variable(curvature, 1) ** -0.5
    both_free = (top < size) & (bottom < size)
    top, bottom = top[both_free], bottom[both_free]
    link = curvature[both_free] * scale[top] * scale[bottom]
    links = csr_array((link, (top, bottom)), shape=(size, size))
    hessian = diags_array(np.full(size, 1 + GAP)) - links - links.T  # never quite singular
    step = scale * cg(hessian, scale * slope, rtol=1e-4, maxiter=100)[0]
    return (values + step).clip(0, 1)[pool]


def _join_violators(pool: Ints, values: Floats, witnesses: Ints) -> Ints:
    """Each variable's block, once its pool is joined to those of its witnesses that differ."""
    from scipy.sparse import csgraph, csr_array

    side, variable = (values[witnesses] != values).nonzero()
    pairs, size = (pool[variable], pool[witnesses[side, variable]]), pool.max() + 1
    links = csr_array((np.ones(len(side)), pairs), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][pool]


def _toward(likelihood: Likelihood, q: Floats, goal: Floats) -> Floats:
    """The goal, or as much of the way there as keeps every probability well above 0."""
    fall = 1 - (likelihood.probabilities(goal) / likelihood.probabilities(q)).min()
    return _part_way(likelihood, q, goal, STEEPEST_FALL / max(fall, STEEPEST_FALL))


def _line_search(likelihood: Likelihood, q: Floats, goal: Floats) -> Floats:
    """A point on the way to the goal that gains enough of what the slope promises (Armijo)."""
    weight = likelihood.weight
    change = likelihood.probabilities(goal) / likelihood.probabilities(q) - 1
    step, promised = 1.0, weight @ change
    if promised <= 0:
        return q
    while step * change.min() <= -1 or weight @ np.log1p(step * change) < 0.3 * step * promised:
        step /= 2
    return _part_way(likelihood, q, goal, step)


def _part_way(likelihood: Likelihood, q: Floats, goal: Floats, step: float) -> Floats:
    """That share of the way to the goal, unless rounding would leave a probability of 0."""
    moved = (1 - step) * q + step * goal
    return moved if likelihood.probabilities(moved).min() > 0 else q


def _lower_bound(order: Order, likelihood: Likelihood, q: Floats, block: Ints, route: str) -> float:
    """No monotone values do better than this, whatever q and the blocks are.

    The objective is convex, and its tangent plane at q is lowest at the indicator of an upper set.
    Dropping the order between blocks can only lower it further.
    """
    blocks, slope = Blocks.numbered(block), likelihood.slope(q)
    gain = slope[blocks.points]
    corner = best_upper_sets(order, blocks, gain, route, both=False).smallest
    rounding = np.finfo(float).eps * (likelihood.weight / likelihood.probabilities(q)).sum()
    return likelihood.value(q) - float(gain @ (corner - q[blocks.points]) + rounding)

"""Isotonic regression (1.19), by recursive partitioning."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt._utils.exact import TOLERANCE, far_apart, near_one, whole_multiples
from monoopt.algorithms.upper_sets import MINCUT, best_upper_sets, exact_upper_sets
from monoopt.data import ClassSample, ValueSample
from monoopt.data.tally import Tally
from monoopt.order import Blocks, Order
from monoopt.reduction import bounds_of

BATCH = 2_000_000  # (point, threshold) pairs fitted in one go, which bounds the memory


class Targets(NamedTuple):
    """Weighted targets, each ``anchor + excess / weight``.

    Means are taken from the lowest anchor of a block, so that a large offset costs no digits and
    a target that is pooled with no other comes back bit for bit.
    """

    weight: Floats
    anchor: Floats
    excess: Floats

    def take(self, entries: Ints) -> "Targets":
        return Targets(self.weight[entries], self.anchor[entries], self.excess[entries])

    def above_origin(self, blocks: Blocks) -> tuple[Floats, Floats]:
        """Each block's lowest anchor as its origin, and each entry's weight x (target - origin)."""
        origin = np.minimum.reduceat(self.anchor, blocks.starts[:-1])
        return origin, self.excess + self.weight * (self.anchor - blocks.spread(origin))

    def means(self, blocks: Blocks) -> Floats:
        origin, excess = self.above_origin(blocks)
        return origin + blocks.sums(excess) / blocks.sums(self.weight)


class Split(NamedTuple):
    mean: Floats  # per block
    threshold: Floats  # per block: its mean, or very nearly
    upper: Mask  # per entry, whether its fit is above the threshold


def _split_at_mean(
    order: Order, blocks: Blocks, targets: Targets, route: str, memory: Array | None
) -> Split:
    """Cut under a multiple of weight x (target - mean), which is exact for whole numbers."""
    origin, excess = targets.above_origin(blocks)
    weight, total = blocks.sums(targets.weight), blocks.sums(excess)
    gain = blocks.spread(weight) * excess - targets.weight * blocks.spread(total)
    mean = origin + total / weight
    best = best_upper_sets(order, blocks, gain, route, both=False, memory=memory)
    return Split(mean, mean, best.smallest)


def _split_beside_mean(
    order: Order, blocks: Blocks, targets: Targets, route: str, memory: Array | None
) -> Split:
    """Cut just above the mean or, if that splits nothing off, just below it.

    Heavy rows can hold the mean within rounding of their own fit, wherever the light rows belong.
    """
    origin, excess = targets.above_origin(blocks)
    height = blocks.sums(excess) / blocks.sums(targets.weight)

    def above(threshold: Floats) -> Mask:
        gain = excess - targets.weight * blocks.spread(threshold)
        return exact_upper_sets(order, blocks, gain, route, both=False, memory=memory).smallest

    high, low = height * (1 + TOLERANCE), height * (1 - TOLERANCE)
    upper = above(high)
    splits = np.logical_or.reduceat(upper, blocks.starts[:-1])
    if not splits.all():
        upper = np.where(blocks.spread(splits), upper, above(low))
    return Split(origin + height, origin + np.where(splits, high, low), upper)


def least_squares(
    order: Order, blocks: Blocks, targets: Targets, route: str, exact: bool = False
) -> Floats:
    """The isotonic regression within each block, per entry. Every block must have weight.

    The points that end above a block's mean are its best upper set under the gain weight x
    (target - mean). So cut there, and go on with each side until no cut gains. Weights that
    are `far_apart` need ``exact``.
    """
    if order.is_chain and route == MINCUT and targets.weight.all():
        return _pool_adjacent_violators(blocks, targets)
    fitted = np.empty(len(blocks.points))
    entries = np.arange(len(fitted))
    split = _split_beside_mean if exact else _split_at_mean
    memory = order.flow_memory(len(entries))
    floor, ceiling = np.full((len(blocks.sizes), 2), [-np.inf, np.inf]).T
    while len(entries):
        mean, threshold, upper = split(order, blocks, targets, route, memory)
        # Rounding must not reverse the two sides of an earlier cut.
        fitted[entries] = blocks.spread(mean.clip(floor, ceiling))
        threshold = threshold.clip(floor, ceiling)
        sides = np.array([~upper, upper])
        weighted = np.logical_or.reduceat(sides & (targets.weight > 0), blocks.starts[:-1], axis=1)
        blocks, kept_entries, kept = blocks.split(sides, weighted & weighted[::-1])
        floor, ceiling = np.array([floor, threshold])[kept], np.array([threshold, ceiling])[kept]
        entries, targets = entries[kept_entries], targets.take(kept_entries)
        memory = memory if memory is None else memory.take(kept_entries)
    return fitted


def _pool_adjacent_violators(blocks: Blocks, targets: Targets) -> Floats:
    """On a chain SciPy finds the pools in linear time. Their means are taken as on any order."""
    from scipy.optimize import isotonic_regression

    fitted = np.empty(len(blocks.points))
    for start, stop in pairwise(blocks.starts):
        chain = Targets(*(field[start:stop] for field in targets))
        values = chain.anchor + chain.excess / chain.weight
        pools = Blocks(blocks.points, isotonic_regression(values, weights=chain.weight).blocks)
        fitted[start:stop] = pools.spread(np.maximum.accumulate(chain.means(pools)))
    return fitted


def fit_values(sample: ValueSample, route: str) -> Floats:
    """The isotonic regression of a sample's targets, per point."""
    order, weights = sample.order, near_one(sample.weights)
    targets = Targets(sample.per_point(weights), *sample.anchored(weights))
    fitted = least_squares(order, Blocks.single(order.size), targets, route, far_apart(weights))
    return order.extend(fitted, sample.weighted)


def fit_thresholds(sample: ClassSample, route: str) -> Floats:
    """The multiple isotonic regression (3.5): P(y >= k), as points x the classes but the lowest."""
    order, thresholds = sample.order, np.arange(1, len(sample.classes))
    limits.check_cells(len(sample.labels), len(sample.classes))
    weights = whole_multiples(sample.weights)
    tally, weight = Tally(sample, sample.labels, weights), sample.per_point(weights)
    lower, upper = bounds_of(sample, sample.labels)
    at_least = (lower >= thresholds[:, None]).astype(float)  # Theorem 3.1
    step = max(BATCH // order.size, 1)
    for first in range(0, len(thresholds), step):
        batch = thresholds[first : first + step, None]
        undecided = (lower < batch) & (batch <= upper)
        undecided &= (undecided & sample.weighted).any(axis=1, keepdims=True)
        layer, points = np.divmod(np.flatnonzero(undecided), order.size)
        if len(points):
            sizes = np.bincount(layer)
            reached = tally.gain(np.greater_equal, points, batch[layer, 0])
            targets = Targets(weight[points], np.zeros(len(points)), reached)
            blocks = Blocks.of_sizes(points, sizes[sizes > 0])
            fitted = least_squares(order, blocks, targets, route, far_apart(weights))
            at_least[first + layer, points] = fitted
    for layer_fit in at_least:
        layer_fit[:] = order.extend(layer_fit, sample.weighted)
    return np.minimum.accumulate(at_least, out=at_least).T  # Theorem 3.3, in spite of rounding

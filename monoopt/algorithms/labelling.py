"""The least and the greatest optimum of the monotone approximation (3.9)."""

from functools import partial

import numpy as np

from monoopt.algorithms.upper_sets import best_upper_sets
from monoopt.arrays import Floats, Ints
from monoopt.data import ClassSample, Sample
from monoopt.data.tally import Savings, Tally
from monoopt.exact import whole_multiples
from monoopt.losses import is_convex, is_v_shaped, linear_savings
from monoopt.order import Blocks, Order
from monoopt.reduction import Bounds, bounds_of

BATCH = 4_000_000  # entries cut in one call, which bounds the memory when many rows are ambiguous


def optimal_labels(
    sample: ClassSample, savings: Floats, route: str, allowed: Bounds | None = None
) -> Bounds:
    """The least and the greatest optimal class of each point, for any `losses.savings`."""
    tally = Tally(sample, sample.labels, whole_multiples(sample.weights))
    gain: Savings = partial(tally.gain, lambda labels, thresholds: savings[labels, thresholds - 1])
    convex, v_shaped = is_convex(savings), is_v_shaped(savings)
    bounds = Bounds.unreduced(sample)
    # Under a strictly V-shaped convex loss, the cuts keep within the reduction by themselves.
    if v_shaped and not (convex and savings.all()):
        bounds = bounds_of(sample, sample.labels)
    if allowed is not None:
        bounds, gain = bounds.within(allowed), partial(_held_within, allowed, gain)
    if not convex:
        return _cut_layers(sample.order, gain, bounds, route)
    return _bisect(sample.order, gain, len(sample.classes), route, both=True).within(bounds)


def _held_within(allowed: Bounds, gain: Savings, points: Ints, thresholds: Ints) -> Floats:
    """What must reach a threshold is an upper set, so any positive gain is enough to force it."""
    must, cannot = thresholds <= allowed.lower[points], thresholds > allowed.upper[points]
    return np.select([must, cannot], [1, -1], gain(points, thresholds))


def linear_labels(
    sample: Sample, labels: Ints, alpha: float, route: str, both: bool = True
) -> Bounds:
    """The same under the linear loss (2.8), which needs no matrix however many the labels."""
    tally = Tally(sample, labels, whole_multiples(sample.weights))
    gain = partial(tally.gain, linear_savings(alpha))
    return _bisect(sample.order, gain, int(labels.max()) + 1, route, both)


def narrowest_intervals(sample: ClassSample, beta: float, route: str) -> Bounds:
    """The narrowest optimum of the interval loss (4.25), by Theorem 4.5."""
    order, weighted = sample.order, sample.weighted
    lower = linear_labels(sample, sample.labels, 1 - beta, route).upper
    upper = linear_labels(sample, sample.labels, beta, route, both=False).lower
    if weighted.all():
        return Bounds(lower, upper)
    top = len(sample.classes) - 1
    return Bounds(order.max_below(lower, weighted, 0), order.min_above(upper, weighted, top))


def _bisect(order: Order, gain: Savings, n_classes: int, route: str, both: bool) -> Bounds:
    """Cut at the middle threshold and recurse on each side; valid if the loss is convex.

    A point that is in some best set but not in all goes to both sides.
    """
    least, greatest = np.zeros(order.size, dtype=np.int64), np.full(order.size, n_classes - 1)
    pending = [(Blocks.single(order.size), np.array([0]), np.array([n_classes - 1]))]
    while pending and n_classes > 1:
        blocks, low, high = pending.pop()
        middle = (low + high + 1) // 2
        points, threshold = blocks.points, blocks.spread(middle)
        smallest, largest = best_upper_sets(order, blocks, gain(points, threshold), route, both)
        if not both:
            largest = smallest
        np.maximum.at(least, points, threshold * smallest)
        np.minimum.at(greatest, points, np.where(largest, n_classes, threshold - 1))
        sides = np.array([~smallest, largest])
        low, high = np.array([low, middle]), np.array([middle - 1, high])
        for part in [slice(2)] if sides.sum() <= BATCH else [slice(1), slice(1, 2)]:
            parts, _, kept = blocks.split(sides[part], (low < high)[part])
            if kept.any():
                pending.append((parts, low[part][kept], high[part][kept]))
    return Bounds(least, greatest)


def _cut_layers(order: Order, gain: Savings, bounds: Bounds, route: str) -> Bounds:
    """One cut on the pairs (point, threshold), whose order is the constraints of (3.11)."""
    points, thresholds = bounds.open_pairs()
    if len(points) == 0:
        return bounds
    layers, pair = order.layered(points, thresholds)
    gains = np.zeros(layers.size)
    gains[pair] = gain(points, thresholds)
    best = best_upper_sets(layers, Blocks.single(layers.size), gains, route)
    return Bounds(*(bounds.raised(points[chosen[pair]]) for chosen in best))

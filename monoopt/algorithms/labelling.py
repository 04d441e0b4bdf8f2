"""The least and the greatest optimum of the monotone approximation (3.9)."""

from functools import partial
from typing import Literal

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.exact import whole_multiples
from monoopt.algorithms.upper_sets import Cut, choose_cut
from monoopt.data import ClassSample, Sample
from monoopt.data.tally import Savings, Tally
from monoopt.losses import ClassLoss, is_convex, is_v_shaped, linear_savings
from monoopt.order import Blocks, Order
from monoopt.reduction import Bounds, bounds_of

Seek = Literal["least", "greatest", "both"]  # an end that is not sought is left at its extreme
_EACH_END: list[Seek] = ["least", "greatest"]


def optimal_labels(
    sample: ClassSample, loss: ClassLoss, route: str, allowed: Bounds | None = None
) -> Bounds:
    """The least and the greatest optimal class of each point, under any loss."""
    tally = Tally(sample, sample.labels, whole_multiples(sample.weights))
    gain: Savings = partial(tally.gain, loss.saved)
    convex, v_shaped = is_convex(loss.savings), is_v_shaped(loss.savings)
    bounds = Bounds.unreduced(sample)
    # Under a strictly V-shaped convex loss, the cuts keep within the reduction by themselves.
    if v_shaped and not (convex and loss.savings.all()):
        bounds = bounds_of(sample, sample.labels)
    if allowed is not None:
        bounds, gain = bounds.within(allowed), partial(_held_within, allowed, gain)
    cut = choose_cut(route, sample.weights, loss.savings)
    if not convex:
        return _cut_layers(sample.order, gain, bounds, cut)
    return _bisect(sample.order, gain, len(sample.classes), cut, "both").within(bounds)


def _held_within(allowed: Bounds, gain: Savings, points: Ints, thresholds: Ints) -> Floats:
    """What must reach a threshold is an upper set, so any positive gain is enough to force it."""
    must, cannot = thresholds <= allowed.lower[points], thresholds > allowed.upper[points]
    return np.select([must, cannot], [1, -1], gain(points, thresholds))


def linear_labels(
    sample: Sample, labels: Ints, alpha: float, route: str, seek: Seek = "both"
) -> Bounds:
    """The same under the linear loss (2.8), which needs no matrix however many the labels."""
    tally = Tally(sample, labels, whole_multiples(sample.weights))
    gain = partial(tally.gain, linear_savings(alpha))
    cut = choose_cut(route, sample.weights, np.array([alpha, 1 - alpha]))
    return _bisect(sample.order, gain, int(labels.max()) + 1, cut, seek)


def narrowest_intervals(sample: ClassSample, beta: float, route: str) -> Bounds:
    """The narrowest optimum of the interval loss (4.25), by Theorem 4.5."""
    order, weighted = sample.order, sample.weighted
    lower = linear_labels(sample, sample.labels, 1 - beta, route, "greatest").upper
    upper = linear_labels(sample, sample.labels, beta, route, "least").lower
    if weighted.all():
        return Bounds(lower, upper)
    top = len(sample.classes) - 1
    return Bounds(order.max_below(lower, weighted, 0), order.min_above(upper, weighted, top))


def _bisect(order: Order, gain: Savings, n_classes: int, cut: Cut, seek: Seek) -> Bounds:
    """Cut at the middle threshold and recurse on each side; valid if the loss is convex.

    While both ends are sought together, a point that is in some best set but not in all goes to
    both sides. If that doubles the work, the two searches part ways.
    """
    least, greatest = np.zeros(order.size, dtype=np.int64), np.full(order.size, n_classes - 1)
    pending = [(Blocks.single(order.size), np.array([0]), np.array([n_classes - 1]), seek)]
    while pending and n_classes > 1:
        blocks, low, high, seek = pending.pop()
        middle = (low + high + 1) // 2
        points, threshold = blocks.points, blocks.spread(middle)
        gains = gain(points, threshold)
        smallest, largest = cut(order, blocks, gains, both=seek != "least")
        if seek != "greatest":
            np.maximum.at(least, points, threshold * smallest)
        if seek != "least":
            np.minimum.at(greatest, points, np.where(largest, n_classes, threshold - 1))
        sides: dict[Seek, list[Mask]] = {
            "least": [~smallest, smallest],
            "greatest": [~largest, largest],
            "both": [~smallest, largest],
        }
        crowded = seek == "both" and sum(map(np.count_nonzero, sides[seek])) > 2 * order.size
        low, high = np.array([low, middle]), np.array([middle - 1, high])
        for end in _EACH_END if crowded else [seek]:
            parts, _, kept = blocks.split(np.array(sides[end]), low < high)
            if kept.any():
                pending.append((parts, low[kept], high[kept], end))
    return Bounds(least, greatest)


def _cut_layers(order: Order, gain: Savings, bounds: Bounds, cut: Cut) -> Bounds:
    """One cut on the pairs (point, threshold), whose order is the constraints of (3.11)."""
    points, thresholds = bounds.open_pairs()
    if len(points) == 0:
        return bounds
    layers, pair = order.layered(points, thresholds)
    gains = np.zeros(layers.size)
    gains[pair] = gain(points, thresholds)
    best = cut(layers, Blocks.single(layers.size), gains)
    return Bounds(*(bounds.raised(points[chosen[pair]]) for chosen in best))

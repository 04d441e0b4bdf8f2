"""Pairs of rows that break the dominance principle (4.5), found and counted but never listed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.weights import as_counts, share
from monoopt.data import Sample
from monoopt.order import Order
from monoopt.order.counting import dominance_sums, ranks_of
from monoopt.order.layout import lexical_ranks

EXACT_POINTS = 20_000  # with more distinct rows, the comparable share is estimated
DRAWS = 10_000  # rows on each side of the pairs that estimate it


class Witnesses(NamedTuple):
    """For each row, a row of the lowest class at or above it, and of the highest at or below it."""

    above: Ints
    below: Ints


def witnesses(order: Order, point: Ints, labels: Ints, weights: Floats) -> Witnesses:
    """The rows that set each row's lower and upper label (3.12), or -1. All of them have weight."""
    rows = (weights > 0).nonzero()[0]
    # By class; ties put first the points that stand in for many.
    rows = rows[(labels[rows] * order.size - point[rows]).argsort(stable=True)]

    def first_found(search: Callable[[Ints], Ints], candidates: Ints) -> Ints:
        first_at = np.full(order.size + 1, len(candidates))  # the last entry answers to -1
        np.minimum.at(first_at, point[candidates], np.arange(len(candidates)))
        return np.append(candidates, -1)[first_at[search(point[candidates])]][point]

    return Witnesses(
        first_found(order.first_above, rows), first_found(order.first_below, rows[::-1])
    )


def conflict_weights(sample: Sample, y: Ints, too_high: Mask, too_low: Mask) -> Floats:
    """For each row, the weight of the rows that it violates (4.5) with, under the labels y.

    Only rows ``too_high`` (above their lower label) and ``too_low`` can be the ends of such a pair.
    """
    ranks = ranks_of(sample.order)
    if not too_high.any():
        return np.zeros(len(y))

    def merged(mask: Mask, gap: int) -> tuple[Ints, Floats, Ints]:
        points, labels = sample.point[mask], y[mask]
        cell = lexical_ranks(points, labels).astype(np.int32)
        row = np.empty(cell.max() + 1, dtype=np.int64)
        row[cell] = np.arange(len(cell))
        # With the label negated as one more column, a conflict is plain dominance.
        extended = np.empty((len(row), ranks.shape[1] + 1), np.int32)
        extended[:, :-1], extended[:, -1] = ranks.take(points[row], axis=0), -labels[row] - gap
        return extended, np.asarray(np.bincount(cell, sample.weights[mask]), dtype=float), cell

    low, low_weights, low_cell = merged(too_high, 0)
    high, high_weights, high_cell = merged(too_low, 1)
    below, above = dominance_sums(low, low_weights, high, high_weights)
    conflicts = np.zeros(len(y))
    conflicts[too_high] = above[low_cell]
    conflicts[too_low] += below[high_cell]
    return conflicts


def compared_share(sample: Sample) -> float:
    """The share of the rows that dominate a different row, or that a different row dominates.

    Where rows can only be compared if they are equal, it is the share that have an equal.
    """
    order, weights = sample.order, sample.per_point(sample.weights)
    points = weights.nonzero()[0]
    if len(points) == 1 or not any(sample.schema.directions):
        rows = np.maximum(sample.per_point(sample.weights > 0), weights)
        return share(weights, rows >= 2)
    # Points are numbered from low to high, so a point finds itself only if there is no other.
    has_lower = order.first_below(points) != np.arange(order.size)
    has_higher = order.first_above(points[::-1]) != np.arange(order.size)
    return share(weights, has_lower | has_higher)


def comparable_share(sample: Sample) -> tuple[float, bool]:
    """The share of the pairs of rows in which one dominates the other, and whether it is exact.

    A whole weight is that many equal rows. Otherwise a pair weighs the product of its two weights.
    """
    ranks, points = ranks_of(sample.order), sample.weighted.nonzero()[0]
    whole, total = as_counts(sample.weights).dtype.kind == "i", sample.weights.sum()
    shares = sample.per_point(sample.weights)[points] / total
    # The chances that two rows drawn at random are equal, and that they are one and the same.
    equal = (shares**2).sum()
    same = 1 / total if whole else ((sample.weights / total) ** 2).sum()
    exact = len(points) <= EXACT_POINTS
    if exact:
        below = dominance_sums(ranks[points], shares, ranks[points], shares).below
        ordered = (shares * below).sum() - equal
    else:
        drawn = np.random.default_rng(0).multinomial(DRAWS, shares / shares.sum(), size=2)
        low, high = drawn > 0
        below = dominance_sums(
            ranks[points[low]], drawn[0, low], ranks[points[high]], drawn[1, high]
        ).below
        ordered = ((below * drawn[1, high]).sum() - (drawn[0] * drawn[1]).sum()) / DRAWS**2
    pairs = (2 * ordered + equal - same) / (1 - same) if same < 1 else 1
    return round(float(np.clip(pairs, 0, 1)), 14) + 0.0, exact

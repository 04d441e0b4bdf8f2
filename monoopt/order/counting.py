"""Weighted dominance counts, by Bentley's multidimensional divide and conquer.

A task is a set of low points and a set of high points. Splitting one column at a pivot leaves three
tasks, and in one of them that column is settled. Small tasks compare 64 pairs at a time.
"""

from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt.arrays import Floats, Ints, Mask
from monoopt.compiled import in_threads, inner, kernel, subroutine, thread_count
from monoopt.errors import InputError
from monoopt.order.base import Order
from monoopt.order.dominance import WORTH_A_THREAD, Dominance
from monoopt.order.lanes import SHIFT, WIDTH, at_least

DIRECT = 128  # a task with at most this many pairs per point is not split


class Cones(NamedTuple):
    """The weight at or below some points, and the weight at or above some points."""

    below: Floats
    above: Floats


class _Side(NamedTuple):
    ranks: Ints
    weights: Ints
    sums: Ints  # per point, the weight found so far on the other side


def ranks_of(order: Order) -> Ints:
    """The points x columns that counting needs, and that a graph does not have."""
    if not isinstance(order, Dominance):
        raise InputError(
            "Counting pairs of rows needs a table as X, not a graph. For a graph, reduce and "
            "roughsets.drsa find the inconsistent nodes, and relabel the changes."
        )
    return order.ranks


def cone_weights(order: Order, weights: Floats, queries: Ints | None = None) -> Cones:
    """The weight of each class in the two dominance cones of each point, as queries x classes.

    ``weights`` is points x classes, and ``queries`` are points, by default all. To ask about new
    rows, build the order on old and new rows together and give the new ones no weight.

    >>> chain, _ = Dominance.of_rows([np.arange(3)])
    >>> cone_weights(chain, np.array([[1.0, 0], [0, 0], [2, 5]]), np.array([1]))
    Cones(below=array([[1., 0.]]), above=array([[2., 5.]]))
    """
    ranks = ranks_of(order)
    asked = ranks if queries is None else ranks[queries]
    limits.check_cells(len(asked), weights.shape[1])
    below, above = np.empty((2, weights.shape[1], len(asked)))
    none = np.zeros(len(asked))
    for k, of_class in enumerate(weights.T):
        members = of_class.nonzero()[0]
        below[k] = dominance_sums(ranks[members], of_class[members], asked, none).below
        above[k] = dominance_sums(asked, none, ranks[members], of_class[members]).above
    return Cones(below.T, above.T)


def dominance_sums(low: Ints, low_weights: Floats, high: Ints, high_weights: Floats) -> Cones:
    """The low weight ``below`` each high point, and the high weight ``above`` each low point.

    Points are rows of 32-bit ranks, and equal points count. Weights are added in 61-bit fixed
    point, so whole ones are exact and no sum depends on the number of threads.
    """
    if len(low) == 0 or len(high) == 0:
        return Cones(np.zeros(len(high)), np.zeros(len(low)))
    large = low.size + high.size >= WORTH_A_THREAD
    if large:  # a column with few values is settled in few splits
        columns = (high.max(axis=0) - low.min(axis=0)).argsort(kind="stable")
        low, high = low.take(columns, axis=1), high.take(columns, axis=1)
    (lows, low_shift), (highs, high_shift) = _side(low, low_weights), _side(high, high_weights)
    rising = high[:, -1].argsort()

    def count(points: Ints, cancelled: Mask) -> Ints:
        own = highs._replace(sums=np.zeros_like(highs.sums))
        _count(lows, own, points[low[points, -1].argsort()], rising.copy(), cancelled)
        return own.sums

    points = np.arange(len(low))
    if large:
        below = np.sum(in_threads(count, np.array_split(points, 2 * thread_count())), axis=0)
    else:
        below = count(points, np.zeros(1, dtype=bool))
    return Cones(np.ldexp(below, -low_shift), np.ldexp(lows.sums, -high_shift))


def _side(ranks: Ints, weights: Floats) -> tuple[_Side, int]:
    shift = 61 - int(np.frexp(weights.sum())[1])
    whole = np.ceil(np.ldexp(weights, shift)).astype(np.int64)
    return _Side(np.ascontiguousarray(ranks, np.int32), whole, np.zeros_like(whole)), shift


@kernel
def _count(low: _Side, high: _Side, all_lows: Ints, all_highs: Ints, cancelled: Mask) -> None:
    """Add up both sides' sums. The points come, and stay, sorted by the last column."""
    columns = low.ranks.shape[1]
    low_box, high_box = np.empty((2, columns), np.int32), np.empty((2, columns), np.int32)
    unsettled = np.empty(columns, np.int64)
    tasks = [(all_lows, all_highs)]
    while len(tasks) and not cancelled[0]:
        lows, highs = tasks.pop()
        _enclose(high.ranks, highs, high_box)
        lows = lows[: _keep_within(low.ranks, lows, high_box, 1, 1)]
        _enclose(low.ranks, lows, low_box)
        highs = highs[: _keep_within(high.ranks, highs, low_box, 0, -1)]
        if len(lows) == 0 or len(highs) == 0:
            continue
        count = 0
        for column in range(columns):
            unsettled[count] = column
            count += low_box[1, column] > high_box[0, column]
        if count == 0 or unsettled[0] == columns - 1:
            _sweep(low, high, lows, highs)
        elif len(lows) * len(highs) <= DIRECT * (len(lows) + len(highs)):
            _compare(low, high, lows, highs, unsettled[:count])
        else:
            column = unsettled[0]
            pivot = (np.int64(high_box[0, column]) + low_box[1, column] - 1) >> 1
            lows_under, lows_over = _split(low.ranks, lows, column, pivot)
            highs_under, highs_over = _split(high.ranks, highs, column, pivot)
            tasks.append((lows_under.copy(), highs_under))
            tasks.append((lows_over, highs_over.copy()))
            tasks.append((lows_under, highs_over))


@inner
def _enclose(ranks: Ints, points: Ints, box: Ints) -> None:
    """Write the least and the greatest rank of each column into the two lines of the box."""
    for column in range(ranks.shape[1]):
        least, greatest = np.int32(2**31 - 1), np.int32(-(2**31))
        for position in range(len(points)):
            rank = ranks[np.uint64(points[position]), column]
            least, greatest = min(least, rank), max(greatest, rank)
        box[0, column], box[1, column] = least, greatest


@inner
def _keep_within(ranks: Ints, points: Ints, box: Ints, corner: int, sign: int) -> int:
    """Move to the front the points at or below (``sign`` 1) or above (-1) a corner; count them."""
    kept = 0
    for position in range(len(points)):
        point, room = np.uint64(points[position]), 0
        for column in range(ranks.shape[1]):
            room |= sign * (box[corner, column] - ranks[point, column])
        points[kept] = point
        kept += room >= 0
    return kept


@subroutine
def _split(ranks: Ints, points: Ints, column: int, pivot: int) -> tuple[Ints, Ints]:
    """The points up to the pivot, in place of the given ones, and the points past it."""
    over, under = np.empty(len(points), np.int64), 0
    for position in range(len(points)):
        point = points[under] = over[position - under] = points[position]
        under += ranks[point, column] <= pivot
    return points[:under], over[: len(points) - under]


@inner
def _sweep(low: _Side, high: _Side, lows: Ints, highs: Ints) -> None:
    """Finish a task in which only the last column matters."""
    last, passed, ahead, position = low.ranks.shape[1] - 1, 0, 0, 0
    for point in highs:
        ahead += high.weights[point]
    for point in highs:
        while position < len(lows) and low.ranks[lows[position], last] <= high.ranks[point, last]:
            passed += low.weights[lows[position]]
            low.sums[lows[position]] += ahead
            position += 1
        high.sums[point] += passed
        ahead -= high.weights[point]


@subroutine
def _compare(low: _Side, high: _Side, lows: Ints, highs: Ints, columns: Ints) -> None:
    """Finish a task by comparing each low point with 64 high points at a time."""
    leaves = (len(highs) + WIDTH - 1) >> SHIFT
    packed = np.full((leaves, len(columns), WIDTH), -(2**31), np.int32)
    weights, sums = np.zeros((leaves, WIDTH), np.int64), np.zeros((leaves, WIDTH), np.int64)
    for slot in range(len(highs)):
        weights[slot >> SHIFT, slot & (WIDTH - 1)] = high.weights[highs[slot]]
        for place in range(len(columns)):
            packed[slot >> SHIFT, place, slot & (WIDTH - 1)] = high.ranks[
                highs[slot], columns[place]
            ]
    for point in lows:
        weight, total = low.weights[point], 0
        for leaf in range(leaves):
            lanes = -1
            for place in range(len(columns)):
                if place & 3 == 0 and lanes == 0:
                    break
                lanes &= at_least(packed, leaf, place, low.ranks[point, columns[place]])
            if lanes:
                for lane in range(WIDTH):
                    hit = -(lanes >> lane & 1)
                    total += weights[leaf, lane] & hit
                    sums[leaf, lane] += weight & hit
        low.sums[point] += total
    for slot in range(len(highs)):
        high.sums[highs[slot]] += sums[slot >> SHIFT, slot & (WIDTH - 1)]

"""Weighted dominance counts, by Bentley's multidimensional divide and conquer.

A task is a set of low points and a set of high points. Splitting one column at a pivot leaves three
tasks, and in one of them that column is settled. Small tasks compare 64 pairs at a time.
"""

from itertools import product
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.compiled import in_threads, inner, kernel, subroutine
from monoopt.errors import InputError
from monoopt.order.base import Order
from monoopt.order.dominance import WORTH_A_THREAD, Dominance
from monoopt.order.lanes import SHIFT, WIDTH, at_least
from monoopt.order.tree import LAST

DIRECT = 256  # a task with at most this many pairs per point is not split
CHUNKS = 4  # of each side of a large count; a pair of chunks is a job for one thread
FAR = 2**30  # beyond every rank, with room for differences
# NumPy scalars, since Numba compiles a callee afresh for each literal that it is given.
FIRST, UNDER, OVER = np.int64(0), np.int32(1), np.int32(-1)


class Cones(NamedTuple):
    """The weight at or below some points, and the weight at or above some points."""

    below: Floats
    above: Floats


class _Chunk(NamedTuple):
    points: slice
    table: Ints  # a line per column, then the points' numbers; kept sorted by the last column
    weights: Ints


class _Side(NamedTuple):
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

    Points are rows of ranks, and equal points count. Weights are added in 61-bit fixed
    point, so whole ones are exact and no sum depends on the number of threads.
    """
    if len(low) == 0 or len(high) == 0:
        return Cones(np.zeros(len(high)), np.zeros(len(low)))
    large = low.size + high.size >= WORTH_A_THREAD
    columns = np.arange(low.shape[1])
    if large:  # a column with few values is settled in few splits
        columns = np.argsort([high[:, column].max() - low[:, column].min() for column in columns])
    (lows, low_shift), (highs, high_shift) = (
        _chunks(ranks, weights, columns, CHUNKS if large else 1)
        for ranks, weights in ((low, low_weights), (high, high_weights))
    )
    below, above, lock = np.zeros(len(high), np.int64), np.zeros(len(low), np.int64), Lock()

    def count(pair: tuple[_Chunk, _Chunk], cancelled: Mask) -> None:
        under, over = (_Side(chunk.weights, np.zeros_like(chunk.weights)) for chunk in pair)
        _count(under, over, pair[0].table, pair[1].table, cancelled)
        with lock:
            above[pair[0].points] += under.sums
            below[pair[1].points] += over.sums

    if large:
        in_threads(count, list(product(lows, highs)))
    else:
        count((lows[0], highs[0]), np.zeros(1, dtype=bool))
    return Cones(np.ldexp(below, -low_shift), np.ldexp(above, -high_shift))


def _chunks(ranks: Ints, weights: Floats, columns: Ints, count: int) -> tuple[list[_Chunk], int]:
    """Runs of the points, and the power of two by which their weights were made whole."""
    shift, size, chunks = 61 - int(np.frexp(weights.sum())[1]), -(-len(ranks) // count), []
    for start in range(0, len(ranks), size):
        points = slice(start, start + size)
        rising = ranks[points, columns[-1]].argsort()
        table = np.empty((len(columns) + 1, len(rising)), np.int32)
        table[:-1], table[-1] = ranks[points].take(rising, axis=0).T[columns], rising
        chunks.append(
            _Chunk(points, table, np.ceil(np.ldexp(weights[points], shift)).astype(np.int64))
        )
    return chunks, shift


@kernel
def _count(low: _Side, high: _Side, all_lows: Ints, all_highs: Ints, cancelled: Mask) -> None:
    """Add to each side's sums the weight of the other side that it is in dominance with.

    On entry, both tables are sorted by their last column of ranks, as every task's stay.
    """
    columns = len(all_lows) - 1
    low_box, high_box = np.empty((2, columns), np.int32), np.empty((2, columns), np.int32)
    unsettled = np.empty(columns, np.int64)
    keep = np.empty(max(all_lows.shape[1], all_highs.shape[1]), np.int32)
    tasks = [(all_lows, all_highs)]
    while len(tasks) and not cancelled[0]:
        lows, highs = tasks.pop()
        _enclose(highs, high_box)
        lows = _within(lows, FIRST, high_box[1], UNDER, keep)
        _enclose(lows, low_box)
        highs = _within(highs, FIRST, low_box[0], OVER, keep)
        n_lows, n_highs, count = lows.shape[1], highs.shape[1], 0
        if n_lows == 0 or n_highs == 0:
            continue
        for column in range(columns):
            unsettled[count] = column
            count += low_box[1, column] > high_box[0, column]
        if count == 0 or unsettled[0] == columns - 1:
            _sweep(low, high, lows, highs)
        elif n_lows * n_highs <= DIRECT * (n_lows + n_highs):
            _compare(low, high, lows, highs, unsettled[:count])
        else:
            column = _column_to_split(unsettled[:count], low_box[1], high_box[0])
            pivot = high_box[0, column : column + 1]
            pivot[0] += (low_box[1, column] - pivot[0] - 1) >> 1
            lows_under = _within(lows, column, pivot, UNDER, keep)
            highs_under = _within(highs, column, pivot, UNDER, keep)
            pivot[0] += 1
            lows_over = _within(lows, column, pivot, OVER, keep)
            highs_over = _within(highs, column, pivot, OVER, keep)
            tasks.append((lows_under, highs_under))
            tasks.append((lows_over, highs_over))
            tasks.append((lows_under, highs_over))


@inner
def _column_to_split(unsettled: Ints, low_top: Ints, high_bottom: Ints) -> int:
    """The first column until it is settled, and then the widest, which keeps tasks compact.

    The last column is left for `_sweep`.
    """
    best = unsettled[0]
    for column in unsettled:
        wider = low_top[column] - high_bottom[column] > low_top[best] - high_bottom[best]
        if wider and best > 0 and column < len(low_top) - 1:
            best = column
    return best


@inner
def _enclose(table: Ints, box: Ints) -> None:
    """Write the least and the greatest rank of each column into the two lines of the box."""
    for column in range(box.shape[1]):
        least, greatest = np.int32(FAR), np.int32(-FAR)
        for position in range(table.shape[1]):
            least = min(least, table[column, position])
            greatest = max(greatest, table[column, position])
        box[0, column], box[1, column] = least, greatest


@subroutine
def _within(table: Ints, first: Any, corner: Ints, sign: Any, scratch: Ints) -> Ints:
    """The points at or ``UNDER`` a corner, or at or ``OVER`` it, in the columns ``first`` on."""
    size, kept = table.shape[1], 0
    for position in range(size):
        scratch[position] = 0
    for place in range(len(corner)):
        ranks, bound = table[first + place], corner[place]
        for position in range(size):
            scratch[position] |= sign * (bound - ranks[position])
    for position in range(size):  # without a branch, which would mispredict
        inside = scratch[position] >= 0
        scratch[np.uint64(kept)] = position
        kept += inside
    if kept == size:
        return table
    chosen = np.empty((len(table), kept), np.int32)
    for line in range(len(table)):
        for position in range(kept):
            chosen[line, position] = table[line, np.uint32(scratch[position])]
    return chosen


@inner
def _sweep(low: _Side, high: _Side, lows: Ints, highs: Ints) -> None:
    """Finish a task in which only the last column matters."""
    passed, ahead, next_low = 0, 0, 0
    for point in highs[-1]:
        ahead += high.weights[point]
    for position, point in enumerate(highs[-1]):
        while next_low < lows.shape[1] and lows[-2, next_low] <= highs[-2, position]:
            passed += low.weights[lows[-1, next_low]]
            low.sums[lows[-1, next_low]] += ahead
            next_low += 1
        high.sums[point] += passed
        ahead -= high.weights[point]


@subroutine
def _compare(low: _Side, high: _Side, lows: Ints, highs: Ints, columns: Ints) -> None:
    """Finish a task by comparing each low point with 64 high points at a time."""
    leaves = (highs.shape[1] + LAST) >> SHIFT
    packed = np.full((leaves, len(columns), WIDTH), -FAR, np.int32)
    weights, sums = np.zeros((leaves, WIDTH), np.int64), np.zeros((leaves, WIDTH), np.int64)
    for slot, point in enumerate(highs[-1]):
        weights[slot >> SHIFT, slot & LAST] = high.weights[point]
        for place, column in enumerate(columns):
            packed[slot >> SHIFT, place, slot & LAST] = highs[column, slot]
    reached = 0  # the high points before this one are too low in the last column
    for position, point in enumerate(lows[-1]):
        while reached < highs.shape[1] and highs[-2, reached] < lows[-2, position]:
            reached += 1
        weight, total = low.weights[point], 0
        for leaf in range(reached >> SHIFT, leaves):
            lanes = -1
            for place in range(len(columns)):
                if place & 3 == 0 and lanes == 0:
                    break
                lanes &= at_least(packed, leaf, place, lows[columns[place], position])
            if lanes:
                for lane in range(WIDTH):
                    hit = -(lanes >> lane & 1)
                    total += weights[leaf, lane] & hit
                    sums[leaf, lane] += weight & hit
        low.sums[point] += total
    for slot, point in enumerate(highs[-1]):
        high.sums[point] += sums[slot >> SHIFT, slot & LAST]

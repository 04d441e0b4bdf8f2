"""Numbering the distinct rows of a table so that the search tree works well on them."""

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.compiled import inner, integer, kernel

SAMPLE = 16  # rows that are looked at to choose a split
FEW_VALUES = 300  # up to here, sorting beats counting


def dense_ranks(values: Array) -> Ints:
    """Each value's place among the distinct values, from 0."""
    if values.dtype.kind in "biu" and len(values) > FEW_VALUES:
        low, high = int(values.min()), int(values.max())
        if high - low <= 2 * len(values) and high < 2**63:  # counting beats sorting
            shifted = values.astype(np.int64) - low
            present = np.zeros(high - low + 1, dtype=bool)
            present[shifted] = True
            return (present.cumsum() - 1)[shifted]
    by_value = values.argsort()
    ordered = values[by_value]
    ranks = np.zeros(len(values), dtype=np.int64)
    ranks[by_value[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return ranks


def lexical_ranks(major: Ints, minor: Ints) -> Ints:
    """Dense ranks of pairs of ranks, ordered by the first and then by the second."""
    return dense_ranks(major.astype(np.int64) * (int(minor.max()) + 1) + minor)


@kernel
def spatial_ranks(ranks: Ints, scale: Floats, rows: Ints, starts: Ints) -> Ints:
    """Number the distinct rows as the leaves of a k-d tree, from low to high.

    Each run ``rows[starts[g]:starts[g + 1]]`` is numbered before the next, and is shuffled on exit.
    Equal values never part at a split, so equal rows get one number, and a row that dominates
    another gets a higher one. ``scale`` weighs each column's variance in the choice of a split.
    """
    number = np.empty(len(rows), np.int64)
    ends = np.empty(len(rows) + 1, np.int64)  # a stack: where the runs still to split end
    count = 0
    for group in range(len(starts) - 1):
        start, top = starts[group], 0
        ends[0] = starts[group + 1]
        while top >= 0:
            stop = ends[top]
            column, pivot = -1, 0
            step = max((stop - start) // SAMPLE, 1)
            if stop - start > 1:
                column, pivot = _widest(ranks, scale, rows, start, stop, step)
            if column < 0 and step > 1:  # the sample was all alike: look at every row
                column, pivot = _widest(ranks, scale, rows, start, stop, integer(1))
            if column < 0:
                for position in range(start, stop):
                    number[rows[position]] = count
                count, start, top = count + 1, stop, top - 1
                continue
            middle = start
            for position in range(start, stop):  # without a branch, which would mispredict
                row = rows[position]
                rows[position] = rows[middle]
                rows[middle] = row
                middle += ranks[row, column] <= pivot
            top += 1
            ends[top] = middle
    return number


@inner
def _widest(
    ranks: Ints, scale: Floats, rows: Ints, start: int, stop: int, step: int
) -> tuple[int, int]:
    """The column that varies most over the sampled rows, and its mean; -1 if none varies."""
    best, widest, pivot = -1, 0.0, 0
    count = (stop - start + step - 1) // step
    for column in range(ranks.shape[1]):
        origin = integer(ranks[rows[start], column])
        total, squares = 0.0, 0.0
        for sample in range(1, count):
            offset = float(ranks[rows[start + sample * step], column] - origin)
            total += offset
            squares += offset * offset
        spread = (squares - total * total / count) * scale[column]
        if spread > widest:
            best, widest, pivot = column, spread, origin + int(np.floor(total / count))
    return best, pivot

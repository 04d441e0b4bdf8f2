"""Distances from new rows to the nearest stored row of each class."""

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.compiled import in_chunks, kernel
from monoopt.data import Cells, Schema, as_floats

FAR = 1e100  # stands in for infinity, which has no distance from itself
BLOCK = 512  # stored rows that are compared at a time
JOB = 20_000_000  # comparisons of cells between two looks at Ctrl-C
CONSTRAINED, FREE, CATEGORY = range(3)  # the kinds of feature


def column_ranges(cells: list[Cells]) -> Floats:
    """Each column's least finite value and its spread, as 2 x columns. Both are halved."""
    ranges = np.zeros((2, len(cells)))
    for position, column in enumerate(cells):
        halves = as_floats(column.values[~column.missing]) / 2  # their differences cannot overflow
        if len(finite := halves[np.isfinite(halves)]):
            ranges[:, position] = finite.min(), np.ptp(finite)
    ranges[1, ranges[1] == 0] = 0.5
    return ranges


def coordinates(schema: Schema, ranges: Floats, cells: list[Cells]) -> Floats:
    """Features x rows, on which the training values of each column span one unit.

    y rises with a constrained feature, and a missing cell is NaN. Unordered categories keep their
    places. After the columns comes one such feature for each column that has special codes.
    """
    table = np.full((len(cells), len(cells[0].values)), np.nan)
    for position, (column, read) in enumerate(zip(schema.columns, cells, strict=True)):
        present = as_floats(read.values[~read.missing])
        if not column.grouped:
            (low, spread), sign = ranges[:, position], column.direction or 1
            with np.errstate(over="ignore"):
                present = (sign * (present / 2 - low) / spread).clip(-FAR, FAR)
        table[position, ~read.missing] = present
    codes = [
        np.zeros(table.shape[1]) if read.special is None else read.special
        for column, read in zip(schema.columns, cells, strict=True)
        if column.special
    ]
    return np.vstack([table, *codes]) if codes else table


def nearest_by_class(
    schema: Schema, rows: Floats, stored: Floats, labels: Ints, classes: int, euclidean: bool
) -> Floats:
    """The least distance from each row to the stored rows of each class, as rows x classes.

    It is the sum of what the row exceeds the stored one by (1.23), or the squared Euclidean one.
    A free column counts either way. A different category or special code counts 1, and so does a
    missing cell against one that is not.
    """
    limits.check_cells(rows.shape[1], classes)
    by_class = labels.argsort(kind="stable")
    stored, starts = (
        stored.take(by_class, axis=1),
        labels[by_class].searchsorted(range(classes + 1)),
    )
    kinds = np.full(len(stored), CATEGORY)
    for position, column in enumerate(schema.columns):
        if not column.grouped:
            kinds[position] = FREE if column.free else CONSTRAINED
    plain = (kinds == CONSTRAINED) & ~np.isnan(stored).any(axis=1)
    rows, nearest = np.ascontiguousarray(rows.T), np.full((rows.shape[1], classes), np.inf)

    def fill(part: slice) -> None:
        _nearest(rows[part], stored, starts, kinds, plain, euclidean, nearest[part])

    in_chunks(fill, len(rows), max(JOB // max(stored.size, 1), 1))
    return nearest


@kernel
def _nearest(
    rows: Floats,
    stored: Floats,
    starts: Ints,
    kinds: Ints,
    plain: Mask,
    euclidean: bool,
    nearest: Floats,
) -> None:
    """Lower each entry of ``nearest``, rows x classes, to the least distance.

    ``stored`` is features x rows, sorted by class, and class k begins at ``starts[k]``. A ``plain``
    feature is constrained and never missing there.
    """
    sums = np.empty(BLOCK)
    bits = sums.view(np.int64)  # these sort as the sums do, and their minimum is vectorised
    for label in range(len(starts) - 1):
        for start in range(starts[label], starts[label + 1], BLOCK):
            size = min(BLOCK, starts[label + 1] - start)
            for row in range(len(rows)):
                for place in range(size):
                    sums[place] = 0.0
                for column in range(len(stored)):
                    cell, others = rows[row, column], stored[column, start : start + size]
                    if np.isnan(cell):
                        for place in range(size):
                            sums[place] += not np.isnan(others[place])
                    elif plain[column] and not euclidean:
                        for place in range(size):
                            sums[place] += max(cell - others[place], 0.0)
                    else:
                        for place in range(size):
                            gap = cell - others[place]
                            excess = abs(gap) if kinds[column] == FREE else max(gap, 0.0)
                            term = gap * gap if euclidean else excess
                            apart = np.isnan(gap) | ((gap != 0) & (kinds[column] == CATEGORY))
                            sums[place] += 1.0 if apart else term
                least = bits[0]
                for place in range(size):
                    least = min(least, bits[place])
                bits[0] = least
                nearest[row, label] = min(nearest[row, label], sums[0])

"""Distances from new rows to the nearest stored row of each class."""

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.compiled import in_chunks, kernel
from monoopt.data import Cells, Schema
from monoopt.rules.parts import as_floats

FAR = 1e100  # stands in for infinity, which has no distance from itself
BLOCK = 512  # stored rows that are compared at a time
JOB = 20_000_000  # comparisons of cells between two looks at Ctrl-C


def column_ranges(cells: list[Cells]) -> Floats:
    """Each column's least finite value and its spread, as 2 x columns. Both are halved."""
    ranges = np.zeros((2, len(cells)))
    for position, (values, missing) in enumerate(cells):
        halves = as_floats(values[~missing]) / 2  # their differences cannot overflow
        if len(finite := halves[np.isfinite(halves)]):
            ranges[:, position] = finite.min(), np.ptp(finite)
    ranges[1, ranges[1] == 0] = 0.5
    return ranges


def coordinates(schema: Schema, ranges: Floats, cells: list[Cells]) -> Floats:
    """Columns x rows, with the training values of each ordered column spread over a unit.

    Higher is better. An unordered column keeps its codes, and a missing cell is NaN.
    """
    table = np.empty((len(cells), len(cells[0].values)))
    for line, column, (values, missing), (low, spread) in zip(
        table, schema.columns, cells, ranges.T, strict=True
    ):
        line[missing], present = np.nan, as_floats(values[~missing])
        if column.direction:
            with np.errstate(over="ignore"):
                present = (column.direction * (present / 2 - low) / spread).clip(-FAR, FAR)
        line[~missing] = present
    return table


def nearest_by_class(
    schema: Schema, rows: Floats, stored: Floats, labels: Ints, classes: int, euclidean: bool
) -> Floats:
    """The least distance from each row to the stored rows of each class, as rows x classes.

    It is the sum of what the row exceeds the stored one by (1.23), or the squared Euclidean one.
    A different category counts 1, and so does a missing cell against one that is not.
    """
    limits.check_cells(rows.shape[1], classes)
    by_class = labels.argsort(kind="stable")
    stored, starts = (
        stored.take(by_class, axis=1),
        labels[by_class].searchsorted(range(classes + 1)),
    )
    ordered = np.array([column.direction != 0 for column in schema.columns])
    plain = ordered & ~np.isnan(stored).any(axis=1)
    rows, nearest = np.ascontiguousarray(rows.T), np.full((rows.shape[1], classes), np.inf)

    def fill(part: slice) -> None:
        _nearest(rows[part], stored, starts, ordered, plain, euclidean, nearest[part])

    in_chunks(fill, len(rows), max(JOB // max(stored.size, 1), 1))
    return nearest


@kernel
def _nearest(
    rows: Floats,
    stored: Floats,
    starts: Ints,
    ordered: Mask,
    plain: Mask,
    euclidean: bool,
    nearest: Floats,
) -> None:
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
                            term = gap * gap if euclidean else max(gap, 0.0)
                            apart = np.isnan(gap) | ((gap != 0) & ~ordered[column])
                            sums[place] += 1.0 if apart else term
                least = bits[0]
                for place in range(size):
                    least = min(least, bits[place])
                bits[0] = least
                nearest[row, label] = min(nearest[row, label], sums[0])

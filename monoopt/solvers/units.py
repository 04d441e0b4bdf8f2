"""Choosing the origin and the unit of each variable, so that its values lie around 1."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.solvers.program import (
    Program,
    Rows,
    entry_rows,
    extremes,
    spread,
    with_entries,
)

COMFORTABLE = 2.0**6  # a number from 1 / this to this needs no scaling
LARGE_BOUND = 2.0**20  # in a linear program, nor does a bound up to this
GEOMETRIC_ROUNDS = 12


def variable_units(program: Program) -> tuple[Floats, Floats]:
    """The origin and the unit of each variable. Integer variables keep 0 and 1."""
    shift, units = np.zeros(len(program.cost)), np.ones(len(program.cost))
    settled = program.integer.copy()
    rows, largest = program.rows, LARGE_BOUND
    if (terms := program.convex) is not None:
        settled |= _follow_squares(program, shift, units)
        settled |= _follow_logarithms(program, settled, units)
        rows = Rows.stack([rows, Rows(terms.matrix, -terms.constant, -terms.constant)])
        largest = COMFORTABLE  # the first tangents expect arguments near 1
    if not settled.any() and _is_well_scaled(rows, largest):
        return shift, units

    matrix = rows.matrix
    uneven = spread(matrix.data) > COMFORTABLE**2
    if uneven:  # a variable that lies between 0 and 1, say, has its unit already
        settled |= _is_within(np.maximum(abs(program.lower), abs(program.upper)), COMFORTABLE)
    elif not settled.any() and _is_within(np.append(program.lower, program.upper), largest).any():
        return shift, units
    if settled.all():
        return shift, units
    free = with_entries(matrix, np.where(settled[matrix.indices], 0, matrix.data))
    if uneven:
        units[~settled] = _geometric_units(free)[~settled]
    at_shift = matrix @ shift
    shifted = Rows(matrix, rows.lower - at_shift, rows.upper - at_shift)
    units[~settled] *= _common_units(program, shifted, free, units, largest)[~settled]
    return shift, units


def _targets(program: Program) -> tuple[Ints, Floats]:
    """The continuous variables that have a square of their own, and where each square is zero."""
    assert program.convex is not None
    terms, columns, coefficients = program.convex.of_one_variable()
    wanted = ~program.convex.is_log[terms] & ~program.integer[columns]
    return columns[wanted], -program.convex.constant[terms[wanted]] / coefficients[wanted]


def _follow_squares(program: Program, shift: Floats, units: Floats) -> Mask:
    """Give the targets a median of 0 and a range of 1. Returns the variables that were set."""
    columns, target = _targets(program)
    if not target.any():
        return np.zeros_like(program.integer)
    moved = _tied_to(columns, program)
    shift[moved], units[moved] = np.median(target), np.ptp(target) or abs(target[0])
    return moved


def _follow_logarithms(program: Program, settled: Mask, units: Floats) -> Mask:
    """Size a variable by w / c, where ``c x - w log(x)`` is least. Returns those that were set."""
    assert program.convex is not None
    terms, columns, _ = program.convex.of_one_variable()
    wanted = program.convex.is_log[terms] & (program.cost[columns] != 0) & ~settled[columns]
    if not wanted.any():
        return np.zeros_like(settled)
    terms, columns = terms[wanted], columns[wanted]
    moved = _tied_to(columns, program) & ~settled
    units[moved] = typical(program.convex.weight[terms] / program.cost[columns])
    return moved


def _tied_to(columns: Ints, program: Program) -> Mask:
    """The continuous variables that a chain of comparisons, x <= y, links to any of these."""
    matrix = program.rows.matrix
    first = matrix.indptr[:-1][np.diff(matrix.indptr) == 2]
    first = first[matrix.data[first] == -matrix.data[first + 1]]
    group = _connected_components(
        matrix.indices[first], matrix.indices[first + 1], len(program.cost)
    )
    return np.isin(group, group[columns]) & ~program.integer


def _geometric_units(matrix: csr_array) -> Floats:
    """Units that bring the coefficients in each row near each other (geometric scaling)."""
    nonzero = matrix.data != 0
    row, column = entry_rows(matrix)[nonzero], matrix.indices[nonzero]
    size = np.log2(abs(matrix.data[nonzero]))
    in_row = np.bincount(row, minlength=matrix.shape[0]).clip(1)
    in_column = np.bincount(column, minlength=matrix.shape[1]).clip(1)
    exponent = np.zeros(len(in_column))
    for _ in range(GEOMETRIC_ROUNDS):
        row_mean = np.bincount(row, size + exponent[column], len(in_row)) / in_row
        exponent = np.bincount(column, row_mean[row] - size, len(in_column)) / in_column
    return np.exp2(4 * np.round(exponent / 4))  # powers of 16, so that most stay 1


def _common_units(
    program: Program, rows: Rows, free: csr_array, units: Floats, largest: float
) -> Floats:
    """A further factor for each group of linked variables whose limits are all tiny or all huge.

    ``free`` has the coefficients of the variables to be scaled. Their limits are their bounds, the
    bounds of their rows, and the other terms of those rows.
    """
    matrix, row = rows.matrix, entry_rows(free)
    is_free = free.data != 0
    terms = matrix.data * units[matrix.indices]
    member = np.full(len(rows.lower), -1)  # one free variable of each row
    member[row[is_free]] = matrix.indices[is_free]
    group = _connected_components(member[row[is_free]], matrix.indices[is_free], len(units))
    coefficient = extremes(row[is_free], terms[is_free], len(member))[1]

    columns = np.arange(len(units))
    owners, limits = zip(
        (columns, program.lower / units),
        (columns, program.upper / units),
        (member, rows.lower / coefficient),
        (member, rows.upper / coefficient),
        (member[row[~is_free]], terms[~is_free] / coefficient[row[~is_free]]),
        strict=True,
    )
    owner, limit = np.concatenate(owners), np.concatenate(limits)
    counts = (owner >= 0) & np.isfinite(limit)
    least, most = extremes(group[owner[counts]], limit[counts], len(units))
    # Too large a unit would hide a small limit within the tolerances, so the least one decides.
    factor = np.where(least > largest, midway(least, least), 1.0)
    return np.where(most < 1 / COMFORTABLE, midway(least, most), factor)[group]


def _connected_components(first: Ints, second: Ints, count: int) -> Ints:
    """The connected component of each variable, given pairs that are linked."""
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), (count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def _is_well_scaled(rows: Rows, largest: float) -> bool:
    """Whether the rows' bounds, and each variable's largest coefficient, are all near 1."""
    bounds = np.concatenate([rows.lower, rows.upper])
    bounds = bounds[np.isfinite(bounds) & (bounds != 0)]
    if not len(bounds) or not _is_within(bounds, largest).all():
        return False
    coefficients = np.zeros(rows.matrix.shape[1])
    np.maximum.at(coefficients, rows.matrix.indices, abs(rows.matrix.data))
    return bool(_is_within(coefficients[coefficients > 0], COMFORTABLE).all())


def _is_within(values: Floats, largest: float) -> Mask:
    sizes = abs(values)
    return (sizes >= 1 / COMFORTABLE) & (sizes <= largest)


def typical(values: Floats) -> float:
    """The size `midway` between the smallest and the largest value that is not zero."""
    sizes = abs(values[values != 0])
    return float(midway(sizes.min(), sizes.max())) if len(sizes) else 1.0


def midway(smallest: Floats, largest: Floats) -> Floats:
    """A power of two midway between two sizes on a logarithmic scale, within 2^20 of the larger."""
    top = np.log2(largest)
    return np.exp2(np.round(np.maximum((np.log2(smallest) + top) / 2, top - 20)))

"""A linear program in free MPS format, with every digit, as glpsol, cbc and HiGHS all read it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from monoopt.solvers.program import Program, Rows


def mps_lines(
    program: Program,
    column_names: Sequence[str] | None = None,
    row_names: Sequence[str] | None = None,
) -> Iterator[str]:
    """The lines of the file, each with its line end. Names must be distinct and have no spaces.

    Readers disagree on the sign of an offset, so it is the cost of a last column, fixed at 1.
    """
    columns = column_names or [f"x{j}" for j in range(len(program.cost))]
    rows = row_names or [f"r{i}" for i in range(len(program.rows.lower))]
    kinds, sides, ranges = _row_bounds(program.rows)

    yield "NAME monoopt FREE\nROWS\n N objective\n"
    yield from (f" {kind} {row}\n" for kind, row in zip(kinds, rows, strict=True))
    yield "COLUMNS\n"
    yield from _coefficients(program, columns, rows)
    yield f" constant objective {float(program.offset)!r}\nRHS\n"
    yield from (f" rhs {row} {side!r}\n" for row, side in zip(rows, sides, strict=True) if side)
    yield "RANGES\n"
    yield from (f" range {row} {size!r}\n" for row, size in zip(rows, ranges, strict=True) if size)
    yield "BOUNDS\n"
    bounds = zip(columns, program.lower.tolist(), program.upper.tolist(), strict=True)
    for column, lower, upper in bounds:
        yield f" LO bound {column} {lower!r}\n" if lower > -np.inf else f" MI bound {column}\n"
        yield f" UP bound {column} {upper!r}\n" if upper < np.inf else f" PL bound {column}\n"
    yield " FX bound constant 1\nENDATA\n"


def _row_bounds(rows: Rows) -> tuple[list[str], list[float], list[float]]:
    """Each row's kind, right-hand side and range. The bound nearer to zero keeps its digits."""
    _, lower, upper = rows
    from_below = abs(lower) <= abs(upper)
    kinds = np.where(lower == upper, "E", np.where(from_below, "G", "L"))
    sides = np.nan_to_num(np.where(from_below, lower, upper), neginf=0)
    ranges = np.nan_to_num(upper - lower, posinf=0)
    return kinds.tolist(), sides.tolist(), ranges.tolist()


def _coefficients(program: Program, columns: Sequence[str], rows: Sequence[str]) -> Iterator[str]:
    matrix = program.rows.matrix.tocsc()
    # Readers drop a row without bounds, so it is written as the empty row 0 >= 0.
    bounded = np.isfinite(program.rows.lower) | np.isfinite(program.rows.upper)
    values = np.where(bounded[matrix.indices], matrix.data, 0).tolist()
    entries = [
        f" {rows[row]} {value!r}\n" if value else ""
        for row, value in zip(matrix.indices.tolist(), values, strict=True)
    ]
    costs, integer = program.cost.tolist(), program.integer.tolist()
    for j, (start, end) in enumerate(pairwise(matrix.indptr.tolist())):
        if integer[j]:
            yield " marker 'MARKER' 'INTORG'\n"
        yield f" {columns[j]} objective {costs[j]!r}\n"
        yield from (f" {columns[j]}{entry}" for entry in entries[start:end] if entry)
        if integer[j]:
            yield " marker 'MARKER' 'INTEND'\n"

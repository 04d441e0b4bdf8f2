"""A program in CPLEX's LP format, as far as glpsol, cbc and HiGHS agree on it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import diags_array, triu

from monoopt.solvers.program import Program

TERMS_PER_LINE = 4  # readers limit the length of a line


def lp_lines(
    program: Program, columns: Sequence[str], rows: Sequence[str], sign: int
) -> Iterator[str]:
    """The lines of the file, each with its end. A ``sign`` of -1 states the program as a maximum.

    glpsol takes no number on its own in the objective, so the offset is the cost of the variable
    ``constant``, which is fixed at 1. The program's convex terms, if any, must be squares.
    """
    yield "minimize\n" if sign > 0 else "maximize\n"
    yield f" objective: {_objective(program, columns, sign)}\n"
    yield "\nsubject to\n"
    yield from _constraints(program, columns, rows)
    yield " constant: +1 constant = 1\n"
    yield "\nbounds\n"
    bounds = zip(columns, program.lower.tolist(), program.upper.tolist(), strict=True)
    for column, lower, upper in bounds:
        yield f" {_number(lower)} <= {column} <= {'+inf' if upper == np.inf else _number(upper)}\n"
    if program.integer.any():
        yield "\ngeneral\n"
        yield from (f" {columns[j]}\n" for j in np.flatnonzero(program.integer).tolist())
    yield "\nend\n"


def _objective(program: Program, columns: Sequence[str], sign: int) -> str:
    cost, offset, squares = program.cost, program.offset, ""
    if program.convex is not None:
        matrix, constant, weight, _ = program.convex
        cost = cost + 2 * (weight * constant) @ matrix
        offset += float(weight @ constant**2)
        hessian = triu(2 * sign * matrix.T @ diags_array(weight) @ matrix, format="coo")
        entries = zip(hessian.row, hessian.col, hessian.data.tolist(), strict=True)
        squares = _sum(
            (value, f"{columns[i]} ^ 2") if i == j else (2 * value, f"{columns[i]} * {columns[j]}")
            for i, j, value in entries
        )
    # Every variable is listed, since cbc complains of one that it first meets among the bounds.
    linear = _sum([*zip((sign * cost).tolist(), columns, strict=True), (sign * offset, "constant")])
    return f"{linear}\n   + [ {squares} ] / 2" if squares else linear


def _constraints(program: Program, columns: Sequence[str], rows: Sequence[str]) -> Iterator[str]:
    matrix, lowers, uppers = program.rows
    values, names = matrix.data.tolist(), [columns[j] for j in matrix.indices.tolist()]
    extents = pairwise(matrix.indptr.tolist())
    for row, (start, end), lower, upper in zip(
        rows, extents, lowers.tolist(), uppers.tolist(), strict=True
    ):
        body = _sum(zip(values[start:end], names[start:end], strict=True)) or "+0 constant"
        if lower == upper:
            yield f" {row}: {body} = {_number(upper)}\n"
            continue
        # The readers have no common way to give a row two bounds, so such a row is written twice.
        twice = lower > -np.inf and upper < np.inf
        if lower > -np.inf:
            yield f" {row}{'.lower' * twice}: {body} >= {_number(lower)}\n"
        if upper < np.inf:
            yield f" {row}{'.upper' * twice}: {body} <= {_number(upper)}\n"


def _sum(terms: Iterable[tuple[float, str]]) -> str:
    written = [f"{'+' * (value >= 0)}{_number(value)} {name}" for value, name in terms]
    starts = range(0, len(written), TERMS_PER_LINE)
    return "\n   ".join(" ".join(written[start : start + TERMS_PER_LINE]) for start in starts)


def _number(value: float) -> str:
    """The shortest text that gives back every digit."""
    return repr(float(value) + 0.0).removesuffix(".0")

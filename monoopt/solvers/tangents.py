"""A separable convex objective on a solver that takes only linear programs.

Each curve is replaced by the highest of some of its tangents, which lies below it. The linear
optimum is thus a lower bound, and the true objective there an upper bound; tangents are added
until the two meet.
"""

from contextlib import suppress

import numpy as np
from scipy.sparse import block_array, csr_array

from monoopt._utils.arrays import Floats, Mask
from monoopt.errors import InfeasibleError, SolverError, UnboundedError
from monoopt.solvers.program import ConvexTerms, Outcome, Program, Request, Rows, Tangents, spread
from monoopt.solvers.registry import solve_directly

GAP = 1e-6
MAX_ROUNDS = 60
SMALLEST_OBJECTIVE = 1e-5  # per unit of weight: an optimum of 0 has no relative gap
CLOSEST = 1e-9  # the least distance between two tangents of a curve

_ON_SQUARES = -1, -0.25, -0.05, 0, 0.05, 0.25, 1
_ON_LOGS = 1e-4, 0.01, 0.05, 0.15, 0.3, 0.5, 0.75, 1


def minimise(program: Program, request: Request) -> Outcome:
    """Solve a program that has curves to a relative gap of `GAP`."""
    with suppress(UnboundedError):  # the optimum may lie beyond the outermost tangents
        return _minimise_within(1e4, program, request)
    return _minimise_within(1e9, program, request)


def _minimise_within(reach: float, program: Program, request: Request) -> Outcome:
    curves = program.convex
    assert curves is not None
    terms, columns = np.arange(len(curves.weight)), len(program.cost)
    starts = np.where(curves.is_log[:, None], [*_ON_LOGS, reach], [-reach, *_ON_SQUARES, reach])
    tangents = Tangents(terms.repeat(starts.shape[1]), starts.ravel())
    centre = curves.is_log.astype(float)
    for _ in range(MAX_ROUNDS):
        outcome = solve_directly(_envelope(program, curves, tangents, centre), request)
        x = outcome.x[:columns].clip(program.lower, program.upper)
        centre = curves.arguments(x)
        shortfall = curves.height(terms, centre) - _highest(curves, tangents, centre)
        objective = program.objective(x)
        allowed = GAP * max(abs(objective), SMALLEST_OBJECTIVE * np.median(curves.weight))
        if np.isfinite(objective) and shortfall.sum() <= allowed:
            duals = None if outcome.duals is None else outcome.duals[: len(program.rows.lower)]
            return Outcome(x, duals, max(GAP * shortfall.sum() / allowed, 0.0), tangents)
        worth_cutting = shortfall > (allowed if np.isfinite(allowed) else GAP) / (4 * len(terms))
        before, tangents = tangents, _refine(curves, tangents, centre, worth_cutting)
        if len(tangents.at) == len(before.at):
            break
    if not np.isfinite(objective) and spread(curves.weight) > 1 / GAP:
        raise request.failure("with weights this far apart, it cannot tell a probability from 0")
    if not np.isfinite(objective):
        raise InfeasibleError("The model is infeasible: it forces a logarithm of zero.")
    raise SolverError(
        f"Tangent cuts stalled at a relative gap of {GAP * shortfall.sum() / allowed:.1e}."
    )


def _highest(curves: ConvexTerms, tangents: Tangents, arguments: Floats) -> Floats:
    """The height of each curve's highest tangent at its argument."""
    term, at = tangents
    heights = curves.height(term, at) + curves.slope(term, at) * (arguments[term] - at)
    return np.maximum.reduceat(heights, term.searchsorted(np.arange(len(arguments))))


def _envelope(program: Program, curves: ConvexTerms, tangents: Tangents, centre: Floats) -> Program:
    """The linear program, with a bounded column for the stretch on which each tangent is highest.

    That is far quicker than a row per tangent, and no two rows are nearly parallel.
    """
    term, at = tangents
    same, is_log = term[1:] == term[:-1], curves.is_log[term]
    meet = (at[:-1] + at[1:]) / 2
    on_log = same & is_log[1:]
    left, right = at[:-1][on_log], at[1:][on_log]
    meet[on_log] = left * right * np.log1p((right - left) / left) / (right - left)
    start, end = np.where(is_log, 0, -np.inf), np.full(len(at), np.inf)
    start[1:][same] = end[:-1][same] = meet[same]
    centre = np.where(curves.is_log, centre.clip(0), centre)
    origin = centre[term].clip(start, end)
    stretches = csr_array((-np.ones(len(at)), (term, np.arange(len(at)))))
    matrix = block_array([[program.rows.matrix, None], [curves.matrix, stretches]], format="csr")
    return Program(
        cost=np.append(program.cost, curves.slope(term, at)),
        offset=program.offset + _highest(curves, tangents, centre).sum(),
        convex=None,
        rows=Rows(
            matrix, *(np.append(side, centre - curves.constant) for side in program.rows[1:])
        ),
        lower=np.append(program.lower, start - origin),
        upper=np.append(program.upper, end - origin),
        integer=np.append(program.integer, np.zeros(len(at), dtype=bool)),
    )


def _refine(curves: ConvexTerms, tangents: Tangents, arguments: Floats, wanted: Mask) -> Tangents:
    """Add a tangent at each wanted argument, and one halfway to its neighbour on either side."""
    term, at = tangents
    first = term.searchsorted(np.arange(len(arguments)))
    last = np.append(first[1:], len(term)) - 1
    arguments = np.where(curves.is_log, np.maximum(arguments, at[first] / 16), arguments)
    above = first + np.add.reduceat(at < arguments[term], first, dtype=np.int64)
    neighbours = at[np.array([above - 1, above]).clip(first, last)]
    new = np.vstack([arguments, (arguments + neighbours) / 2])[:, wanted]
    term, at = np.append(term, np.tile(wanted.nonzero()[0], 3)), np.append(at, new)
    order = np.lexsort([at, term])
    term, at = term[order], at[order]
    distinct = np.append(True, (np.diff(term) > 0) | (np.diff(at) > CLOSEST))
    return Tangents(term[distinct], at[distinct])

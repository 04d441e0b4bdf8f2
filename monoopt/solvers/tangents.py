"""A separable convex objective on a solver that takes only linear programs.

This is outer approximation, or Kelley's cutting planes. Each convex term is replaced by the
highest of some of its tangents, which lies below it. The linear optimum is thus a lower bound, and
the true objective there an upper bound; tangents are added until the two meet.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

from monoopt._utils.arrays import Floats, Mask
from monoopt.errors import InfeasibleError, TimeLimitError, UnboundedError
from monoopt.solvers.backends import Backend
from monoopt.solvers.checking import APPROXIMATE, LARGEST_GAP
from monoopt.solvers.integer import solve_integer
from monoopt.solvers.linear import solve_linear
from monoopt.solvers.program import ConvexTerms, Outcome, Program, Rows, Tangents, spread
from monoopt.solvers.request import Request

MOST_ROUNDS = 60
SMALLEST_OBJECTIVE = 1e-5  # per unit of weight: an optimum of 0 has no relative gap
OWN_GAP = 1e-5  # per unit of weight: how far any one term may lie above its tangents
LIGHTEST = 1e-9  # of the heaviest weight: a lighter term is held to this one's measure
CLOSEST = 1e-9  # the least distance between two tangents of a term

_ON_SQUARES = -1, -0.25, -0.05, 0, 0.05, 0.25, 1
_ON_LOGS = 1e-4, 0.01, 0.05, 0.15, 0.3, 0.5, 0.75, 1


def minimise(program: Program, request: Request, backend: Backend) -> Outcome:
    """The best answer that tangents give: within the gap, unless they stall or time runs out."""
    for outermost in (1e4, 1e9):
        with suppress(UnboundedError):  # the optimum may lie beyond the outermost tangents
            return _minimise_within(outermost, program, request, backend)
    return _minimise_within(1e14, program, request, backend)


def _minimise_within(
    outermost: float, program: Program, request: Request, backend: Backend
) -> Outcome:
    terms = program.convex
    assert terms is not None
    each = np.arange(len(terms.weight))
    starts = np.where(
        terms.is_log[:, None], [*_ON_LOGS, outermost], [-outermost, *_ON_SQUARES, outermost]
    )
    tangents = Tangents(each.repeat(starts.shape[1]), starts.ravel())
    arguments = terms.is_log.astype(float)
    negligible = SMALLEST_OBJECTIVE * float(np.median(terms.weight))
    best = Outcome(program.lower, np.inf, -np.inf)
    allowed = np.inf
    # The gap says little of a light term, so each must also be close by its own measure.
    heavy_enough = np.maximum(terms.weight, LIGHTEST * terms.weight.max())
    own_allowance = max(OWN_GAP, request.gap) * heavy_enough

    for _ in range(MOST_ROUNDS):
        envelope = _envelope(program, terms, tangents, arguments)
        try:
            enough = min(allowed / 4, own_allowance.min()) if allowed < np.inf else allowed
            linear = _solve_envelope(envelope, request, backend, enough)
        except TimeLimitError:
            if np.isinf(best.objective):
                raise
            return best._replace(timed_out=True)
        x = linear.x[: len(program.cost)]
        arguments, objective = terms.arguments(x), program.objective(x)
        if objective <= best.objective + 1e-12 * abs(objective):  # later is better in a tie
            best = best._replace(x=x, objective=objective, negligible=negligible)
        duals = None if linear.duals is None else linear.duals[: len(program.rows.lower)]
        best = best._replace(bound=max(best.bound, linear.bound), duals=duals, tangents=tangents)
        request.log(f"{len(tangents.at):,} tangents leave a gap of {best.gap:.1e}")

        allowed_before, allowed = allowed, _allowed_excess(terms, best, request.gap)
        shortfall = terms.height(each, arguments) - _highest(terms, tangents, arguments)
        is_coarse = shortfall > own_allowance * np.where(terms.is_log, 1, 1 + arguments**2)
        if best.objective - best.bound <= allowed and not is_coarse.any():
            return best
        worth_cutting = is_coarse | (shortfall > allowed / (4 * len(each)))
        count, tangents = len(tangents.at), _add_tangents(terms, tangents, arguments, worth_cutting)
        if len(tangents.at) == count and allowed > allowed_before / 2:
            break

    if np.isfinite(best.objective):
        return best
    if spread(terms.weight) > 1 / LARGEST_GAP:
        raise request.failure("with weights this far apart, it cannot tell a probability from 0")
    raise InfeasibleError("The model is infeasible: it forces a logarithm of zero.")


def _solve_envelope(
    envelope: Program, request: Request, backend: Backend, enough: float
) -> Outcome:
    if envelope.integer.any():
        relaxation = _solve_envelope(envelope.relaxed(), request, backend, enough)
        request = replace(request, gap=request.gap / 2)
        return solve_integer(envelope, request, backend, relaxation.bound)
    tolerance = APPROXIMATE._replace(gap=backend.tolerance.gap)
    return solve_linear(envelope, request, backend.fresh(), tolerance, enough)


def _allowed_excess(terms: ConvexTerms, best: Outcome, gap: float) -> float:
    """How far the objective may lie above the bound when the rounds end.

    A large constant would make any answer look close, so the terms' own size counts if it is less.
    """
    if np.isinf(best.objective):
        return LARGEST_GAP
    own_size = float(terms.weight @ np.where(terms.is_log, 1, terms.arguments(best.x) ** 2))
    size = max(min(abs(best.objective), own_size), best.negligible)
    return float(max(LARGEST_GAP * size, gap * abs(best.objective), 1e-12 * abs(best.objective)))


def _highest(terms: ConvexTerms, tangents: Tangents, arguments: Floats) -> Floats:
    """The height of each term's highest tangent at its argument."""
    term, at = tangents
    heights = terms.height(term, at) + terms.slope(term, at) * (arguments[term] - at)
    return np.maximum.reduceat(heights, term.searchsorted(np.arange(len(arguments))))


def _envelope(program: Program, terms: ConvexTerms, tangents: Tangents, centre: Floats) -> Program:
    """The linear program, with a bounded column for the segment on which each tangent is highest.

    A term's argument is its ``centre`` plus the distance that it travels along each segment. That
    is far quicker than a row per tangent, and no two rows are nearly parallel.
    """
    term, at = tangents
    start, end = _segments(terms, tangents)
    centre = np.where(terms.is_log, centre.clip(0), centre)
    origin = centre[term].clip(start, end)
    starts = term.searchsorted(np.arange(len(centre) + 1))
    distances = csr_array((-np.ones(len(at)), np.arange(len(at)), starts), (len(centre), len(at)))
    at_centre = centre - terms.constant
    links = Rows(hstack([terms.matrix, distances], format="csr"), at_centre, at_centre)
    return Program(
        cost=np.append(program.cost, terms.slope(term, at)),
        offset=program.offset + _highest(terms, tangents, centre).sum(),
        convex=None,
        rows=Rows.stack([program.rows, links]),
        lower=np.append(program.lower, start - origin),
        upper=np.append(program.upper, end - origin),
        integer=np.append(program.integer, np.zeros(len(at), dtype=bool)),
    )


def _segments(terms: ConvexTerms, tangents: Tangents) -> tuple[Floats, Floats]:
    """Where each tangent starts and ends to be the highest of its term."""
    term, at = tangents
    is_log = terms.is_log[term]
    neighbours = term[1:] == term[:-1]
    # Two tangents of a square meet halfway, and two of a logarithm at this mean.
    meeting = (at[:-1] + at[1:]) / 2
    on_log = neighbours & is_log[1:]
    left, right = at[:-1][on_log], at[1:][on_log]
    meeting[on_log] = left * right * np.log1p((right - left) / left) / (right - left)
    start, end = np.where(is_log, 0, -np.inf), np.full(len(at), np.inf)
    start[1:][neighbours] = end[:-1][neighbours] = meeting[neighbours]
    return start, end


def _add_tangents(
    terms: ConvexTerms, tangents: Tangents, arguments: Floats, wanted: Mask
) -> Tangents:
    """Add a tangent at each wanted argument, and one halfway to its neighbour on either side."""
    term, at = tangents
    first = term.searchsorted(np.arange(len(arguments)))
    last = np.append(first[1:], len(term)) - 1
    arguments = np.where(terms.is_log, np.maximum(arguments, at[first] / 16), arguments)
    next_up = first + np.add.reduceat(at < arguments[term], first, dtype=np.int64)
    below, above = at[(next_up - 1).clip(first, last)], at[next_up.clip(first, last)]
    new = np.vstack([arguments, (arguments + below) / 2, (arguments + above) / 2])

    term = np.append(term, np.tile(np.flatnonzero(wanted), 3))
    at = np.append(at, new[:, wanted])
    order = np.lexsort([at, term])
    term, at = term[order], at[order]
    distinct = np.append(True, (np.diff(term) > 0) | (np.diff(at) > CLOSEST))
    return Tangents(term[distinct], at[distinct])

"""Solving a linear program with integer variables, and making sure that they are whole.

A solver takes 1e-5 or so for zero, which a large coefficient turns into a real amount. So its
answer is rounded and checked, and if it fails, the search goes on here, by branch and bound on
the variables at fault. The same search serves a solver that knows no integers.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.errors import InfeasibleError, SolverError, TimeLimitError
from monoopt.solvers import checking
from monoopt.solvers.backends import Backend
from monoopt.solvers.checking import broken_rows
from monoopt.solvers.linear import solve_linear
from monoopt.solvers.program import Outcome, Program, Rows, row_extremes, with_entries
from monoopt.solvers.request import Request, infeasible
from monoopt.solvers.scaling import Scaled

MOST_NODES = 500
WHOLE = 1e-6  # a value this near to a whole number is not fractional
ROUND_UP_FROM = 0.618  # not 0.5, around which an interior-point method scatters values that tie


def rounded(program: Program, x: Floats) -> Floats:
    """Whole values for the integer variables. Values that were in order stay so."""
    return np.where(program.integer, np.floor(x + (1 - ROUND_UP_FROM)), x)


def whole_answer(program: Program, x: Floats, backend: Backend) -> Outcome | None:
    """The rounded values as an answer that proves nothing, if they are feasible."""
    x = rounded(program, x).clip(program.lower, program.upper)
    units = Scaled(program).units if not program.integer.all() else np.ones(len(x))
    tolerance = backend.tolerance if program.convex is None else checking.APPROXIMATE
    if not np.isfinite(x).all() or broken_rows(program, x, units, tolerance).any():
        return None
    return Outcome(x, program.objective(x), -np.inf)


def with_bound(program: Program, answer: Outcome, bound: float) -> Outcome:
    """An answer with a bound, raised to the next value that the objective can take."""
    excess = max(answer.objective - bound, 0.0)
    if not excess:
        return answer._replace(bound=answer.objective)
    if step := program.objective_step():
        excess = step * np.floor(excess / step + 1e-3)
    elif excess <= _rounding(program, answer):
        excess = 0.0
    return answer._replace(bound=float(answer.objective - excess))


def solve_integer(
    program: Program, request: Request, backend: Backend, bound: float = -np.inf
) -> Outcome:
    """The checked optimum, given a ``bound`` that is known. The relaxation must be bounded."""
    incumbent = None
    open_nodes = [(bound, program)]  # each with its bound
    closed_bound, timed_out = np.inf, False
    for _ in range(MOST_NODES):
        if not open_nodes or timed_out:
            break
        bound, node = open_nodes.pop()
        if incumbent is not None and with_bound(program, incumbent, bound).gap <= request.gap:
            closed_bound = min(closed_bound, bound)
            continue
        try:
            claim = _run(node, request, backend)
        except InfeasibleError:
            continue
        except TimeLimitError:
            closed_bound, timed_out = min(closed_bound, bound), True
            break
        bound, timed_out = max(bound, claim.bound), claim.timed_out
        answer = _repaired(program, claim.x, request, backend)
        if answer is not None and (incumbent is None or answer.objective < incumbent.objective):
            incumbent = answer
        if timed_out or (answer is not None and _matches_claim(program, answer, claim, backend)):
            closed_bound = min(closed_bound, bound)
        else:
            request.log("the rounded answer is infeasible or worse; branching")
            open_nodes += [(bound, branch) for branch in _branches(node, claim.x, request)]

    if open_nodes and not timed_out:
        raise request.failure(f"it cannot keep the variables whole, even in {MOST_NODES} runs")
    if incumbent is None:
        raise request.out_of_time() if timed_out else infeasible()
    bound = min([closed_bound, *(bound for bound, _ in open_nodes)])
    return with_bound(program, incumbent, bound)._replace(timed_out=timed_out)


def _run(node: Program, request: Request, backend: Backend) -> Outcome:
    """What the solver claims of one node."""
    node = _without_fixed_terms(node)
    if not backend.takes_integers or (node.lower == node.upper)[node.integer].all():
        return solve_linear(node.relaxed(), request, backend.fresh())
    scaled = Scaled(node)
    request.log(scaled)
    try:
        return scaled.restore(backend.fresh().run(scaled.program, request))
    except TimeLimitError:
        raise
    except (InfeasibleError, SolverError):
        request.log("no optimum was found; trying again with care")
    try:
        return scaled.restore(backend.fresh().run(scaled.program, request.with_care()))
    except InfeasibleError:
        smallest, largest = row_extremes(scaled.program.rows.matrix)
        if (largest <= checking.WIDEST_INTEGER_ROW * smallest).all():
            raise
    # With rows this uneven, only the relaxation's verdict can be trusted.
    return solve_linear(node.relaxed(), request, backend.fresh())


def _repaired(program: Program, x: Floats, request: Request, backend: Backend) -> Outcome | None:
    """The rounded answer, with the continuous variables solved again if they no longer fit."""
    if not np.isfinite(x).all():
        raise request.failure("it left variables without a value")
    if (answer := whole_answer(program, x, backend)) is not None or program.integer.all():
        return answer
    whole = rounded(program, x)
    fixed = program._replace(
        lower=np.where(program.integer, whole, program.lower),
        upper=np.where(program.integer, whole, program.upper),
    )
    try:  # an answer that was found just in time is worth the moment that this takes
        answer = _run(fixed, replace(request, time_limit=None), backend)
    except InfeasibleError:
        return None
    return Outcome(answer.x, program.objective(answer.x), -np.inf)


def _matches_claim(program: Program, answer: Outcome, claim: Outcome, backend: Backend) -> bool:
    """Whether the checked answer is as good as the solver said that it was."""
    loss = answer.objective - claim.objective
    if step := program.objective_step():
        return loss < step / 2
    size = max(abs(answer.objective), claim.negligible)
    return loss <= _rounding(program, answer) + backend.tolerance.gap * size


def _rounding(program: Program, answer: Outcome) -> float:
    """What a solver's figure for the objective may be off by."""
    terms = abs(program.cost) @ abs(answer.x) + abs(program.offset)
    return float(checking.ACCURACY * abs(answer.objective) + checking.ROUNDING * terms)


def _branches(node: Program, x: Floats, request: Request) -> Iterator[Program]:
    """The node, split on the variable that is most to blame. The likeliest part comes last."""
    whole = np.where(node.integer, np.rint(x), x)
    blame = abs(x - whole)
    if blame.max() > WHOLE:
        column = int(blame.argmax())
        below, above = (-np.inf, np.floor(x[column])), (np.ceil(x[column]), np.inf)
        ranges = [below, above] if whole[column] > x[column] else [above, below]
    else:
        column = _branching_variable(node, whole, blame, request)
        value = whole[column]
        ranges = [(-np.inf, value - 1), (value + 1, np.inf), (value, value)]
    for least, most in ranges:
        lower, upper = node.lower.copy(), node.upper.copy()
        lower[column], upper[column] = max(lower[column], least), min(upper[column], most)
        if lower[column] <= upper[column]:
            yield node._replace(lower=lower, upper=upper)


def _branching_variable(node: Program, whole: Floats, off_by: Floats, request: Request) -> int:
    """The open integer variable whose small error does the most harm, in a row or else in cost."""
    is_open = node.integer & (node.lower < node.upper)
    if not is_open.any():
        raise request.failure("its answers break the constraints")
    matrix, lower, upper = node.rows
    level = matrix @ whole
    miss = abs(level - level.clip(lower, upper)) / row_extremes(matrix)[0]
    harm = (miss @ abs(matrix)) * is_open
    if not harm.any():
        harm = abs(node.cost)
    return int(np.where(is_open, harm * (off_by + checking.ROUNDING), -1).argmax())


def _without_fixed_terms(program: Program) -> Program:
    """Move the terms of fixed variables into the rows' bounds, where they upset no scaling."""
    fixed = program.lower == program.upper
    if not fixed.any():
        return program
    matrix, lower, upper = program.rows
    values = np.where(fixed, program.lower, 0)
    constant = matrix @ values
    rounding = checking.ROUNDING * (abs(matrix) @ abs(values))
    lower, upper = (
        np.where(abs(b - constant) <= rounding, 0, b - constant) for b in (lower, upper)
    )
    matrix = with_entries(matrix, np.where(fixed[matrix.indices], 0, matrix.data))
    matrix.eliminate_zeros()
    return program._replace(rows=Rows(matrix, lower, upper))

"""The steps that take a program to a checked answer, on any back end."""

import numpy as np

from monoopt.errors import TimeLimitError, UnboundedError
from monoopt.solvers.backends import Backend, backend_for, choose_solver
from monoopt.solvers.checking import LARGEST_GAP, VERTEX, broken_rows, check_resolution
from monoopt.solvers.convex import solve_convex
from monoopt.solvers.integer import WHOLE, solve_integer, whole_answer, with_bound
from monoopt.solvers.linear import solve_linear
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.request import Request, infeasible


def solve_program(program: Program, request: Request, backend: Backend | None = None) -> Outcome:
    """The optimum of a program, or its best answer at the time limit.

    The relaxation comes first, and the integer program only if that will not do. A ``backend``
    that is passed again restarts from its last basis.
    """
    program = program.with_integers(program.integer)
    if (outcome := _without_solver(program)) is not None:
        return outcome
    backend = backend or backend_for(request.solver)
    try:
        outcome = _solve_relaxation(program.relaxed(), request, backend)
    except UnboundedError:
        if program.integer.any():  # it may yet have no whole answer at all
            solve_program(program.without_objective(), request, backend.fresh())
        raise
    if program.integer.any():
        outcome = _make_whole(program, outcome, request, backend)
    check_resolution(program, outcome)
    request.log(f"the answer passes the check, with a gap of {outcome.gap:.3g}")
    return outcome


def optimum_with_tangents(program: Program) -> Outcome:
    """The optimum of a program with convex terms, and the tangents that prove it."""
    request = Request(choose_solver("auto"))
    return solve_convex(program, request, backend_for(request.solver), by_tangents=True)


def _without_solver(program: Program) -> Outcome | None:
    """Settle what solvers disagree on: crossed bounds, and a program with nothing to choose."""
    rows = program.rows
    for lower, upper in ((program.lower, program.upper), (rows.lower, rows.upper)):
        if ((lower > upper) | (lower == np.inf) | (upper == -np.inf)).any():
            raise infeasible()
    if (program.lower < program.upper).any():
        return None
    x = program.lower.copy()
    objective = program.objective(x)
    if np.isinf(objective) or broken_rows(program, x, np.ones(len(x)), VERTEX).any():
        raise infeasible()
    return Outcome(x, objective, objective, np.zeros(len(rows.lower)))


def _solve_relaxation(program: Program, request: Request, backend: Backend) -> Outcome:
    if program.convex is None:
        return solve_linear(program, request, backend)
    return solve_convex(program, request, backend)


def _make_whole(
    program: Program, relaxation: Outcome, request: Request, backend: Backend
) -> Outcome:
    """Round the optimum of the relaxation, and search if that leaves too wide a gap."""
    incumbent = whole_answer(program, relaxation.x, backend)
    if incumbent is not None:
        incumbent = relaxation._replace(x=incumbent.x, objective=incumbent.objective)
        incumbent = with_bound(program, incumbent, relaxation.bound)
        accuracy = 0.0 if program.objective_step() else backend.tolerance.gap
        if incumbent.gap <= (accuracy if program.convex is None else LARGEST_GAP):
            loss = incumbent.objective - relaxation.objective
            return incumbent._replace(
                integer=loss > WHOLE * max(abs(incumbent.objective), incumbent.negligible)
            )
        if incumbent.gap <= request.gap:
            return incumbent._replace(integer=True)

    request.log("the relaxation is fractional; solving the integer program")
    try:
        if program.convex is None:
            outcome = solve_integer(program, request, backend, relaxation.bound)
        else:
            outcome = solve_convex(program, request, backend)
    except TimeLimitError:
        if incumbent is None or np.isinf(incumbent.objective):
            raise
        outcome = incumbent._replace(timed_out=True)
    return outcome._replace(duals=relaxation.duals, integer=True)

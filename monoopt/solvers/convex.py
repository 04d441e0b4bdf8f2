"""Solving a program whose objective has squares or logarithms."""

from contextlib import suppress

import numpy as np

from monoopt.errors import InfeasibleError, SolverError, TimeLimitError
from monoopt.solvers import tangents
from monoopt.solvers.backends import Backend
from monoopt.solvers.checking import APPROXIMATE, LARGEST_GAP, broken_rows, checked
from monoopt.solvers.linear import solve_linear
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.request import Request
from monoopt.solvers.scaling import Scaled

MOST_MAGNIFICATIONS = 3  # each by up to 1e4


def solve_convex(
    program: Program, request: Request, backend: Backend, *, by_tangents: bool = False
) -> Outcome:
    """Solve, and rescale around the answer while its residuals are too small to resolve."""
    scaled = Scaled(program)
    outcome = _solve_in(scaled, request, backend, by_tangents)
    for _ in range(MOST_MAGNIFICATIONS):
        if outcome.timed_out or (closer := scaled.magnified_residuals(outcome.x)) is None:
            break
        scaled = closer
        try:
            outcome = _solve_in(scaled, request, backend, by_tangents)
        except TimeLimitError:
            outcome = outcome._replace(timed_out=True, negligible=0.0)

    if not outcome.timed_out and outcome.gap > max(request.gap, LARGEST_GAP):
        raise request.failure(f"tangent cuts stalled at a gap of {outcome.gap:.1e}")
    objective = program.objective(outcome.x)
    if (
        not np.isfinite(objective)
        or broken_rows(program, outcome.x, scaled.units, APPROXIMATE).any()
    ):
        raise request.failure("its answer breaks the constraints")
    return outcome._replace(objective=objective, bound=min(outcome.bound, objective))


def _solve_in(scaled: Scaled, request: Request, backend: Backend, by_tangents: bool) -> Outcome:
    request.log(scaled)
    if not by_tangents and (outcome := _directly(scaled, request, backend)) is not None:
        return outcome
    return scaled.restore(tangents.minimise(scaled.program, request, backend))


def _directly(scaled: Scaled, request: Request, backend: Backend) -> Outcome | None:
    """The solver's own answer, if it takes such a program and the answer passes the check."""
    if scaled.program.integer.any() or not backend.takes_convex(scaled.program):
        return None
    for attempt in (request, request.with_care()):
        with suppress(InfeasibleError, SolverError):
            outcome = checked(scaled, backend.fresh().run(scaled.program, attempt), APPROXIMATE)
            if outcome is not None and outcome.gap <= LARGEST_GAP:
                return outcome
        request.seconds_left()
    if not backend.takes_tangents:
        solve_linear(scaled.program.without_objective(), request, backend)  # is it infeasible?
        raise request.failure("it found no answer that passes the check; highs may")
    request.log("the solver's own answer is not proved; turning to tangent cuts")
    return None

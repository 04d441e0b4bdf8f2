"""Solving a linear program: scale, run, check, and try again another way if the check fails."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.sparse import eye_array, hstack

from monoopt._utils.arrays import Floats
from monoopt.errors import InfeasibleError, SolverError, TimeLimitError, UnboundedError
from monoopt.solvers.backends import Backend
from monoopt.solvers.checking import LARGEST_GAP, ROUNDING, Tolerance, broken_rows, checked
from monoopt.solvers.program import Outcome, Program, Rows, row_extremes
from monoopt.solvers.refinement import refined
from monoopt.solvers.request import Request, infeasible, unbounded
from monoopt.solvers.scaling import Scaled

REFINEMENTS = 3


def solve_linear(
    program: Program,
    request: Request,
    backend: Backend,
    tolerance: Tolerance | None = None,
    enough: float = 0.0,
) -> Outcome:
    """The checked optimum, or an answer within ``enough`` of its bound.

    The solver's word that there is no optimum counts for nothing: `InfeasibleError` and
    `UnboundedError` are raised only on proof.
    """
    scaled, tolerance = Scaled(program), tolerance or backend.tolerance
    request.log(scaled)
    try:
        answers = _attempts(scaled.program, request, backend, may_lack_optimum=True)
        outcome = _best(answers, scaled, request, tolerance, enough)
    except (TimeLimitError, UnboundedError):
        raise
    except SolverError:  # it may have taken a slight infeasibility for none
        _raise_if_no_optimum(scaled.program, request, backend)
        smallest, largest = row_extremes(program.rows.matrix)
        if (smallest > ROUNDING * largest).all():
            raise
        # Coefficients that are only rounding, such as 1e-16, suggest units that suit nothing.
        size = len(program.cost)
        scaled = Scaled(program, (np.zeros(size), np.ones(size)))
        request.log(scaled)
        answers = _attempts(scaled.program, request, backend.fresh(), may_lack_optimum=False)
        outcome = _best(answers, scaled, request, tolerance, enough)
    # An objective that is tiny at this scale may rest on differences below the tolerances.
    is_tiny = abs(outcome.objective) < outcome.negligible and program.cost.any() and not enough
    if is_tiny and (closer := scaled.magnified_slacks(outcome.x)) is not None:
        request.log(closer)
        with suppress(SolverError):  # at that scale, rounding alone can make it infeasible
            answers = _attempts(closer.program, request, backend.fresh(), may_lack_optimum=False)
            return _best(answers, closer, request, tolerance, enough)
        request.seconds_left()
    return outcome


def _raise_if_no_optimum(program: Program, request: Request, backend: Backend) -> None:
    request.log("no optimum was found; looking for a proof that there is none")
    try:
        is_infeasible = infeasibility_proof(program, request, backend) is not None
        is_unbounded = not is_infeasible and _has_improving_ray(program, request, backend)
    except SolverError:
        request.seconds_left()
        return
    if is_infeasible or is_unbounded:
        raise (infeasible() if is_infeasible else unbounded()) from None


def _best(
    answers: Iterator[Outcome],
    scaled: Scaled,
    request: Request,
    tolerance: Tolerance,
    enough: float,
) -> Outcome:
    """The first answer that passes the check, or else the best, if that is close enough."""
    best = None
    for answer in answers:
        outcome = checked(scaled, answer, tolerance)
        if outcome is None:
            request.log("the answer breaks a constraint")
            continue
        if outcome.gap <= tolerance.gap or outcome.objective - outcome.bound < enough:
            return outcome
        request.log(f"the answer is proved only to a gap of {outcome.gap:.1e}")
        if best is None or outcome.gap < best.gap:
            best = outcome
    if best is None:
        raise request.failure("its answers break the constraints")
    if best.gap > LARGEST_GAP and not enough:  # else it is one round of many, and its bound holds
        raise request.failure(f"its best answer is proved only to a gap of {best.gap:.1e}")
    return best


def _attempts(
    program: Program, request: Request, backend: Backend, *, may_lack_optimum: bool
) -> Iterator[Outcome]:
    """Answers from a plain run, from a careful one, and then from refining the last of them."""
    answer, failures = None, []
    for attempt in (request, request.with_care()):
        try:
            answer = backend.run(program, attempt)
        except TimeLimitError:
            raise
        except (InfeasibleError, UnboundedError):
            if may_lack_optimum and attempt is request:
                _raise_if_no_optimum(program, request, backend)
            failures.append(request.failure("it calls the model infeasible or unbounded, unproved"))
        except SolverError as error:
            failures.append(error)
        else:
            yield answer
    if answer is None:
        raise failures[0]
    with suppress(InfeasibleError, SolverError):
        for _ in range(REFINEMENTS):
            request.log("refining the answer")
            answer = refined(program, answer, request, backend.fresh())
            yield answer
    request.seconds_left()


def infeasibility_proof(program: Program, request: Request, backend: Backend) -> Outcome | None:
    """The least total violation of the rows, if that is proved positive.

    The rows whose duals are not zero contradict each other (Farkas's lemma).
    """
    matrix, lower, upper = program.rows
    identity = eye_array(len(lower), format="csc")
    violations = hstack([identity[:, np.isfinite(lower)], -identity[:, np.isfinite(upper)]])
    zeros = np.zeros(violations.shape[1])
    elastic = Program(
        cost=np.append(np.zeros_like(program.cost), zeros + 1),
        offset=0.0,
        convex=None,
        rows=Rows(hstack([matrix, violations], format="csr"), lower, upper),
        lower=np.append(program.lower, zeros),
        upper=np.append(program.upper, zeros + np.inf),
        integer=np.zeros(len(program.cost) + len(zeros), dtype=bool),
    )
    least = _solve_auxiliary(elastic, request, backend)
    x = least.x[: len(program.cost)]
    broken = broken_rows(program, x, np.ones(len(x)), backend.tolerance)
    return least if least.bound > 0 and broken.any() else None


def _has_improving_ray(program: Program, request: Request, backend: Backend) -> bool:
    """Whether the objective falls in some direction that no bound ever blocks."""

    def blocked(bounds: Floats) -> Floats:
        return np.where(np.isfinite(bounds), 0.0, bounds)

    matrix, lower, upper = program.rows
    directions = program._replace(
        offset=0.0,
        rows=Rows(matrix, blocked(lower), blocked(upper)),
        lower=blocked(program.lower).clip(-1, 1),
        upper=blocked(program.upper).clip(-1, 1),
    )
    ray = _solve_auxiliary(directions, request, backend)
    noise = 100 * backend.tolerance.value * max(float(abs(program.cost) @ abs(ray.x)), 1)
    return bool(ray.objective < -noise)


def _solve_auxiliary(program: Program, request: Request, backend: Backend) -> Outcome:
    """The optimum of a program that is known to have one."""
    scaled, quietly = Scaled(program), replace(request, verbose=False)
    answers = _attempts(scaled.program, quietly, backend.fresh(), may_lack_optimum=False)
    return _best(answers, scaled, quietly, backend.tolerance, enough=0.0)

"""Iterative refinement: solving for the error of an answer, magnified until a solver can see it."""

import numpy as np
from scipy.sparse import eye_array, hstack

from monoopt._utils.arrays import Floats
from monoopt.solvers.backends import Backend
from monoopt.solvers.program import Outcome, Program, Rows
from monoopt.solvers.request import Request

LARGEST_FACTOR = 2.0**40
FAR = 1e9  # magnified costs and bounds are cut off here; the check of the result will tell


def refined(program: Program, answer: Outcome, request: Request, backend: Backend) -> Outcome:
    """A more accurate answer to a linear program.

    Each row's level becomes a variable, and the origin moves to the answer. With the reduced
    costs and the duals as costs, the program is the same, and all that is wrong is small.
    """
    matrix, row_lower, row_upper = program.rows
    x = np.nan_to_num(answer.x).clip(program.lower, program.upper)
    duals = np.zeros(len(row_lower)) if answer.duals is None else np.nan_to_num(answer.duals)
    start, level = program.objective(x), matrix @ x
    allowed_level = level.clip(row_lower, row_upper)
    miss = allowed_level - level
    origin = np.append(x, allowed_level)
    lower = np.append(program.lower, row_lower) - origin
    upper = np.append(program.upper, row_upper) - origin
    cost = np.append(program.cost - duals @ matrix, duals)

    # A cost that pulls a variable to a bound errs by its own size, or by the distance, if less.
    room = np.where(cost > 0, -lower, upper)
    cost_errors = abs(cost[abs(cost) <= room])
    value_errors = np.append(abs(miss), room[abs(cost) > room])
    primal_factor = _magnification(value_errors, 1e-14 * abs(origin).max())
    dual_factor = _magnification(cost_errors, 1e-15 * abs(cost).max())

    with_levels = hstack([matrix, -eye_array(len(level))], format="csr")
    correction = Program(
        cost=(dual_factor * cost).clip(-FAR, FAR),
        offset=0.0,
        convex=None,
        rows=Rows(with_levels, primal_factor * miss, primal_factor * miss),
        lower=(primal_factor * lower).clip(-FAR),
        upper=(primal_factor * upper).clip(None, FAR),
        integer=np.zeros(len(cost), dtype=bool),
    )
    step = backend.run(correction, request)
    x = x + step.x[: len(x)] / primal_factor
    if step.duals is not None:
        return Outcome(x, program.objective(x), -np.inf, duals + step.duals / dual_factor)
    # Without duals there is only the solver's word for what the step gains.
    claimed = start + step.objective / (primal_factor * dual_factor)
    return Outcome(x, claimed, -np.inf if duals.any() else claimed)


def _magnification(errors: Floats, rounding: float) -> float:
    """The power of two that makes the largest error about 1, unless that error is only rounding."""
    largest = errors.max(initial=0)
    if largest <= rounding:
        return 1.0
    return float(np.clip(np.exp2(-np.ceil(np.log2(largest))), 1, LARGEST_FACTOR))

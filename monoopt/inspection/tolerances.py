"""Keeping a file within what solvers can resolve. Unlike `solve`, they read it as it stands."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array

from monoopt._utils.arrays import Floats
from monoopt.errors import InfeasibleError, InputError, LimitError, Parameter, UnboundedError
from monoopt.solvers.backends import choose_solver
from monoopt.solvers.program import ConvexTerms, Program, Rows, row_extremes
from monoopt.solvers.request import Request
from monoopt.solvers.steps import solve_program

RESOLVED = 1e-6  # ten times the solvers' tolerance on costs and on bounds
ROUNDING = 1e-15  # of the largest number: what is left where terms should have cancelled
DROPPED = 1e-9  # HiGHS reads a smaller coefficient as zero
LARGEST = 1e15  # and refuses a larger one
LARGEST_COST = 1e3  # GLPK scales an objective down to this, and its small costs with it


def with_ordinary_rows(program: Program) -> Program:
    """Each row whose coefficients are all tiny or huge, divided by a power of two."""
    matrix, lower, upper = program.rows
    smallest, largest = row_extremes(matrix)
    unit = np.where((largest < 1e-3) | (smallest > 1e6), np.exp2(np.rint(np.log2(largest))), 1)
    if (unit == 1).all():
        return program
    divided = csr_array(diags_array(1 / unit) @ matrix)
    return program._replace(rows=Rows(divided, lower / unit, upper / unit))


def check_sizes(program: Program) -> None:
    """Refuse a program whose optimum rests on numbers that a solver takes for 0 or infinity."""
    matrix, row_lower, row_upper = with_ordinary_rows(program).rows
    weights = np.empty(0) if program.convex is None else program.convex.weight
    costs = _sizes(np.append(program.cost, weights))
    bounds = _sizes(np.concatenate([program.lower, program.upper, row_lower, row_upper]))
    if _sizes(np.append(costs, matrix.data)).max(initial=0) > LARGEST:
        raise misread(f"coefficients beyond {LARGEST:g}")
    reach = np.maximum(abs(program.lower), abs(program.upper))[matrix.indices]
    dropped = (abs(matrix.data) < DROPPED) & (matrix.data != 0)
    if (abs(matrix.data[dropped]) * reach[dropped] > RESOLVED).any():
        raise misread(f"coefficients under {DROPPED:g} in a constraint")

    largest_cost = costs.max(initial=0)
    lost_costs = _total_under(RESOLVED * max(1, largest_cost / LARGEST_COST), costs)
    at_stake = lost_costs + largest_cost * _total_under(RESOLVED, bounds)
    if at_stake > 0 and at_stake > RESOLVED * abs(_optimum(program)):
        raise misread("costs or bounds that are too small, alone or beside the others")


def has_optimum(path: Path, convex: ConvexTerms, wanted: float) -> bool:
    """Whether HiGHS finds, in a file of tangents, the optimum of the terms that they stand for."""
    import highspy

    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    error = abs(highs.getObjectiveValue() - wanted)
    allowed = 2 * RESOLVED * max(abs(wanted), 1e-2 * _typical_loss(convex), 1e-30)
    return highs.getModelStatus() == highspy.HighsModelStatus.kOptimal and error <= allowed


def check_squares(convex: ConvexTerms) -> None:
    """Refuse logarithms, and squares that would lose their digits if they were multiplied out."""
    if convex.is_log.any():
        raise InputError(Parameter("quadratic", True), " keeps squares, but no file holds a log.")
    if 0 < _typical_loss(convex) < DROPPED * float(convex.weight @ convex.constant**2):
        raise misread("targets that are too far from zero")


def _typical_loss(convex: ConvexTerms) -> float:
    """The loss of fitting all targets by one value, with a unit for each logarithm."""
    deviation = convex.constant - np.median(convex.constant)
    return float(convex.weight @ np.where(convex.is_log, 1, deviation**2))


def _sizes(values: Floats) -> Floats:
    return abs(values[np.isfinite(values) & (values != 0)])


def _total_under(limit: float, sizes: Floats) -> float:
    return float(sizes[(sizes < limit) & (sizes > ROUNDING * sizes.max(initial=0))].sum())


def _optimum(program: Program) -> float:
    try:
        return solve_program(program.relaxed(), Request(choose_solver("auto"))).objective
    except (InfeasibleError, UnboundedError):  # a file is a way to look into such a model
        return np.inf


def misread(cause: str) -> LimitError:
    return LimitError(
        f"A solver would not find this model's optimum in a file: it has {cause}. Rescale the "
        "weights, targets or variables to sizes near 1, or use solve, which does that itself."
    )

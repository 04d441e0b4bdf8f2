"""Checking an answer against the unscaled program: is it feasible, and what do its duals prove?"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Mask
from monoopt.errors import Advice, LimitError
from monoopt.solvers.program import ConvexTerms, Outcome, Program, entries_of, entry_rows, extremes
from monoopt.solvers.scaling import Scaled

ROUNDING = 1e-13  # what arithmetic loses of a sum, relative to its terms
ACCURACY = 1e-9  # what a solver may lose of a continuous value, relative to that value
MOST_INHERITED = 1e-10  # in a variable's unit, so that one huge value excuses no real miss
LARGEST_GAP = 1e-6  # past this, a continuous program is not solved
WIDEST_COSTS = 1e12
WIDEST_WEIGHTS = 1e5
WIDEST_INTEGER_ROW = 1e6


class Tolerance(NamedTuple):
    """What passes for zero: in a variable's unit, in a reduced cost, and as a relative gap."""

    value: float
    reduced_cost: float
    gap: float


VERTEX = Tolerance(1e-12, 1e-13, 1e-12)  # a simplex method's answer solves a linear system
APPROXIMATE = Tolerance(1e-7, 1e-8, LARGEST_GAP)  # other methods only approach theirs


def broken_rows(program: Program, x: Floats, units: Floats, tolerance: Tolerance) -> Mask:
    """The rows that x misses by more than the errors of its values can explain."""
    matrix, lower, upper = program.rows
    level = matrix @ x
    miss = abs(level - level.clip(lower, upper))
    broken = np.asarray(miss != 0)
    if not broken.any():
        return broken
    error = abs(x) * np.where(program.integer, ROUNDING, max(ACCURACY, tolerance.value))
    row, column, coefficient = entries_of(matrix, broken)
    broken = ~(miss <= np.bincount(row, abs(coefficient) * error[column], len(miss)))
    if broken.any():
        # Values near zero have errors too, but a large coefficient must not excuse a miss.
        # They may be differences of the largest values, whose last digits they then inherit.
        inherited = min(ROUNDING / 10 * abs(x / units).max(initial=0), MOST_INHERITED)
        least_error = np.where(program.integer, ACCURACY, max(tolerance.value, inherited) * units)
        smallest, largest = extremes(row, coefficient * least_error[column], len(miss), ROUNDING)
        # Nor must a coefficient that is only rounding ask for more digits than there are.
        broken &= ~(miss <= np.maximum(smallest, 100 * ROUNDING * largest))
    return np.asarray(broken)


def checked(scaled: Scaled, answer: Outcome, tolerance: Tolerance) -> Outcome | None:
    """A solver's answer to a scaled continuous program, restored, with the bound that it proves.

    It is None if the answer is not feasible. Without duals, the bound is the solver's own.
    """
    program, outcome = scaled.original, scaled.restore(answer)
    x = outcome.x
    if not np.isfinite(x).all() or broken_rows(program, x, scaled.units, tolerance).any():
        return None
    objective = program.objective(x)
    if not np.isfinite(objective):
        return None
    # A solver that does better than it says is as wrong as one that does worse.
    bound = outcome.bound - 2 * max(outcome.objective - objective, 0)
    return proved_bound(scaled, outcome._replace(objective=objective, bound=bound), tolerance)


def proved_bound(scaled: Scaled, outcome: Outcome, tolerance: Tolerance) -> Outcome:
    """A feasible answer to the original program, with the bound of its duals if it has them all."""
    program = scaled.original
    x, objective, duals = outcome.x, outcome.objective, outcome.duals
    if duals is None or not np.isfinite(duals).all():
        excess = objective - outcome.bound
        rounding = ACCURACY * float(abs(program.gradient(x)) @ abs(x) + abs(program.offset))
    else:
        duals = _with_valid_signs(program, duals)
        excess, rounding = _duality_gap(scaled, x, duals, tolerance)
    negligible = 1e-3 * scaled.objective_unit
    if excess <= rounding + VERTEX.gap * max(abs(objective), negligible):
        excess = 0.0
    return outcome._replace(bound=objective - excess, duals=duals, negligible=negligible)


def _with_valid_signs(program: Program, duals: Floats) -> Floats:
    """A dual is positive only against a lower bound, and negative only against an upper one."""
    _, lower, upper = program.rows
    return np.where(np.isfinite(np.where(duals > 0, lower, upper)), duals, 0.0)


def _duality_gap(
    scaled: Scaled, x: Floats, duals: Floats, tolerance: Tolerance
) -> tuple[float, float]:
    """How far the objective at x lies above the Lagrangian bound, and how much of that is noise.

    It is summed from the failures of complementary slackness, in which nothing cancels.
    """
    program = scaled.original
    matrix, lower, upper = program.rows
    level = matrix @ x
    active_bound = np.where(duals > 0, lower, np.where(duals < 0, upper, level))
    from_rows = abs(duals) @ abs(level - active_bound)

    gradient = program.gradient(x)
    column, prices = matrix.indices, duals[entry_rows(matrix)] * matrix.data
    reduced_cost = gradient - np.bincount(column, prices, len(x))
    terms = abs(gradient) + abs(program.cost) + np.bincount(column, abs(prices), len(x))
    slope = abs(reduced_cost)
    slope[slope <= ROUNDING / 10 * terms] = 0

    # Each variable could move downhill until its bound, or until its own square turns it back.
    room = np.where(reduced_cost > 0, x - program.lower, program.upper - x)
    curvature = np.zeros(len(x))
    if program.convex is not None:
        curvature = _own_curvature(program.convex)
        curved = curvature > 0
        room[curved] = np.minimum(room[curved], slope[curved] / (2 * curvature[curved]))
    # A slope within the solver's accuracy is no evidence of a better answer far away.
    noise = ACCURACY * terms + tolerance.reduced_cost * scaled.objective_unit / scaled.units
    nearby = np.minimum(room, np.maximum(abs(x), scaled.units))
    room = np.where(slope <= noise, nearby, room)
    if np.isinf(room).any():
        return np.inf, 0.0
    from_variables = (slope - curvature * room) @ room
    return float(from_rows + from_variables), float(ROUNDING / 10 * (terms @ abs(x)))


def _own_curvature(convex: ConvexTerms) -> Floats:
    """For each variable, the coefficient of x^2 from the squares that hold no other variable."""
    terms, columns, coefficients = convex.of_one_variable()
    weight = np.where(convex.is_log[terms], 0, convex.weight[terms])
    return np.bincount(columns, weight * coefficients**2, convex.matrix.shape[1]).astype(float)


def check_resolution(program: Program, outcome: Outcome) -> None:
    """Terms that are lost beside the largest may be there, but must not matter to the optimum."""
    x, objective = outcome.x, abs(outcome.objective)
    costs, terms = abs(program.cost), program.convex
    lost = costs < costs.max(initial=0) / WIDEST_COSTS
    if costs[lost] @ np.maximum(abs(x[lost]), 1) > LARGEST_GAP * objective:
        raise too_wide("costs", WIDEST_COSTS)
    if terms is None:
        return
    weight, arguments = terms.weight, terms.arguments(x)
    if objective <= outcome.negligible:  # then the gap vouches only for the heavy terms
        scaled = Scaled(program).program.convex
        assert scaled is not None
        weight, objective = scaled.weight, 0.0
    is_fitted = ~terms.is_log & (abs(arguments) <= ACCURACY * (abs(terms.matrix) @ abs(x)))
    faint = np.flatnonzero((weight < weight.max() / WIDEST_WEIGHTS) & ~is_fitted)
    if abs(terms.height(faint, arguments[faint])).sum() > 0.01 * objective:
        raise too_wide("weights", WIDEST_WEIGHTS)


def too_wide(what: str, limit: float) -> LimitError:
    return LimitError(
        f"This model's {what} differ by a factor of more than {limit:.0e}, which a general solver "
        "cannot resolve. ",
        Advice("python only", 'The one-call functions with solver="mincut" have no such limit.'),
    )

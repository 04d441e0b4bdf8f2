"""Refusing an answer that rests on numbers too far apart for a solver's tolerances."""

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.errors import LimitError
from monoopt.solvers.program import Program, spread

WIDEST_COSTS = 1e12
WIDEST_CURVES = 1e5
WIDEST_INTEGER_ROWS = 1e6


def check_objective(program: Program, x: Floats) -> None:
    """Terms that are lost beside the largest may be there, but must not matter to the optimum."""
    objective, costs, curves = abs(program.objective(x)), abs(program.cost), program.convex
    lost = costs < costs.max(initial=0) / WIDEST_COSTS
    if costs[lost] @ np.maximum(abs(x[lost]), 1) > 1e-6 * objective:
        raise _too_wide("costs", WIDEST_COSTS)
    if curves is not None:
        faint = (curves.weight < curves.weight.max() / WIDEST_CURVES).nonzero()[0]
        if abs(curves.height(faint, curves.arguments(x)[faint])).sum() > 0.01 * objective:
            raise _too_wide("weights", WIDEST_CURVES)


def check_verdict(program: Program) -> None:
    """A search that finds no integer optimum proves nothing if its rows are too uneven."""
    if spread(program.rows.matrix.data) > WIDEST_INTEGER_ROWS:
        raise _too_wide("constraints' coefficients", WIDEST_INTEGER_ROWS)


def _too_wide(what: str, limit: float) -> LimitError:
    return LimitError(
        f"This model's {what} differ by a factor of more than {limit:.0e}, which a general solver "
        'cannot resolve. The one-call functions with solver="mincut" have no such limit.'
    )

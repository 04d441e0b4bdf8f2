"""Solving a model whose order is implicit, without listing that order."""

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.progress import StatusLine
from monoopt.solvers.checking import ACCURACY, VERTEX, broken_rows
from monoopt.solvers.components import Components
from monoopt.solvers.lagrangian.pairs import Enclosure, Pairs
from monoopt.solvers.lagrangian.program import WIDEST_COSTS, OrderedProgram
from monoopt.solvers.lagrangian.relaxation import relax
from monoopt.solvers.lagrangian.search import MOST_ROWS, TITLE, search
from monoopt.solvers.program import Outcome, Program, Rows, spread
from monoopt.solvers.request import Request, infeasible
from monoopt.solvers.scaling import Scaled


def solve_implicit(components: Components, program: Program, request: Request) -> Outcome | None:
    """The optimum of a model, given the program of all but its order; None if cuts cannot find it.

    The order's variables must share two bounds, so that each is at one of them in every vertex.
    """
    if len(components.implicit) != 1:
        return None
    order, program = components.implicit[0], program.with_integers(program.integer)
    columns = np.asarray(components.columns(order.variables), dtype=np.int64)
    if not _is_suitable(program, columns):
        return None
    by_pair = np.lexsort([order.points, order.thresholds])
    pairs = Pairs(order.order, order.points[by_pair], order.thresholds[by_pair])
    columns = columns[by_pair]
    lower, upper = program.lower[columns], program.upper[columns]
    low, high = lower.min(), upper.max()
    enclosure = Enclosure(pairs.at_or_above(lower > low), ~pairs.at_or_below(upper < high))
    if (enclosure.smallest & ~enclosure.largest).any():
        raise infeasible()

    # Each of the order's variables is low + (high - low) x, where x lies between 0 and 1.
    base = program.lower.copy()
    base[columns] = low
    matrix, least, most = program.rows
    rows = Rows(matrix[:, columns] * (high - low), least - matrix @ base, most - matrix @ base)
    cost = program.cost[columns] * (high - low)
    ordered = OrderedProgram(pairs, cost, program.objective(base), rows).within(enclosure)
    request.log(f"pricing {len(least)} side constraints into a cut on {len(pairs):,} variables")
    is_whole = bool(program.integer[columns].any())
    outcome = _solve(ordered, is_whole, request)

    share = enclosure.smallest.astype(float)
    share[enclosure.open] = outcome.x
    x = base
    x[columns] = (1 - share) * low + share * high
    objective, excess = program.objective(x), outcome.objective - outcome.bound
    outcome = outcome._replace(x=x, objective=objective, bound=objective - excess)
    if is_whole:
        return None if broken_rows(program, x, np.ones(len(x)), VERTEX).any() else outcome
    is_accurate = _is_accurate(program, x, excess, low, high)
    return outcome._replace(bound=objective) if is_accurate else None


def _is_accurate(program: Program, x: Floats, excess: float, low: float, high: float) -> bool:
    """Whether continuous values are feasible, and as near their bound as a solver's would be.

    The cuts round at the size of ``low`` and ``high``, which may dwarf the values between them.
    """
    units = Scaled(program).units.clip(max=high - low)
    rounding = np.spacing(max(abs(low), abs(high))) * abs(program.cost).sum()
    allowed = abs(program.cost) @ (ACCURACY * abs(x) + VERTEX.value * units)
    return excess + rounding <= allowed and not broken_rows(program, x, units, VERTEX).any()


def _is_suitable(program: Program, columns: Ints) -> bool:
    """Whether the program is a minimum cut but for a few linear constraints."""
    others = np.ones(len(program.cost), dtype=bool)
    others[columns] = False
    if len(columns) == 0 or (program.lower != program.upper)[others].any():
        return False
    if program.convex is not None or len(program.rows.lower) > MOST_ROWS:
        return False
    lower, upper = program.lower[columns], program.upper[columns]
    ends = np.unique([lower, upper])
    if len(ends) != 2 or np.isinf(ends).any() or (lower > upper).any():
        return False
    integer = program.integer[columns][lower < upper]
    is_binary = integer.all() and ends[1] - ends[0] == 1
    return bool((is_binary or not integer.any()) and spread(program.cost) <= WIDEST_COSTS)


def _solve(program: OrderedProgram, integer: bool, request: Request) -> Outcome:
    """The duals are the relaxation's prices, whether or not the answer must be whole."""
    if (program.rows.lower > program.rows.upper).any():
        raise infeasible()
    with StatusLine(TITLE, request.verbose) as status:
        status.show("solving the relaxation")
        relaxation = relax(program, request.seconds_left)
    if not integer:
        x = relaxation.mix()
        return Outcome(x, program.objective(x), relaxation.bound, relaxation.prices)
    outcome = search(program, request, relaxation=relaxation)
    was_fractional = outcome.objective > relaxation.bound + 1000 * program.tolerance()
    return outcome._replace(duals=relaxation.prices, integer=bool(was_fractional))

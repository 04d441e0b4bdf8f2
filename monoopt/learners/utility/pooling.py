"""The optimum of `models.scores`, from linear programs that are far smaller than the table.

Pooling hinges into their mean can only lower the objective, and changes nothing where all of a
pool miss their margin or none does. So pools are split until that holds at the optimum of the
pooled program. Terms are left out until their reduced cost asks for them. What then comes out is
an optimum of the whole.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.learners.utility.hinges import Hinges
from monoopt.learners.utility.interior import solve_dense
from monoopt.learners.utility.smoothing import near_optimum
from monoopt.models.scores import TIE
from monoopt.order.layout import dense_ranks
from monoopt.solvers.program import Program, Rows
from monoopt.solvers.request import Request
from monoopt.solvers.steps import solve_program

FEW = 300  # hinges, which are solved without pools
NEAR = 2  # further hinges, for each unknown in use, that start in pools of their own
RINGS = 8
MANY = 100  # unknowns, past which an interior-point method beats the simplex method


class Optimum(NamedTuple):
    """The unknowns ``z`` of some `Hinges`, and the dual solution that proves them optimal."""

    z: Floats
    shares: Floats  # of its weight that each hinge bears, from 0 to 1
    guard_price: float
    reduced_costs: Floats


def optimum(hinges: Hinges, *, sparse: bool) -> Optimum:
    """If ``sparse``, the simplex method is kept to longer, since its optima use fewer terms."""
    if len(hinges) == 0:  # a single class
        return Optimum(0 * hinges.costs, np.zeros(0), 0.0, np.ones_like(hinges.costs))
    pool, used = _start(hinges)
    while True:
        found = _pooled_optimum(hinges, pool, used, MANY * (3 if sparse else 1))
        misses = hinges.misses(found.z)
        mixed = (np.bincount(pool, misses > TIE) > 0) & (np.bincount(pool, misses < -TIE) > 0)
        wanted = ~used & (found.reduced_costs < -TIE)
        if not mixed.any() and not wanted.any():
            return found
        pool = dense_ranks(2 * pool + (mixed[pool] & (misses > 0)))
        used |= wanted


def _start(hinges: Hinges) -> tuple[Ints, Mask]:
    """The pool of each hinge, and the unknowns to use.

    Hinges near their corners stand alone. The others are pooled in rings, each twice as far out.
    """
    if len(hinges) <= FEW:
        return np.arange(len(hinges)), np.ones(len(hinges.costs), dtype=bool)
    z = near_optimum(hinges, FEW)
    used, misses = z > 0, hinges.misses(z)
    used[hinges.count :] = used[hinges.guard.argmax()] = True
    few = min(FEW + NEAR * used.sum(), len(hinges) - 1)
    used |= used.mean() > 0.5  # the rest would cost less than a second round
    nearest = np.argpartition(abs(misses), few)
    ring = np.frexp(misses / max(abs(misses[nearest[few]]), TIE))[1].clip(0, RINGS - 1)
    kind = 4 * hinges.thresholds + 2 * hinges.sides + (misses > 0)
    pool = kind * RINGS + ring
    pool[nearest[:few]] = pool.max() + 1 + np.arange(few)
    return dense_ranks(pool), used


def _pooled_optimum(hinges: Hinges, pool: Ints, used: Mask, many: int) -> Optimum:
    """By the dual, which has a variable for each pool and the guard, and a row for each unknown."""
    rows, weights = hinges.pooled(pool)
    columns = np.vstack([rows, hinges.guard]).T
    is_weight = np.arange(len(used)) < hinges.count
    program = Program(
        cost=-np.append(np.ones(len(rows)), hinges.least_guard),
        offset=0.0,
        convex=None,
        rows=Rows(csr_array(columns), np.where(is_weight, -np.inf, 0), hinges.costs).take(used),
        lower=np.zeros(len(rows) + 1),
        upper=np.append(weights, np.inf if hinges.least_guard else 0),
        integer=np.zeros(len(rows) + 1, dtype=bool),
    )
    # Without a penalty the optima may be unbounded, and have no interior to follow.
    by_interior = used.sum() > many and hinges.costs.any()
    outcome = solve_dense(program) if by_interior else None
    outcome = outcome or solve_program(program, Request("highs", options={"presolve": "off"}))
    assert outcome.duals is not None
    z = np.zeros(len(used))
    z[used] = -outcome.duals
    z[is_weight & (z < TIE)] = 0
    z[~is_weight] = np.sort(z[~is_weight])  # which loses nothing, and settles ties
    shares, guard_price = outcome.x[:-1] / weights, float(outcome.x[-1])
    return Optimum(z, shares[pool], guard_price, hinges.costs - columns @ outcome.x)

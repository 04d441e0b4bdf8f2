"""The optimum of `models.scores`, from linear programs that are far smaller than the table.

Pooling hinges into their mean can only lower the objective, and changes nothing where all of a
pool miss their margin or none does. So pools are split until that holds at the optimum of the pooled
program, which is then the optimum of the whole.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints
from monoopt.learners.utility.hinges import Hinges
from monoopt.learners.utility.smoothing import near_optimum
from monoopt.models.scores import TIE, Scoring
from monoopt.order.layout import dense_ranks
from monoopt.solvers.program import Program, Rows
from monoopt.solvers.request import Request
from monoopt.solvers.steps import solve_program

FEW = 500  # hinges, which are solved without pools
NEAR = 4  # further hinges for each unknown that start in pools of their own


class Optimum(NamedTuple):
    """``shares`` is the dual solution: how much of its weight each hinge bears, from 0 to 1."""

    weights: Floats
    thresholds: Floats
    objective: float
    shares: Floats
    guard_price: float  # the dual of the constraint against a flat score


def optimum(scoring: Scoring) -> Optimum:
    hinges = Hinges(scoring)
    if len(hinges) == 0:
        return Optimum(np.zeros(hinges.count), np.zeros(0), 0.0, np.zeros(0), 0.0)
    pool = _first_pools(hinges)
    while True:
        z, shares, guard_price = _solve_dual(scoring, hinges.costs, *hinges.pooled(pool))
        misses = hinges.misses(z)
        mixed = (np.bincount(pool, misses > TIE) > 0) & (np.bincount(pool, misses < -TIE) > 0)
        if not mixed.any():
            break
        pool = dense_ranks(2 * pool + (mixed[pool] & (misses > 0)))
    objective = float(hinges.costs @ z + hinges.weights @ misses.clip(min=0))
    weights, thresholds = z[: hinges.count], z[hinges.count :]
    return Optimum(weights * (weights > TIE), thresholds, objective, shares[pool], guard_price)


def _first_pools(hinges: Hinges) -> Ints:
    """Hinges near their corners stand alone. The others are pooled in rings, each twice as far."""
    few = FEW + NEAR * len(hinges.costs)
    if len(hinges) <= few:
        return np.arange(len(hinges))
    misses = hinges.misses(near_optimum(hinges, few))
    nearest = np.argpartition(abs(misses), few)
    ring = np.frexp(misses / max(abs(misses[nearest[few]]), TIE))[1].clip(0, 7)
    pool = ((2 * hinges.thresholds + hinges.sides) * 2 + (misses > 0)) * 8 + ring
    pool[nearest[:few]] = pool.max() + 1 + np.arange(few)
    return dense_ranks(pool)


def _solve_dual(
    scoring: Scoring, costs: Floats, rows: Floats, weights: Floats
) -> tuple[Floats, Floats, float]:
    """The dual has a constraint for each unknown only, and a variable for each pool and the guard."""
    count = len(scoring.contrasts)
    guard = np.append(scoring.contrasts, np.zeros(len(costs) - count))
    program = Program(
        cost=-np.append(np.ones(len(rows)), scoring.least_contrast),
        offset=0.0,
        convex=None,
        rows=Rows(
            csr_array(np.vstack([rows, guard]).T),
            np.where(np.arange(len(costs)) < count, -np.inf, 0),
            costs,
        ),
        lower=np.zeros(len(rows) + 1),
        upper=np.append(weights, np.inf if scoring.least_contrast else 0),
        integer=np.zeros(len(rows) + 1, dtype=bool),
    )
    outcome = solve_program(program, Request("highs", options={"presolve": "off"}))
    import os
    if os.environ.get("V"): print(len(rows), outcome.objective, __import__("time").process_time())
    assert outcome.duals is not None
    return -outcome.duals, outcome.x[:-1] / weights, float(outcome.x[-1])

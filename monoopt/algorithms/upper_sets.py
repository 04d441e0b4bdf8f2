"""The one primitive: given a gain per point, the upper sets of greatest total gain."""

from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.errors import InputError
from monoopt.order import Blocks, Order, UpperSets

MINCUT = "mincut"


def choose_route(solver: Any) -> str:
    """The route that ``solver=`` names. A solver that is missing is refused before any work."""
    if not isinstance(solver, str):
        raise InputError(f'solver must be a name such as "auto" or "highs", not {solver!r}.')
    name = solver.lower()
    if name in ("auto", MINCUT):
        return MINCUT
    if name != "networkx":
        from monoopt.solvers import choose_solver

        return choose_solver(name)
    return name


def best_upper_sets(
    order: Order, blocks: Blocks, gain: Floats, route: str, both: bool = True
) -> UpperSets:
    """The smallest and, with ``both``, the largest best upper set of each block.

    Every route gets the same integer gains and solves for them exactly, so all agree.
    """
    size = abs(gain)
    exponent = 61 - np.frexp(blocks.sums(size))[1]  # the most that keeps a block's flow in 64 bits
    whole = np.copysign(np.ceil(np.ldexp(size, blocks.spread(exponent))), gain).astype(np.int64)
    if route == MINCUT:
        return order.best_upper_sets(blocks, whole, both)
    from monoopt.algorithms import explicit  # loads Pyomo or NetworkX

    return explicit.best_upper_sets(order, blocks, whole, route)

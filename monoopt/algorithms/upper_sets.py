"""The one primitive: given a gain per point, the upper sets of greatest total gain."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from monoopt._utils.arrays import Array, Floats
from monoopt._utils.exact import far_apart
from monoopt.errors import InputError
from monoopt.order import Blocks, Order, UpperSets
from monoopt.order.mincut import arcflow

MINCUT = "mincut"

Cut = Callable[..., UpperSets]  # (order, blocks, gain, both=True), on some route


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


def choose_cut(route: str, *factors: Floats) -> Cut:
    """The cut for gains that are products of these factors, such as weights and costs."""
    exact = any(map(far_apart, factors))
    return partial(exact_upper_sets if exact else best_upper_sets, route=route)


def best_upper_sets(
    order: Order,
    blocks: Blocks,
    gain: Floats,
    route: str,
    both: bool = True,
    memory: Array | None = None,
) -> UpperSets:
    """The smallest and, with ``both``, the largest best upper set of each block.

    Gains are rounded to 61 binary digits of their block's total. Every route gets the same
    integers and solves for them exactly, so all agree. For ``memory``, see `Order.flow_memory`.
    """
    scaled = _in_whole_units(blocks, gain)
    return _cut(order, blocks, np.copysign(np.ceil(abs(scaled)), scaled), route, both, memory)


def exact_upper_sets(
    order: Order,
    blocks: Blocks,
    gain: Floats,
    route: str,
    both: bool = True,
    memory: Array | None = None,
) -> UpperSets:
    """The same with no rounding, for gains many orders of magnitude apart.

    Best sets grow with the gains, so gains rounded down and up enclose them. The points in between
    are cut again, in a unit that suits them.
    """
    scaled = _in_whole_units(blocks, gain)
    down, up = np.floor(scaled), np.ceil(scaled)
    if (down == up).all():
        return _cut(order, blocks, down, route, both, memory)
    smallest = _cut(order, blocks, down, route, both=False, memory=memory).smallest
    largest = _cut(order, blocks, up, route, both=True, memory=memory).largest
    between = largest & ~smallest
    if between.all():  # large gains tie, and small ones decide
        return arcflow.exact_upper_sets(order.cover_arcs_within(blocks), gain)
    if between.any():
        parts = blocks.select(between)
        smallest[between], largest[between] = exact_upper_sets(order, parts, gain[between], route)
    return UpperSets(smallest, largest)


def _in_whole_units(blocks: Blocks, gain: Floats) -> Floats:
    """The gains times the greatest power of two that keeps their block's flow within 64 bits."""
    exponent = 61 - np.frexp(blocks.sums(abs(gain)))[1]
    return np.ldexp(gain, blocks.spread(exponent))


def _cut(
    order: Order, blocks: Blocks, whole: Floats, route: str, both: bool, memory: Array | None = None
) -> UpperSets:
    if route == MINCUT:
        return order.best_upper_sets(blocks, whole.astype(np.int64), both, memory)
    from monoopt.algorithms import explicit  # loads Pyomo or NetworkX

    return explicit.best_upper_sets(order, blocks, whole.astype(np.int64), route)

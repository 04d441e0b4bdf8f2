"""The best upper set on explicit cover arcs: by NetworkX, or as a linear program.

The solver finds a maximum flow; for a linear program, that is the duals. The smallest and the
largest set are then read from the flow in exact integers, so no solver's ties or tolerances show.
"""

from itertools import pairwise

import networkx as nx
import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt.models.flow import SINK, SOURCE, upper_set_network
from monoopt.models.upper_set import best_upper_set
from monoopt.order import Blocks, Order, UpperSets
from monoopt.order.mincut import arcflow
from monoopt.solvers import solve

SOLVER_BITS = 20  # of a gain, that every solver's arithmetic and files keep


def best_upper_sets(order: Order, blocks: Blocks, gain: Ints, route: str) -> UpperSets:
    """Solve all blocks as one problem, less the points that conflict with none (Theorem 3.1)."""
    parts = [
        (slice(*ends), order.take(blocks.points[slice(*ends)])) for ends in pairwise(blocks.starts)
    ]

    def at_or_above(marked: Mask) -> Mask:
        return np.concatenate([o.first_below(marked[at].nonzero()[0]) >= 0 for at, o in parts])

    def at_or_below(marked: Mask) -> Mask:
        return np.concatenate([o.first_above(marked[at].nonzero()[0]) >= 0 for at, o in parts])

    chosen, refused = gain > 0, gain < 0
    contested = at_or_above(chosen) & at_or_below(refused)
    if contested.any():
        arcs = order.cover_arcs_within(blocks.select(contested))
        largest = np.maximum.reduceat(abs(gain), blocks.starts[:-1])
        unit = np.maximum(np.gcd.reduceat(abs(gain), blocks.starts[:-1]), largest >> SOLVER_BITS)
        best = _solve(arcs, gain[contested], blocks.spread(unit)[contested], route)
        chosen[contested], refused[contested] = best.smallest, ~best.largest
    return UpperSets(at_or_above(chosen), ~at_or_below(refused))


def _solve(arcs: Ints, gain: Ints, unit: Ints, route: str) -> UpperSets:
    pairs = arcs.tolist()
    if route == "networkx":
        network = upper_set_network(dict(enumerate(gain.tolist())), pairs)
        sent = nx.maximum_flow(network, SOURCE, SINK)[1]
        flow = np.array([sent[low][high] for low, high in pairs], dtype=np.int64)
    else:
        model = best_upper_set(np.rint(gain / unit), arcs)
        duals = solve(model, route).dual(model.monotone)
        units = np.rint([duals[high, low] for low, high in pairs]).clip(0)
        flow = units.astype(np.int64) * unit[arcs[:, 0]]
    return arcflow.best_upper_sets(arcs, gain, flow)

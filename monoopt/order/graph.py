"""A partial order given by the arcs of a directed graph."""

from typing import Any

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Ints, ranges
from monoopt._utils.compiled import kernel
from monoopt.order.base import Blocks, Flow, Order, UpperSets
from monoopt.order.mincut import arcflow


class GraphOrder(Order):
    """Point p is below q if a path of arcs leads from p to q. Arcs are kept sorted."""

    def __init__(self, size: int, arcs: Ints) -> None:
        self.size = size
        self.arcs = arcs[np.lexsort(arcs.T[::-1])]
        self._first = self.arcs[:, 0].searchsorted(np.arange(size + 1))

    @classmethod
    def of_graph(cls, graph: Any) -> tuple["GraphOrder", Ints]:
        """Merge each cycle of a NetworkX digraph. Returns the order, and each node's point."""
        import networkx as nx

        merged = nx.condensation(graph)
        number = np.argsort(list(nx.topological_sort(merged)))
        arcs = number[np.array(merged.edges, dtype=np.int64).reshape(-1, 2)]
        return cls(len(merged), arcs), number[[merged.graph["mapping"][node] for node in graph]]

    def first_below(self, candidates: Ints) -> Ints:
        return self._first_along(self.arcs, candidates)

    def first_above(self, candidates: Ints) -> Ints:
        return self._first_along(self.arcs[::-1, ::-1], candidates)

    def _first_along(self, arcs: Ints, candidates: Ints) -> Ints:
        place = np.full(self.size, len(candidates))
        np.minimum.at(place, candidates, np.arange(len(candidates)))
        _hand_on_least(np.ascontiguousarray(arcs), place)
        return np.append(candidates, -1)[place]

    def cover_arcs(self) -> Ints:
        """The arcs as given: any that a longer path implies are redundant, but harmless."""
        limits.check_constraints(len(self.arcs))
        return self.arcs

    def take(self, points: Ints) -> "GraphOrder":
        return GraphOrder(
            len(points), self._arcs_within(Blocks(points, np.array([0, len(points)])))
        )

    def layered(self, points: Ints, thresholds: Ints) -> tuple["GraphOrder", Ints]:
        # Paths may lead through pairs that were not asked for, so all of them are kept.
        layer = thresholds.max() - thresholds
        layers = int(layer.max()) + 1
        limits.check_layered(layers * max(self.size, len(self.arcs)))
        within = self.arcs + self.size * np.arange(layers)[:, None, None]
        across = np.arange(self.size * (layers - 1))[:, None] + [0, self.size]
        order = GraphOrder(self.size * layers, np.concatenate([within.reshape(-1, 2), across]))
        return order, layer * self.size + points

    def best_upper_sets(self, blocks: Blocks, gain: Ints, both: bool = True) -> UpperSets:
        return arcflow.best_upper_sets(self._arcs_within(blocks), gain)

    def maximum_flow(self, gain: Ints) -> Flow:
        network = arcflow.ArcNetwork.of(Flow.empty(self.arcs), gain.astype(np.int64))
        network.maximise()
        return Flow(self.arcs[network.flow > 0], network.flow[network.flow > 0])

    def _arcs_within(self, blocks: Blocks) -> Ints:
        """The arcs that join two entries of one block, as pairs of entries."""
        offset = blocks.spread(np.arange(len(blocks.sizes))) * self.size
        keys = offset + blocks.points
        degree = self._first[blocks.points + 1] - self._first[blocks.points]
        low = np.arange(len(keys)).repeat(degree)
        wanted = offset[low] + self.arcs[ranges(self._first[blocks.points], degree), 1]
        high = keys.searchsorted(wanted)
        return np.column_stack([low, high])[keys.take(high, mode="clip") == wanted]


@kernel
def _hand_on_least(arcs: Ints, values: Ints) -> None:
    """Lower each head's value to its tail's, taking the arcs in an order that follows the paths."""
    for arc in range(len(arcs)):
        values[arcs[arc, 1]] = min(values[arcs[arc, 1]], values[arcs[arc, 0]])

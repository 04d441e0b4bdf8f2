"""A partial order given by the arcs of a directed graph."""

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Array, Ints
from monoopt._utils.compiled import kernel
from monoopt.order.base import Blocks, Flow, Order, UpperSets, sorted_arcs
from monoopt.order.mincut import arcflow


class GraphOrder(Order):
    """Point p is below q if a path of arcs leads from p to q. Arcs are kept sorted, each once."""

    def __init__(self, size: int, arcs: Ints) -> None:
        self.size = size
        self.arcs = sorted_arcs(arcs)
        self._first = _first_arcs(size, self.arcs)
        self.is_chain = np.count_nonzero(self.arcs[:, 1] - self.arcs[:, 0] == 1) == size - 1

    @classmethod
    def of_edges(cls, nodes: int, edges: Ints) -> tuple["GraphOrder", Ints]:
        """Merge each cycle of a directed graph. Returns the order, and each node's point."""
        if (edges[:, 0] < edges[:, 1]).all():
            return cls(nodes, edges), np.arange(nodes)
        edges = sorted_arcs(edges[edges[:, 0] != edges[:, 1]])
        point = np.empty(nodes, dtype=np.int64)
        if _number_along_paths(edges, _first_arcs(nodes, edges), point):
            return cls(nodes, point[edges]), point
        count, component = _strong_components(nodes, edges)
        order, point = cls.of_edges(count, component[edges])
        return order, point[component]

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
        block = Blocks(points, np.array([0, len(points)]))
        return GraphOrder(len(points), self._arcs_within(block))

    def layered(self, points: Ints, thresholds: Ints) -> tuple["GraphOrder", Ints]:
        # Paths may lead through pairs that were not asked for, so all of them are kept.
        layer = thresholds.max() - thresholds
        layers = int(layer.max()) + 1
        limits.check_layered(layers * max(self.size, len(self.arcs)))
        within = self.arcs + self.size * np.arange(layers)[:, None, None]
        across = np.arange(self.size * (layers - 1))[:, None] + [0, self.size]
        order = GraphOrder(self.size * layers, np.concatenate([within.reshape(-1, 2), across]))
        return order, layer * self.size + points

    def best_upper_sets(
        self, blocks: Blocks, gain: Ints, both: bool = True, memory: Array | None = None
    ) -> UpperSets:
        flow = Flow.empty(self._arcs_within(blocks))
        return arcflow.ArcNetwork.of(flow, gain.astype(np.int64)).maximise()

    def maximum_flow(self, gain: Ints) -> Flow:
        network = arcflow.ArcNetwork.of(Flow.empty(self.arcs), gain.astype(np.int64))
        network.maximise()
        return Flow(self.arcs[network.flow > 0], network.flow[network.flow > 0])

    def _arcs_within(self, blocks: Blocks) -> Ints:
        """The arcs that join two entries of one block, as pairs of entries."""
        points = np.ascontiguousarray(blocks.points, dtype=np.int64)
        within = np.empty((np.diff(self._first)[points].sum(), 2), dtype=np.int64)
        entry_of = np.full(self.size, -1)
        return within[: _join(self.arcs, self._first, points, blocks.starts, entry_of, within)]


def _first_arcs(size: int, arcs: Ints) -> Ints:
    """Where the arcs that leave each point start, among sorted arcs, and where the last end."""
    return np.bincount(arcs[:, 0] + 1, minlength=size + 1).cumsum()


def _strong_components(nodes: int, edges: Ints) -> tuple[int, Ints]:
    from scipy.sparse import coo_array, csgraph

    adjacency = coo_array((np.ones(len(edges)), edges.T), shape=(nodes, nodes))
    count, component = csgraph.connected_components(adjacency, connection="strong")
    return count, component.astype(np.int64)


@kernel
def _number_along_paths(arcs: Ints, first: Ints, number: Ints) -> bool:
    """Number the nodes so that every arc rises (Kahn). Returns False if a cycle prevents that.

    The node that became ready last goes next, so that neighbours get numbers close together.
    """
    unnumbered_below = np.zeros(len(number), np.int64)
    for arc in range(len(arcs)):
        unnumbered_below[arcs[arc, 1]] += 1
    ready = np.empty(len(number), np.int64)
    waiting = numbered = 0
    for node in range(len(number)):
        ready[waiting] = node
        waiting += unnumbered_below[node] == 0
    while waiting:
        waiting -= 1
        node = ready[waiting]
        number[node] = numbered
        numbered += 1
        for arc in range(first[node], first[node + 1]):
            unnumbered_below[arcs[arc, 1]] -= 1
            if unnumbered_below[arcs[arc, 1]] == 0:
                ready[waiting] = arcs[arc, 1]
                waiting += 1
    return numbered == len(number)


@kernel
def _join(arcs: Ints, first: Ints, points: Ints, starts: Ints, entry_of: Ints, within: Ints) -> int:
    """Write each block's arcs into ``within``, and count them. On entry, ``entry_of`` is all -1."""
    count = 0
    for block in range(len(starts) - 1):
        start, stop = starts[block], starts[block + 1]
        for entry in range(start, stop):
            entry_of[points[entry]] = entry
        for entry in range(start, stop):
            for arc in range(first[points[entry]], first[points[entry] + 1]):
                within[count, 0], within[count, 1] = entry, entry_of[arcs[arc, 1]]
                count += entry_of[arcs[arc, 1]] >= start
    return count


@kernel
def _hand_on_least(arcs: Ints, values: Ints) -> None:
    """Lower each head's value to its tail's, taking the arcs in an order that follows the paths."""
    for arc in range(len(arcs)):
        values[arcs[arc, 1]] = min(values[arcs[arc, 1]], values[arcs[arc, 0]])

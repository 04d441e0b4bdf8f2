"""The flow network of one block of a dominance order.

Dominance is transitive, so the network is bipartite: a point of positive gain (a sender) may send
flow to any point of negative gain above it (a receiver). Those arcs are asked of a search tree,
and only the ones that carry flow are stored.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Ints
from monoopt._utils.compiled import inner, integer, subroutine
from monoopt.order.tree import Tree, empty_tree, set_rank

NONE = -1

# Arc a has the ends 2a and 2a + 1. The ends at one node form a doubly linked list.
END = np.dtype([("far_node", np.int32), ("next", np.int32), ("previous", np.int32)])
POOL = np.dtype([("spare", np.int64), ("recycled", np.int64)])


class Network(NamedTuple):
    """The senders from high to low, and then the receivers from low to high.

    A sender's ranks are negated. So a sender and a receiver are joined by an arc just if either
    one's ranks in the ``tree`` are at least the other's ``negated`` ranks.
    """

    senders: int  # how many of the nodes are
    entry: Ints  # per node, its place in the block
    tree: Tree  # a slot per node, with one more column that is left to `forests`
    negated: Ints  # [node, column]
    residual: Ints  # per node, the surplus of a sender or the deficit of a receiver


class FlowArcs(NamedTuple):
    """The arcs that carry flow, at most one for each pair of nodes."""

    first_end: Ints  # per node
    ends: Array  # of `END`
    amount: Ints  # per arc
    pool: Array  # one `POOL`: how many arcs are spare, and the first end of those used before


@subroutine
def new_network(ranks: Ints, points: Ints, gain: Ints, rising: Ints) -> Network:
    """The network on those of the points whose gain is not zero. Its tree is not yet open.

    ``rising`` lists the places from low to high, and sets the order of the senders.
    """
    entry = np.empty(len(points) + 1, np.int32)
    size = 0
    for turn in range(len(points) - 1, -1, -1):  # without a branch, which would mispredict
        entry[size] = rising[turn]
        size += gain[rising[turn]] > 0
    senders = size
    for place in range(len(points)):
        entry[size] = place
        size += gain[place] < 0
    columns = ranks.shape[1]
    tree, negated = empty_tree(size, columns + 1), np.empty((size, columns + 1), np.int32)
    residual = np.empty(size, np.int64)
    for node in range(size):
        sign = -1 if node < senders else 1
        residual[node] = abs(gain[entry[node]])
        for column in range(columns):
            rank = sign * ranks[points[entry[node]], column]
            set_rank(tree, node, column, rank)
            negated[node, column] = -rank
        set_rank(tree, node, columns, integer(0))
        negated[node, columns] = 0
    return Network(senders, entry[:size], tree, negated, residual)


@subroutine
def no_flow(nodes: int, room: int) -> FlowArcs:
    """An empty store with room for so many arcs."""
    first_end = np.empty(nodes, np.int32)
    for node in range(nodes):
        first_end[node] = NONE
    pool = np.empty(1, POOL)
    pool[0].spare, pool[0].recycled = room, NONE
    return FlowArcs(first_end, np.empty(2 * room, END), np.empty(room, np.int64), pool)


@subroutine
def with_more_room(flow: FlowArcs) -> FlowArcs:
    """The same arcs, under the same numbers, in a store of twice the size."""
    room = len(flow.amount)
    ends, amount = np.empty(4 * room, END), np.empty(2 * room, np.int64)
    for arc in range(room):
        amount[arc] = flow.amount[arc]
    for end in range(2 * room):
        ends[end] = flow.ends[end]
    flow.pool[0].spare += room
    return FlowArcs(flow.first_end, ends, amount, flow.pool)


@inner
def send(flow: FlowArcs, node: int, other: int, amount: int) -> None:
    """Add to the flow between two nodes, on a spare arc if they have none."""
    ends = flow.ends
    here, there = flow.first_end[node], flow.first_end[other]
    while here != NONE and there != NONE:  # in step, so that the shorter list ends the search
        if ends[here].far_node == other:
            flow.amount[here >> 1] += amount
            return
        if ends[there].far_node == node:
            flow.amount[there >> 1] += amount
            return
        here, there = ends[here].next, ends[there].next
    pool = flow.pool[0]
    if pool.recycled == NONE:
        end = 2 * (len(flow.amount) - pool.spare)
    else:
        end = pool.recycled
        pool.recycled = ends[end].next
    pool.spare -= 1
    flow.amount[end >> 1] = amount
    _link(flow, end, node, other)
    _link(flow, end ^ 1, other, node)


@inner
def take_back(flow: FlowArcs, end: int, amount: int) -> bool:
    """Lessen the flow on an arc. If none is left, the arc becomes spare and this returns True."""
    flow.amount[end >> 1] -= amount
    if flow.amount[end >> 1] > 0:
        return False
    _unlink(flow, integer(end))
    _unlink(flow, integer(end ^ 1))
    pool = flow.pool[0]
    flow.ends[end].next = pool.recycled
    pool.recycled = end
    pool.spare += 1
    return True


@inner
def _link(flow: FlowArcs, end: int, node: int, far_node: int) -> None:
    """On entry the end of an arc is in no list. On exit it is first in the node's."""
    first = flow.first_end[node]
    flow.ends[end].far_node = far_node
    flow.ends[end].previous = NONE
    flow.ends[end].next = first
    if first != NONE:
        flow.ends[first].previous = end
    flow.first_end[node] = end


@inner
def _unlink(flow: FlowArcs, end: int) -> None:
    """Take an end out of its node's list. On entry the arc's other end still names that node."""
    before, after = flow.ends[end].previous, flow.ends[end].next
    if before == NONE:
        flow.first_end[flow.ends[end ^ 1].far_node] = after
    else:
        flow.ends[before].next = after
    if after != NONE:
        flow.ends[after].previous = before

"""Boykov and Kolmogorov's maximum flow: grow two forests, augment where they meet, mend them.

The forests outlive an augmentation, so the work stays in the neighbourhood of the cut. Throughout,
every residual arc that leaves the senders' forest, or enters the receivers', has an active end.
"""

from monoopt._utils.arrays import Mask
from monoopt._utils.compiled import inner, integer
from monoopt.order.mincut.forests import (
    AT_HOME,
    AWAY,
    FREE,
    FREE_DEPTH,
    Forests,
    activate,
    attach,
    is_overgrown,
    join,
    next_neighbour,
    orphan,
    release,
    take,
)
from monoopt.order.mincut.network import NONE, FlowArcs, Network, send, take_back

UNLIMITED = 2**62


@inner
def maximise(network: Network, flow: FlowArcs, forests: Forests, cancelled: Mask) -> bool:
    """Work through the active nodes. Returns False if arcs ran short or the forests overgrew.

    Once none is active the flow is maximal. Then the first forest is all that a surplus reaches,
    and the second is all that reaches a deficit.
    """
    while not cancelled[0]:
        if is_overgrown(forests):
            return False
        node = take(forests.active)
        if node == NONE:
            break
        if forests.nodes[node].state == FREE:
            _rejoin(network, flow, forests, node)
        forests.nodes[node].waiting = False
        if not _grow(network, flow, forests, node):
            activate(forests, node)
            return False
    return True


@inner
def _rejoin(network: Network, flow: FlowArcs, forests: Forests, node: int) -> None:
    """Put a free node into either forest, if one of them can reach it."""
    depth = integer(FREE_DEPTH - 1)
    parent, end = _parent_by_flow(flow, forests, node, depth)
    if parent == NONE:
        parent = next_neighbour(network, forests, node, depth, integer(0))
    if parent != NONE:
        join(forests, node, parent, end)


@inner
def _grow(network: Network, flow: FlowArcs, forests: Forests, node: int) -> bool:
    """Take a node's free neighbours as children, and augment through those of the other forest.

    On exit no such neighbour is left, or the node is free. Returns False if arcs ran short first.
    """
    nodes = forests.nodes
    start = integer(0)
    end = integer(flow.first_end[node] if nodes[node].state == AWAY else NONE)
    while nodes[node].state != FREE:
        if nodes[node].state == AT_HOME:
            other = start = next_neighbour(network, forests, node, integer(FREE_DEPTH), start)
        else:
            while end != NONE and nodes[flow.ends[end].far_node].state == AT_HOME:
                end = integer(flow.ends[end].next)
            other = integer(NONE if end == NONE else flow.ends[end].far_node)
        if other == NONE:
            break
        if nodes[other].state == FREE:
            join(forests, other, node, end)
            continue
        if flow.pool[0].spare <= nodes[node].depth + nodes[other].depth:
            return False
        following = integer(NONE if end == NONE else flow.ends[end].next)
        if _augment(network, flow, forests, node, other, end):
            end = following
        _adopt(network, flow, forests)
    return True


@inner
def _augment(
    network: Network, flow: FlowArcs, forests: Forests, node: int, other: int, end: int
) -> bool:
    """Send all that can go from root to root through two nodes of different forests.

    If they are away from home, the path takes back flow from their arc, of which ``end`` is an
    end; this returns whether that arc is used up. On exit, the forests have orphans.
    """
    amount = UNLIMITED if end == NONE else flow.amount[end >> 1]
    for start in (node, other):
        amount = min(amount, _capacity_to_root(network, flow, forests, start))
    for start in (node, other):
        _send_to_root(network, flow, forests, start, amount)
    if end != NONE:
        return take_back(flow, end, amount)
    send(flow, node, other, amount)
    return False


@inner
def _capacity_to_root(network: Network, flow: FlowArcs, forests: Forests, node: int) -> int:
    """The most flow that the path from a node to its root, and the root itself, can take."""
    nodes, capacity = forests.nodes, UNLIMITED
    while nodes[node].parent != NONE:
        if nodes[node].state == AT_HOME:
            capacity = min(capacity, flow.amount[nodes[node].parent_end >> 1])
        node = integer(nodes[node].parent)
    return min(capacity, network.residual[node])


@inner
def _send_to_root(
    network: Network, flow: FlowArcs, forests: Forests, node: int, amount: int
) -> None:
    """Augment between a node and its root, and orphan the nodes that this cuts off."""
    nodes = forests.nodes
    while nodes[node].parent != NONE:
        parent = integer(nodes[node].parent)
        if nodes[node].state == AWAY:
            send(flow, node, parent, amount)
        elif take_back(flow, integer(nodes[node].parent_end), amount):
            orphan(forests, node)
        node = parent
    network.residual[node] -= amount
    if network.residual[node] == 0:
        orphan(forests, node)


@inner
def _adopt(network: Network, flow: FlowArcs, forests: Forests) -> None:
    """Give each orphan a parent of less depth in its own forest, or else set it free."""
    while True:
        node = take(forests.orphans)
        if node == NONE:
            return
        depth = integer(forests.nodes[node].depth - 1)
        if forests.nodes[node].state == AT_HOME:
            parent, end = _parent_by_flow(flow, forests, node, depth)
        else:
            parent, end = next_neighbour(network, forests, node, depth, integer(0)), integer(NONE)
        if parent == NONE:
            release(forests, node)
        else:
            attach(forests, node, parent, end)


@inner
def _parent_by_flow(flow: FlowArcs, forests: Forests, node: int, depth: int) -> tuple[int, int]:
    """A node away from home, at most so deep, that shares flow with this one; and their arc."""
    end = integer(flow.first_end[node])
    while end != NONE:
        other = integer(flow.ends[end].far_node)
        if forests.nodes[other].state == AWAY and forests.nodes[other].depth <= depth:
            return other, end
        end = integer(flow.ends[end].next)
    return integer(NONE), end

"""The two search forests of Boykov and Kolmogorov's maximum flow, and their upkeep.

One forest grows from the senders with a surplus, along the residual arcs. The other grows from the
receivers with a deficit, against them. A node is *at home* in the forest whose roots are of its
own kind: a sender in the first, a receiver in the second. By symmetry, then:

- A node at home may have as a child any node that it has an arc with, flow or no flow.
- A node away from home may have as a child only a node that it shares flow with.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Ints, Mask
from monoopt._utils.compiled import inner, integer, subroutine
from monoopt.order.mincut.network import NONE, Network
from monoopt.order.tree import Tree, delete, next_above, open_slots, restore, set_rank

FREE, AT_HOME, AWAY = 0, 1, 2
FREE_DEPTH = 2**30  # the depth of a node that is in neither forest
OVERGROWN = 8  # orphans per node, after which paths have grown far longer than they need be

NODE = np.dtype(
    [
        ("state", np.int16),
        ("waiting", np.int16),  # whether it is in the queue of active nodes
        ("depth", np.int32),  # greater than its parent's, so that no adoption closes a cycle
        ("parent", np.int32),
        ("parent_end", np.int32),  # of a node at home, the arc whose flow ties it to its parent
        ("first_child", np.int32),
        ("next_sibling", np.int32),
        ("previous_sibling", np.int32),
    ]
)


class Queue(NamedTuple):
    ring: Ints  # its length is a power of two
    counts: Ints  # of the nodes taken out, and of those put in


class Forests(NamedTuple):
    nodes: Array  # of `NODE`
    tree: Tree  # of the nodes that are not away from home; the last column is minus the depth
    active: Queue  # the nodes that may yet find a child or, if they are free, a parent
    orphans: Queue  # the nodes that have just lost their parent


@subroutine
def plant(network: Network) -> Forests:
    """Forests of roots alone, none of them active: every node with a surplus or a deficit.

    A negative residual makes a root away from home, such as a sender with a deficit. On exit all
    residuals are sizes, without a sign.
    """
    size, tree = len(network.residual), network.tree
    nodes = np.empty(size, NODE)
    for number in range(size):
        node, is_root = nodes[number], network.residual[number] != 0
        node.state = AT_HOME if is_root else FREE
        node.depth = 0 if is_root else FREE_DEPTH
        node.parent = node.first_child = NONE
        node.waiting = False
        set_rank(tree, number, integer(-1), integer(-node.depth))
    open_slots(tree, size)
    for number in range(size):
        if network.residual[number] < 0:
            network.residual[number] *= -1
            nodes[number].state = AWAY
            delete(tree, number)
    return Forests(nodes, tree, _new_queue(size), _new_queue(size))


@subroutine
def sprout(network: Network, forests: Forests, roots_apart: bool, cancelled: Mask) -> None:
    """Start the forests' growth, by making the roots active.

    If ``roots_apart``, all roots are at home and no arc joins two. Where they are many, it is then
    cheaper to have each free node look for a root, after which they have no child left to find.
    """
    nodes, roots = forests.nodes, 0
    for number in range(len(nodes)):
        roots += nodes[number].state != FREE
    free_nodes_search = roots_apart and 2 * roots > len(nodes)
    for number in range(len(nodes)):
        if not free_nodes_search:
            if nodes[number].state != FREE:
                activate(forests, number)
        elif nodes[number].state == FREE and not cancelled[0]:
            root = next_neighbour(network, forests, number, integer(0), integer(0))
            if root != NONE:
                join(forests, number, root, integer(NONE))


@inner
def mended(forests: Forests) -> int:
    """How many orphans there have been, which measures the work since the planting."""
    return forests.orphans.counts[0]


@inner
def is_overgrown(forests: Forests) -> bool:
    return mended(forests) > OVERGROWN * len(forests.nodes)


@inner
def uproot(network: Network, forests: Forests) -> None:
    """Give the residuals their signs back, so that forests can be planted afresh."""
    for number in range(len(forests.nodes)):
        if forests.nodes[number].state == AWAY:
            network.residual[number] *= -1


@inner
def next_neighbour(network: Network, forests: Forests, node: int, depth: int, start: int) -> int:
    """The first node from ``start`` on that has an arc with this one, or `NONE`.

    Nodes that are away from home, or deeper than ``depth``, are passed over.
    """
    stop = network.senders
    if node < network.senders:
        start, stop = max(start, network.senders), len(forests.nodes)
    network.negated[node, -1] = -depth
    return next_above(forests.tree, network.negated, node, start, stop)


@inner
def attach(forests: Forests, child: int, parent: int, end: int) -> None:
    """Give a node a parent. ``end`` is an end of their arc, if the child is at home."""
    nodes = forests.nodes
    sibling = nodes[parent].first_child
    nodes[child].parent, nodes[child].parent_end = parent, end
    nodes[child].previous_sibling, nodes[child].next_sibling = NONE, sibling
    if sibling != NONE:
        nodes[sibling].previous_sibling = child
    nodes[parent].first_child = child


@inner
def join(forests: Forests, child: int, parent: int, end: int) -> None:
    """Take a free node into its new parent's forest, and make it active."""
    node = forests.nodes[child]
    attach(forests, child, parent, end)
    node.depth = forests.nodes[parent].depth + 1
    if forests.nodes[parent].state == AT_HOME:
        node.state = AWAY
        delete(forests.tree, child)
    else:
        node.state = AT_HOME
        restore(forests.tree, child, -node.depth)
    activate(forests, child)


@inner
def orphan(forests: Forests, child: int) -> None:
    """Part a node from its parent, or a root from its used-up residual, and queue it."""
    nodes = forests.nodes
    node = nodes[child]
    if node.parent != NONE:
        if node.previous_sibling == NONE:
            nodes[node.parent].first_child = node.next_sibling
        else:
            nodes[node.previous_sibling].next_sibling = node.next_sibling
        if node.next_sibling != NONE:
            nodes[node.next_sibling].previous_sibling = node.previous_sibling
    node.parent = NONE
    put(forests.orphans, child)


@inner
def release(forests: Forests, number: int) -> None:
    """Take an orphan out of its forest. Its children become orphans, and it becomes active."""
    node = forests.nodes[number]
    node.state, node.depth = FREE, FREE_DEPTH
    restore(forests.tree, number, -node.depth)
    activate(forests, number)
    while node.first_child != NONE:
        orphan(forests, integer(node.first_child))


@inner
def activate(forests: Forests, number: int) -> None:
    """On exit the node waits in the active queue, and only once."""
    if not forests.nodes[number].waiting:
        forests.nodes[number].waiting = True
        put(forests.active, number)


@subroutine
def _new_queue(most: int) -> Queue:
    length = 1
    while length < most:
        length *= 2
    return Queue(np.empty(length, np.int32), np.zeros(2, np.int64))


@inner
def put(queue: Queue, node: int) -> None:
    """Add a node at the back. On entry the ring, whose length is a power of two, has room."""
    queue.ring[queue.counts[1] & (len(queue.ring) - 1)] = node
    queue.counts[1] += 1


@inner
def take(queue: Queue) -> int:
    """The node that has waited longest, or `NONE`."""
    if queue.counts[0] == queue.counts[1]:
        return NONE
    node = queue.ring[queue.counts[0] & (len(queue.ring) - 1)]
    queue.counts[0] += 1
    return integer(node)

"""The flow network of one block of a dominance order.

Dominance is transitive, so the network is bipartite: a point of positive gain may send flow to any
point of negative gain above it. Those arcs are asked of the search tree, and only the ones that
carry flow are stored. Upside down the network looks the same, with senders and receivers swapped;
these are its two views.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Ints
from monoopt._utils.compiled import inner, integer, subroutine
from monoopt.order.tree import delete, next_above, pack

LOW, HIGH, AMOUNT = 0, 1, 2  # the columns of a table of arcs; the first two also name the views
UNREACHED = -1


class Network(NamedTuple):
    ranks: Ints  # [view, point, column]; negated in the HIGH view
    side: Ints  # per point, the view in which it sends; -1 if its gain is zero
    residual: Ints  # per point, the surplus of a sender or the deficit of a receiver
    level: Ints  # per point, its distance in the latest search
    first_in: Ints  # per point, the head of its list of incoming arcs


@subroutine
def new_network(ranks: Ints, points: Ints, gain: Ints) -> Network:
    """The network on these points, numbered afresh, with no flow yet."""
    size = len(points)
    views = np.empty((2, size, ranks.shape[1]), np.int32)
    side, residual = np.empty(size, np.int8), np.empty(size, np.int64)
    for point in range(size):
        for column in range(ranks.shape[1]):
            views[LOW, point, column] = ranks[points[point], column]
            views[HIGH, point, column] = -ranks[points[point], column]
        side[point] = LOW if gain[point] > 0 else HIGH if gain[point] < 0 else -1
        residual[point] = abs(gain[point])
    return Network(views, side, residual, np.empty(size, np.int32), np.empty(size, np.int32))


@inner
def upward(points: Ints, view: int, position: int) -> int:
    """The point at a position, counting from the bottom of a view."""
    return points[position if view == LOW else len(points) - 1 - position]


@subroutine
def list_incoming(network: Network, view: int, active: Ints, arcs: Ints, passes: int) -> Ints:
    """Chain the arcs with flow by receiver, from ``first_in`` on through the array returned.

    With two ``passes``, those from a sender of a lower level than the receiver's come first.
    """
    level, first_in = network.level, network.first_in
    next_in = np.empty(len(arcs), np.int32)
    for point in active:
        first_in[point] = -1
    for nearer in range(passes):
        for arc in range(len(arcs)):
            sender, receiver = arcs[arc, view], arcs[arc, 1 - view]
            if arcs[arc, AMOUNT] > 0 and (passes > 1 and level[sender] < level[receiver]) == nearer:
                next_in[arc], first_in[receiver] = first_in[receiver], arc
    return next_in


@subroutine
def search(network: Network, view: int, active: Ints, arcs: Ints) -> bool:
    """Breadth first from the senders with a surplus. Returns whether it reaches a deficit.

    On exit, the level of each active point is its distance from those senders, or ``UNREACHED``.
    """
    ranks, side, residual, level = (
        network.ranks[view],
        network.side,
        network.residual,
        network.level,
    )
    queue, receivers = np.empty(len(active), np.int64), np.empty(len(active), np.int64)
    queued = slots = integer(0)
    for position in range(len(active)):
        point = upward(active, view, position)
        level[point] = UNREACHED
        if side[point] != view:
            receivers[slots] = point
            slots += 1
        elif residual[point] > 0:
            level[point], queue[queued] = 0, point
            queued += 1
    if queued == 0:
        return False
    tree = pack(ranks, receivers[:slots])
    next_in = list_incoming(network, view, active, arcs, integer(1))
    found, done = False, 0
    while done < queued:
        sender, slot = queue[done], integer(-1)
        done += 1
        while True:
            slot = next_above(tree, ranks, sender, slot + 1, slots)
            if slot < 0:
                break
            delete(tree, slot)
            receiver = receivers[slot]
            level[receiver] = level[sender] + 1
            found |= residual[receiver] > 0
            arc = network.first_in[receiver]
            while arc >= 0:
                if level[arcs[arc, view]] == UNREACHED:
                    level[arcs[arc, view]], queue[queued] = level[sender] + 2, arcs[arc, view]
                    queued += 1
                arc = next_in[arc]
    return found

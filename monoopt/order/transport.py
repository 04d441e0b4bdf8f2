"""The minimum cut on a dominance order, without listing its arcs.

Dominance is transitive, so the network is bipartite: a point of positive gain may send flow to any
point of negative gain above it. Dinic's algorithm asks the search tree for those arcs, and only
the arcs that carry flow are stored.

The network looks the same upside down, with senders and receivers swapped, and the phases take
turns between the two views. Each drops the points that its search did not reach, since no later
augmenting path can pass through them, so the work closes in on the neighbourhood of the cut.
"""

from typing import NamedTuple

import numpy as np

from monoopt.arrays import Ints, Mask
from monoopt.compiled import inner, integer, kernel, subroutine
from monoopt.order.tree import delete, holds, next_above, pack

LOW, HIGH, AMOUNT = 0, 1, 2  # the columns of a table of arcs; the first two also name the views
UNREACHED = -1


class Network(NamedTuple):
    ranks: Ints  # [view, point, column]; negated in the HIGH view
    side: Ints  # per point, the view in which it sends; -1 if its gain is zero
    spare: Ints  # per point, the gain or loss that no flow has cancelled yet
    level: Ints  # per point, its distance in the latest search
    first_in: Ints  # per point, the head of its list of incoming arcs


@kernel
def cut_blocks(
    ranks: Ints,
    points: Ints,
    starts: Ints,
    gain: Ints,
    visit: Ints,
    both: bool,
    chosen: Mask,
    cancelled: Mask,
) -> None:
    """Mark each block's smallest best upper set in ``chosen[0]``, its largest in ``chosen[1]``.

    ``visit`` lists each block's entries in the order in which they first get to send.
    """
    for block in range(len(starts) - 1):
        start, size = starts[block], starts[block + 1] - starts[block]
        network = Network(
            np.empty((2, size, ranks.shape[1]), np.int32),
            np.empty(size, np.int64),
            np.empty(size, np.int64),
            np.empty(size, np.int64),
            np.empty(size, np.int64),
        )
        everyone, senders = np.empty(size, np.int64), np.empty(size, np.int64)
        for point in range(size):
            entry = start + point
            for column in range(ranks.shape[1]):
                network.ranks[LOW, point, column] = ranks[points[entry], column]
                network.ranks[HIGH, point, column] = -ranks[points[entry], column]
            network.side[point] = LOW if gain[entry] > 0 else HIGH if gain[entry] < 0 else -1
            network.spare[point] = abs(gain[entry])
            everyone[point], senders[point] = point, visit[entry] - start
        arcs = _maximum_flow(network, everyone, senders, cancelled)
        for view in range(2 if both else 1):
            _search(network, view, everyone, arcs)
            for point in range(size):
                chosen[view, start + point] = (network.level[point] != UNREACHED) == (view == LOW)


@subroutine
def _maximum_flow(network: Network, everyone: Ints, senders: Ints, cancelled: Mask) -> Ints:
    """Send all the flow that can be sent, and return the arcs that carry it."""
    side, level = network.side, network.level
    active = np.empty(len(everyone), np.int64)
    count = integer(0)
    for point in everyone:  # the first phase is a greedy matching, which needs no search
        level[point] = side[point]
        active[count] = point
        count += side[point] >= 0
    arcs = np.empty((2 * count, 3), np.int64)
    retired = used = integer(0)  # arcs[:retired] join dropped points, arcs[retired:used] the rest
    view = integer(LOW)
    while not cancelled[0]:
        used = retired + _push(
            network, view, active[:count], senders, arcs[retired:], used - retired
        )
        view = 1 - view
        if not _search(network, view, active[:count], arcs[retired:used]):
            break
        kept = integer(0)
        for point in active[:count]:
            active[kept] = point
            kept += level[point] != UNREACHED
        count = kept
        senders = active[:count]
        retired, used = _retire(arcs, retired, used, level)
        if len(arcs) < used + 2 * count:
            grown = np.empty((used + 3 * count, 3), np.int64)
            for arc in range(used):
                for field in range(3):
                    grown[arc, field] = arcs[arc, field]
            arcs = grown
    return arcs[:used]


@inner
def _retire(arcs: Ints, retired: int, used: int, level: Ints) -> tuple[int, int]:
    """Forget the arcs that lost their flow, and move those of dropped points out of the way."""
    kept = retired
    for arc in range(retired, used):
        low, high, amount = arcs[arc, LOW], arcs[arc, HIGH], arcs[arc, AMOUNT]
        if amount == 0:
            continue
        place = kept
        if level[low] == UNREACHED:
            for field in range(3):
                arcs[kept, field] = arcs[retired, field]
            place, retired = retired, retired + 1
        arcs[place, LOW], arcs[place, HIGH], arcs[place, AMOUNT] = low, high, amount
        kept += 1
    return retired, kept


@subroutine
def _list_incoming(network: Network, view: int, active: Ints, arcs: Ints) -> Ints:
    """Chain the arcs with flow by receiver, from ``first_in`` on through the array returned."""
    next_in = np.empty(len(arcs), np.int64)
    for point in active:
        network.first_in[point] = -1
    for arc in range(len(arcs)):
        if arcs[arc, AMOUNT] > 0:
            receiver = arcs[arc, 1 - view]
            next_in[arc], network.first_in[receiver] = network.first_in[receiver], arc
    return next_in


@inner
def _upward(points: Ints, view: int, position: int) -> int:
    """The point at a position, counting from the bottom of a view."""
    return points[position if view == LOW else len(points) - 1 - position]


@subroutine
def _search(network: Network, view: int, active: Ints, arcs: Ints) -> bool:
    """Breadth first from the senders with flow to spare. Does it reach any unmet demand?"""
    ranks, side, spare, level = network.ranks[view], network.side, network.spare, network.level
    queue, receivers = np.empty(len(active), np.int64), np.empty(len(active), np.int64)
    queued = slots = integer(0)
    for position in range(len(active)):
        point = _upward(active, view, position)
        level[point] = UNREACHED
        if side[point] != view:
            receivers[slots] = point
            slots += 1
        elif spare[point] > 0:
            level[point], queue[queued] = 0, point
            queued += 1
    if queued == 0:
        return False
    tree = pack(ranks, receivers[:slots])
    next_in = _list_incoming(network, view, active, arcs)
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
            found |= spare[receiver] > 0
            arc = network.first_in[receiver]
            while arc >= 0:
                if level[arcs[arc, view]] == UNREACHED:
                    level[arcs[arc, view]], queue[queued] = level[sender] + 2, arcs[arc, view]
                    queued += 1
                arc = next_in[arc]
    return found


@subroutine
def _receivers_by_level(network: Network, view: int, active: Ints) -> tuple[Ints, Ints]:
    """The receivers, sorted by level and within it from the bottom, and where each level starts."""
    side, level = network.side, network.level
    deepest = 0
    for point in active:
        deepest = max(deepest, level[point])
    starts = np.zeros(deepest + 4, np.int64)
    for point in active:
        starts[level[point] + 2] += side[point] != view
    for depth in range(1, len(starts)):
        starts[depth] += starts[depth - 1]
    receivers = np.empty(starts[-1], np.int64)
    for position in range(len(active)):
        point = _upward(active, view, position)
        if side[point] != view:
            receivers[starts[level[point] + 1]] = point
            starts[level[point] + 1] += 1
    return receivers, starts


@subroutine
def _push(network: Network, view: int, active: Ints, roots: Ints, arcs: Ints, used: int) -> int:
    """A blocking flow along the levels, highest senders first. Returns the arcs now in use."""
    ranks, side, spare, level = network.ranks[view], network.side, network.spare, network.level
    receivers, starts = _receivers_by_level(network, view, active)
    tree = pack(ranks, receivers)
    next_in = _list_incoming(network, view, active, arcs[:used])
    current = network.first_in  # of a receiver, the arc to try next; of a sender, its slot or -1
    newest = np.empty(len(spare), np.int64)  # of a sender, its arc to the current slot, or -1
    path = np.empty(len(starts), np.int64)
    for position in range(len(roots) - 1, -1, -1):
        root = path[0] = _upward(roots, view, position)
        depth = 0 if side[root] == view else -1
        while depth >= 0 and spare[root] > 0:
            sender = path[depth]
            slot, ahead = current[sender], level[sender] + 1
            if slot < 0 or not holds(tree, slot):
                slot = next_above(tree, ranks, sender, max(slot, starts[ahead]), starts[ahead + 1])
                if slot < 0:
                    level[sender], depth = UNREACHED, depth - 1
                    continue
                current[sender], newest[sender] = slot, -1
            receiver = receivers[slot]
            if spare[receiver] == 0:  # go on by taking back flow that another sender gave it
                arc = current[receiver]
                while arc >= 0 and (arcs[arc, AMOUNT] == 0 or level[arcs[arc, view]] != ahead + 1):
                    arc = next_in[arc]
                current[receiver] = arc
                if arc < 0:
                    delete(tree, slot)
                else:
                    depth += 1
                    path[depth] = arcs[arc, view]
                continue
            if used + depth >= len(arcs):  # out of room: the next phase has more
                return used
            amount = min(spare[root], spare[receiver])
            for step in range(depth):
                amount = min(amount, arcs[current[receivers[current[path[step]]]], AMOUNT])
            spare[root] -= amount
            spare[receiver] -= amount
            last = depth
            for step in range(last, -1, -1):
                sender = path[step]
                receiver = receivers[current[sender]]
                if newest[sender] < 0:
                    arcs[used, view], arcs[used, 1 - view], arcs[used, AMOUNT] = sender, receiver, 0
                    newest[sender], used = used, used + 1
                arcs[newest[sender], AMOUNT] += amount
                if step < last:
                    arcs[current[receiver], AMOUNT] -= amount
                    if arcs[current[receiver], AMOUNT] == 0:
                        depth = step
    return used

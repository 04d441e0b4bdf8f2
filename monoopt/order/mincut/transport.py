"""The minimum cut on a dominance order, without listing its arcs.

As in Dinic's algorithm, breadth-first searches alternate with phases that send flow. They take
turns between the two views of the network, and each drops the points that it did not reach, since
no later path can pass through them. So the work closes in on the neighbourhood of the cut.
"""

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import inner, integer, kernel, subroutine
from monoopt.order.mincut.augmenting import push
from monoopt.order.mincut.network import AMOUNT, HIGH, LOW, UNREACHED, Network, new_network, search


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
) -> Ints:
    """Mark each block's smallest best upper set in ``chosen[0]``, its largest in ``chosen[1]``.

    On entry, a block's gains add up to less than 2 ** 62 in size, and ``visit`` lists its entries
    from low to high. If it is ``cancelled``, ``chosen`` is not to be read. Returns the last
    block's maximum flow, as rows (low entry, high entry, amount).
    """
    arcs = np.empty((0, 3), np.int64)
    for block in range(len(starts) - 1):
        start, stop = starts[block], starts[block + 1]
        network = new_network(ranks, points[start:stop], gain[start:stop])
        everyone, senders = np.empty(stop - start, np.int64), np.empty(stop - start, np.int64)
        for point in range(stop - start):
            everyone[point], senders[point] = point, visit[start + point] - start
        arcs = _maximum_flow(network, everyone, senders, cancelled)
        if cancelled[0]:
            break
        # The smallest set is what a surplus reaches; the largest is what reaches no deficit.
        for view in range(2 if both else 1):
            search(network, view, everyone, arcs)
            for point in everyone:
                reached = network.level[point] != UNREACHED
                chosen[view, start + point] = reached if view == LOW else not reached
    return arcs


@subroutine
def _maximum_flow(network: Network, everyone: Ints, senders: Ints, cancelled: Mask) -> Ints:
    """Send all the flow that can be sent, and return the arcs that carry it."""
    side, level = network.side, network.level
    active = np.empty(len(everyone), np.int64)
    count = integer(0)
    for point in everyone:  # the first phase is a greedy matching, which needs no search
        level[point] = 1 - side[point]
        active[count] = point
        count += side[point] >= 0
    arcs = np.empty((2 * count, 3), np.int64)
    retired = used = integer(0)  # arcs[:retired] join dropped points, arcs[retired:used] the rest
    view = integer(LOW)
    while not cancelled[0]:
        used = retired + push(
            network, view, active[:count], senders, arcs[retired:], used - retired
        )
        if not search(network, view, active[:count], arcs[retired:used]):
            break
        view = 1 - view
        count = _keep_reached(active[:count], level)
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
def _keep_reached(active: Ints, level: Ints) -> int:
    """Move the points that the search reached to the front, and count them."""
    count = 0
    for point in active:
        active[count] = point
        count += level[point] != UNREACHED
    return count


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

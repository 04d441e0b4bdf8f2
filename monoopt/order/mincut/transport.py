"""The minimum cut on a dominance order, without listing its arcs.

As in Dinic's algorithm, breadth-first searches alternate with phases that send flow. They take
turns between the two views of the network, and each drops the points that it did not reach, since
no later path can pass through them. So the work closes in on the neighbourhood of the cut.
"""

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import inner, integer, kernel, subroutine
from monoopt.order.mincut.augmenting import push
from monoopt.order.mincut.network import AMOUNT, HIGH, LOW, UNREACHED, Network, search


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
            np.empty(size, np.int8),
            np.empty(size, np.int64),
            np.empty(size, np.int32),
            np.empty(size, np.int32),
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
        if cancelled[0]:
            return
        for view in range(2 if both else 1):
            search(network, view, everyone, arcs)
            for point in range(size):
                chosen[view, start + point] = (network.level[point] != UNREACHED) == (view == LOW)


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

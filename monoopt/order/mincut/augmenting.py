"""One phase of the maximum flow: depth first from the senders, down the levels of a search."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import inner, integer, subroutine
from monoopt.order.mincut.network import AMOUNT, Network, list_incoming, upward
from monoopt.order.tree import Tree, delete, next_above, pack

# How much longer than the shortest a path may be. Dinic's algorithm allows nothing, and needs half
# as many phases again; with no limit, paths wander for thousands of steps.
DETOUR = 24


class Phase(NamedTuple):
    tree: Tree  # of the receivers
    receivers: Ints  # the point in each slot of the tree
    starts: Ints  # per level, its first slot
    current: Ints  # of a sender, the slot to try next, or -1; of a receiver, the incoming arc
    next_in: Ints
    newest: Ints  # of a sender, the arc that this phase made to its current slot, or -1
    closed: Mask  # per point, whether it is on the path or leads nowhere
    path: Ints  # sender, receiver, sender, ...


@subroutine
def push(network: Network, view: int, active: Ints, roots: Ints, arcs: Ints, used: int) -> int:
    """Send flow, highest roots first, given each point's distance to unmet demand as its level.

    Returns how many of the arcs are now in use.
    """
    ranks, side, spare, level = network.ranks[view], network.side, network.spare, network.level
    receivers, starts = _receivers_by_level(network, view, active)
    next_in = list_incoming(network, view, active, arcs[:used], integer(2))
    current, newest = network.first_in, np.empty(len(spare), np.int32)
    closed, path = np.zeros(len(spare), np.bool_), np.empty(len(starts) + DETOUR, np.int64)
    phase = Phase(pack(ranks, receivers), receivers, starts, current, next_in, newest, closed, path)
    for position in range(len(roots) - 1, -1, -1):
        root = path[0] = upward(roots, view, position)
        if side[root] != view or spare[root] == 0 or closed[root]:
            continue
        depth, closed[root] = integer(0), True
        while depth >= 0:
            point = path[depth]
            farthest = min(level[point] + 1, level[root] + DETOUR - depth - 1)
            if depth & 1 == 0:
                ahead = _next_receiver(phase, ranks, point, level[point] - 1, farthest)
            elif spare[point] == 0:
                ahead = _next_sender(phase, view, arcs, level, point, farthest)
                if ahead < 0:
                    delete(phase.tree, current[path[depth - 1]])
            elif used + depth >= len(arcs):  # out of room: the next phase has more
                return used
            else:
                depth, used = _augment(phase, view, arcs, used, spare, depth)
                continue
            depth += 1 if ahead >= 0 else -1
            if ahead >= 0:
                path[depth], closed[ahead] = ahead, True
    return used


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
        point = upward(active, view, position)
        if side[point] != view:
            receivers[starts[level[point] + 1]] = point
            starts[level[point] + 1] += 1
    return receivers, starts


@inner
def _next_receiver(phase: Phase, ranks: Ints, sender: int, nearest: int, farthest: int) -> int:
    """An open receiver above the sender, of the lowest level in a range; or -1."""
    slot, stop = integer(phase.current[sender]), phase.starts[max(farthest + 1, 0)]
    if 0 <= slot < stop and not phase.closed[phase.receivers[slot]]:
        return phase.receivers[slot]
    slot = max(slot, phase.starts[nearest] - 1)
    while True:
        slot = next_above(phase.tree, ranks, sender, slot + 1, stop)
        if slot < 0:
            return -1
        if not phase.closed[phase.receivers[slot]]:
            phase.current[sender], phase.newest[sender] = slot, -1
            return phase.receivers[slot]


@inner
def _next_sender(
    phase: Phase, view: int, arcs: Ints, level: Ints, receiver: int, farthest: int
) -> int:
    """An open sender that could take back its flow to the receiver; or -1."""
    while phase.current[receiver] >= 0:
        arc = phase.current[receiver]
        sender = arcs[arc, view]
        if arcs[arc, AMOUNT] > 0 and not phase.closed[sender] and level[sender] <= farthest:
            return sender
        phase.current[receiver] = phase.next_in[arc]
    return -1


@inner
def _augment(
    phase: Phase, view: int, arcs: Ints, used: int, spare: Ints, last: int
) -> tuple[int, int]:
    """Send all that the path can carry. Returns the depth that is still good, and ``used``."""
    path, current, newest = phase.path, phase.current, phase.newest
    amount = min(spare[path[0]], spare[path[last]])
    for step in range(1, last, 2):
        amount = min(amount, arcs[current[path[step]], AMOUNT])
    spare[path[0]] -= amount
    spare[path[last]] -= amount
    depth = last
    for step in range(last, 0, -2):
        sender, receiver = path[step - 1], path[step]
        if newest[sender] < 0:
            arcs[used, view], arcs[used, 1 - view], arcs[used, AMOUNT] = sender, receiver, 0
            newest[sender], used = used, used + 1
        arcs[newest[sender], AMOUNT] += amount
        if step < last:
            arcs[current[receiver], AMOUNT] -= amount
            if arcs[current[receiver], AMOUNT] == 0:
                depth = step
    if spare[path[0]] == 0:
        depth = -1
    for step in range(depth + 1, last + 1):
        phase.closed[path[step]] = False
    return depth, used

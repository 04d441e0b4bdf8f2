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
    """The state of the depth-first search. Its paths run sender, receiver, sender, ..."""

    tree: Tree  # of the receivers
    receivers: Ints  # the point in each slot of the tree
    starts: Ints  # per level, its first slot
    current: Ints  # of a sender, the slot to try next, or -1; of a receiver, the incoming arc
    next_in: Ints  # per arc, the next one into the same receiver
    newest: Ints  # of a sender, the arc that this phase made to its current slot, or -1
    closed: Mask  # per point, whether it is on the path or leads nowhere
    path: Ints


@subroutine
def push(network: Network, view: int, active: Ints, sources: Ints, arcs: Ints, used: int) -> int:
    """Send flow from each of the sources, highest first, and return how many arcs are in use.

    On entry, ``arcs[:used]`` hold the flow, and a point's level is its distance to a deficit. On
    exit the flow is greater, and no short path is left unless ``arcs`` ran out of room.
    """
    phase = _begin(network, view, active, arcs[:used])
    for position in range(len(sources) - 1, -1, -1):
        source = upward(sources, view, position)
        has_surplus = network.side[source] == view and network.residual[source] > 0
        if has_surplus and not phase.closed[source]:
            used, has_room = _drain(network, phase, view, source, arcs, used)
            if not has_room:  # the next phase gets more
                break
    return used


@subroutine
def _begin(network: Network, view: int, active: Ints, arcs: Ints) -> Phase:
    receivers, starts = _receivers_by_level(network, view, active)
    return Phase(
        tree=pack(network.ranks[view], receivers),
        receivers=receivers,
        starts=starts,
        current=network.first_in,
        next_in=list_incoming(network, view, active, arcs, integer(2)),
        newest=np.empty(len(network.side), np.int32),
        closed=np.zeros(len(network.side), np.bool_),
        path=np.empty(len(starts) + DETOUR, np.int64),
    )


@inner
def _drain(
    network: Network, phase: Phase, view: int, source: int, arcs: Ints, used: int
) -> tuple[int, bool]:
    """Augment along paths from the source, until its surplus is gone or it leads nowhere."""
    ranks, residual, level, path = network.ranks[view], network.residual, network.level, phase.path
    path[0], phase.closed[source] = source, True
    depth = integer(0)
    while depth >= 0:
        point = path[depth]
        at_sender = depth & 1 == 0
        if not at_sender and residual[point] > 0:  # the path has reached a deficit
            if used + depth >= len(arcs):
                return used, False
            depth, used = _augment(phase, view, arcs, used, residual, depth)
            continue
        farthest = min(level[point] + 1, level[source] + DETOUR - depth - 1)
        if at_sender:
            ahead = _next_receiver(phase, ranks, point, level[point] - 1, farthest)
        else:
            ahead = _next_sender(phase, view, arcs, level, point, farthest)
        if ahead >= 0:
            depth += 1
            path[depth], phase.closed[ahead] = ahead, True
        else:  # a dead end, which stays closed
            depth -= 1
            if not at_sender:
                delete(phase.tree, phase.current[path[depth]])
    return used, True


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
    for place in range(1, len(starts)):
        starts[place] += starts[place - 1]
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
    phase: Phase, view: int, arcs: Ints, used: int, residual: Ints, last: int
) -> tuple[int, int]:
    """Send all that the path can carry. Returns the depth that is still good, and ``used``.

    The path's points past that depth are open again on exit.
    """
    path, current, newest = phase.path, phase.current, phase.newest
    amount = min(residual[path[0]], residual[path[last]])
    for step in range(1, last, 2):
        amount = min(amount, arcs[current[path[step]], AMOUNT])
    residual[path[0]] -= amount
    residual[path[last]] -= amount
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
    if residual[path[0]] == 0:
        depth = -1
    for step in range(depth + 1, last + 1):
        phase.closed[path[step]] = False
    return depth, used

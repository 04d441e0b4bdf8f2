"""What it would cost an upper set to hold one point, or to lack another.

After a maximum flow, an upper set falls short of the best gain by the residual capacity that it
cuts. So a set that holds one point and lacks another falls short by at least the flow that can
still be sent from the first, or from a surplus, to the second, or to a deficit.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import in_threads, inner, integer, kernel
from monoopt.order.mincut.arcflow import ArcNetwork, is_open

NO_POINT = -1
EFFORT = 20_000  # steps that one probe may look at; a probe that gives up proves nothing
FORWARD, BACKWARD = 0, 1  # a search along the steps to a deficit, or against them to a surplus
LOGGED, LOOKED_AT = 0, 1


class Workspace(NamedTuple):
    queue: Ints
    entered_by: Ints  # per point, the step that led the search to it; negative if unmarked
    log: Ints  # changes to undo: rows (arc, of its flow) or (-1 - point, of its balance)
    counts: Ints  # of the changes LOGGED and the steps LOOKED_AT in this probe


def costs_more(network: ArcNetwork, inside: Ints, outside: Ints, allowance: int) -> Mask:
    """For each i, whether holding ``inside[i]`` and lacking ``outside[i]`` surely costs more.

    Either may be `NO_POINT`. The network must hold a maximum flow, and is left as it was.
    """
    size = len(network.balance)
    log = np.empty((2 * EFFORT + 8, 2), dtype=np.int64)
    space = Workspace(np.empty(size, np.int64), np.full(size, -1), log, np.zeros(2, np.int64))
    queries, costly = np.column_stack([inside, outside]), np.zeros(len(inside), dtype=bool)
    in_threads(lambda _, stop: _probe(network, space, queries, allowance, costly, stop), [None])
    return costly


@kernel
def _probe(
    network: ArcNetwork,
    space: Workspace,
    queries: Ints,
    allowance: int,
    costly: Mask,
    cancelled: Mask,
) -> None:
    """For each query, try to send more than the allowance, and then take it all back."""
    for query in range(len(queries)):
        if cancelled[0]:
            return
        space.counts[LOGGED] = space.counts[LOOKED_AT] = 0
        needed = allowance + 1
        for way in range(2):
            start, goal = queries[query, way], queries[query, 1 - way]
            while start != NO_POINT and needed > 0:
                end = _search(network, space, start, goal, way)
                if end == NO_POINT:
                    break
                needed -= _augment(network, space, start, end, goal, way, needed)
        costly[query] = needed == 0
        for change in range(space.counts[LOGGED]):
            place, amount = space.log[change, 0], space.log[change, 1]
            if place >= 0:
                network.flow[place] -= amount
            else:
                network.balance[-1 - place] -= amount


@inner
def _room(network: ArcNetwork, point: int, way: int) -> int:
    """The flow that can end at a point: its deficit going forward, its surplus going backward."""
    return -network.balance[point] if way == FORWARD else network.balance[point]


@inner
def _search(network: ArcNetwork, space: Workspace, start: int, goal: int, way: int) -> int:
    """Breadth first to the goal or to any point with room, which is returned; or `NO_POINT`.

    On exit, no point is marked, and ``-1 - entered_by`` leads from the end back to the start.
    """
    tails, steps, first, flow, _ = network
    queue, entered_by, _, counts = space
    queue[0], entered_by[start] = start, 0
    done, queued = 0, 1
    end = start if _room(network, start, way) > 0 else integer(NO_POINT)
    while done < queued and end == NO_POINT and counts[LOOKED_AT] < EFFORT:
        point = queue[done]
        done += 1
        counts[LOOKED_AT] += first[point + 1] - first[point]
        for step in steps[first[point] : first[point + 1]]:
            other = tails[step ^ 1]
            if entered_by[other] < 0 and is_open(step ^ way, flow):
                queue[queued], entered_by[other] = other, step
                queued += 1
                if other == goal or _room(network, other, way) > 0:
                    end = other
                    break
    for point in queue[:queued]:
        entered_by[point] = -1 - entered_by[point]
    return end


@inner
def _augment(
    network: ArcNetwork, space: Workspace, start: int, end: int, goal: int, way: int, most: int
) -> int:
    """Send what the latest search's path can carry, up to ``most``, and return that amount."""
    amount = most if end == goal else min(most, _room(network, end, way))
    point = end
    while point != start:
        step = -1 - space.entered_by[point]
        if (step ^ way) & 1:
            amount = min(amount, network.flow[step >> 1])
        point = network.tails[step]
    point = end
    while point != start:
        step = -1 - space.entered_by[point]
        change = -amount if (step ^ way) & 1 else amount
        network.flow[step >> 1] += change
        _log(space, step >> 1, change)
        point = network.tails[step]
    if end != goal:
        change = amount if way == FORWARD else -amount
        network.balance[end] += change
        _log(space, -1 - end, change)
    return amount


@inner
def _log(space: Workspace, place: int, change: int) -> None:
    """Note a change to an arc's flow, or to point ``-1 - place``'s balance, to undo it later."""
    space.log[space.counts[LOGGED], 0] = place
    space.log[space.counts[LOGGED], 1] = change
    space.counts[LOGGED] += 1

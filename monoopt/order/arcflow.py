"""The minimum cut on an order given by explicit arcs."""

import numpy as np

from monoopt.arrays import Ints, Mask
from monoopt.compiled import inner, kernel
from monoopt.order.base import UpperSets


def best_upper_sets(arcs: Ints, gain: Ints, flow: Ints | None = None) -> UpperSets:
    """The upper sets of greatest gain, where each of the arcs leads from a lower point to a higher.

    ``flow`` is any non-negative integer flow on the arcs to start from. If it is a maximum flow, as
    a solver's is, the sets are only read off; what a solver's tolerance left out is sent here.
    """
    flow = np.zeros(len(arcs), dtype=np.int64) if flow is None else flow.astype(np.int64)
    balance = gain.astype(np.int64)
    np.subtract.at(balance, arcs[:, 0], flow)
    np.add.at(balance, arcs[:, 1], flow)
    # Step 2a follows arc a upward; step 2a + 1 takes back its flow.
    tails = np.ascontiguousarray(arcs, dtype=np.int64).ravel()
    steps = tails.argsort(kind="stable")
    first = tails[steps].searchsorted(np.arange(len(gain) + 1))
    distance = np.empty(len(gain), dtype=np.int64)
    while _distances(tails, steps, first, flow, balance, -1, distance):
        _discharge(tails, steps, first, flow, balance, distance)
    largest: Mask = distance == len(gain)
    _distances(tails, steps, first, flow, balance, 1, distance)
    return UpperSets(distance < len(gain), largest)


@inner
def _is_open(step: int, flow: Ints) -> bool:
    return step & 1 == 0 or flow[step >> 1] > 0


@kernel
def _distances(
    tails: Ints, steps: Ints, first: Ints, flow: Ints, balance: Ints, sign: int, distance: Ints
) -> bool:
    """Distances from the surpluses (sign 1) or to the deficits (-1). Are the two connected?"""
    size = len(balance)
    queue = np.empty(size, np.int64)
    queued = done = 0
    for point in range(size):
        distance[point] = size
        if sign * balance[point] > 0:
            distance[point], queue[queued] = 0, point
            queued += 1
    connected = False
    while done < queued:
        point = queue[done]
        done += 1
        connected |= sign * balance[point] < 0
        for step in steps[first[point] : first[point + 1]]:
            other = tails[step ^ 1]
            if distance[other] == size and _is_open(step if sign > 0 else step ^ 1, flow):
                distance[other], queue[queued] = distance[point] + 1, other
                queued += 1
    return connected


@kernel
def _discharge(
    tails: Ints, steps: Ints, first: Ints, flow: Ints, balance: Ints, distance: Ints
) -> None:
    """Push and relabel, farthest surplus first, until the distances are due to be measured anew."""
    size = len(balance)
    waiting = np.full(size + 1, -1, np.int64)  # per distance, a list of the points with a surplus
    behind = np.empty(size, np.int64)
    for point in range(size):
        if balance[point] > 0:
            behind[point], waiting[distance[point]] = waiting[distance[point]], point
    farthest, budget = size - 1, 4 * (size + len(steps))
    while farthest >= 0 and budget > 0:
        point = waiting[farthest]
        if point < 0:
            farthest -= 1
            continue
        waiting[farthest] = behind[point]
        nearest = size
        budget -= 1 + first[point + 1] - first[point]
        for step in steps[first[point] : first[point + 1]]:
            other = tails[step ^ 1]
            if balance[point] > 0 and distance[other] < farthest and _is_open(step, flow):
                amount = min(balance[point], flow[step >> 1]) if step & 1 else balance[point]
                flow[step >> 1] += -amount if step & 1 else amount
                if 0 >= balance[other] > -amount:
                    behind[other], waiting[distance[other]] = waiting[distance[other]], other
                balance[point] -= amount
                balance[other] += amount
            if _is_open(step, flow):
                nearest = min(nearest, distance[other] + 1)
        if balance[point] > 0:
            distance[point] = nearest
            if nearest < size:
                behind[point], waiting[nearest], farthest = waiting[nearest], point, nearest

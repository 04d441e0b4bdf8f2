"""The minimum cut on an order given by explicit arcs."""

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import inner, kernel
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
        waiting = ((balance > 0) & (distance < len(gain))).nonzero()[0]
        waiting = waiting[(-distance[waiting]).argsort()]  # so that surpluses merge on their way
        _discharge(tails, steps, first, flow, balance, distance, waiting)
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
    tails: Ints, steps: Ints, first: Ints, flow: Ints, balance: Ints, distance: Ints, waiting: Ints
) -> None:
    """Push and relabel the ``waiting`` points in turn, until the distances are due to be measured.

    The queue is a ring. It has room for every point, since only those with a surplus are in it.
    """
    size = len(balance)
    queue = np.empty(size, np.int64)
    for place in range(len(waiting)):
        queue[place] = waiting[place]
    head, tail, budget = 0, len(waiting), size + len(steps)
    while head < tail and budget > 0:
        point = queue[head % size]
        head += 1
        nearest = size
        for step in steps[first[point] : first[point + 1]]:
            other = tails[step ^ 1]
            if distance[other] < distance[point] and _is_open(step, flow):
                amount = min(balance[point], flow[step >> 1]) if step & 1 else balance[point]
                flow[step >> 1] += -amount if step & 1 else amount
                if 0 >= balance[other] > -amount:
                    queue[tail % size], tail = other, tail + 1
                balance[point] -= amount
                balance[other] += amount
                if balance[point] == 0:
                    break
            elif _is_open(step, flow):
                nearest = min(nearest, distance[other] + 1)
        if balance[point] > 0:
            distance[point], budget = nearest, budget - 1 - (first[point + 1] - first[point])
            if nearest < size:
                queue[tail % size], tail = point, tail + 1

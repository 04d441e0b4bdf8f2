"""The minimum cut on an order given by explicit arcs, by push and relabel.

Each arc leads from a lower point to a higher one and has no capacity. A point's balance is its
gain, less the flow that leaves it, plus the flow that enters it: a surplus or a deficit. The flow
is maximal once no surplus can reach a deficit.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.compiled import inner, kernel
from monoopt.order.base import Flow, UpperSets

FROM_SURPLUS, TO_DEFICIT = 1, -1


class ArcNetwork(NamedTuple):
    """The residual network. Step 2a follows arc a upward, and step 2a + 1 takes back its flow."""

    tails: Ints  # per step, the point that it leaves; it enters ``tails[step ^ 1]``
    steps: Ints  # sorted by tail
    first: Ints  # per point, where its steps start
    flow: Ints  # per arc
    balance: Ints  # per point

    @classmethod
    def of(cls, flow: Flow, balance: Ints) -> "ArcNetwork":
        tails = np.ascontiguousarray(flow.arcs, dtype=np.int64).ravel()
        steps = tails.argsort(kind="stable")
        first = tails[steps].searchsorted(np.arange(len(balance) + 1))
        return cls(tails, steps, first, flow.amounts.astype(np.int64), balance)

    def maximise(self) -> UpperSets:
        """Send all the flow that can be sent, and read off the best upper sets."""
        size = len(self.balance)
        distance = np.empty(size, dtype=np.int64)
        while _measure(self, TO_DEFICIT, distance):
            waiting = ((self.balance > 0) & (distance < size)).nonzero()[0]
            # The farthest go first, so that surpluses merge on their way.
            _discharge(self, distance, waiting[(-distance[waiting]).argsort()])
        largest = distance == size
        _measure(self, FROM_SURPLUS, distance)
        return UpperSets(distance < size, largest)


def best_upper_sets(arcs: Ints, gain: Ints, amounts: Ints | None = None) -> UpperSets:
    """The upper sets of greatest gain, starting from any ``amounts`` of flow on the arcs.

    If that flow is maximal, as a solver's is, the sets are only read off; what a solver's
    tolerance left out is sent here.
    """
    flow = Flow.empty(arcs) if amounts is None else Flow(arcs, amounts)
    return ArcNetwork.of(flow, flow.balance(gain)).maximise()


def exact_upper_sets(arcs: Ints, gain: Floats) -> UpperSets:
    """The same for gains of any range, taken in a few binary digits at a time.

    The digits still to come add up to less than one unit per point. Any balance or flow beyond
    that is as good as infinite, and is clipped to make room for them.
    """
    infinite = len(gain) + 1
    digits = 60 - 2 * infinite.bit_length()
    network = ArcNetwork.of(Flow.empty(arcs), np.zeros(len(gain), dtype=np.int64))
    exponent, rest = int(np.frexp(abs(gain).max())[1]), gain
    while True:
        exponent -= digits
        leading = np.trunc(np.ldexp(rest, -exponent))
        rest = rest - np.ldexp(leading, exponent)
        for amounts in (network.flow, network.balance):
            amounts[:] = amounts.clip(-infinite, infinite) << digits
        network.balance[:] += leading.astype(np.int64)
        best = network.maximise()
        if not rest.any():
            return best


@inner
def is_open(step: int, flow: Ints) -> bool:
    """Whether a step can carry anything: it goes upward, or its arc has flow to take back."""
    return step & 1 == 0 or flow[step >> 1] > 0


@kernel
def _measure(network: ArcNetwork, way: int, distance: Ints) -> bool:
    """Breadth first: fill in each point's distance from a surplus, or to a deficit.

    With no such path it is the number of points. Returns whether a surplus reaches a deficit.
    """
    tails, steps, first, flow, balance = network
    size = len(balance)
    queue = np.empty(size, np.int64)
    queued = done = 0
    for point in range(size):
        distance[point] = size
        if way * balance[point] > 0:
            distance[point] = 0
            queue[queued] = point
            queued += 1
    connected = False
    while done < queued:
        point = queue[done]
        done += 1
        connected |= way * balance[point] < 0
        for step in steps[first[point] : first[point + 1]]:
            other = tails[step ^ 1]
            if distance[other] == size and is_open(step if way == FROM_SURPLUS else step ^ 1, flow):
                distance[other] = distance[point] + 1
                queue[queued] = other
                queued += 1
    return connected


@kernel
def _discharge(network: ArcNetwork, distance: Ints, waiting: Ints) -> None:
    """Push and relabel the ``waiting`` points in turn, until the distances are due to be measured.

    On entry and on exit, no ``distance`` exceeds the true distance to a deficit. The queue is a
    ring. It has room for every point, since only those with a surplus are in it.
    """
    tails, steps, first, flow, balance = network
    size = len(balance)
    queue = np.empty(size, np.int64)
    for place in range(len(waiting)):
        queue[place] = waiting[place]
    done, queued = 0, len(waiting)
    budget = size + len(steps)  # relabelling may cost as much as measuring would
    while done < queued and budget > 0:
        point = queue[done % size]
        done += 1
        nearest = size
        for step in steps[first[point] : first[point + 1]]:
            other = tails[step ^ 1]
            if not is_open(step, flow):
                continue
            if distance[other] >= distance[point]:
                nearest = min(nearest, distance[other] + 1)
                continue
            had_surplus = balance[other] > 0
            _push(network, step)
            if balance[other] > 0 and not had_surplus:
                queue[queued % size] = other
                queued += 1
            if balance[point] == 0:
                break
        if balance[point] > 0:
            distance[point] = nearest
            budget -= 1 + first[point + 1] - first[point]
            if nearest < size:
                queue[queued % size] = point
                queued += 1


@inner
def _push(network: ArcNetwork, step: int) -> None:
    """Move as much of a point's surplus along a step as the step can carry."""
    tails, _, _, flow, balance = network
    amount = balance[tails[step]]
    if step & 1:
        amount = min(amount, flow[step >> 1])
    flow[step >> 1] += -amount if step & 1 else amount
    balance[tails[step]] -= amount
    balance[tails[step ^ 1]] += amount

"""The minimum cut on an order given by explicit arcs, by push and relabel.

Each arc leads from a lower point to a higher one and has no capacity. A point's balance is its
gain, less the flow that leaves it, plus the flow that enters it: a surplus or a deficit. The flow
is maximal once no surplus can reach a deficit.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.compiled import inner, kernel
from monoopt.order.base import Flow, UpperSets

FROM_SURPLUS, TO_DEFICIT = 1, -1
RELABELLING = 8  # between two searches, relabelling may cost one part in so many of a search


class ArcNetwork(NamedTuple):
    """The residual network. Step 2a follows arc a upward, and step 2a + 1 takes back its flow."""

    tails: Ints  # per step, the point that it leaves; it enters ``tails[step ^ 1]``
    steps: Ints  # sorted by tail
    first: Ints  # per point, where its steps start
    flow: Ints  # per arc
    balance: Ints  # per point

    @classmethod
    def of(cls, flow: Flow, balance: Ints) -> "ArcNetwork":
        tails = np.ascontiguousarray(flow.arcs, dtype=np.int32).ravel()
        steps, first = np.empty_like(tails), np.zeros(len(balance) + 1, dtype=np.int32)
        _sort_by_tail(tails, steps, first)
        return cls(tails, steps, first, flow.amounts.astype(np.int64), balance)

    def maximise(self) -> UpperSets:
        """Send all the flow that can be sent, and read off the best upper sets.

        Rounds take turns: one pushes the surpluses toward the deficits, the next pulls the deficits
        toward the surpluses. Amounts merge on their way, so even a long graph needs few rounds.
        """
        size = len(self.balance)
        distance, queue = np.empty((2, size), dtype=np.int32)
        _settle_trees(self)
        active, way = np.arange(size), TO_DEFICIT
        while waiting := _measure(self, way, active, distance, queue):
            # No later path passes through a point that was not reached, so it is closed for good.
            reached = distance[active] < size
            distance[active[~reached]] = size + 1
            active = active[reached]
            budget = len(active) * (size + len(self.steps)) // (size * RELABELLING)
            _discharge(self, way, distance, queue, waiting, budget)
            way = -way
        return UpperSets(self._reached(FROM_SURPLUS), ~self._reached(TO_DEFICIT))

    def _reached(self, way: int) -> Mask:
        size = len(self.balance)
        distance, queue = np.empty((2, size), dtype=np.int32)
        _measure(self, way, np.arange(size), distance, queue)
        return distance < size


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
def _sort_by_tail(tails: Ints, steps: Ints, first: Ints) -> None:
    """Fill in ``steps`` and ``first``, which is all zeros on entry, by a counting sort."""
    for tail in tails:
        first[tail] += 1
    for point in range(1, len(first)):
        first[point] += first[point - 1]
    for step in range(len(tails) - 1, -1, -1):
        first[tails[step]] -= 1
        steps[first[tails[step]]] = step


@kernel
def _settle_trees(network: ArcNetwork) -> None:
    """Strip leaves off the graph, each handing as much of its balance to its neighbour as it can.

    On exit, if the arcs form a forest and had no flow, the flow is maximal.
    """
    tails, steps, first, _, balance = network
    degree = np.empty(len(balance), np.int64)  # counting only neighbours that are still there
    for point in range(len(balance)):
        degree[point] = first[point + 1] - first[point]
    for start in range(len(balance)):
        leaf = start
        while degree[leaf] == 1:
            place = first[leaf]
            while degree[tails[steps[place] ^ 1]] == 0:
                place += 1
            step = steps[place]
            _push(network, step if balance[leaf] > 0 else step ^ 1, abs(balance[leaf]))
            degree[leaf] = 0
            leaf = tails[step ^ 1]
            degree[leaf] -= 1


@kernel
def _measure(network: ArcNetwork, way: int, active: Ints, distance: Ints, queue: Ints) -> int:
    """Breadth first: fill in each active point's distance from a surplus, or to a deficit.

    With no such path it is the number of points; the other points must have a greater one. Returns
    how many points of the opposite balance were reached. On exit they head the ``queue``, the
    farthest first.
    """
    tails, steps, first, flow, balance = network
    size = len(balance)
    reached = np.empty(len(active) + 1, np.int32)
    count = done = 0
    for point in active:
        is_start = way * balance[point] > 0
        distance[point] = 0 if is_start else size
        reached[count] = point
        count += is_start
    backward = way == TO_DEFICIT
    while done < count:
        point = reached[done]
        done += 1
        for place in range(first[point], first[point + 1]):
            step = steps[place]
            other = tails[step ^ 1]
            if distance[other] == size and is_open(step ^ backward, flow):
                distance[other] = distance[point] + 1
                reached[count] = other
                count += 1
    waiting = 0
    for place in range(count - 1, -1, -1):
        queue[waiting] = reached[place]
        waiting += way * balance[reached[place]] < 0
    return waiting


@kernel
def _discharge(
    network: ArcNetwork, way: int, distance: Ints, queue: Ints, queued: int, budget: int
) -> None:
    """Move the balances of the ``queued`` points to lesser distances, by push and relabel.

    On entry and on exit, no ``distance`` exceeds the true one. Once relabelling has looked at
    ``budget`` steps, a balance that is held up stays where it is. The queue is a ring, with room
    for every point.
    """
    tails, steps, first, flow, balance = network
    size = len(balance)
    backward = way == FROM_SURPLUS
    done = 0
    while done < queued:
        point = queue[done % size]
        done += 1
        nearest = size
        for place in range(first[point], first[point + 1]):
            step = steps[place]
            other = tails[step ^ 1]
            if not is_open(step ^ backward, flow):
                continue
            if distance[other] >= distance[point]:
                nearest = min(nearest, distance[other] + 1)
                continue
            was_waiting = way * balance[other] < 0
            _push(network, step ^ backward, abs(balance[point]))
            if way * balance[other] < 0 and not was_waiting:
                queue[queued % size] = other
                queued += 1
            if balance[point] == 0:
                break
        if balance[point] != 0 and budget > 0:
            distance[point] = nearest
            budget -= 1 + first[point + 1] - first[point]
            if nearest < size:
                queue[queued % size] = point
                queued += 1


@inner
def _push(network: ArcNetwork, step: int, amount: int) -> None:
    """Send as much of an amount along a step as the step can carry."""
    tails, _, _, flow, balance = network
    if step & 1:
        amount = min(amount, flow[step >> 1])
    flow[step >> 1] += -amount if step & 1 else amount
    balance[tails[step]] -= amount
    balance[tails[step ^ 1]] += amount

"""The minimum cut on a dominance order, without listing its arcs.

A greedy pass, or the memory of an earlier cut, sends most of the flow. Augmenting paths send the
rest.
"""

from typing import cast

import numpy as np

from monoopt._utils.arrays import Array, Ints, Mask
from monoopt._utils.compiled import inner, integer, kernel, subroutine
from monoopt.order.mincut.augmenting import maximise
from monoopt.order.mincut.forests import (
    AT_HOME,
    FREE,
    FREE_DEPTH,
    Forests,
    is_overgrown,
    mended,
    plant,
    sprout,
    uproot,
)
from monoopt.order.mincut.memory import is_worth_recalling, recall, remember
from monoopt.order.mincut.network import (
    NONE,
    FlowArcs,
    Network,
    new_network,
    no_flow,
    send,
    with_more_room,
)
from monoopt.order.tree import delete, next_above, open_slots

BELOW, ABOVE = integer(-1), integer(1)
ROOTS_MAY_TOUCH = cast(bool, np.False_)  # a literal False would be compiled for separately


@kernel
def cut_blocks(
    ranks: Ints,
    points: Ints,
    starts: Ints,
    gain: Ints,
    rising: Ints,
    memory: Array,
    with_flow: bool,
    chosen: Mask,
    cancelled: Mask,
) -> Ints:
    """Mark each block's smallest best upper set in ``chosen[0]``, its largest in ``chosen[1]``.

    On entry, a block's gains add up to less than 2 ** 62 in size, and ``rising`` lists its places
    from low to high. Unless ``memory`` is empty, it holds an earlier flow on entry and this one on
    exit. If it is ``cancelled``, ``chosen`` is not to be read. If asked, this returns the last
    block's maximum flow, as rows (low entry, high entry, amount).
    """
    sent = np.empty((0, 3), np.int64)
    query = np.empty((1, ranks.shape[1] + 1), np.int32)
    for block in range(len(starts) - 1):
        start, stop = starts[block], starts[block + 1]
        network = new_network(ranks, points[start:stop], gain[start:stop], rising[start:stop])
        recalled = is_worth_recalling(gain[start:stop], memory[start:stop])
        if recalled:
            flow = recall(network, gain[start:stop], memory[start:stop])
        else:
            flow = _greedy_flow(network, cancelled)
        forests = plant(network)
        sprout(network, forests, not recalled, cancelled)
        while not maximise(network, flow, forests, cancelled):
            if is_overgrown(forests):
                uproot(network, forests)
                forests = plant(network)
                sprout(network, forests, ROOTS_MAY_TOUCH, cancelled)
            else:
                flow = with_more_room(flow)
        if cancelled[0]:
            break
        smallest, largest = chosen[0, start:stop], chosen[1, start:stop]
        _read_cut(network, forests, smallest, largest)
        for entry in range(stop - start):
            if gain[start + entry] == 0:
                row = ranks[points[start + entry]]
                smallest[entry] = _joined_to_forest(network, forests, row, BELOW, query)
                largest[entry] = not _joined_to_forest(network, forests, row, ABOVE, query)
        if len(memory):
            hard = recalled or mended(forests) > stop - start
            remember(network, flow, gain[start:stop], hard, memory[start:stop])
        if with_flow:
            sent = _list_flow(network, flow)
    return sent


@subroutine
def _greedy_flow(network: Network, cancelled: Mask) -> FlowArcs:
    """From the highest sender down, fill the first receivers above that still have a deficit.

    On exit no arc joins a surplus to a deficit.
    """
    tree, residual = network.tree, network.residual
    flow = no_flow(len(residual), 2 * len(residual))  # this pass needs at most half of them
    open_slots(tree, len(residual))
    for sender in range(network.senders):
        receiver = network.senders
        while residual[sender] > 0 and not cancelled[0]:
            receiver = next_above(tree, network.negated, sender, receiver, len(residual))
            if receiver == NONE:
                break
            amount = min(residual[sender], residual[receiver])
            send(flow, sender, receiver, amount)
            residual[sender] -= amount
            residual[receiver] -= amount
            if residual[receiver] == 0:
                delete(tree, receiver)
    return flow


@inner
def _read_cut(network: Network, forests: Forests, smallest: Mask, largest: Mask) -> None:
    """The smallest set is what a surplus reaches; the largest is what reaches no deficit."""
    for node, entry in enumerate(network.entry):
        state = forests.nodes[node].state
        with_senders = (state == AT_HOME) == (node < network.senders)
        smallest[entry] = (state != FREE) & with_senders
        largest[entry] = (state == FREE) | with_senders


@inner
def _joined_to_forest(network: Network, forests: Forests, row: Ints, way: int, query: Ints) -> bool:
    """Whether a sender `BELOW` a point outside the network, or a receiver `ABOVE`, is at home."""
    for column in range(len(row)):
        query[0, column] = way * row[column]
    query[0, -1] = 1 - FREE_DEPTH
    start, stop = (0, network.senders) if way == BELOW else (network.senders, len(forests.nodes))
    return next_above(forests.tree, query, integer(0), start, stop) != NONE


@subroutine
def _list_flow(network: Network, flow: FlowArcs) -> Ints:
    sent = np.empty((len(flow.amount) - flow.pool[0].spare, 3), np.int64)
    row = 0
    for sender in range(network.senders):
        end = flow.first_end[sender]
        while end != NONE:
            sent[row, 0] = network.entry[sender]
            sent[row, 1] = network.entry[flow.ends[end].far_node]
            sent[row, 2] = flow.amount[end >> 1]
            row, end = row + 1, flow.ends[end].next
    return sent

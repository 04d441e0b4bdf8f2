"""Starting a cut from the flow of the cut before it.

A recursion cuts each side of a cut again, under gains that soon differ only a little. No flow
crosses a cut, so each side can keep its own, and only has to mend the amounts. Any start leads to
the same best sets; a good one saves most of the augmentations.
"""

import numpy as np

from monoopt._utils.arrays import Array, Ints
from monoopt._utils.compiled import inner, integer, subroutine
from monoopt.order.mincut.network import NONE, FlowArcs, Network, no_flow, send, take_back

ARCS = 2  # remembered per entry; a flow has little more than one arc for each node
MOST_CHANGE = 0.06  # as a share of the gains; with more, a greedy flow is the better start
UNSEEN = -2

# What is remembered of one entry. Arcs are kept at either end, and all zeros means nothing yet.
MEMORY = np.dtype(
    [
        ("place", np.int32),  # in the block that was cut
        ("gain", np.float32),
        ("hard", np.int16),  # whether a greedy flow had left its block far from done
        ("settled", np.int16),  # whether the flow used up its gain, so that it was no root
        ("partner", np.int32, ARCS),  # the place at the far end of an arc
        ("share", np.float32, ARCS),  # the arc's flow over the entry's gain; 0 for no arc
    ]
)


@subroutine
def remember(network: Network, flow: FlowArcs, gain: Ints, hard: bool, memory: Array) -> None:
    """Overwrite a block's memory with its flow. An arc is lost if both its ends are full."""
    held = np.zeros(len(memory), np.int8)
    for place in range(len(memory)):
        memory[place].place, memory[place].gain = place, gain[place]
        memory[place].hard, memory[place].settled = hard, True
        for arc in range(ARCS):
            memory[place].share[arc] = 0
    for node, place in enumerate(network.entry):
        memory[place].settled = network.residual[node] == 0
    for sender in range(network.senders):
        end = flow.first_end[sender]
        while end != NONE:
            keeper, partner = network.entry[sender], network.entry[flow.ends[end].far_node]
            if held[keeper] > held[partner]:
                keeper, partner = partner, keeper
            if held[keeper] < ARCS:
                memory[keeper].partner[held[keeper]] = partner
                memory[keeper].share[held[keeper]] = flow.amount[end >> 1] / gain[keeper]
                held[keeper] += 1
            end = flow.ends[end].next


@inner
def is_worth_recalling(gain: Ints, memory: Array) -> bool:
    """Whether the last cut was hard, and the gains are nearly a multiple of its gains."""
    if len(memory) == 0 or not memory[0].hard:
        return False
    old_total = new_total = 0.0
    for place in range(len(memory)):
        old_total += abs(memory[place].gain)
        new_total += abs(gain[place])
    change = 0.0
    for place in range(len(memory)):
        change += abs(gain[place] * old_total - memory[place].gain * new_total)
    return change < MOST_CHANGE * old_total * new_total


@subroutine
def recall(network: Network, gain: Ints, memory: Array) -> FlowArcs:
    """The remembered flow, fitted to new gains.

    On entry the block is a part of one that was remembered, in the same order, and the network has
    no flow. On exit a residual may be negative: that node sends, or receives, too much.
    """
    residual = network.residual
    flow = no_flow(len(residual), ARCS * len(residual))
    node_at = np.empty(memory[-1].place + 1, np.int32)
    for place in range(len(node_at)):
        node_at[place] = NONE
    for node, entry in enumerate(network.entry):
        node_at[memory[entry].place] = node
    for node, entry in enumerate(network.entry):
        for arc in range(ARCS):
            # A share has the sign of the old gain, so an entry that changed sides keeps no arc.
            amount = integer(float(memory[entry].share[arc]) * gain[entry])
            if amount <= 0 or memory[entry].partner[arc] >= len(node_at):
                continue
            other = integer(node_at[memory[entry].partner[arc]])
            if other != NONE and (other < network.senders) != (node < network.senders):
                send(flow, node, other, amount)
                residual[node] -= amount
                residual[other] -= amount
    _hand_to_roots(network, flow, memory)
    return flow


@subroutine
def _hand_to_roots(network: Network, flow: FlowArcs, memory: Array) -> None:
    """Pass each residual along arcs with flow toward the nearest old root, as far as it goes."""
    residual, size = network.residual, len(network.residual)
    queue, toward_root = np.empty(size, np.int32), np.empty(size, np.int32)  # the latter holds ends
    queued = unseen = 0
    for node, entry in enumerate(network.entry):
        toward_root[node] = UNSEEN if memory[entry].settled else NONE
        queue[queued] = node
        queued += toward_root[node] == NONE
    for done in range(size):  # breadth first
        if done == queued:  # a part that has no root gets one
            while toward_root[unseen] != UNSEEN:
                unseen += 1
            toward_root[unseen], queue[queued] = NONE, unseen
            queued += 1
        end = flow.first_end[queue[done]]
        while end != NONE:
            other = flow.ends[end].far_node
            if toward_root[other] == UNSEEN:
                toward_root[other], queue[queued] = end ^ 1, other
                queued += 1
            end = flow.ends[end].next
    for done in range(size - 1, -1, -1):
        node = queue[done]
        end = integer(toward_root[node])
        if end != NONE:
            more = max(residual[node], -flow.amount[end >> 1])
            residual[node] -= more
            residual[flow.ends[end].far_node] -= more
            take_back(flow, end, -more)

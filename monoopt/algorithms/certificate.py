"""The pairs of rows that prove a relabelling cheapest: the maximum flow of Section 3.2.

Take a row of class k or more, and a row that dominates it with a class below k. One of the two must
cross that threshold. Share out what each row's crossing would cost among such pairs, and the
amounts add up to a loss that no monotone relabelling can avoid.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.exact import TOLERANCE, common_unit
from monoopt.data import ClassSample
from monoopt.order import Flow, GraphOrder, Order
from monoopt.reduction import bounds_of


class Conflicts(NamedTuple):
    """Row ``better`` dominates row ``worse``, yet only ``worse`` reaches ``threshold``."""

    worse: Ints
    better: Ints
    threshold: Ints
    amount: Floats


def certificate(sample: ClassSample, up: float, down: float, loss: float) -> Conflicts:
    """The flow, given the costs of one class ``up`` and ``down``, and an answer's ``loss``."""
    # No row carries more than the loss, and a cap keeps heavy rows from blurring light ones.
    costs = np.outer([up, down], sample.weights)
    costs = np.minimum(costs, costs[costs >= loss].min(initial=np.inf))
    unit = common_unit(costs.ravel()) or 0.0
    unit = max(unit, np.ldexp(1.0, np.frexp(costs.sum())[1] - 61))
    rising, falling = np.floor(costs / unit * (1 + TOLERANCE)).astype(np.int64)
    lower, upper = bounds_of(sample, sample.labels)
    found = [np.empty((4, 0), dtype=np.int64)]
    for threshold in range(1, len(sample.classes)):
        contested = (lower < threshold) & (threshold <= upper)
        rows = np.flatnonzero(contested[sample.point])
        if len(rows):
            gain = np.where(sample.labels[rows] >= threshold, falling[rows], -rising[rows])
            order = sample.order.take(np.flatnonzero(contested))
            point = (contested.cumsum() - 1)[sample.point[rows]]
            worse, better, amount = _flow_between_rows(order, point, gain)
            found.append(np.array([rows[worse], rows[better], amount * 0 + threshold, amount]))
    table = np.concatenate(found, axis=1)
    worse, better, thresholds, amount = table[:, np.lexsort(table[:3][[1, 0, 2]])]
    return Conflicts(worse, better, thresholds, amount * unit)


def _flow_between_rows(order: Order, point: Ints, gain: Ints) -> tuple[Ints, Ints, Ints]:
    """A maximum flow from rows of positive gain to rows of negative gain at or above them."""
    supply, demand = np.zeros((2, order.size), dtype=np.int64)
    np.add.at(supply, point, gain.clip(min=0))
    np.add.at(demand, point, -gain.clip(max=0))
    flow = order.maximum_flow(supply - demand)
    if isinstance(order, GraphOrder):
        flow = _end_to_end(flow, supply - demand)
    low, high = np.concatenate([flow.arcs, np.arange(order.size)[:, None].repeat(2, axis=1)]).T
    amount = np.concatenate([flow.amounts, np.minimum(supply, demand)])  # equal rows conflict too
    arc, worse, amount = _share_out(low, amount, point, gain.clip(min=0))
    piece, better, amount = _share_out(high[arc], amount, point, -gain.clip(max=0))
    return worse[piece], better, amount


def _share_out(at: Ints, amounts: Ints, point: Ints, capacity: Ints) -> tuple[Ints, Ints, Ints]:
    """Split amounts, each at some point, among that point's rows, filling one row after another.

    Returns the pieces: which amount each is of, its row and its size.
    """
    rows, items = point.argsort(kind="stable"), at.argsort(kind="stable")
    # Lay the rows end to end on a line, and each point's amounts from the start of its first row.
    row_ends = capacity[rows].cumsum()
    point_starts = (row_ends - capacity[rows])[point[rows].searchsorted(at[items])]
    before = amounts[items].cumsum() - amounts[items]
    item_starts = point_starts + before - before[at[items].searchsorted(at[items])]
    item_ends = item_starts + amounts[items]
    marks = np.unique(np.concatenate([[0], row_ends, item_ends]))
    starts, sizes = marks[:-1], np.diff(marks)
    item = item_starts.searchsorted(starts, side="right") - 1
    used = (item >= 0) & (starts < item_ends[item])
    return items[item[used]], rows[row_ends.searchsorted(starts[used], side="right")], sizes[used]


def _end_to_end(flow: Flow, gain: Ints) -> Flow:
    """A flow along a graph's paths, as arcs straight from where it starts to where it ends."""
    parcels = [
        [(point, supply)] if supply > 0 else [] for point, supply in enumerate(gain.tolist())
    ]

    def take(point: int, wanted: int) -> list[tuple[int, int]]:
        taken = []
        while wanted > 0 and parcels[point]:
            origin, amount = parcels[point].pop()
            if amount > wanted:
                parcels[point].append((origin, amount - wanted))
            taken.append((origin, min(amount, wanted)))
            wanted -= amount
        return taken

    for (low, high), amount in sorted(zip(flow.arcs.tolist(), flow.amounts.tolist(), strict=True)):
        parcels[high] += take(low, amount)
    delivered: dict[tuple[int, int], int] = defaultdict(int)
    for point in np.flatnonzero(gain < 0).tolist():
        for origin, amount in take(point, -int(gain[point])):
            delivered[origin, point] += amount
    arcs = np.array(list(delivered), dtype=np.int64).reshape(-1, 2)
    return Flow(arcs, np.array(list(delivered.values()), dtype=np.int64))

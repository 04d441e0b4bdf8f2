"""Relabelling as a careful user would write it: NumPy lists the conflicts, OR-Tools cuts them."""

import numpy as np
from ortools.graph.python import max_flow

BLOCK = 512


def violating_pairs(low, high):
    """The pairs (i, j) with low[i] <= high[j] in every column, a block of rows at a time."""
    columns = np.ascontiguousarray(high.T)
    for start in range(0, len(low), BLOCK):
        block = low[start : start + BLOCK]
        dominated = block[:, :1] <= columns[0]
        for column in range(1, len(columns)):
            dominated &= block[:, column, None] <= columns[column]
        i, j = np.divmod(np.flatnonzero(dominated), len(high))
        yield start + i, j


def relabel(X, y):
    """The least absolute loss: merge equal rows, then one maximum flow per threshold."""
    points, point = np.unique(X, axis=0, return_inverse=True)
    loss = 0
    for k in np.unique(y)[1:]:
        above = np.bincount(point, y >= k).astype(np.int64)
        below = np.bincount(point) - above
        gain = above - below
        senders, receivers = np.flatnonzero(gain > 0), np.flatnonzero(gain < 0)
        source, sink, flow = len(points), len(points) + 1, max_flow.SimpleMaxFlow()
        for i, j in violating_pairs(points[senders], points[receivers]):
            flow.add_arcs_with_capacity(senders[i], receivers[j], np.full(len(i), len(y)))
        flow.add_arcs_with_capacity(np.full(len(senders), source), senders, gain[senders])
        flow.add_arcs_with_capacity(receivers, np.full(len(receivers), sink), -gain[receivers])
        flow.solve(source, sink)
        flow.get_source_side_min_cut()
        loss += np.minimum(above, below).sum() + flow.optimal_flow()
    return loss

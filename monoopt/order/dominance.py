"""Componentwise dominance on integer ranks."""

from functools import reduce
from itertools import pairwise

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Array, Ints, Mask
from monoopt._utils.compiled import in_threads, thread_count
from monoopt.order import covers, tree
from monoopt.order.base import Blocks, Flow, Order, UpperSets, sorted_arcs
from monoopt.order.layout import lexical_ranks, spatial_ranks
from monoopt.order.mincut import transport
from monoopt.order.mincut.memory import MEMORY

WORTH_A_THREAD = 20_000  # ranks (points x columns) in a job; below it, starting one costs more
FEW_STRIPS = 1_000  # points; up to here, the Hasse diagram needs no better layout
WORTH_A_MEMORY = 2_000  # entries
_NO_MEMORY = np.zeros(0, MEMORY)
_NEVER = np.zeros(1, dtype=bool)


class Dominance(Order):
    """Point p is at or below q if ``ranks[p] <= ranks[q]`` in every column.

    Points of different groups are never comparable: the group is held as two last columns, (g, -g).
    """

    def __init__(self, ranks: Ints, grouped: bool) -> None:
        self.ranks = ranks
        self.grouped = grouped
        self.size = len(ranks)
        self.ordered_columns = ranks.shape[1] - 2 * grouped
        self.is_chain = ranks.shape[1] == 1

    @classmethod
    def of_rows(cls, columns: list[Ints], group: Ints | None = None) -> tuple["Dominance", Ints]:
        """Merge equal rows, given columns of ranks. Returns the order, and each row's point."""
        varying = [column for column in columns if column.any()]
        columns = varying or columns[:1]
        ranks = np.empty((len(columns[0]), len(columns) + (0 if group is None else 2)), np.int32)
        for position, column in enumerate(columns if group is None else [*columns, group, -group]):
            ranks[:, position] = column
        if len(columns) <= 2:  # see `_rising_places`
            major = np.zeros(len(ranks), dtype=np.int64) if group is None else group
            point = reduce(lexical_ranks, columns[::-1], major)
        else:
            point = _spatial_numbers(ranks, grouped=group is not None)
        row = np.empty(point.max() + 1, dtype=np.int64)
        row[point] = np.arange(len(point))
        return cls(ranks.take(row, axis=0), grouped=group is not None), point

    def first_below(self, candidates: Ints) -> Ints:
        return self._first(self.ranks, np.arange(self.size), candidates)

    def first_above(self, candidates: Ints) -> Ints:
        return self._first(-self.ranks, np.arange(self.size - 1, -1, -1), candidates)

    def _first(self, ranks: Ints, points: Ints, candidates: Ints) -> Ints:
        witness = np.full(self.size, -1)
        tree.first_below(ranks, points, np.ascontiguousarray(candidates, np.int64), witness)
        return witness

    def cover_arcs(self) -> Ints:
        arcs = np.empty((min(self.size**2, limits.MAX_CONSTRAINTS + 1), 2), dtype=np.int64)

        points = np.arange(self.size)
        # Two columns are numbered in strips, and only compact leaves can be hidden whole.
        in_strips = self.ordered_columns == 2 and self.size > FEW_STRIPS
        layout = _spatial_numbers(self.ranks, self.grouped).argsort() if in_strips else points
        ranks = self.ranks.take(layout, axis=0)

        def fill(points: Ints, cancelled: Mask) -> int:
            return covers.cover_arcs(ranks, -ranks, points, arcs, cancelled)

        large = ranks.size >= WORTH_A_THREAD
        count = in_threads(fill, [points])[0] if large else fill(points, _NEVER)
        limits.check_constraints(count)
        return sorted_arcs(layout[arcs[:count]])

    def take(self, points: Ints) -> "Dominance":
        return Dominance(self.ranks.take(points, axis=0), self.grouped)

    def layered(self, points: Ints, thresholds: Ints) -> tuple["Dominance", Ints]:
        limits.check_layered(len(points))
        columns = list(self.ranks.take(points, axis=0).T)
        ordered = [*columns[: self.ordered_columns], thresholds.max() - thresholds]
        return Dominance.of_rows(ordered, columns[-2] if self.grouped else None)

    def best_upper_sets(
        self, blocks: Blocks, gain: Ints, both: bool = True, memory: Array | None = None
    ) -> UpperSets:
        return self._cut(blocks, gain, _NO_MEMORY if memory is None else memory, False)[0]

    def flow_memory(self, entries: int) -> Array | None:
        greedy_will_do = self.ordered_columns <= 2 or entries < WORTH_A_MEMORY
        return None if greedy_will_do else np.zeros(entries, MEMORY)

    def maximum_flow(self, gain: Ints) -> Flow:
        sent = self._cut(Blocks.single(self.size), gain, _NO_MEMORY, with_flow=True)[1]
        return Flow(sent[:, :2], sent[:, 2])

    def _cut(
        self, blocks: Blocks, gain: Ints, memory: Array, with_flow: bool
    ) -> tuple[UpperSets, Ints]:
        """The best upper sets and, if there is just one block, the arcs with its flow."""
        chosen = np.empty((2, len(gain)), dtype=bool)
        rising = self._rising_places(blocks)

        def cut(starts: Ints, cancelled: Mask) -> Ints:
            return transport.cut_blocks(
                self.ranks,
                blocks.points,
                starts,
                gain,
                rising,
                memory,
                with_flow,
                chosen,
                cancelled,
            )

        if len(gain) * self.ranks.shape[1] < WORTH_A_THREAD:
            sent = cut(blocks.starts, _NEVER)
        else:
            shares = np.linspace(0, len(gain), 8 * thread_count() + 1)
            ends = np.unique(blocks.starts.searchsorted(shares))
            jobs = [blocks.starts[a : b + 1] for a, b in pairwise(ends)]
            sent = in_threads(cut, sorted(jobs, key=lambda starts: starts[0] - starts[-1]))[0]
        return UpperSets(*chosen), sent

    def _rising_places(self, blocks: Blocks) -> Ints:
        """The places in each block, from low to high, for the greedy first phase of the cut.

        In two columns that phase is already optimal, if senders are taken in the order of one
        column and receivers in the order of the other.
        """
        entries, start = np.arange(len(blocks.points)), blocks.spread(blocks.starts[:-1])
        if self.ordered_columns == 2:
            entries = (start << 32 | self.ranks[blocks.points, 0]).argsort()
        return entries - start


def _spatial_numbers(ranks: Ints, grouped: bool) -> Ints:
    """Number the distinct rows group by group, and within a group as the leaves of a k-d tree."""
    scale = np.zeros(ranks.shape[1])
    for column in range(ranks.shape[1] - 2 * grouped):
        scale[column] = (ranks[:, column].max() + 1.0) ** -2
    runs = Blocks.single(len(ranks))
    if grouped:
        runs = Blocks.of_sizes(ranks[:, -2].argsort(), np.unique_counts(ranks[:, -2]).counts)
    return spatial_ranks(ranks, scale, *runs)

"""What every partial order offers."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Array, Floats, Ints, Mask


class Blocks(NamedTuple):
    """Independent problems laid end to end: block b is ``points[starts[b]:starts[b + 1]]``.

    A block is not empty and lists its points in increasing order. It should be convex (with any two
    points it holds all that lie between them), since a graph ignores the paths that leave it. A
    point may be in several blocks.
    """

    points: Ints
    starts: Ints

    @classmethod
    def single(cls, size: int) -> "Blocks":
        """All the points of an order as one block."""
        return cls(np.arange(size), np.array([0, size]))

    @classmethod
    def of_sizes(cls, points: Ints, sizes: Ints) -> "Blocks":
        starts = np.zeros(len(sizes) + 1, dtype=np.int64)
        sizes.cumsum(out=starts[1:])
        return cls(points, starts)

    @classmethod
    def numbered(cls, block: Ints) -> "Blocks":
        """All the points of an order, given each one's block: 0, 1, 2, ... without a gap."""
        return cls.of_sizes(block.argsort(kind="stable"), np.bincount(block))

    @property
    def sizes(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def sums(self, values: Array) -> Array:
        """The total, in each block, of a value given per entry."""
        return np.add.reduceat(values, self.starts[:-1])

    def spread(self, values: Array) -> Array:
        """A value given per block, repeated for each of its entries."""
        return values.repeat(self.sizes)

    def select(self, entries: Mask) -> "Blocks":
        """The blocks with only these entries, which must leave each one convex or empty."""
        sizes = self.sums(entries.astype(np.int64))
        return Blocks.of_sizes(self.points[entries], sizes[sizes > 0])

    def split(self, sides: Mask, wanted: Mask) -> tuple["Blocks", Ints, Mask]:
        """New blocks from the parts ``sides[side, entry]``, where ``wanted[side, block]``.

        Also returns the entries they came from, and ``wanted`` less the parts that were empty.
        """
        sides = sides & wanted.repeat(self.sizes, axis=1)
        sizes = np.add.reduceat(sides, self.starts[:-1], axis=1, dtype=np.int64)
        entries = np.concatenate([side.nonzero()[0] for side in sides])
        return Blocks.of_sizes(self.points[entries], sizes[sizes > 0]), entries, sizes > 0


class UpperSets(NamedTuple):
    """The smallest and the largest of the upper sets of greatest gain, as masks over entries."""

    smallest: Mask
    largest: Mask


class Flow(NamedTuple):
    """Amounts sent upward along arcs, each a row (lower point, higher point)."""

    arcs: Ints
    amounts: Ints

    @classmethod
    def empty(cls, arcs: Ints) -> "Flow":
        return cls(arcs, np.zeros(len(arcs), dtype=np.int64))

    def balance(self, gain: Ints) -> Ints:
        """Each point's gain, less what it sends, plus what it receives."""
        balance = gain.astype(np.int64)
        np.subtract.at(balance, self.arcs[:, 0], self.amounts)
        np.add.at(balance, self.arcs[:, 1], self.amounts)
        return balance


class Order(ABC):
    """A partial order on the points 0 .. size - 1, numbered so that lower points come first."""

    size: int
    is_chain: bool = False  # if True, every two points are known to be comparable

    @abstractmethod
    def first_below(self, candidates: Ints) -> Ints:
        """For each point, the first of the candidates that is at or below it, or -1."""

    @abstractmethod
    def first_above(self, candidates: Ints) -> Ints:
        """For each point, the first of the candidates that is at or above it, or -1."""

    @abstractmethod
    def cover_arcs(self) -> Ints:
        """The Hasse diagram, as rows (lower point, higher point).

        Raises `LimitError` as soon as there are more arcs than an explicit model may have.
        """

    @abstractmethod
    def take(self, points: Ints) -> "Order":
        """The order on a convex set of points, given in increasing order and numbered afresh."""

    @abstractmethod
    def layered(self, points: Ints, thresholds: Ints) -> tuple["Order", Ints]:
        """The order of (3.11) on pairs: (p, k) is below (q, l) if p is below q and k >= l.

        Returns an order that holds at least the given pairs, and the number of each in it.
        """

    @abstractmethod
    def best_upper_sets(
        self, blocks: Blocks, gain: Ints, both: bool = True, memory: Array | None = None
    ) -> UpperSets:
        """In each block, the upper sets of greatest total gain, by minimum cut.

        Without ``both``, only ``smallest`` is to be read. For ``memory``, see `flow_memory`.
        """

    def flow_memory(self, entries: int) -> Array | None:
        """Room, per entry, in which a cut leaves its flow for the next; None if that is no help.

        When blocks are split, the memory of the entries that remain goes with them.
        """
        return None

    @abstractmethod
    def maximum_flow(self, gain: Ints) -> Flow:
        """A flow after which no surplus of gain can reach a deficit: the dual of the best set."""

    def cover_arcs_within(self, blocks: Blocks) -> Ints:
        """The cover arcs of each block, as pairs of entries."""
        arcs, count = [], 0
        for start, stop in pairwise(blocks.starts):
            arcs.append(start + self.take(blocks.points[start:stop]).cover_arcs())
            count += len(arcs[-1])
            limits.check_constraints(count)
        return np.concatenate(arcs)

    def max_below(self, values: Array, among: Mask | None = None, default: float = 0) -> Array:
        """For each point, the greatest value at or below it, counting only points ``among``."""
        witness = self.first_below(_by_value(values, among)[::-1])
        return np.where(witness >= 0, values[witness], default)

    def min_above(self, values: Array, among: Mask | None = None, default: float = 0) -> Array:
        """For each point, the least value at or above it, counting only points ``among``."""
        witness = self.first_above(_by_value(values, among))
        return np.where(witness >= 0, values[witness], default)

    def extend(self, values: Floats, known: Mask) -> Floats:
        """Monotone values of the ``known`` points, carried to the others by (3.7) with lambda 1/2.

        With no known point below, the lowest value stands in; with none above, the highest.
        """
        if known.all():
            return values
        least = self.max_below(values, known, values[known].min())
        greatest = self.min_above(values, known, values[known].max())
        return least / 2 + greatest / 2


def sorted_arcs(arcs: Ints) -> Ints:
    """The distinct arcs, by lower point and then by higher point."""
    keys = np.sort(arcs[:, 0].astype(np.int64) << 32 | arcs[:, 1])
    repeats = keys[1:] == keys[:-1]
    if repeats.any():
        keys = np.delete(keys, repeats.nonzero()[0])
    return np.column_stack([keys >> 32, keys & 2**32 - 1])


def _by_value(values: Array, among: Mask | None) -> Ints:
    """Points by rising value. Ties put high points first, since each stands in for many."""
    points = (np.arange(len(values)) if among is None else among.nonzero()[0])[::-1]
    return points[values[points].argsort(kind="stable")]

"""The variables that an implicit order constrains, and the cuts on them."""

from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.order import Blocks, Dominance, Order, UpperSets


class Enclosure(NamedTuple):
    """The labellings that hold all of ``smallest``, and nothing outside ``largest``."""

    smallest: Mask
    largest: Mask

    @classmethod
    def of(cls, *labellings: Mask) -> "Enclosure":
        return cls(reduce(np.logical_and, labellings), reduce(np.logical_or, labellings))

    @classmethod
    def everything(cls, size: int) -> "Enclosure":
        return cls(np.zeros(size, dtype=bool), np.ones(size, dtype=bool))

    @property
    def open(self) -> Mask:
        return self.largest & ~self.smallest

    def fill(self, chosen: Mask) -> Mask:
        """The whole labelling, from one of the open pairs."""
        labelling = self.smallest.copy()
        labelling[self.open] = chosen
        return labelling

    def narrowed(self, inner: "Enclosure") -> "Enclosure":
        """The whole enclosure, from one of the open pairs."""
        return Enclosure(self.fill(inner.smallest), self.fill(inner.largest))


class Pairs:
    """Pairs (point, threshold), sorted by threshold and then by point.

    (p, k) is at or below (q, l) if p is at or below q and k >= l, as in (3.11). With any two pairs,
    all that lie between them must be there. A labelling is an upper set of them, held as a mask.
    """

    def __init__(self, order: Order, points: Ints, thresholds: Ints) -> None:
        self.order, self.points, self.thresholds = order, points, thresholds

    def __len__(self) -> int:
        return len(self.points)

    def take(self, kept: Mask) -> "Pairs":
        return Pairs(self.order, self.points[kept], self.thresholds[kept])

    @cached_property
    def layered(self) -> tuple[Order, Ints]:
        """An order that holds the pairs, and the place of each in it."""
        return self.order.layered(self.points, self.thresholds)

    def at_or_above(self, marked: Mask) -> Mask:
        """The smallest labelling that holds the marked pairs."""
        if not marked.any():
            return marked
        layers, place = self.layered
        return layers.first_below(place[marked])[place] >= 0

    def at_or_below(self, marked: Mask) -> Mask:
        """The pairs that a labelling lacks if it lacks the marked ones."""
        if not marked.any():
            return marked
        layers, place = self.layered
        return layers.first_above(place[marked])[place] >= 0

    def cover_arcs(self) -> Ints:
        """The order constraints, as rows (lower pair, higher pair)."""
        if len(self) == 0:
            return np.empty((0, 2), dtype=np.int64)
        layers, place = self.layered
        by_place = place.argsort()
        return by_place[layers.take(place[by_place]).cover_arcs()]

    def heights(self) -> Floats:
        """Distinct numbers from -1/2 to 1/2 that rise along the order."""
        height = self.points
        if isinstance(self.order, Dominance):  # its numbering jumps about in every column
            ranks = self.order.ranks[:, : self.order.ordered_columns]
            height = ranks[self.points] @ (1 / (ranks.max(axis=0) + 1.0))
        return np.lexsort([-self.thresholds, height]).argsort() / len(self) - 0.5

    def best(self, gain: Floats) -> Mask:
        """The smallest labelling of greatest gain."""
        if len(self) == 0:
            return np.zeros(0, dtype=bool)
        layers, place = self.layered
        gains = np.bincount(place, gain, layers.size).astype(float, copy=False)
        return _cut(layers, np.arange(layers.size), gains, both=False).smallest[place]

    def enclose(self, least: Floats, most: Floats) -> Enclosure:
        """Two labellings that enclose every best one, under any gains from ``least`` to ``most``.

        One threshold is cut at a time, which is far quicker than all together: from the lowest
        up among the points that are still in, and from the highest down among those still out.
        """
        ends = [0, *np.flatnonzero(np.diff(self.thresholds)) + 1, len(self)]
        layers = [np.arange(start, stop) for start, stop in pairwise(ends)]
        smallest, largest = Enclosure.everything(len(self))
        is_out, is_in = np.zeros((2, self.order.size), dtype=bool)
        for layer in layers:
            free = layer[~is_out[self.points[layer]]]
            smallest[free] = _cut(self.order, self.points[free], least[free], both=False).smallest
            is_out[self.points[free]] = ~smallest[free]
        for layer in reversed(layers):
            free = layer[~is_in[self.points[layer]]]
            largest[free] = _cut(self.order, self.points[free], most[free], both=True).largest
            is_in[self.points[free]] = largest[free]
        return Enclosure(smallest, largest)


def in_whole_units(gain: Floats) -> tuple[Ints, float]:
    """The gains as the finest integers whose sum fits in 64 bits, and the unit of those."""
    unit = np.ldexp(1.0, np.frexp(abs(gain).sum())[1] - 60)
    return np.rint(gain / unit).astype(np.int64), unit


def _cut(order: Order, points: Ints, gain: Floats, both: bool) -> UpperSets:
    if len(points) == 0:
        return UpperSets(*np.zeros((2, 0), dtype=bool))
    block = Blocks(points, np.array([0, len(points)]))
    return order.best_upper_sets(block, in_whole_units(gain)[0], both)

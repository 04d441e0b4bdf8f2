"""The training rows as features that a tree can cut, and the nodes of a tree that is growing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.compiled import kernel
from monoopt.data import ClassSample
from monoopt.learners.bins import Bins, code_weights
from monoopt.learners.table import Table
from monoopt.rules import Condition
from monoopt.rules.tree import DecisionTree

MOST_BINS = 250


class Feature(NamedTuple):
    """One way to rank the bins of a column. Unless y ``rises`` with the rank, it is free."""

    column: int
    ranks: Ints
    rises: bool


@dataclass(eq=False)
class Node:
    """The box of ranks from ``low`` to ``high``, and the training points in it.

    A node that is split sends the ranks above ``cut`` in its ``feature`` to its second child.
    """

    low: Ints
    high: Ints
    points: Ints
    at_least: Floats = field(init=False)  # at a leaf, P(y >= k) for each class but the lowest
    feature: int = -1
    cut: int = -1
    children: tuple["Node", ...] = ()

    def descendants(self) -> list["Node"]:
        """This node and all beneath it: parents first, and lower boxes before higher ones."""
        found, waiting = [], [self]
        while waiting:
            found.append(waiting.pop())
            waiting += found[-1].children[::-1]
        return found

    def leaves(self) -> list["Node"]:
        return [node for node in self.descendants() if not node.children]


class TreeTable:
    """The distinct rows, or *points*, as ``ranks[point, feature]``, with their ``class_weights``.

    Weights are in rows. A row is at or above another if it is so in the features with which y
    rises, and equal in the free ones. ``most_bins`` and ``least_rows`` are as in `Table`.
    """

    def __init__(
        self, sample: ClassSample, most_bins: int | None = None, least_rows: float = 0
    ) -> None:
        self.sample = sample
        self.binned = binned = Table(sample, sample.labels, most_bins, least_rows)
        self.features = [
            feature
            for position, direction in enumerate(sample.schema.directions)
            for feature in _features(position, direction, binned.columns[position])
        ]
        self.rises = np.array([feature.rises for feature in self.features])
        self.ranks = np.column_stack([f.ranks[binned.bins[f.column]] for f in self.features])
        shape = binned.size, len(sample.classes)
        limits.check_cells(*shape)
        cell = binned.point * shape[1] + sample.labels
        weights = np.bincount(cell, sample.weights, shape[0] * shape[1]).reshape(shape)
        self.class_weights: Floats = weights / binned.row_weight
        self.weights = self.class_weights.sum(axis=1)

    def root(self) -> Node:
        """A new tree of one leaf."""
        high = np.array([feature.ranks.max() for feature in self.features])
        return Node(np.zeros_like(high), high, np.arange(len(self.ranks)))

    def halves(self, node: Node, feature: int, cut: int) -> tuple[Node, Node]:
        """The two children that a cut would give a node."""
        above = self.ranks[node.points, feature] > cut
        lower = Node(node.low, node.high.copy(), node.points[~above])
        upper = Node(node.low.copy(), node.high, node.points[above])
        lower.high[feature], upper.low[feature] = cut, cut + 1
        return lower, upper

    def split(self, node: Node, feature: int, cut: int) -> tuple[Node, ...]:
        node.feature, node.cut, node.children = feature, cut, self.halves(node, feature, cut)
        return node.children

    def reaches_below(self, lows: Ints, highs: Ints, other_lows: Ints, other_highs: Ints) -> Mask:
        """Whether each box has a row at or below some row of each other box, as boxes x others."""
        below = np.ones((len(lows), len(other_lows)), dtype=bool)
        _rule_out_boxes(lows, highs, other_lows, other_highs, self.rises, below)
        return below

    def finished(self, root: Node, target: str) -> DecisionTree:
        """The tree in the user's values. A node whose leaves all agree becomes a leaf."""
        for node in reversed(root.descendants()):
            if node.children and not any(child.children for child in node.children):
                lower, upper = node.children
                if np.array_equal(lower.at_least, upper.at_least):
                    node.at_least, node.children = lower.at_least, ()
        nodes = root.descendants()
        number = {node: place for place, node in enumerate(nodes)}
        children = np.full((len(nodes), 2), -1)
        at_least = np.zeros((len(nodes), len(self.sample.classes) - 1))
        for place, node in enumerate(nodes):
            if node.children:
                children[place] = [number[child] for child in node.children]
            else:
                at_least[place] = node.at_least
        conditions = tuple(self._condition(node) if node.children else None for node in nodes)
        schema = self.sample.fitted_schema.keeping({test.column for test in conditions if test})
        support = np.array([self.binned.weights[node.points].sum() for node in nodes])
        return DecisionTree(
            schema, self.sample.classes, target, conditions, children, at_least, support
        )

    def _condition(self, node: Node) -> Condition:
        """A cell that no training row resembles must fail every test, as the lowest rank does."""
        column, ranks, _ = self.features[node.feature]
        bins, passes = self.binned.columns[column], ranks > node.cut
        runs = np.flatnonzero(passes[: bins.runs])
        first, stop = (runs[0], runs[-1] + 1) if len(runs) else (0, 0)
        condition = bins.condition(column, first, stop, passes[bins.runs :], midway=True)
        if bins.runs == 0 and condition.relation == "not in":
            passing = np.setdiff1d(bins.axis.values, condition.value)
            return replace(condition, relation="in", value=tuple(passing.tolist()))
        return condition


class HeaviestFirst:
    """Yields nodes by falling weight, while more are added. Of equal ones, the older go first."""

    def __init__(self, table: TreeTable, root: Node) -> None:
        self._weights, self._ages = table.weights, count()
        self._heap: list[tuple[float, int, Node]] = []
        self.add([root])

    def add(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            heappush(self._heap, (-self._weights[node.points].sum(), next(self._ages), node))

    def __iter__(self) -> Iterator[Node]:
        while self._heap:
            yield heappop(self._heap)[-1]


@kernel
def _rule_out_boxes(
    lows: Ints, highs: Ints, other_lows: Ints, other_highs: Ints, rises: Mask, below: Mask
) -> None:
    """Clear ``below[i, j]`` if box i lies above other box j, or apart from it in a free feature."""
    for i in range(len(lows)):
        for j in range(len(other_lows)):
            for f in range(len(rises)):
                is_apart = not rises[f] and highs[i, f] < other_lows[j, f]
                if is_apart or lows[i, f] > other_highs[j, f]:
                    below[i, j] = False
                    break


def corners(nodes: Sequence[Node]) -> tuple[Ints, Ints]:
    """The lower corners of some nodes' boxes, and the upper ones."""
    return np.array([node.low for node in nodes]), np.array([node.high for node in nodes])


def shares_at_least(class_weights: Floats) -> Floats:
    """From weights whose last axis is the classes, the share at or above each but the lowest."""
    reached = class_weights[..., ::-1].cumsum(axis=-1)[..., ::-1]
    return reached[..., 1:] / reached[..., :1]


def _features(position: int, direction: int, bins: Bins) -> list[Feature]:
    """Categories are ranked by their mean class, and values in their own order.

    Among values, a gap or a code ranks with the median, and has a free feature of its own.
    """
    if bins.runs == 0:
        return [Feature(position, np.arange(bins.width), rises=False)]
    through = bins.sums(code_weights(bins.axis))[: bins.runs].cumsum()
    ranks = np.full(bins.width, through.searchsorted(through[-1] / 2))
    ranks[: bins.runs] = np.arange(bins.runs)
    if direction < 0:
        ranks = bins.runs - 1 - ranks
    indicators = np.eye(bins.width - bins.runs, bins.width, bins.runs, dtype=np.int64)
    states = [Feature(position, indicator, rises=False) for indicator in indicators]
    return [Feature(position, ranks, rises=direction != 0), *states]

"""An ordinary tree, as arrays that can be edited."""

from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.compiled import inner, integer, kernel
from monoopt.learners.trees.growing import shares_at_least


class Size(NamedTuple):
    """The most leaves of a tree, and the fewest rows in each."""

    leaves: int
    rows: float


class Splits(NamedTuple):
    """A line for each node. The root is 0, and each split gave its children the next two numbers.

    A point goes to ``first_child``, or to the node after it if its rank is above the cut.
    """

    first_child: Ints  # -1 at a leaf
    features: Ints
    cuts: Ints

    @classmethod
    def grown(cls, ranks: Ints, class_weights: Floats, size: Size) -> "Splits":
        """scikit-learn's tree of the indicators of y >= k, which makes the best split first."""
        present = class_weights.any(axis=1)
        weights = class_weights[present].sum(axis=1)
        least_share = min(size.rows * (1 - 1e-9) / weights.sum(), 0.5)
        ordinary = DecisionTreeRegressor(
            max_leaf_nodes=max(size.leaves, 2), min_weight_fraction_leaf=least_share, random_state=0
        )
        tree = ordinary.fit(ranks[present], shares_at_least(class_weights[present]), weights).tree_
        lines = np.array([tree.children_left, tree.feature, tree.threshold], dtype=np.int64)
        return cls(*lines)

    @property
    def parents(self) -> Ints:
        """The nodes that are split, each before its children."""
        return np.flatnonzero(self.first_child > 0)

    def top(self, n_leaves: int) -> "Splits":
        """The tree as it was when it had so many leaves."""
        n_nodes = 2 * n_leaves - 1
        first_child, features, cuts = (line[:n_nodes] for line in self)
        return Splits(np.where(first_child < n_nodes, first_child, -1), features, cuts)

    def split(self, leaf: int, feature: int, cut: int) -> "Splits":
        """The tree with one more split."""
        grown = Splits(*(np.append(line, (-1, -1)) for line in self))
        grown.first_child[leaf] = len(self.cuts)
        grown.features[leaf], grown.cuts[leaf] = feature, cut
        return grown

    def leaves(self) -> Ints:
        """The lower side of each cut comes before the upper one."""
        found, waiting, first_child = [], [0], self.first_child.tolist()
        while waiting:
            node = waiting.pop()
            if first_child[node] < 0:
                found.append(node)
            else:
                waiting += first_child[node] + 1, first_child[node]
        return np.array(found)

    def boxes(self, highest: Ints) -> tuple[Ints, Ints]:
        """The lower corner of each node's box and the upper one, from the root's ``highest``."""
        highs = np.tile(highest, (len(self.cuts), 1))
        lows = np.zeros_like(highs)
        _narrow(self, lows, highs)
        return lows, highs

    def leaves_of(self, ranks: Ints) -> Ints:
        """The leaf that each point reaches."""
        leaves = np.empty(len(ranks), dtype=np.int64)
        _route(self, ranks, leaves)
        return leaves

    def totals(self, ranks: Ints, class_weights: Floats) -> Floats:
        """The class weights of the points that reach each node."""
        totals = np.zeros((len(self.cuts), class_weights.shape[1]))
        _add_up(self, ranks, class_weights, totals)
        return totals


@inner
def child_of(splits: Splits, node: int, ranks: Ints, point: int) -> int:
    """The child to which a node, which must be no leaf, sends a point."""
    return splits.first_child[node] + (ranks[point, splits.features[node]] > splits.cuts[node])


@inner
def leaf_of(splits: Splits, node: int, ranks: Ints, point: int) -> int:
    """The leaf that a point reaches from a node."""
    while splits.first_child[node] > 0:
        node = child_of(splits, node, ranks, point)
    return node


@kernel
def _narrow(splits: Splits, lows: Ints, highs: Ints) -> None:
    """On entry the root has its box, and parents precede children. On exit every node has one."""
    for node in range(len(lows)):
        lower, feature, cut = splits.first_child[node], splits.features[node], splits.cuts[node]
        if lower > 0:
            for each in range(lows.shape[1]):
                lows[lower, each] = lows[lower + 1, each] = lows[node, each]
                highs[lower, each] = highs[lower + 1, each] = highs[node, each]
            highs[lower, feature] = min(highs[node, feature], cut)
            lows[lower + 1, feature] = max(lows[node, feature], cut + 1)


@kernel
def _add_up(splits: Splits, ranks: Ints, class_weights: Floats, totals: Floats) -> None:
    """On entry ``totals`` is 0. On exit it has the class weights that reach each node."""
    for point in range(len(ranks)):
        leaf = leaf_of(splits, integer(0), ranks, point)
        for label in range(totals.shape[1]):
            totals[leaf, label] += class_weights[point, label]
    for node in range(len(totals) - 1, -1, -1):
        lower = splits.first_child[node]
        if lower > 0:
            for label in range(totals.shape[1]):
                totals[node, label] = totals[lower, label] + totals[lower + 1, label]


@kernel
def _route(splits: Splits, ranks: Ints, leaves: Ints) -> None:
    """On exit ``leaves`` has the leaf that each point reaches from the root."""
    for point in range(len(ranks)):
        leaves[point] = leaf_of(splits, integer(0), ranks, point)

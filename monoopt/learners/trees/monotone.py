"""An ordinary tree with monotone leaves, of the size that predicts held-out rows best."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from monoopt._utils.arrays import Floats
from monoopt.data import ClassSample
from monoopt.learners.trees.growing import MOST_BINS, Node, TreeTable, shares_at_least
from monoopt.learners.trees.repair import isotonic_leaves
from monoopt.rules.tree import DecisionTree

NOISY_LEAF_ROWS = 20  # the fewest in a leaf, where the labels are all but random
PRIOR_ROWS = 1  # with which a node's estimate leans towards its parent's
FOLDS = 5
ENOUGH_HELD_OUT = 4_000  # rows, after which no further fold is needed
GROWTH = 1.4  # from one size that is tried to the next
PATIENCE = 4  # sizes that are tried after the best so far


class Size(NamedTuple):
    """The most leaves of a tree, and the fewest rows in each."""

    leaves: int
    rows: float


def learn(sample: ClassSample, target: str, max_leaves: int) -> DecisionTree:
    """Leaves may be small where the labels are clean, and must be larger the noisier they are."""
    table = TreeTable(sample, MOST_BINS, least_rows=1)
    folds = _held_out(table.class_weights)
    size, unexplained = _best_size(table, folds, Size(max_leaves, rows=1))
    leaf_rows = NOISY_LEAF_ROWS * unexplained**3
    if size.leaves > 1 and leaf_rows >= 2:
        size, _ = _best_size(table, folds, Size(max_leaves, leaf_rows))
    growth = _Growth(table, table.class_weights, size)
    growth.monotone_leaves(size.leaves)
    return table.finished(growth.root, target)


class _Growth:
    """scikit-learn's tree of the indicators of y >= k, replayed from its best split on."""

    def __init__(self, table: TreeTable, class_weights: Floats, largest: Size) -> None:
        self.table, self.class_weights = table, class_weights
        self.splits = _ordinary_splits(table, class_weights, largest)
        self.root = table.root()
        self.nodes = [self.root]  # in scikit-learn's order
        totals = class_weights.sum(axis=0)
        self.rows, self.estimates = {self.root: totals.sum()}, {self.root: shares_at_least(totals)}

    def monotone_leaves(self, count: int) -> list[Node]:
        """Grow on to so many leaves, and set their ``at_least``."""
        grown = (len(self.nodes) + 1) // 2
        for parent, feature, cut in islice(self.splits, count - grown):
            self._split(self.nodes[parent], feature, cut)
        leaves = self.root.leaves()
        rows = np.array([self.rows[leaf] for leaf in leaves])
        estimates = np.array([self.estimates[leaf] for leaf in leaves])
        fitted = isotonic_leaves(self.table, leaves, rows, estimates)
        for leaf, at_least in zip(leaves, fitted, strict=True):
            leaf.at_least = at_least
        return leaves

    def _split(self, node: Node, feature: int, cut: int) -> None:
        for child in self.table.split(node, feature, cut):
            totals = self.class_weights[child.points].sum(axis=0)
            rows = self.rows[child] = totals.sum()
            reached = rows * shares_at_least(totals) + PRIOR_ROWS * self.estimates[node]
            self.estimates[child] = reached / (rows + PRIOR_ROWS)
            self.nodes.append(child)


def _ordinary_splits(
    table: TreeTable, class_weights: Floats, size: Size
) -> Iterator[tuple[int, int, int]]:
    """Each split's node, feature and cut, in the order in which its children were numbered."""
    if size.leaves == 1 or class_weights.shape[1] == 1:
        return
    weights = class_weights.sum(axis=1)
    present = weights > 0
    least_share = min(size.rows * (1 - 1e-9) / weights.sum(), 0.5)
    ordinary = DecisionTreeRegressor(
        max_leaf_nodes=size.leaves, min_weight_fraction_leaf=least_share, random_state=0
    )
    ordinary.fit(table.ranks[present], shares_at_least(class_weights[present]), weights[present])
    first_child = ordinary.tree_.children_left
    features, cuts = ordinary.tree_.feature, ordinary.tree_.threshold
    parents = np.flatnonzero(first_child > 0)
    for node in parents[first_child[parents].argsort()]:
        yield node, features[node], int(cuts[node])


def _best_size(table: TreeTable, folds: list[Floats], largest: Size) -> tuple[Size, float]:
    """The size with the least held-out error, and that error as a share of a single leaf's."""
    growths = [_Growth(table, table.class_weights - held_out, largest) for held_out in folds]
    errors: dict[int, float] = {}
    for count in np.unique(np.ceil(GROWTH ** np.arange(30)).clip(max=largest.leaves)).astype(int):
        errors[count] = sum(
            _squared_error(growth.monotone_leaves(count), held_out)
            for growth, held_out in zip(growths, folds, strict=True)
        )
        best = min(errors, key=errors.__getitem__)
        if sum(tried > best for tried in errors) == PATIENCE:
            break
    return Size(int(best), largest.rows), errors[best] / (errors[1] or 1)


def _squared_error(leaves: list[Node], class_weights: Floats) -> float:
    """That of P(y >= k), summed over the rows and the thresholds k."""
    totals = np.array([class_weights[leaf.points].sum(axis=0) for leaf in leaves])
    predicted = np.array([leaf.at_least for leaf in leaves])
    below = totals.cumsum(axis=1)[:, :-1]
    reached = totals.sum(axis=1, keepdims=True) - below
    return float((below * predicted**2 + reached * (1 - predicted) ** 2).sum())


def _held_out(class_weights: Floats) -> list[Floats]:
    """The class weights of each fold that is needed.

    The rows of the shuffled points are dealt out in turn, class after class. So their order does
    not matter, and a row of weight 2 is dealt twice.
    """
    points, labels = class_weights.nonzero()
    shuffled = np.lexsort((np.random.default_rng(0).random(len(points)), labels))
    points, labels = points[shuffled], labels[shuffled]
    weights = class_weights[points, labels]
    counts = np.maximum(np.rint(weights), 1)
    stops, total = counts.cumsum(), counts.sum()
    folds = []
    for fold in range(min(FOLDS, int(FOLDS * ENOUGH_HELD_OUT / total) + 1)):
        dealt = (stops + fold) // FOLDS - (stops - counts + fold) // FOLDS
        if 0 < dealt.sum() < total:
            held_out = np.zeros_like(class_weights)
            held_out[points, labels] = weights * (dealt / counts)
            folds.append(held_out)
    return folds

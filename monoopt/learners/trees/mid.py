"""Ben-David's MID (1.3.6): a tree whose splits pay for the disorder that they leave."""

from collections.abc import Sequence

import numpy as np

from monoopt._utils.arrays import Ints
from monoopt.data import ClassSample
from monoopt.learners.trees.entropy import best_cuts
from monoopt.learners.trees.growing import (
    MOST_BINS,
    HeaviestFirst,
    Node,
    TreeTable,
    corners,
    shares_at_least,
)
from monoopt.rules.tree import DecisionTree


def learn(sample: ClassSample, target: str, ambiguity: float, max_leaves: int) -> DecisionTree:
    """Split the heaviest impure leaf, on the feature of least entropy plus order ambiguity."""
    table = TreeTable(sample, MOST_BINS)
    root = table.root()
    leaves, waiting = _Leaves(table, root), HeaviestFirst(table, root)
    for node in waiting:
        class_weights = table.class_weights[node.points]
        node.at_least = shares_at_least(class_weights.sum(axis=0))
        is_pure = np.count_nonzero(class_weights.any(axis=0)) == 1
        if is_pure or len(node.points) == 1 or len(leaves.nodes) == max_leaves:
            continue
        leaves.remove(node)
        cuts, scores = best_cuts(table.ranks[node.points], class_weights)
        for feature in np.flatnonzero(np.isfinite(scores)).tolist():
            halves = table.halves(node, feature, cuts[feature])
            scores[feature] += ambiguity * leaves.ambiguity_with(halves)
        feature = int(scores.argmin())
        children = table.split(node, feature, cuts[feature])
        leaves.add(children)
        waiting.add(children)
    return table.finished(root, target)


class _Leaves:
    """The leaves so far, and how many pairs of them have their classes in the wrong order."""

    def __init__(self, table: TreeTable, root: Node) -> None:
        self.table, self.nodes, self.wrong_pairs = table, [root], 0
        self.lows, self.highs = corners([root])
        self.labels = self._medians([root])

    def remove(self, node: Node) -> None:
        place = self.nodes.index(node)
        del self.nodes[place]
        self.lows, self.highs, self.labels = (
            np.delete(each, place, axis=0) for each in (self.lows, self.highs, self.labels)
        )
        self.wrong_pairs -= self._wrong_pairs_with([node])

    def add(self, nodes: Sequence[Node]) -> None:
        self.wrong_pairs += self._wrong_pairs_with(nodes)
        self.nodes += nodes
        lows, highs = corners(nodes)
        self.lows, self.highs = np.vstack([self.lows, lows]), np.vstack([self.highs, highs])
        self.labels = np.append(self.labels, self._medians(nodes))

    def ambiguity_with(self, nodes: Sequence[Node]) -> float:
        """The order-ambiguity score -1 / log2(I), where I is the share of wrong pairs."""
        wrong = self.wrong_pairs + self._wrong_pairs_with(nodes)
        total = len(self.nodes) + len(nodes)
        # A tree with every pair wrong would score infinity, and so hide the entropy of its split.
        share = min(wrong / (total * (total - 1) / 2), 0.99)
        return float(-1 / np.log2(share)) if wrong else 0.0

    def _wrong_pairs_with(self, nodes: Sequence[Node]) -> int:
        """The pairs that some further leaves would add, among themselves and with the others."""
        new, old, labels = corners(nodes), (self.lows, self.highs), self._medians(nodes)
        below = self.table.reaches_below
        too_high = below(*new, *old) & (labels[:, None] > self.labels)
        too_low = below(*old, *new) & (self.labels[:, None] > labels)
        among = below(*new, *new) & (labels[:, None] > labels)
        return int(too_high.sum() + too_low.sum() + among.sum())

    def _medians(self, nodes: Sequence[Node]) -> Ints:
        totals = np.array([self.table.class_weights[node.points].sum(axis=0) for node in nodes])
        return np.asarray((shares_at_least(totals) > 0.5).sum(axis=1))

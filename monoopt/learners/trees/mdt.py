"""Potharst and Bioch's MDT (1.3.6): a tree that is kept monotone by labelling its corners."""

import numpy as np

from monoopt._utils.arrays import Ints
from monoopt.algorithms.labelling import linear_labels
from monoopt.algorithms.upper_sets import MINCUT
from monoopt.data import ClassSample
from monoopt.errors import Advice, LimitError
from monoopt.learners.trees.entropy import best_cuts
from monoopt.learners.trees.growing import HeaviestFirst, Node, TreeTable, corners
from monoopt.learners.trees.repair import EMPTY_LEAF_ROWS, isotonic_leaves
from monoopt.rules.tree import DecisionTree

MOST_POINTS = 100_000


def learn(sample: ClassSample, target: str, max_leaves: int) -> tuple[DecisionTree, bool]:
    """Relabel the rows to be monotone, and split each box until its two corners have one class.

    Also returns whether ``max_leaves`` was enough for that.
    """
    table, n_classes = TreeTable(sample), len(sample.classes)
    if len(table.ranks) > MOST_POINTS:
        raise LimitError(
            f"MDT takes up to {MOST_POINTS:,} distinct rows, not {len(table.ranks):,}. ",
            Advice("python only", "MonotoneTreeClassifier suits large tables."),
        )
    relabelled = linear_labels(sample, sample.labels, 0.5, MINCUT, "least").lower
    labels = relabelled[sample.point[table.binned.row]]
    at_least = np.tri(n_classes, n_classes - 1, -1)  # of each class
    one_hot = np.eye(n_classes)
    known = _Labelled(table, labels, n_classes, room=4 * max_leaves)
    root, n_leaves, complete = table.root(), 1, True
    waiting = HeaviestFirst(table, root)
    for node in waiting:
        lowest, highest, bounding = known.label_corners(node)
        weights, own = table.weights[node.points], labels[node.points]
        if lowest == highest:
            node.at_least = at_least[lowest]
        elif n_leaves == max_leaves:
            counts = np.append(weights, [EMPTY_LEAF_ROWS, EMPTY_LEAF_ROWS])
            node.at_least = np.average(at_least[[*own, lowest, highest]], axis=0, weights=counts)
            complete = False
        else:
            class_weights = one_hot[known.labels[bounding]]
            cuts, entropies = best_cuts(known.within(node, bounding), class_weights)
            feature = int(entropies.argmin())
            waiting.add(table.split(node, feature, cuts[feature]))
            n_leaves += 1
    if not complete:
        _repair(table, root.leaves())
    return table.finished(root, target), complete


def _repair(table: TreeTable, leaves: list[Node]) -> None:
    """Give the leaves of an unfinished tree the monotone classes that suit their rows best."""
    rows = np.array([table.weights[leaf.points].sum() + EMPTY_LEAF_ROWS for leaf in leaves])
    estimates = np.array([leaf.at_least for leaf in leaves])
    fitted = isotonic_leaves(table, corners(leaves), rows, estimates)
    for leaf, at_least in zip(leaves, fitted, strict=True):
        leaf.at_least = (at_least > 0.5).astype(float)


class _Labelled:
    """The points and the corners so far, as features x points, and their monotone labels.

    A free feature is listed again with the other sign, so that "at or above" is >= throughout.
    """

    def __init__(self, table: TreeTable, labels: Ints, n_classes: int, room: int) -> None:
        self.free, self.n_classes, self.count = ~table.rises, n_classes, len(labels)
        ranks = np.hstack([table.ranks, -table.ranks[:, self.free]])
        self.ranks = np.pad(ranks, [(0, room), (0, 0)]).T.astype(np.int32, order="C")
        self.labels = np.pad(labels, (0, room))

    def label_corners(self, node: Node) -> tuple[int, int, Ints]:
        """The lower corner gets the highest class that it can, and then the upper the lowest.

        Also returns the points that keep the box from having one class, inside it or not.
        """
        lower = np.append(node.low, -node.high[self.free]).astype(np.int32)
        upper = np.append(node.high, -node.low[self.free]).astype(np.int32)
        self.ranks[:, self.count], self.ranks[:, self.count + 1] = lower, upper
        self.count += 2
        ranks, labels = self.ranks[:, : self.count], self.labels[: self.count]
        above = np.logical_and.reduce(ranks >= lower[:, None])
        below = np.logical_and.reduce(ranks <= upper[:, None])
        lowest = labels[:-2][above[:-2]].min(initial=self.n_classes - 1)
        highest = labels[:-2][below[:-2]].max(initial=lowest)
        labels[-2:] = lowest, highest
        bounding = (above & (labels < highest)) | (below & (labels > lowest))
        return int(lowest), int(highest), bounding.nonzero()[0]

    def within(self, node: Node, points: Ints) -> Ints:
        """Some points as points x features, each moved to the nearest place in the node's box."""
        return self.ranks[: len(self.free), points].T.clip(node.low, node.high)

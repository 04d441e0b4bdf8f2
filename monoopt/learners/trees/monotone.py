"""A monotone tree, from an ordinary one of the size that predicts held-out rows best."""

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.data import ClassSample
from monoopt.data.evidence import a_handful
from monoopt.learners.trees.growing import Node, TreeTable
from monoopt.learners.trees.ordinary import Size
from monoopt.learners.trees.tops import Fit, Growth
from monoopt.rules.tree import DecisionTree

NOISY_LEAF_ROWS = 20  # the fewest in a leaf, where the labels are all but random
FOLDS = 5
ENOUGH_HELD_OUT = 4_000  # rows, after which no further fold is needed
SIZES = np.unique(np.ceil(1.4 ** np.arange(30))).astype(int)
PATIENCE = 4  # sizes that are tried after the best so far
ROOM = 3  # how many times the best size a tree may be, if it then fits every row


def learn(sample: ClassSample, target: str, max_leaves: int) -> DecisionTree:
    table = TreeTable(sample, least_rows=a_handful(sample.weights))
    root = table.root()
    if len(sample.classes) == 1:
        root.at_least = np.zeros(0)
    else:
        _copy(_best_fit(table, max_leaves), table, root)
    return table.finished(root, target)


def _best_fit(table: TreeTable, max_leaves: int) -> Fit:
    """Leaves may be small where the labels are clean, and must be larger the noisier they are."""
    folds, largest = _held_out(table.class_weights), Size(max_leaves, rows=1)
    n_leaves, unexplained = _best_size(table, folds, largest)
    leaf_rows = NOISY_LEAF_ROWS * unexplained**3
    if n_leaves > 1 and leaf_rows >= 2:
        largest = Size(max_leaves, leaf_rows)
        n_leaves, _ = _best_size(table, folds, largest)
    growth = Growth(table, table.class_weights, largest)
    room = min(ROOM * n_leaves, max_leaves)
    if _is_exact(growth.ordinary(room), table) and _is_exact(roomy := growth.monotone(room), table):
        return roomy
    return growth.monotone(n_leaves)


def _is_exact(fit: Fit, table: TreeTable) -> bool:
    """Whether every row is in the median class of its leaf."""
    medians = fit._replace(at_least=(fit.at_least > 0.5).astype(float))
    return medians.error(table.ranks, table.class_weights) == 0


def _best_size(table: TreeTable, folds: list[Floats], largest: Size) -> tuple[int, float]:
    """The leaves that give the least held-out error, and that error as a share of one leaf's."""
    growths = [Growth(table, table.class_weights - held_out, largest) for held_out in folds]
    errors: dict[int, float] = {}
    for count in np.unique(SIZES.clip(max=largest.leaves)).tolist():
        errors[count] = sum(
            growth.ordinary(count).error(table.ranks, held_out)
            for growth, held_out in zip(growths, folds, strict=True)
        )
        best = min(errors, key=errors.__getitem__)
        if sum(tried > best for tried in errors) == PATIENCE:
            break
    return best, errors[best] / (errors[1] or 1)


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


def _copy(fit: Fit, table: TreeTable, root: Node) -> None:
    """Grow the root into the fitted tree, less its empty nodes."""
    waiting = [(0, root)]
    while waiting:
        place, node = waiting.pop()
        lower = fit.splits.first_child[place]
        if lower < 0:
            node.at_least = fit.at_least[place]
        elif fit.empty[lower] or fit.empty[lower + 1]:
            waiting.append((lower + fit.empty[lower], node))
        else:
            children = table.split(node, fit.splits.features[place], fit.splits.cuts[place])
            waiting += enumerate(children, start=lower)

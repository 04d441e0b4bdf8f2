"""The leaves of any tree made monotone, by isotonic regression on the order of their boxes."""

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.algorithms.least_squares import Targets, least_squares
from monoopt.algorithms.upper_sets import MINCUT
from monoopt.learners.trees.growing import TreeTable
from monoopt.order import Blocks, GraphOrder

EMPTY_LEAF_ROWS = 1e-3  # what a leaf with no training row weighs


def isotonic_leaves(
    table: TreeTable, boxes: tuple[Ints, Ints], weights: Floats, at_least: Floats
) -> Floats:
    """The monotone values closest to ``at_least``, which is given as leaves x thresholds."""
    n_leaves, n_thresholds = at_least.shape
    if n_leaves == 1:
        return at_least
    points = np.tile(np.arange(n_leaves), n_thresholds)
    blocks = Blocks.of_sizes(points, np.full(n_thresholds, n_leaves))
    targets = Targets(weights[points], at_least.T.ravel(), np.zeros(len(points)))
    fitted = least_squares(_order_of_boxes(table, boxes), blocks, targets, MINCUT)
    fitted = fitted.reshape(n_thresholds, n_leaves).clip(0, 1)
    return np.minimum.accumulate(fitted).T  # thresholds cross only by rounding


def _order_of_boxes(table: TreeTable, boxes: tuple[Ints, Ints]) -> GraphOrder:
    """A leaf is below another if any row of its box is below any of the other's.

    The lower side of each cut is listed first, so every arc leads to a later leaf.
    """
    below = np.triu(table.reaches_below(*boxes, *boxes), 1).astype(np.float32)
    implied = below @ below
    return GraphOrder(len(below), np.argwhere((below > 0) & (implied == 0)))

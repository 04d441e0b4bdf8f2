"""Splits that part a leaf's conflict with another from the rest of the leaf.

A high leaf may be below only a corner of a low one. Isotonic regression pools the two whole, but
once the corner is a leaf of its own, it can take the high value while the rest keeps the low one.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.learners.trees.ordinary import Splits

MOST_PAIRS = 12  # that are looked at in one round


class _Corner(NamedTuple):
    """The part of a leaf that lies above some cuts, or else at or below them."""

    rows: float
    leaf: int
    features: Ints
    cuts: Ints
    above: bool


def carved(
    splits: Splits, boxes: tuple[Ints, Ints], pairs: Ints, ranks: Ints, weights: Floats
) -> Splits:
    """The tree with a corner cut from one leaf of each of the first pairs: whichever is lighter.

    In a pair, the first leaf reaches below the second. ``boxes`` are those of all the nodes.
    """
    (lows, highs), leaf_of = boxes, splits.leaves_of(ranks)

    def corner(leaf: int, bounded: Mask, cuts: Ints, above: bool) -> _Corner:
        features, points = np.flatnonzero(bounded), np.flatnonzero(leaf_of == leaf)
        inside = (ranks[np.ix_(points, features)] > cuts[features]) == above
        features = features[(weights[points] @ inside).argsort(kind="stable")]
        rows = weights[points] @ inside.all(axis=1) if len(features) else np.inf
        return _Corner(rows, leaf, features, cuts[features], above)

    for lower, upper in pairs[:MOST_PAIRS].tolist():
        if splits.first_child[lower] > 0 or splits.first_child[upper] > 0:
            continue
        lighter = min(
            corner(upper, lows[lower] > lows[upper], lows[lower] - 1, above=True),
            corner(lower, highs[upper] < highs[lower], highs[upper], above=False),
            key=lambda option: option.rows,
        )
        node = lighter.leaf
        for feature, cut in zip(lighter.features, lighter.cuts, strict=True):
            splits = splits.split(node, feature, cut)
            node = splits.first_child[node] + lighter.above
    return splits

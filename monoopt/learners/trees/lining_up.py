"""A tree's cuts moved so that its branches agree on where each boundary lies.

If two branches put one boundary in slightly different places, a high leaf of one reaches below a
low leaf of the other. Isotonic regression would then pool the two, though hardly any rows conflict.
"""

from collections import defaultdict

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.compiled import inner, integer, kernel
from monoopt.learners.trees.ordinary import Splits, child_of, leaf_of

REACH = 1_024  # the most ranks by which a cut moves


def lined_up(
    splits: Splits, means: Floats, ranks: Ints, weights: Floats, targets: Floats, tolerance: float
) -> Splits:
    """Each cut goes where its subtrees predict about as well as they can, if possible to another's.

    "About" is a ``tolerance`` in the squared error of the nodes' ``means`` against the ``targets``.
    """
    parents, reach = splits.parents, int(min(REACH, ranks.max())) + 1
    steps = np.zeros((len(splits.cuts), 2 * reach + 1))
    _error_steps(splits, means, ranks, weights, targets, steps)
    errors = steps[parents].cumsum(axis=1)
    firsts, lasts = _best_stretches(errors, tolerance) + splits.cuts[parents] - reach
    cuts = splits.cuts.copy()
    cuts[parents] = _shared_cuts(splits.features[parents], firsts, lasts)
    return splits._replace(cuts=cuts)


def _best_stretches(errors: Floats, tolerance: float) -> Ints:
    """The first and the last place of the stretch, in each line, that is about as low as any."""
    places = np.arange(errors.shape[1])
    excess = (errors - errors.min(axis=1, keepdims=True)).round(9)
    best = np.where(excess == 0, abs(places - len(places) // 2), len(places)).argmin(axis=1)
    worse, is_before = excess > tolerance, places < best[:, None]
    firsts = np.where(worse & is_before, places + 1, 0).max(axis=1)
    lasts = np.where(worse & ~is_before, places - 1, places[-1]).min(axis=1)
    return np.array([firsts, lasts])


def _shared_cuts(features: Ints, firsts: Ints, lasts: Ints) -> Ints:
    """A cut in each stretch. The narrowest choose first, and later ones join any that they meet."""
    stretches: dict[int, list[list[int]]] = defaultdict(list)
    joined = {}
    for split in (lasts - firsts).argsort(kind="stable").tolist():
        first, last, others = int(firsts[split]), int(lasts[split]), stretches[features[split]]
        stretch = next((other for other in others if other[0] <= last and first <= other[1]), None)
        if stretch is None:
            others.append(stretch := [first, last])
        stretch[:] = max(stretch[0], first), min(stretch[1], last)
        joined[split] = stretch
    return np.array([sum(joined[split]) // 2 for split in range(len(features))])


@kernel
def _error_steps(
    splits: Splits, means: Floats, ranks: Ints, weights: Floats, targets: Floats, steps: Floats
) -> None:
    """What the error gains as each node's cut rises past each rank, with its own in the middle."""
    reach = steps.shape[1] // 2
    for point in range(len(ranks)):
        node = integer(0)
        own = _error(means, leaf_of(splits, node, ranks, point), targets, point)
        while splits.first_child[node] > 0:
            offset = ranks[point, splits.features[node]] - splits.cuts[node]
            if abs(offset) <= reach:
                sibling = splits.first_child[node] + (offset <= 0)
                other = _error(means, leaf_of(splits, sibling, ranks, point), targets, point)
                gain = other - own if offset > 0 else own - other
                steps[node, reach + offset] += weights[point] * gain
            node = child_of(splits, node, ranks, point)


@inner
def _error(means: Floats, leaf: int, targets: Floats, point: int) -> float:
    """The squared distance of a point's targets from a leaf's means."""
    total = 0.0
    for threshold in range(targets.shape[1]):
        total += (targets[point, threshold] - means[leaf, threshold]) ** 2
    return total

"""The cuts that leave the least entropy."""

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.compiled import inner, kernel


def best_cuts(ranks: Ints, class_weights: Floats) -> tuple[Ints, Floats]:
    """For each feature, the cut of some points that leaves the least entropy, and that entropy.

    A cut lies midway between two ranks. The entropy is in bits a row, and is infinite for a
    feature in which the points are all equal.
    """
    lines = np.ascontiguousarray(ranks.T, dtype=np.int64)
    cuts, entropies = np.zeros(len(lines), dtype=np.int64), np.full(len(lines), np.inf)
    orders = lines.argsort(axis=1, kind="stable")
    _scan(lines, orders, class_weights, class_weights.sum(axis=0), cuts, entropies)
    return cuts, entropies


@kernel
def _scan(
    lines: Ints, orders: Ints, class_weights: Floats, totals: Floats, cuts: Ints, entropies: Floats
) -> None:
    """Move the points below the cut one by one, in each feature's order."""
    below, above, weight = np.empty(len(totals)), np.empty(len(totals)), 0.0
    for total in totals:
        weight += total
    for feature in range(len(lines)):
        line, order = lines[feature], orders[feature]
        below[:] = 0.0
        for place in range(len(order) - 1):
            for label in range(len(totals)):
                below[label] += class_weights[order[place], label]
                above[label] = totals[label] - below[label]
            rank, next_rank = line[order[place]], line[order[place + 1]]
            if rank < next_rank:
                # Rounded, so that the order of a sum does not decide between equal cuts.
                left = round((_entropy(below) + _entropy(above)) / weight, 9)
                if left < entropies[feature]:
                    cuts[feature], entropies[feature] = (rank + next_rank - 1) // 2, left


@inner
def _entropy(class_weights: Floats) -> float:
    """The entropy of some class weights in bits, times their total."""
    total, bits = 0.0, 0.0
    for weight in class_weights:
        if weight > 0:
            total += weight
            bits -= weight * np.log2(weight)
    return bits + total * np.log2(total) if total > 0 else 0.0

"""The cuts that leave the least entropy."""

import numpy as np
from scipy.special import entr

from monoopt._utils.arrays import Floats, Ints


def best_cuts(ranks: Ints, class_weights: Floats) -> tuple[Ints, Floats]:
    """For each feature, the cut of some points that leaves the least entropy, and that entropy.

    A cut lies midway between two ranks. The entropy is in bits a row, and is infinite for a
    feature in which the points are all equal.
    """
    cuts, entropies = np.zeros(ranks.shape[1], dtype=np.int64), np.full(ranks.shape[1], np.inf)
    for feature, line in enumerate(ranks.T):
        order = line.argsort(kind="stable")
        rising, through = line[order], class_weights[order].cumsum(axis=0)
        if len(gaps := np.flatnonzero(np.diff(rising))):
            below, above = through[gaps], through[-1] - through[gaps]
            left = ((_entropy(below) + _entropy(above)) / through[-1].sum()).round(9)
            best = gaps[left.argmin()]
            cuts[feature] = (rising[best] + rising[best + 1] - 1) // 2
            entropies[feature] = left.min()
    return cuts, entropies


def _entropy(class_weights: Floats) -> Floats:
    """The entropy of each line of class weights in bits, times its weight."""
    return (entr(class_weights).sum(axis=1) - entr(class_weights.sum(axis=1))) / np.log(2)

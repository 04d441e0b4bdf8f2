import numpy as np
import pytest
from scipy.stats import entropy

from monoopt.learners.trees.entropy import best_cuts


def entropy_left(class_weights, passes):
    sides = class_weights[passes].sum(axis=0), class_weights[~passes].sum(axis=0)
    return sum(side.sum() * entropy(side, base=2) for side in sides) / class_weights.sum()


@pytest.mark.parametrize("seed", range(5))
def test_no_cut_leaves_less_entropy(seed):
    rng = np.random.default_rng(seed)
    ranks = rng.integers(0, [1, 2, 9, 50], (20, 4))
    class_weights = np.eye(3)[rng.integers(0, 3, 20)] * rng.random((20, 1))
    cuts, entropies = best_cuts(ranks, class_weights)
    assert entropies[0] == np.inf
    for line, cut, found in zip(ranks.T[1:], cuts[1:], entropies[1:], strict=True):
        least = min(entropy_left(class_weights, line > rank) for rank in np.unique(line)[:-1])
        assert found == pytest.approx(least)
        assert entropy_left(class_weights, line > cut) == pytest.approx(least)

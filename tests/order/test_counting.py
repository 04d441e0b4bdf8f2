import numba
import numpy as np
import pytest
from brute_force import dominance

from monoopt.data import read_classes
from monoopt.order.counting import cone_weights, dominance_sums


@pytest.mark.parametrize(
    ("rows", "columns", "values"),
    [(1, 1, 1), (2000, 1, 500), (3000, 2, 10**6), (3000, 4, 900), (2000, 9, 3), (700, 70, 2)],
)
@pytest.mark.parametrize("slope", [0, 1, -1])
def test_sums_match_all_pairs(rows, columns, values, slope):
    rng = np.random.default_rng(rows)
    low, high = (rng.integers(values, size=(n, columns)) for n in (rows, rows + 7))
    for side in low, high:
        side[:, 1:] += 3 * slope * side[:, :1]
    low_weights, high_weights = (rng.integers(4, size=len(side)) * 1.0 for side in (low, high))
    pairs = (low[:, None] <= high).all(axis=2)
    below, above = dominance_sums(low, low_weights, high, high_weights)
    assert np.array_equal(below, low_weights @ pairs)
    assert np.array_equal(above, pairs @ high_weights)


def test_fractional_sums_are_the_same_on_any_number_of_threads(monkeypatch):
    rng = np.random.default_rng(0)
    ranks, weights, found = rng.integers(999, size=(6000, 3)), rng.random(6000), []
    for threads in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        found.append(dominance_sums(ranks, weights, ranks, weights))
    assert np.array_equal(*found)


def test_cones_of_rows_without_weight_and_of_an_absent_class():
    rng = np.random.default_rng(0)
    X, y, weights = rng.integers(6, size=(200, 3)), rng.integers(3, size=200), rng.random(200)
    weights[:50], directions = 0, [1, -1, 0]
    sample = read_classes(X, y, directions, range(4), weights)
    below, above = cone_weights(sample.order, sample.class_weights(), sample.point[:50])
    pairs, by_class = dominance(X, directions), np.eye(4)[y] * weights[:, None]
    assert below == pytest.approx(pairs.T[:50] @ by_class)
    assert above == pytest.approx(pairs[:50] @ by_class)

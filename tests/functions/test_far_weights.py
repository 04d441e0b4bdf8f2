"""Weights and costs many orders of magnitude apart, against exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
from brute_force import Problem, best_labellings, dominance, monotone_labellings

import monoopt as mo


def far_problem(seed):
    """Distinct rows, whose weights are small multiples of a few distant powers of two."""
    rng = np.random.default_rng(seed)
    X = np.unique(rng.integers(0, 4, (6, 1 + seed % 3)), axis=0)
    powers = rng.choice([0, 30, 70, 71, 200, 900], len(X))
    weights = [Fraction(int(rng.integers(1, 4)), 2 ** int(power)) for power in powers]
    return Problem(X, rng.integers(0, 3, len(X)), [1] * X.shape[1], weights, 3)


def exact_fit(problem, y):
    """The max over upper sets of the min over lower sets of the mean."""
    uppers = monotone_labellings(problem.below, 2).astype(bool)
    weights, y = np.array(problem.weights), y.astype(int).astype(object)

    def mean(rows):
        return np.dot(weights[rows], y[rows]) / weights[rows].sum()

    return [
        float(max(min(mean(u & ~v) for v in uppers if not v[i]) for u in uppers if u[i]))
        for i in range(len(y))
    ]


def test_a_light_row_that_conflicts_with_none_keeps_its_target(route):
    for y in ([1, 0], [0, 1]):
        result = mo.isotonic_regression([(0, 1), (1, 0)], y, sample_weight=[1, 1e-16], solver=route)
        assert result.fitted.tolist() == y


@pytest.mark.parametrize("columns", [1, 2, 4])
def test_monotone_targets_stay_under_decaying_weights(columns):
    X = np.random.default_rng(0).random((1000, columns))
    y = X.sum(axis=1)
    result = mo.isotonic_regression(X, y, sample_weight=0.95 ** np.arange(1000))
    assert np.array_equal(result.fitted, y)


def test_regression_and_probabilities_match_fractions():
    for seed in range(60):
        problem = far_problem(seed)
        fitted = mo.isotonic_regression(problem.X, problem.y, **problem.options).fitted
        assert fitted == pytest.approx(exact_fit(problem, problem.y), abs=1e-11), seed
        found = mo.class_probabilities(problem.X, problem.y, **problem.class_options)
        top = found.probabilities[:, 2]
        assert top == pytest.approx(exact_fit(problem, problem.y == 2), abs=1e-11), seed


@pytest.mark.parametrize("solver", ["mincut", "highs"])
def test_labels_medians_and_intervals_match_fractions(solver):
    step = np.arange(3) - np.arange(3)[:, None]
    for seed in range(150 if solver == "mincut" else 15):
        problem = far_problem(seed)
        X, y, options = problem.X, problem.y, {**problem.class_options, "solver": solver}
        for matrix in (np.where(abs(step) > 1, 3, 2 * abs(step)), abs(step)):
            optima = best_labellings(problem, matrix)[1]
            result = mo.relabel(X, y, loss=matrix, **options)
            assert result.least.tolist() == optima.min(axis=0).tolist(), seed
            assert result.greatest.tolist() == optima.max(axis=0).tolist(), seed
        median = mo.isotonic_regression(X, y, loss="absolute", **problem.options)
        assert median.fitted.tolist() == optima.min(axis=0).tolist(), seed
        uppers = best_labellings(problem, np.where(step > 0, step, -3 * step))[1]
        assert mo.class_intervals(X, y, **options).upper.tolist() == uppers.min(axis=0).tolist()


def test_light_rows_settle_their_own_conflicts_beside_heavy_ones():
    rng = np.random.default_rng(0)
    X, y, weights = rng.random((400, 2)), rng.integers(0, 4, 400), rng.random(400)
    apart = np.vstack([X + np.array([1, -1]), X])
    assert not dominance(apart)[:400, 400:].any()
    together = {"y": np.tile(y, 2), "sample_weight": np.append(weights, weights * 2.0**-100)}
    labels = mo.relabel(apart, **together).labels
    assert np.array_equal(labels[400:], mo.relabel(X, y, sample_weight=weights).labels)
    fitted = mo.isotonic_regression(apart, **together).fitted
    assert fitted[400:] == pytest.approx(mo.isotonic_regression(X, y, sample_weight=weights).fitted)


def test_a_prohibitive_cost_does_not_blur_the_others():
    loss = [[0, 1, 2.0**90], [2, 0, 1], [2.0**90, 2, 0]]
    result = mo.relabel([(0, 5), (1, 5), (5, 0)], [1, 0, 2], loss=loss)
    assert result.least.tolist() == result.greatest.tolist() == [1, 1, 2]

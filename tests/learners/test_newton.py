"""The losses and their solver, against numerical derivatives and a general solver."""

import numpy as np
import pytest
from scipy.optimize import minimize

from monoopt.learners.additive.losses import REGRESSION_LOSSES, Logistic
from monoopt.learners.additive.newton import ONE, AdditiveModel, Design
from monoopt.learners.additive.thinning import thinned

LOSSES = {"logistic": Logistic(), **REGRESSION_LOSSES}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_has_its_derivatives_and_its_link(name):
    loss, rng, step = LOSSES[name], np.random.default_rng(0), 1e-4
    targets, scores = rng.uniform(0.1, 0.9, 50), rng.normal(size=50)
    nearby = scores - step, scores, scores + step
    below, at, above = (loss.value(targets, s, loss.mean(s)) for s in nearby)
    means = loss.mean(scores)
    np.testing.assert_allclose(loss.score(means), scores)
    np.testing.assert_allclose(loss.gradient(targets, means), (above - below) / 2 / step, atol=1e-6)
    second = (above - 2 * at + below) / step**2
    np.testing.assert_allclose(loss.curvature(targets, means), second, atol=1e-5)
    np.testing.assert_allclose(loss.gradient(targets, targets), 0)


def test_thinning_keeps_every_running_sum():
    values = np.random.default_rng(0).standard_t(2, 20_000)
    points, kept, step = thinned(values, 500)
    assert len(points) <= 502
    assert abs(np.bincount(points, kept, len(values)).cumsum() - values.cumsum()).max() <= step


@pytest.mark.parametrize(
    ("name", "scores", "size"),
    [("logistic", 3, 80), ("logistic", 2, 5_000), *((name, 1, 60) for name in LOSSES)],
)
def test_newton_reaches_the_optimum_of_a_general_solver(name, scores, size):
    loss, rng = LOSSES[name], np.random.default_rng(size)
    values, signs = rng.random((9, size)) < 0.4, rng.choice([-1, 1], 9)
    scopes, charges, weights = rng.integers(0, scores + 1, 9), rng.random(9), rng.random(size) + 0.5
    targets = loss.mean(signs[:5] @ values[:5] + rng.normal(size=(scores, size)))
    model = AdditiveModel(loss, targets, weights)
    model.add(Design(values * np.uint16(ONE), scopes, signs))
    for _ in range(30):
        model.step(charges)

    def objective(coefficients):
        intercepts, of_terms = np.split(coefficients, [scores])
        moves = (scopes == 0) | (scopes == np.arange(1, scores + 1)[:, None])
        fitted = intercepts[:, None] + (moves * signs * of_terms) @ values
        return (loss.value(targets, fitted, loss.mean(fitted)) @ weights).sum() + charges @ of_terms

    bounds = [(None, None)] * scores + [(0, None)] * 9
    best = minimize(objective, np.zeros(len(bounds)), bounds=bounds)
    assert (model.coefficients[scores:] >= 0).all()
    assert objective(model.coefficients) == pytest.approx(best.fun, abs=1e-3)

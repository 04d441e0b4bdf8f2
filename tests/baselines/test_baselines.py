"""OLM, OSDL and isotonic separation, against their formulas."""

import numpy as np
import pandas as pd
import pytest
from estimator_contract import Contract

import monoopt as mo
from monoopt.baselines import (
    IsotonicSeparationClassifier,
    OLMClassifier,
    OSDLClassifier,
    distances,
)

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")

BASELINES = [OLMClassifier, OSDLClassifier, IsotonicSeparationClassifier]


class TestOLM(Contract):
    estimator = OLMClassifier()
    monotone = False


class TestOSDL(Contract):
    estimator = OSDLClassifier()


class TestIsotonicSeparation(Contract):
    estimator = IsotonicSeparationClassifier()


def problem(seed):
    """Every column spans 0 to 8, so that scaled distances, and their ties, are exact."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 9, (60, 1 + seed % 4))
    X[0], X[1] = 8 * (np.arange(X.shape[1]) % 2), 8 * (1 - np.arange(X.shape[1]) % 2)
    y = (X.sum(axis=1) + rng.normal(0, 2, 60)).argsort().argsort() // 15
    return X, y, rng.integers(-1, 10, (100, X.shape[1]))


@pytest.mark.parametrize("seed", range(8))
def test_olm_builds_the_rule_base_row_by_row(seed):
    X, y, new = problem(seed)
    merged = [(x, int(y[(x == X).all(axis=1)].mean() + 0.5)) for x in np.unique(X, axis=0)]
    shuffled = (merged[i] for i in np.random.default_rng(seed).permutation(len(merged)))
    base = []
    for x, label in sorted(shuffled, key=lambda pair: -pair[1]):
        if not any((x >= other).all() for other, _ in base):
            base = [(z, k) for z, k in base if k != label or not (z >= x).all()] + [(x, label)]

    def predict(x):
        nearest = min((((x - z) ** 2).sum(), k) for z, k in base)[1]
        return max((k for z, k in base if (z <= x).all()), default=nearest)

    assert OLMClassifier().fit(X, y).predict(new).tolist() == list(map(predict, new))


@pytest.mark.parametrize("seed", range(8))
def test_osdl_is_formula_1_22(seed):
    X, y, new = problem(seed)
    s, s_prime = [(0.5, 0.5), (0.2, 0.7), (1, 0)][seed % 3]

    def at_most(x, k):
        f = np.array([(y[(z == X).all(axis=1)] <= k).mean() for z in X])
        below, above = (x >= X).all(axis=1), (x <= X).all(axis=1)
        F_m, F_M = f[below].min(initial=f.max()), f[above].max(initial=f.min())
        if F_m >= F_M:
            return (1 - s) * F_m + s * F_M
        N_m, N_M = (1 - s_prime) * (y[below] > k).sum(), s_prime * (y[above] <= k).sum()
        return (N_m * F_m + N_M * F_M) / (N_m + N_M)

    shares = OSDLClassifier(interpolation=s, balance=s_prime).fit(X, y).predict_proba(new[:30])
    assert (shares >= 0).all()
    expected = [[at_most(x, k) for k in range(4)] for x in new[:30]]
    np.testing.assert_allclose(shares.cumsum(axis=1), expected, atol=1e-11)


@pytest.mark.parametrize("seed", range(8))
def test_isotonic_separation_is_formula_1_23(seed, monkeypatch):
    monkeypatch.setattr(distances, "JOB", 10 ** (2 + seed))  # with and without threads
    X, y, new = problem(seed)
    alpha = [0.5, 0.25][seed % 2]
    labels = mo.relabel(X, y, loss=mo.linear_loss(alpha)).labels

    def predict(x):
        return sum(
            (1 - alpha) * (x - X[labels < k]).clip(0).sum(axis=1).min()
            >= alpha * (X[labels >= k] - x).clip(0).sum(axis=1).min()
            for k in range(1, 4)
        )

    model = IsotonicSeparationClassifier(loss=mo.linear_loss(alpha)).fit(X, y)
    assert model.predict(new).tolist() == list(map(predict, new))
    assert (model.predict(X) == labels).all()


@pytest.mark.parametrize("baseline", BASELINES)
def test_awkward_cells_keep_their_monotone_labels(baseline):
    X = pd.DataFrame(
        {
            "x": [-np.inf, -1e308, 1e308, np.inf, np.nan, 5.0],
            "region": list("aaaaab"),
            "constant": 3,
            "empty": np.nan,
        }
    )
    y = [0, 1, 2, 3, 1, 0]
    assert baseline(directions=[1, 0, -1, 1]).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("baseline", BASELINES)
def test_a_new_row_may_lack_its_date(baseline):
    X = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", "2021-01-01"]), "x": [0, 1]})
    assert baseline().fit(X, [4, 4]).predict({"day": [None], "x": [2]}).tolist() == [4]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (OSDLClassifier(interpolation=2), "interpolation"),
        (OSDLClassifier(balance="half"), "balance"),
        (IsotonicSeparationClassifier(loss=[[0, 0], [1, 0]]), "positive loss"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises(mo.InputError, match=message):
        model.fit([0, 1], [0, 1])

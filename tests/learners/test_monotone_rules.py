import numpy as np
import pandas as pd
import pytest
from estimator_contract import DIRECTIONS, Contract, RuleContract, houses
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import KFold, cross_val_score
from tables import load

import monoopt as mo
from monoopt.learners.additive import fitting, newton


class TestMonotoneRuleClassifier(RuleContract):
    estimator = mo.MonotoneRuleClassifier()


class TestMonotoneRuleRegressor(Contract):
    estimator = mo.MonotoneRuleRegressor()


@pytest.mark.parametrize(("name", "most"), [("car", 0.035), ("esl", 0.35), ("nursery", 0.003)])
def test_error_on_real_tables(name, most):
    X, y, directions = load(name)
    model, folds = (
        mo.MonotoneRuleClassifier(directions=directions),
        KFold(5, shuffle=True, random_state=0),
    )
    assert -cross_val_score(model, X, y, cv=folds, scoring="neg_mean_absolute_error").mean() < most


def test_probabilities_approach_the_truth():
    rng = np.random.default_rng(0)
    X = rng.random((20_000, 3))
    X[rng.random(len(X)) < 0.1, 2] = np.nan
    truth = expit(2 * ((X[:, 0] > 0.5) & (X[:, 1] < 0.6)) + 3 * np.nan_to_num(X[:, 2]) - 2)
    model = mo.MonotoneRuleClassifier(directions=[1, -1, 1]).fit(X, rng.random(len(X)) < truth)
    assert abs(model.predict_proba(X)[:, 1] - truth).mean() < 0.025
    assert len(model.rules_.parts) < 80


def test_an_identifier_column_is_not_learned():
    X, y = houses(600)
    model = mo.MonotoneRuleClassifier(directions=DIRECTIONS | {"id": 0})
    model.fit(X.assign(id=np.random.default_rng(0).permutation(600).astype(str)), y)
    assert " id " not in str(model.rules_)


def test_many_categories_are_grouped():
    rng = np.random.default_rng(0)
    shop, good = rng.integers(0, 300, 2_000), rng.random(300) < 0.5
    X = pd.DataFrame({"shop": [f"s{number}" for number in shop]})
    model = mo.MonotoneRuleClassifier(directions=0).fit(X, good[shop])
    assert model.score(X, good[shop]) > 0.99
    assert len(model.rules_) <= 30  # a tenth of the shops


def test_row_order_and_repetition_do_not_matter():
    X, y = houses(300)
    weights = np.arange(300) % 3
    rows = np.random.default_rng(0).permutation(np.arange(300).repeat(weights))
    model = mo.MonotoneRuleClassifier(directions=DIRECTIONS)
    weighted = str(model.fit(X, y, weights).rules_)
    assert str(model.fit(X.iloc[rows], y.iloc[rows]).rules_) == weighted


@pytest.mark.parametrize("weight", [1e-200, 1 / 150, 1e200])
def test_weights_of_any_scale(weight):
    X, y = houses()
    model = mo.MonotoneRuleClassifier(directions=DIRECTIONS).fit(X, y, np.full(150, weight))
    assert model.score(X, y) > 0.8


def test_penalty_trades_size():
    X, y = houses(500)
    light, heavy = (mo.MonotoneRuleClassifier(directions=DIRECTIONS, penalty=p) for p in (0.5, 5))
    assert len(heavy.fit(X, y).rules_) < len(light.fit(X, y).rules_) / 2


def test_limit_warns_and_progress_shows(capsys):
    model = mo.MonotoneRuleClassifier(directions=DIRECTIONS, max_rounds=1)
    with pytest.warns(ConvergenceWarning, match="max_rounds=1"):
        model.fit(*houses())
    assert capsys.readouterr().err == ""
    model.set_params(max_rounds=100, verbose=True).fit(*houses())
    assert "round" in capsys.readouterr().err


def test_an_interrupted_fit_leaves_no_trace(monkeypatch):
    X, y = houses()
    fresh, fitted = (mo.MonotoneRuleClassifier(directions=DIRECTIONS) for _ in range(2))
    expected = fitted.fit(X, y).predict(X)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(newton.AdditiveModel, "step", interrupt)
    for model in fresh, fitted:
        with pytest.raises(KeyboardInterrupt):
            model.fit(X, y.cat.codes)
    assert (fitted.predict(X) == expected).all()
    with pytest.raises(NotFittedError):
        fresh.predict(X)


@pytest.mark.parametrize(
    "parameters",
    [
        {"penalty": 0},
        {"penalty": "1"},
        {"max_rounds": 0},
        {"max_rounds": 2.5},
        {"max_rules": 0},
        {"alpha": 1},
    ],
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(mo.InputError, match=next(iter(parameters))):
        mo.MonotoneRuleClassifier(**parameters).fit([0, 1], [0, 1])


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_CELLS", 100)
    with pytest.raises(mo.LimitError, match="3 classes"):
        mo.MonotoneRuleClassifier(directions=DIRECTIONS).fit(*houses())


@pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")
@pytest.mark.parametrize(
    "column",
    [
        np.zeros(900),
        np.full(900, np.nan),
        np.where(np.arange(900) % 2, np.nan, 1.0),
        np.where(np.arange(900) % 9, np.arange(900), np.nan),
        np.r_[-np.inf, np.arange(898), np.inf],
        np.r_[-1e308, np.arange(898), 1e308],
        np.arange(900) * 1e-320,
        np.exp(np.arange(900) / 2),
        np.arange(900) > 400,
        np.arange(900, dtype=np.float32) / 7,
        np.arange(900).astype("timedelta64[h]"),
        pd.date_range("2020-01-01", periods=900, tz="Europe/Warsaw"),
        pd.array([None, *range(899)], dtype="Int64"),
        pd.cut(np.arange(900), 5),
    ],
)
@pytest.mark.parametrize("direction", [1, -1, 0])
def test_awkward_columns(column, direction, tmp_path):
    noise = np.random.default_rng(0).random(900)
    X, y = pd.DataFrame({"odd": column, "noise": noise}), (np.arange(900) / 900 + noise) // 0.7
    for estimator in mo.MonotoneRuleClassifier, mo.IsotonicClassifier:
        model = estimator(directions=[direction, 1]).fit(X, y)
        mo.save(model, tmp_path / "model.json")
        loaded = mo.load(tmp_path / "model.json")
        assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
        assert str(getattr(loaded, "rules_", "")) == str(getattr(model, "rules_", ""))
        assert model.score(X, y) > 0.55

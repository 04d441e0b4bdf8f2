import pickle

import numpy as np
import pandas as pd
import pytest
from estimator_contract import DIRECTIONS, Contract, houses
from sklearn.isotonic import IsotonicRegression
from sklearn.model_selection import GridSearchCV

import monoopt as mo
from monoopt.algorithms import extension

pytestmark = pytest.mark.filterwarnings(
    "ignore::monoopt.DirectionWarning", "ignore::monoopt.UnknownValueWarning"
)


class TestIsotonicRegressor(Contract):
    estimator = mo.IsotonicRegressor()


class TestIsotonicClassifier(Contract):
    estimator = mo.IsotonicClassifier()


def random_table(seed, rows):
    """Up to four columns of any direction, some with missing values."""
    rng = np.random.default_rng(seed)
    directions = rng.choice([1, 1, -1, 0], 1 + seed % 4)
    X = rng.integers(0, np.where(directions, 3 + seed * 3, 2), (2 * rows, len(directions))) / 1.0
    X[:2] = [[0], [1]]
    X[2:][rng.random(X[2:].shape) < rng.choice([0, 0.1], len(directions))] = np.nan
    new = X[rows:] + (directions != 0) * rng.choice([-1.5, 0, 0, 0.5], X[rows:].shape)
    new[rng.random(new.shape) < 0.02] = np.nan
    noisy = np.nan_to_num(X[:rows]) @ directions + rng.normal(0, 2, rows)
    return X[:rows], noisy, new, directions.tolist()


def at_or_below(lower, upper, directions):
    a, b = lower[:, None], upper[None]
    ordered = np.where(np.equal(directions, 0), a == b, (b - a) * directions >= 0)
    return (ordered | (np.isnan(a) & np.isnan(b))).all(axis=2)


def bounds_by_definition(X, values, new, directions):
    least = np.where(at_or_below(X, new, directions).T, values, values.min()).max(axis=1)
    return least, np.where(at_or_below(new, X, directions), values, values.max()).min(axis=1)


@pytest.mark.parametrize("seed", range(24))
def test_regressor_is_the_extension_by_definition(seed):
    X, y, new, directions = random_table(seed, 30 + 20 * seed)
    options = {"directions": directions, "loss": ["squared", "absolute"][seed % 5 == 0]}
    fitted = mo.isotonic_regression(X, y, **options).fitted
    model = mo.IsotonicRegressor(**options).fit(X, y)
    least, greatest = bounds_by_definition(X, fitted, new, directions)
    assert (model.predict(X) == fitted).all()
    assert np.array_equal(model.predict_interval(new), [least, greatest])
    predicted = model.predict(new)
    assert ((least <= predicted) & (predicted <= greatest)).all()
    assert (predicted[:, None] <= predicted + 1e-12)[at_or_below(new, new, directions)].all()
    model.set_params(extension="midpoint").fit(X, y)
    assert (model.predict(new) == (least + greatest) / 2).all()


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("seed", range(4))
def test_one_column_is_interpolated_as_scikit_learn_does(seed, direction):
    rng = np.random.default_rng(seed)
    x, new = rng.exponential(size=300).round(2), rng.uniform(-1, 8, 500)
    y, weights = direction * x + rng.normal(0, 0.2, 300), rng.integers(0, 4, 300)

    def theirs(targets):
        peer = IsotonicRegression(increasing=direction > 0, out_of_bounds="clip")
        return peer.fit(x, targets, weights).predict(new)

    ours = mo.IsotonicRegressor(directions=direction).fit(x, y, weights)
    np.testing.assert_allclose(ours.predict(new), theirs(y), atol=1e-12)
    high = y > np.median(y)
    ours = mo.IsotonicClassifier(directions=direction).fit(x, high, weights)
    np.testing.assert_allclose(ours.predict_proba(new)[:, 1], theirs(high * 1.0), atol=1e-12)


def test_rare_events_stay_rare_on_new_rows():
    rng = np.random.default_rng(0)
    X, new = rng.random((2, 4000, 8))
    y = rng.random(4000) < 0.02 + 0.04 * X.mean(axis=1)
    assert mo.IsotonicClassifier().fit(X, y).predict_proba(new)[:, 1].mean() == pytest.approx(
        0.04, abs=0.01
    )


def test_the_trend_carries_a_wide_table_whose_rows_do_not_compare():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((900, 20))).assign(region=rng.choice(["a", "b"], 900))
    y = np.exp(X[0] - X[1]) + (X["region"] == "b")
    model = mo.IsotonicRegressor(directions=[1, -1, *[1] * 18, 0]).fit(X[:600], y[:600])
    assert model.score(X[600:], y[600:]) > 0.9


def test_an_unknown_extension_is_refused():
    with pytest.raises(mo.InputError, match='"trend" or "midpoint"'):
        mo.IsotonicRegressor(extension="linear").fit([0, 1], [0, 1])


def test_a_constant_fit_keeps_no_column():
    model = mo.IsotonicRegressor(directions=0).fit({"name": ["Ada", "Bob"]}, [1, 1])
    assert b"Ada" not in pickle.dumps(model)
    assert model.predict({"name": "Eve"}).tolist() == [1]


@pytest.mark.parametrize("seed", range(16))
def test_classifier_extends_the_one_call_functions(seed):
    X, y, new, directions = random_table(seed, 90)
    y = np.digitize(y, np.quantile(y, [0.3, 0.5, 0.8]))
    options = {"directions": directions}
    model = mo.IsotonicClassifier(**options).fit(X, y)
    probabilities = mo.class_probabilities(X, y, **options).probabilities
    np.testing.assert_allclose(model.predict_proba(X), probabilities, atol=1e-12)
    relabelled = mo.relabel(X, y, **options)
    assert (model.predict(X) == relabelled.least).all()
    lower, upper = model.predict_interval(new)
    assert (lower == bounds_by_definition(X, relabelled.least, new, directions)[0]).all()
    assert (upper == bounds_by_definition(X, relabelled.greatest, new, directions)[1]).all()
    for beta in 0, 0.25, 1 / 3:
        intervals = mo.class_intervals(X, y, beta=beta, **options)
        assert np.array_equal(model.predict_interval(X, beta), [intervals.lower, intervals.upper])


def test_a_deep_tree_in_several_jobs(monkeypatch):
    monkeypatch.setattr(extension, "SEARCHES_PER_JOB", 1)
    X, new = np.random.default_rng(0).random((2, 5000, 2))
    lower, upper = mo.IsotonicRegressor().fit(X, X.sum(axis=1)).predict_interval(new)
    expected = bounds_by_definition(X, X.sum(axis=1), new[::9], [1, 1])
    assert np.array_equal([lower[::9], upper[::9]], expected)


@pytest.mark.parametrize("estimator", [mo.IsotonicRegressor, mo.IsotonicClassifier])
def test_outside_the_training_range(estimator):
    assert estimator().fit([0, 0, 1], [0, 0, 1]).predict([-5, 0, 9]).tolist() == [0, 0, 1]
    predicted = estimator().fit([(0, 2), (2, 0)], [0, 1]).predict([(1, -1), (1, 1), (1, 3)])
    assert (np.diff(predicted) >= 0).all()


@pytest.mark.parametrize(
    "x",
    [
        np.array([2**62, 2**62 + 1]),
        np.array([1, np.nextafter(1, 2)]),
        np.array([-np.inf, np.inf]),
        np.datetime64("2024-01-01", "ns") + np.arange(2),
        [10**30, 10**30 + 1],
    ],
)
@pytest.mark.parametrize(
    "estimator", [mo.IsotonicRegressor, mo.IsotonicClassifier, mo.MonotoneRuleClassifier]
)
def test_distinct_values_stay_distinct(estimator, x, tmp_path):
    mo.save(estimator().fit(x, [0, 1], [50, 50]), tmp_path / "model.json")
    assert mo.load(tmp_path / "model.json").predict(x).tolist() == [0, 1]


def test_only_the_steps_are_kept():
    x = np.arange(1000)
    kept = mo.IsotonicRegressor().fit(x, x // 500).extension_.cells[0].values
    assert kept.tolist() == [499, 500]


def test_intervals_keep_the_index():
    X, y = houses()
    new = X.iloc[::-3]
    lower, upper = mo.IsotonicClassifier(directions=DIRECTIONS).fit(X, y).predict_interval(new)
    assert lower.index.equals(new.index)
    assert set(upper) <= set(y)


def test_a_column_with_no_values():
    X = pd.DataFrame({"a": [1, 2, 3], "b": np.nan})
    model = mo.IsotonicRegressor().fit(X, [1, 2, 3])
    assert model.predict(X).tolist() == [1, 2, 3]
    assert model.predict(X.assign(b=0)).tolist() == [1, 2, 3]


def test_grid_search_in_two_processes():
    X, y = houses()
    model = mo.IsotonicRegressor(directions=DIRECTIONS)
    search = GridSearchCV(model, {"loss": ["squared", "absolute"]}, cv=2, n_jobs=2)
    assert search.fit(X, y.cat.codes).best_score_ > 0

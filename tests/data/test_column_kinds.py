"""Unconstrained numbers, special codes and unknown values, in every estimator."""

import functools
import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from estimator_contract import answers

import monoopt as mo
from monoopt.persistence.layout import ESTIMATORS, estimator_class

MONOTONE = [name for name in ESTIMATORS if name != "baselines.OLMClassifier"]
REGIONS = {"east": 0.0, "north": 1.2, "west": -1.2}
DIRECTIONS = {"income": 1, "debt": mo.column(-1, special=[-7, -8]), "age": 0, "region": 0}


def applicants(rows, seed):
    """y rises with income, falls with debt, and is highest in middle age; code -7 lowers it."""
    rng = np.random.default_rng(seed)
    income, debt, age = rng.integers(0, 6, (3, rows))
    region = rng.choice(list(REGIONS), rows)
    code = rng.choice([0, -7, -8], rows, p=[0.7, 0.15, 0.15])
    worth = 0.6 * income + 2 * (abs(age - 2.5) < 1) + pd.Series(region).map(REGIONS)
    worth += np.select([code == -7, code == -8], [-4, 1], -0.5 * debt)
    X = pd.DataFrame(
        {"income": income, "debt": np.where(code, code, debt), "age": age, "region": region}
    )
    return X, np.digitize(worth + rng.normal(0, 0.3, rows), [0, 2])


@functools.cache
def fitted(name):
    return estimator_class(name)(directions=DIRECTIONS).fit(*applicants(1200, 0))


def with_unknown(name, unknown):
    return pickle.loads(pickle.dumps(fitted(name))).set_params(unknown=unknown)


def strangers(rows=400):
    """Rows with numbers between and beyond the training values."""
    X, _ = applicants(rows, 1)
    income, debt, age = np.random.default_rng(2).uniform(-2, 8, (3, rows))
    X = X.assign(income=income, debt=X["debt"].where(X["debt"] < 0, debt))
    return X.assign(age=X["age"].where(X.index % 2 == 0, age))


def improved(X):
    income, debt = np.random.default_rng(3).exponential(size=(2, len(X)))
    coded = X["debt"].isin([-7, -8])
    return X.assign(income=X["income"] + income, debt=X["debt"] - debt * ~coded)


@pytest.mark.parametrize("unknown", ["auto", "average", "worst"])
@pytest.mark.parametrize("name", MONOTONE)
def test_monotone_whatever_the_other_columns_hold(name, unknown):
    model, X = with_unknown(name, unknown), strangers()
    for step, column in zip((7, 11, 13), ("age", "income", "debt"), strict=True):
        X.loc[::step, column] = np.nan
    if unknown != "auto":
        X.loc[::5, "region"] = "south"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if unknown == "auto" else "error")
        rise = answers(model, improved(X)) - answers(model, X)
    assert rise.min() >= -1e-12
    assert rise.max() > 0


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_hump_and_each_code_are_learned(name):
    X, _ = applicants(300, 4)

    def mean(**cells):
        return answers(fitted(name), X.assign(**cells))[:, 0].mean()

    assert mean(age=0) + 0.2 < mean(age=2) > mean(age=5) + 0.2
    assert mean(debt=-7) + 0.2 < mean(debt=2)
    # Sugeno has one cut per class, which cannot also part the code from a low debt.
    assert mean(debt=4 if name == "SugenoClassifier" else 2) < mean(debt=-8) - 0.2


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_saved_model_remembers_the_codes(name, tmp_path):
    mo.save(fitted(name), tmp_path / "model.json")
    loaded, X = mo.load(tmp_path / "model.json"), strangers()
    assert loaded.directions == DIRECTIONS
    assert (answers(loaded, X) == answers(fitted(name), X)).all()


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_new_category(name):
    X, _ = applicants(200, 5)
    new = X.assign(region=np.where(X.index < 2, "south", X["region"]))
    with pytest.raises(mo.InputError, match='unknown="average"') as caught:
        fitted(name).predict(new)
    error = caught.value
    assert (error.column, error.rows, error.parameter) == ("region", [0, 1], "unknown")
    for unknown, region in ("worst", "west"), ("average", "east"), ("highest", "north"):
        model = with_unknown(name, unknown)
        assert (
            model.predict(X.assign(region="south")) == model.predict(X.assign(region=region))
        ).all()
        assert (model.predict(new)[2:] == fitted(name).predict(X)[2:]).all()


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_first_gap(name):
    X, _ = applicants(200, 6)
    gaps = X.assign(income=X["income"].mask(X.index < 3))
    with pytest.warns(mo.UnknownValueWarning, match="'income' is missing in 3 rows") as caught:
        fitted(name).predict(gaps)
    assert caught[0].filename == __file__
    with pytest.raises(mo.InputError, match="'income' is missing in 3 rows"):
        with_unknown(name, "error").predict(gaps)
    worst, average = with_unknown(name, "worst"), with_unknown(name, "average")
    for blank in None, np.nan:
        assert (worst.predict(X.assign(income=blank)) == worst.predict(X.assign(income=0))).all()
    middling = [average.predict(X.assign(income=income)).tolist() for income in (2, 3)]
    assert average.predict(X.assign(income=None)).tolist() in middling


def test_a_code_that_training_never_held():
    model = mo.IsotonicRegressor(directions=mo.column(-1, special=[-7])).fit([1, 2, 3], [3, 2, 1])
    with pytest.warns(mo.UnknownValueWarning, match="holds -7 in 1 row"):
        model.predict([-7, 1])
    assert model.set_params(unknown="worst").predict([-7, 1]).tolist() == [1, 3]
    assert model.set_params(unknown="highest").predict([-7, 3]).tolist() == [3, 1]
    with pytest.raises(mo.InputError, match="unknown must be one of"):
        model.set_params(unknown="mean").predict([1])


@pytest.mark.parametrize(
    "function", [mo.relabel, mo.isotonic_regression, mo.class_probabilities, mo.class_intervals]
)
def test_to_the_functions_a_code_is_a_group_of_its_own(function):
    X, y = applicants(150, 7)
    coded = X["debt"] < 0
    spelled_out = X.assign(debt=X["debt"].mask(coded, 0), code=X["debt"].where(coded, 0))
    plain = function(spelled_out, y, directions=DIRECTIONS | {"debt": -1, "code": 0})
    pd.testing.assert_frame_equal(
        function(X, y, directions=DIRECTIONS).to_frame(), plain.to_frame()
    )


@pytest.mark.parametrize(
    ("column", "code"),
    [
        ([-7, 1, 2], "-7"),
        ([-9.5, 1, 2], "-9.50"),
        (pd.Categorical([-7, 1, 2], ordered=True), "-7"),
        (pd.to_datetime(["1900-01-01", "2020-01-01", "2021-01-01"]), "1900-01-01"),
        (pd.to_timedelta([-1, 1, 2], "D"), "-1 day"),
    ],
)
def test_a_code_typed_as_text_is_the_value_that_it_spells(column, code):
    directions = mo.column(1, special=["refused", code])
    assert mo.audit(pd.Series(column), [1, 0, 1], directions=directions).violating_pairs == 0


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_model_keeps_nothing_of_a_row_without_weight(name, tmp_path):
    X, y = applicants(120, 8)
    X.loc[0, ["income", "debt", "age", "region"]] = [7654321, -7654321, 7654321, "secret"]
    y[0], weights = 7654321, np.arange(120) > 0
    model = estimator_class(name)(directions=DIRECTIONS).fit(X, y, weights)
    mo.save(model, tmp_path / "model.json")
    saved = (tmp_path / "model.json").read_text()
    assert "secret" not in saved
    assert not re.search(r"(?<![\w.])7654321", saved)
    traces = b"secret", np.int64(7654321).tobytes(), np.float64(7654321).tobytes()
    assert not any(trace in pickle.dumps(model) for trace in traces)

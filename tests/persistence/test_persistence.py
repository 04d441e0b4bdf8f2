import datetime
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import monoopt as mo
from monoopt.persistence.json_file import digest


@pytest.fixture
def path(tmp_path):
    mo.save(mo.IsotonicRegressor().fit([0, 1], [0, 1]), tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize(
    "values",
    [
        [False, True],
        ["żółć", '"\n'],
        [1, "1"],
        [1.5, np.inf],
        [(1, "a"), (2, "b")],
        [Decimal("0.1"), Decimal("0.2")],
        [Fraction(1, 3), Fraction(1, 2)],
        list(pd.to_datetime(["2020-01-01", "2021-01-01"])),
        list(pd.to_timedelta([1, 2], "h")),
        list(pd.period_range("2020-01", periods=2, freq="M")),
        list(pd.interval_range(0, 2)),
    ],
)
def test_classes_and_categories_of_any_type(values, path):
    column = pd.Series(values)
    model = mo.MonotoneRuleClassifier(directions={"x": values}, classes=values)
    mo.save(model.fit({"x": column}, column), path)
    json.loads(path.read_text(), parse_constant=pytest.fail)
    loaded = mo.load(path)
    assert list(loaded.predict({"x": column})) == values
    assert loaded.get_params() == model.get_params()


@pytest.mark.parametrize("directions", [pd.Series({"a": -1}), np.array([-1]), range(-1, 0)])
def test_a_loaded_estimator_can_be_fitted_again(directions, path):
    X = pd.DataFrame({"a": [datetime.date(2021, 1, 1), datetime.date(2020, 1, 1)]})
    model = mo.IsotonicRegressor(directions=directions, loss=mo.linear_loss(0.2))
    mo.save(model.fit(X, [0, 1]), path)
    assert mo.load(path).fit(X, [3, 4]).predict(X).tolist() == [3, 4]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-20], "not JSON"),
        (lambda text: "", "not JSON"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: "[1]", "not a model"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "Upgrade"),
        (lambda text: text.replace("1.0", "2.0"), "changed since"),
    ],
)
def test_damaged_files(path, damage, message):
    path.write_text(damage(path.read_text()))
    with pytest.raises(mo.InputError, match=message):
        mo.load(path)


@pytest.mark.parametrize(
    "change", [{"estimator": "relabel"}, {"state": {}}, {"parameters": {"loss": {"Path": "x"}}}]
)
def test_only_listed_types_are_built(path, change):
    document = json.loads(path.read_text())
    document["model"] |= change
    document["sha256"] = digest(document["model"])
    path.write_text(json.dumps(document))
    with pytest.raises(mo.InputError, match="cannot be built"):
        mo.load(path)


def test_layout_does_not_matter(path):
    path.write_text(json.dumps(json.loads(path.read_text()), indent=4, sort_keys=True))
    assert mo.load(path).predict([1]).tolist() == [1]


def test_a_failed_save_keeps_the_old_file(path):
    before, odd = path.read_bytes(), [object(), object()]
    with pytest.raises(mo.InputError, match="Cannot save"):
        mo.save(mo.IsotonicClassifier(classes=odd).fit([0, 1], odd), path)
    with pytest.raises(NotFittedError):
        mo.save(mo.IsotonicClassifier(), path)
    with pytest.raises(mo.InputError, match="not a Pipeline"):
        mo.save(make_pipeline(mo.load(path)), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_missing_places(path):
    with pytest.raises(mo.InputError, match="Cannot read"):
        mo.load(path.with_name("absent.json"))
    with pytest.raises(mo.InputError, match="Cannot write"):
        mo.save(mo.load(path), path.parent / "absent" / "model.json")

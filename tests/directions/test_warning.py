import numpy as np
import pandas as pd
import pytest
import tables

import monoopt as mo
from monoopt.data import read_values
from monoopt.directions import contradicted_columns


def named(X, y, directions=None, sample_weight=None):
    sample = read_values(X, y, directions, sample_weight)
    return contradicted_columns(sample, sample.targets)


@pytest.mark.parametrize("name", tables.THESIS + tables.LARGE)
def test_real_tables(name):
    assert named(*tables.load(name)) == (["rooms_per_household"] if name == "california" else [])


@pytest.mark.parametrize("call", [mo.relabel, lambda *data: mo.IsotonicClassifier().fit(*data)])
def test_the_warning_names_the_column_and_the_users_line(call):
    with pytest.warns(mo.DirectionWarning, match="column 'debt'") as caught:
        call(pd.DataFrame({"debt": -np.arange(200)}), np.arange(200) // 50)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("columns", [1, 2, 4, 8, 15])
def test_one_wrong_column_among_right_ones(columns):
    rng = np.random.default_rng(columns)
    X = rng.random((3000, columns))
    y = X.sum(axis=1) + 0.2 * rng.normal(size=3000)
    assert named(X, y, [-1] + [1] * (columns - 1)) == [0]
    assert named(X, y) == []


STAND_INS = {
    "step": lambda X: X[:, 0] > 0.55,
    "power": lambda X: X[:, 0] ** 4,
    "minimum": lambda X: X.min(axis=1),
    "product": lambda X: X[:, :2].prod(axis=1),
    "conjunction": lambda X: (X[:, :3] > 0.4).all(axis=1),
}


@pytest.mark.parametrize("effect", STAND_INS)
@pytest.mark.parametrize("columns", [1, 2, 4, 7])
def test_a_column_that_only_mirrors_a_curved_effect_is_not_named(effect, columns):
    rng = np.random.default_rng(columns)
    for rows, blur, noise in (200, 0.3, 0), (1000, 0.05, 0.1), (3000, 0.3, 0.1):
        X = rng.random((rows, columns))
        truth = STAND_INS[effect](X) * 1.0
        mirror = blur * rng.normal(size=rows) - truth
        assert named(np.c_[X, mirror], truth + noise * rng.normal(size=rows)) == []


def test_noise_is_not_named_however_it_is_weighted():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        rows = rng.integers(20, 400)
        X = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 4))
        weights = 1000 * rng.lognormal(size=rows).round() if seed % 2 else None
        assert named(X, rng.integers(3, size=rows), sample_weight=weights) == []


def test_rows_are_compared_only_within_their_group():
    rng = np.random.default_rng(0)
    region, x = rng.integers(5, size=1000), rng.random(1000)
    X = pd.DataFrame({"region": region.astype(str), "x": x + region})
    X.loc[::9, "x"] = np.nan
    assert named(X, x - region, {"region": 0, "x": 1}) == []
    assert named(X, region - x, {"region": 0, "x": 1}) == ["x"]


def test_rows_without_weight_say_nothing():
    x = np.arange(1000)
    assert named(x, np.where(x < 100, x, -x), sample_weight=x < 100) == []


def test_constant_empty_and_repeated_columns():
    x = np.arange(300.0)
    X = pd.DataFrame({"x": x, "same": 1, "empty": np.nan})
    assert named(X, -x) == ["x"]
    assert named(X.assign(copy=x), x) == named(X, 0 * x) == []


@pytest.mark.parametrize("name", tables.PARTIAL)
def test_partly_monotone_tables_raise_no_alarm(name):
    assert named(*tables.load_partial(name)) == []


@pytest.mark.parametrize("name", tables.THESIS + tables.LARGE)
def test_a_real_table_with_every_direction_reversed(name):
    X, y, directions = tables.load(name)
    assert named(X, y, {column: -way for column, way in directions.items()})


@pytest.mark.parametrize("name", sorted(set(tables.PARTIAL) - {"heart", "be_mtpl97"}))
def test_a_partly_monotone_table_with_every_direction_reversed(name):
    X, y, directions = tables.load_partial(name)
    assert named(X, y, {column: -way for column, way in directions.items()})


def test_columns_that_repeat_each_other_are_named_together():
    rng = np.random.default_rng(0)
    worth = rng.normal(size=(150, 1))
    X, y = worth + 0.1 * rng.normal(size=(150, 6)), worth[:, 0] + rng.normal(size=150) > 0
    with pytest.warns(mo.DirectionWarning, match="target is not the wrong way round"):
        mo.relabel(X, y, directions=-1)
    assert named(X, y) == []


def test_free_columns_and_many_categories_do_not_silence_the_check():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((600, 2)), columns=["debt", "age"])
    for k in range(10):
        X[f"kind{k}"] = rng.choice(list("abc"), 600)
    y = 8 * (X.age - 0.5) ** 2 - X.debt + (X.kind9 == "a") + 0.2 * rng.normal(size=600)
    assert named(X, y, dict.fromkeys(X, 0) | {"debt": 1}) == ["debt"]
    assert named(X, y, dict.fromkeys(X, 0) | {"debt": -1}) == []
    assert mo.audit(X, y, directions=dict.fromkeys(X, 0) | {"debt": 1}).contradicted == ["debt"]

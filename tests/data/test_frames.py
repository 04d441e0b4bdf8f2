import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import monoopt as mo
from monoopt.data import Schema

pa = pytest.importorskip("pyarrow")
pl = pytest.importorskip("polars")

GRADES = ["low", "mid", "high"]
HUGE = [2**60, 2**60 + 1, 2**60 + 2, None]
DECIMALS = [*(Decimal(f"1.00000000000000000{digit}") for digit in range(3)), None]
DAYS = [*(datetime.date(2020, 1, day) for day in (1, 2, 3)), None]


def dictionary(values, ordered=True):
    return pa.DictionaryArray.from_arrays(pa.array([0, 1, 2, None]), values, ordered=ordered)


RISING_THEN_NULL = {
    "enum": pl.Series([*GRADES, None], dtype=pl.Enum(GRADES)),
    "polars integers": pl.Series(HUGE),
    "polars wide integers": pl.Series([2**100, 2**100 + 1, 2**100 + 2, None], dtype=pl.Int128),
    "polars decimals": pl.Series(DECIMALS),
    "polars days": pl.Series(DAYS),
    "polars zoned": pl.Series(DAYS).cast(pl.Datetime).dt.replace_time_zone("Asia/Tokyo"),
    "polars NaN": pl.Series([1.0, 2.0, 3.0, np.nan]),
    "dictionary": dictionary(GRADES),
    "dictionary of numbers": dictionary([3, 2, 1]),
    "chunks": pa.chunked_array([dictionary(GRADES)[:1], dictionary(GRADES)[1:]]),
    "unordered dictionary": dictionary(HUGE[:3], ordered=False),
    "arrow integers": pa.array(HUGE),
    "arrow decimals": pa.array(DECIMALS),
    "arrow days": pa.array(DAYS),
    "dictionary in pandas": pd.Series(pd.arrays.ArrowExtensionArray(dictionary([3, 2, 1]))),
    "integers in pandas": pd.Series(pd.arrays.ArrowExtensionArray(pa.array(HUGE))),
    "decimals in pandas": pd.Series(pd.arrays.ArrowExtensionArray(pa.array(DECIMALS))),
}


def tables_of(column):
    if isinstance(column, pl.Series):
        return [column, pl.DataFrame({"x": column})]
    if isinstance(column, pd.Series):
        return [column, column.to_frame("x")]
    return [
        column,
        pa.table({"x": column}),
        pa.table({"x": column}).combine_chunks().to_batches()[0],
    ]


@pytest.mark.parametrize("name", RISING_THEN_NULL)
def test_order_and_digits_survive(name):
    for X in tables_of(RISING_THEN_NULL[name]):
        assert list(mo.isotonic_regression(X, [1, 2, 3, 0]).fitted) == [1, 2, 3, 0]
        assert list(mo.isotonic_regression(X, [3, 2, 1, 9]).fitted) == [2, 2, 2, 9]
        assert mo.IsotonicRegressor().fit(X, [1, 2, 3, 0]).predict(X).tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize("name", ["enum", "dictionary", "dictionary of numbers", "arrow integers"])
def test_the_order_of_y_survives(name):
    for y in tables_of(RISING_THEN_NULL[name][:3]):
        assert mo.audit([0, 1, 2], y).violating_pairs == 0
        assert mo.audit([2, 1, 0], y).violating_pairs == 3


def test_unordered_categories_get_no_order():
    for column in pl.Series(GRADES, dtype=pl.Categorical), dictionary(GRADES, ordered=False):
        with pytest.raises(mo.InputError, match="no order of its own"):
            Schema.infer(column, 1)
        assert Schema.infer(column, 0)[0].columns[0].categories == ("high", "low", "mid")


def test_nulls_alone_and_beside_booleans_and_codes():
    X = pl.DataFrame(
        {"none": [None] * 3, "flag": [None, False, True], "grade": [None, "high", "low"]},
        schema_overrides={"grade": pl.Enum(GRADES)},
    )
    _, cells = Schema.infer(X, [1, 1, mo.column(special="high")])
    assert [column.states.tolist() for column in cells] == [[1, 1, 1], [1, 0, 0], [1, 2, 0]]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pl.LazyFrame({"x": [1, 2]}), "collect"),
        (pa.table([[1, 2], [1, 2]], names=["x", "x"]), "more than one column named 'x'"),
        (pl.DataFrame({"x": [[1], [2, 3]]}), "lists or other containers"),
    ],
)
def test_a_bad_frame_is_named(X, message):
    with pytest.raises(mo.InputError, match=message):
        mo.audit(X, [1, 2])


def test_arrays_do_not_import_narwhals():
    code = (
        "import sys, monoopt.data as d; d.read_sample([1, 2]); assert 'narwhals' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

from decimal import Decimal

import pandas as pd
import pytest

import monoopt as mo

pa = pytest.importorskip("pyarrow")


@pytest.fixture(params=["parquet", "feather"])
def round_trip(request, tmp_path):
    def round_trip(frame, **options):
        path = tmp_path / f"table.{request.param}"
        getattr(frame, f"to_{request.param}")(path)
        return mo.read_table(path, **options)

    return round_trip


def test_types_are_kept(round_trip):
    grade = pd.Categorical(["low", "high"], ["low", "high"], ordered=True)
    frame = pd.DataFrame({"count": pd.array([2**60 + 1, None]), "grade": grade, "x": [0.1, 2.0]})
    pd.testing.assert_frame_equal(round_trip(frame), frame)


def test_decimals_keep_their_digits(round_trip):
    long = [Decimal("1.000000000000000002"), Decimal("1.000000000000000001"), None]
    table = round_trip(pd.DataFrame({"long": long, "short": [Decimal("1.10")] * 3}))
    assert table["long"][:2].tolist() == long[:2]
    assert table["short"].tolist() == [1.1] * 3
    assert mo.relabel(table[["long"]], [2, 1, 1]).objective == 0


def test_ranks_that_count_down_keep_their_order(round_trip):
    ranks = pd.Categorical(["1", "3", "2"], ["3", "2", "1"], ordered=True)
    assert round_trip(pd.DataFrame({"rank": ranks}))["rank"].cat.codes.tolist() == [2, 0, 1]


def test_an_order_of_numbers_is_kept_or_else_refused(tmp_path):
    frame = pd.DataFrame({"rank": pd.Categorical([1, 3, 2], [3, 2, 1], ordered=True)})
    frame.to_feather(tmp_path / "table.arrow")
    assert mo.read_table(tmp_path / "table.arrow")["rank"].cat.codes.tolist() == [2, 0, 1]
    frame.to_parquet(tmp_path / "table.parquet")
    with pytest.raises(mo.InputError, match="keeps their order only if they are text"):
        mo.read_table(tmp_path / "table.parquet")
    assert mo.read_table(tmp_path / "table.parquet", text=["rank"])["rank"].tolist() == list("132")


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
def test_a_polars_enum_keeps_its_order(tmp_path, suffix):
    pl, path = pytest.importorskip("polars"), tmp_path / f"table.{suffix}"
    grades = pl.Series(["high", None, "mid", "low"], dtype=pl.Enum(["low", "mid", "high"]))
    frame = pl.DataFrame({"grade": grades})
    frame.write_ipc(path) if suffix == "arrow" else frame.write_parquet(path, row_group_size=1)
    assert mo.read_table(path)["grade"].cat.codes.tolist() == [2, -1, 1, 0]

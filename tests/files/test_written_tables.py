import csv
import signal
import subprocess
import sys
from decimal import Decimal

import pandas as pd
import pytest

import monoopt as mo
from monoopt.files.reading import open_sheet
from monoopt.files.sheet import Options
from monoopt.files.writing import table_writer

FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =A1"]


@pytest.fixture
def rewrite(tmp_path):
    """Write a file back under another extension, with new columns."""

    def rewrite(source, suffix, new, **options):
        if isinstance(source, bytes):
            (tmp_path / "in.csv").write_bytes(source)
            source = tmp_path / "in.csv"
        table_writer(open_sheet(source, [], Options(**options)), tmp_path / f"out{suffix}")(new)
        return tmp_path / f"out{suffix}"

    return rewrite


@pytest.mark.parametrize(
    ("source", "suffix", "written"),
    [
        ('id,x\n"007", 1.50 \n08,NA\n', ".csv", 'id,x,new\n"007", 1.50 ,0.5\n08,NA,\n'),
        ("\ufeffa;b\r\né;1,0\r\nx;-2\r\n", ".csv", "\ufeffa;b;new\né;1,0;0,5\nx;-2;\n"),
        ('a,b\n"x\n\n""y""",01\n,-\n', ".csv", 'a,b,new\n"x\n\n""y""",01,0.5\n,-,\n'),
        ('a,b\n"x,y",01\n5" z,2\n', ".tsv", 'a\tb\tnew\nx,y\t01\t0.5\n"5"" z"\t2\t\n'),
        ("a\tNew\nx,y\t1\nz\t2\n", ".csv", 'a,New,new_2\n"x,y",1,0.5\nz,2,\n'),
    ],
)
def test_cells_stay_as_they_were(rewrite, source, suffix, written):
    assert rewrite(source.encode(), suffix, {"new": [0.5, None]}).read_bytes().decode() == written


def test_the_encoding_stays(rewrite):
    source = "a,b\né,1\n".encode("cp1252")
    path = rewrite(source, ".csv", {"c": ["ü"]}, encoding="cp1252")
    assert path.read_text("cp1252") == "a,b,c\né,1,ü\n"
    with pytest.raises(mo.InputError, match="cannot be written in cp1252"):
        rewrite(source, ".csv", {"c": ["ł"]}, encoding="cp1252")
    assert path.read_text("cp1252") == "a,b,c\né,1,ü\n"


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_formula_stays_text_in_csv(rewrite, formula, quote):
    source = f"x,=name\n-1.5,{quote}{formula}{quote}\n".encode()
    path = rewrite(source, ".csv", {"new": [formula]})
    header, row = csv.reader(path.read_text().splitlines())
    assert header == ["x", "'=name", "new"]
    assert (row[0], row[1][0], row[2]) == ("-1.5", "'", f"'{formula}")
    assert mo.read_table(path)["=name"].tolist() == [formula.strip()]


def test_a_workbook_gets_numbers_where_nothing_is_lost_and_never_a_formula(rewrite):
    openpyxl = pytest.importorskip("openpyxl")
    source = b"id,card,x,=name\n007,1234567890123456789,1.5,=1+1\n8,1,,#REF!\n"
    worksheet = openpyxl.load_workbook(rewrite(source, ".xlsx", {"new": [True, False]})).active
    assert list(worksheet.values) == [
        ("id", "card", "x", "=name", "new"),
        ("007", "1234567890123456789", 1.5, "=1+1", True),
        ("8", "1", None, "#REF!", False),
    ]
    assert {cell.data_type for cell in worksheet["D"]} == {"s"}


def test_a_failure_while_writing_leaves_no_file(rewrite, tmp_path):
    pytest.importorskip("openpyxl")
    with pytest.raises(mo.InputError, match="cannot hold"):
        rewrite(b"a,b\nx\x07,1\n", ".xlsx", {})
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_link_to_the_input_is_the_input(rewrite, tmp_path):
    (tmp_path / "out.csv").symlink_to(tmp_path / "in.csv")
    with pytest.raises(mo.InputError, match="never overwritten"):
        rewrite(b"a,b\nx,1\n", ".csv", {})


@pytest.mark.parametrize("source", [".xlsx", ".parquet"])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_typed_files_come_back_alike_in_every_format(rewrite, tmp_path, source, suffix):
    pytest.importorskip("openpyxl")
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(
        {
            "id": ["007", "08"],
            "count": pd.array([3, None]),
            "x": [0.1, 2.0],
            "day": pd.to_datetime(["2024-01-02", None]),
            "flag": [True, False],
        }
    )
    path = tmp_path / f"in{source}"
    (frame.to_excel if source == ".xlsx" else frame.to_parquet)(path, index=False)
    table = mo.read_table(rewrite(path, suffix, {"new": ["a", "b"]}))
    for name, column in frame.assign(new=["a", "b"]).items():
        assert table[name].isna().tolist() == column.isna().tolist()
        assert table[name].dropna().tolist() == column.dropna().tolist()


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_text_becomes_numbers_only_where_they_say_the_same(rewrite, suffix):
    pytest.importorskip("openpyxl")
    pytest.importorskip("pyarrow")
    source = (
        b"same,code,long,price,float\n"
        b"1.10,1.10,123456789012345.678,1.50,0.30000000000000004\n"
        b"1.1,1.2,1,2.25,2.0\n"
    )
    path = rewrite(source, suffix, {})
    table = pd.read_excel(path, dtype=object) if suffix == ".xlsx" else pd.read_parquet(path)
    assert table.to_dict("list") == {
        "same": ["1.10", "1.1"],
        "code": ["1.10", "1.2"],
        "long": ["123456789012345.678", "1"],
        "price": [1.5, 2.25],
        "float": [0.1 + 0.2, 2],
    }


def test_the_columns_of_a_parquet_file_come_out_as_they_went_in(rewrite, tmp_path):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = pa.table(
        {
            "lists": [[2**60 + 1, None], None],
            "exact": [Decimal("123456789012345.678"), None],
            "single": pa.array([0.1, None], pa.float32()),
        }
    )
    pq.write_table(table, path := tmp_path / "in.parquet")
    assert pq.read_table(rewrite(path, ".parquet", {"new": [1, 2]})).drop(["new"]).equals(table)
    first = [f"[{2**60 + 1}, None]", "123456789012345.678", "0.1"]
    assert list(csv.reader(rewrite(path, ".csv", {}).read_text().splitlines()))[1] == first
    assert pd.read_excel(rewrite(path, ".xlsx", {}), dtype=str).iloc[0].tolist() == first


def test_what_a_worksheet_cannot_hold_goes_in_as_text(rewrite, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    pytest.importorskip("pyarrow")
    times = ["2024-01-02 03:04:05.123456789", "2024-01-02 03:04:05.000001", "1800-01-01 00:00:00"]
    held = [pd.Timestamp("2024-01-02 03:04:05.120"), pd.Timedelta(days=1.5)]
    cells = [b"\xff", *map(pd.Timestamp, times), *held]
    pd.DataFrame([cells], columns=list("abcdef")).to_parquet(path := tmp_path / "in.parquet")
    _, row = openpyxl.load_workbook(rewrite(path, ".xlsx", {})).active.values
    assert list(row) == [r"b'\xff'", *times, *held]


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 7, name="id"), pd.Index([9, 4], name="id")])
def test_a_named_index_is_kept(rewrite, tmp_path, index):
    pytest.importorskip("pyarrow")
    pd.DataFrame({"x": [1, 2]}, index).to_parquet(path := tmp_path / "in.parquet")
    for suffix in (".csv", ".parquet"):
        assert mo.read_table(rewrite(path, suffix, {"new": [1, 2]}))["id"].tolist() == list(index)


def test_the_order_of_new_classes_survives_parquet(rewrite):
    pytest.importorskip("pyarrow")
    new = pd.Categorical([1, 3], [3, 2, 1], ordered=True)
    table = mo.read_table(rewrite(b"a,b\n1,2\n3,4\n", ".parquet", {"new": new}))
    assert (table["new"].tolist(), table["new"].cat.categories.tolist()) == ([1, 3], [3, 2, 1])


def test_a_read_only_file_is_not_replaced(rewrite, tmp_path):
    model = mo.IsotonicRegressor().fit([[0], [1]], [0, 1])
    for name, write in [
        ("out.csv", lambda: rewrite(b"a,b\n1,2\n", ".csv", {})),
        ("model.json", lambda: mo.save(model, tmp_path / "model.json")),
    ]:
        (tmp_path / name).write_text("kept")
        (tmp_path / name).chmod(0o444)
        with pytest.raises(mo.InputError, match="read-only"):
            write()
        assert (tmp_path / name).read_text() == "kept"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals between programs")
def test_termination_while_writing_leaves_nothing(tmp_path):
    script = (
        "import signal, sys; from monoopt._utils.atomic import replacing\n"
        "with replacing(sys.argv[1]) as scratch:\n"
        "    scratch.write_text('half'); signal.raise_signal(signal.SIGTERM)"
    )
    ended = subprocess.run([sys.executable, "-c", script, tmp_path / "out.csv"])
    assert (ended.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])

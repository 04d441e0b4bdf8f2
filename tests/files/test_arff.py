import pandas as pd
import pytest

import monoopt as mo


@pytest.fixture
def read(tmp_path):
    def read(types, *rows, name="table.arff"):
        attributes = [
            f"@ATTRIBUTE {column} {kind}" for column, kind in zip("abcd", types, strict=False)
        ]
        lines = ["% a note", "@relation 'a name'", *attributes, "@Data % rows follow", *rows]
        (tmp_path / name).write_text("\n".join(lines))
        return mo.read_table(tmp_path / name)

    return read


def cells(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(
    ("types", "row", "expected"),
    [
        (["real", "string"], "1.234,\t'no, sir'", [1.234, "no, sir"]),
        (["real", "string"], "1\t'a b'", [1, "a b"]),
        (["string", "string"], '\'say "a"\', "it\'s"', ['say "a"', "it's"]),
        (["string", "string"], r"'it\'s 5\%', 'a\\b\tc\101'", ["it's 5%", "a\\b cA"]),
        (["integer [1,10]", "string"], "05,05", [5, "05"]),
        (["numeric", "string"], "NaN,NaN", [None, "NaN"]),
        (["numeric", "string"], "1e3,12 % a note, with 'a quote", [1000, "12"]),
        (["string", "string", "string", "real"], "NA,'?',?,?", ["NA", "?", None, None]),
        (["{a, A}", "{'?', NA}", "{'?', b}", "{01, 1}"], "A,NA,?,01", ["A", "NA", None, "01"]),
        (["{'{x}', '50%'} % a note"], "'{x}'", ["{x}"]),
        (["real", "{x,y}", "real", "real"], "{2 7, 3 ?}", [0, "x", 7, None]),
        (["real", "{x,'y z'}"], "{1 'y z'}", [0, "y z"]),
        (["real", "date yyyy"], "{}", [0, pd.Timestamp(1970, 1, 1)]),
        (["date"], "2001-04-03T12:12:12", [pd.Timestamp(2001, 4, 3, 12, 12, 12)]),
        (["date 'dd/MM/yy'"], "01/02/03", [pd.Timestamp(2003, 2, 1)]),
        (["DATE yyyyMMdd"], "20010403", [pd.Timestamp(2001, 4, 3)]),
        (["date \"d MMM yyyy 'at' h a\""], "'3 Apr 2001 at 2 PM'", [pd.Timestamp(2001, 4, 3, 14)]),
        (["relational\n@attribute f real\n@end a", "real"], '"1\\n2",3', ["1 2", 3]),
    ],
)
def test_a_row_reads_as_in_weka(read, types, row, expected):
    assert cells(read(types, row)) == [expected]


def test_nominal_values_have_no_order(read):
    assert not read(["{yes,no}"], "no")["a"].cat.ordered


def test_weights_become_a_column(read):
    table = read(["real", "real"], "1,2, {0.5}", "3,4", "{1 5}, {2}", "{0 6}")
    assert cells(table) == [[1, 2, 0.5], [3, 4, 1], [0, 5, 2], [6, 0, 1]]
    assert table.attrs["weights"] == "weight"


@pytest.mark.parametrize(
    ("types", "row", "message"),
    [
        (["real", "real"], "1", "Line 6 has 1 value"),
        (["real", "{yes,no}"], "1,maybe", "line 6: 'maybe'"),
        (["real", "real"], "1,two", "line 6: 'two' is not a number"),
        (["real", "string"], "1,'open", "quote on line 6"),
        (["real", "real"], "{2 1}", "Line 6 is a sparse row"),
        (["real", "date yyyy"], "1,soon", "'soon' is not a date"),
        (["real", "complex"], "1,2", "Line 4: the type of 'b'"),
    ],
)
def test_a_fault_names_its_line(read, types, row, message):
    with pytest.raises(mo.InputError, match=message):
        read(types, row)


def test_keel(read):
    types = ["real[1.0, 5.0]", "integer [1, 2]", "{L, B}\n@inputs a, b\n@outputs c"]
    table = read(types, "1.5, <null>, B", "2.0, 1, L", name="table.dat")
    assert cells(table) == [[1.5, None, "B"], [2, 1, "L"]]
    assert table.attrs["target"] == "c"

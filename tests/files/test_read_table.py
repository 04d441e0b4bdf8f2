import bz2
import csv
import gzip
import io
import itertools
import json
import sys

import numpy as np
import pandas as pd
import pytest
from tables import data_folder, load

import monoopt as mo

NAMES = ["id", "income", "since", "grade"]
CLEAN = (
    "id,income,since,grade\n"
    "007,1200.5,2024-01-15,low\n"
    "008,-2.25,2023-11-02,None\n"
    "009,,2022-05-28,high\n"
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())


def with_dates(*dates):
    text = CLEAN
    for old, new in zip(["2024-01-15", "2023-11-02", "2022-05-28"], dates, strict=True):
        text = text.replace(old, new)
    return text


AS_SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",,", ",?,").replace(",", " "),
    "aligned with spaces and tabs": CLEAN.replace(",,", ",?,")
    .replace(",", "  \t", 5)
    .replace(",", "   "),
    "spaces under a title": "Loans\n" + QUOTED.replace(",", " "),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1200", "1.200"),
    "thousands spaces": SEMICOLONS.replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "currency": CLEAN.replace("1200.5", "$1200.50").replace("-2.25", "($2.25)"),
    "minus sign": CLEAN.replace("-2.25", "\u22122.25"),
    "minus last": CLEAN.replace("-2.25", "2.25-"),
    "exponent": CLEAN.replace("1200.5", "1.2005E+03"),
    "quoted": QUOTED,
    "padded": CLEAN.replace(",", " , "),
    "padded and quoted": QUOTED.replace(",", ", "),
    "header in capitals": CLEAN.replace("id,income,since,grade", "ID,Income,SINCE,Grade"),
    "empty rows": CLEAN.replace("low\n", "low\n\n,,,\n  \n") + ",,,\n\n",
    "empty rows among quoted": QUOTED.replace('"low"\n', '"low"\n\n"","","",""\n'),
    "title": "Loans; all of 2024\n\nExported,today\n" + CLEAN,
    "title in cells": "Loans,,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "separator after every line": CLEAN.replace("\n", ",\n"),
    "separator after the header": CLEAN.replace("\n", ",\n", 1),
    "separator after the data": CLEAN.replace("\n", ",\n").replace("grade,", "grade"),
    "question mark": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ", NA ,"),
    "day first": with_dates("15/01/2024", "02/11/2023", "28/05/2022"),
    "month first": with_dates("1/15/2024", "11/2/2023", "5/28/2022"),
    "month names": with_dates("15 Jan 2024", "2 Nov 2023", "28 May 2022"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, /, *columns, name="table.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return mo.read_table(tmp_path / name, columns or None, **options)

    return read


def assert_is_the_clean_table(table):
    assert [name.lower() for name in table] == NAMES
    identifier, income, since, grade = (column for _, column in table.items())
    assert identifier.tolist() == ["007", "008", "009"]
    np.testing.assert_array_equal(income, [1200.5, -2.25, np.nan])
    assert since.tolist() == pd.to_datetime(["2024-01-15", "2023-11-02", "2022-05-28"]).tolist()
    assert grade.tolist() == ["low", "None", "high"]


@pytest.mark.parametrize("columns", [NAMES, []], ids=["named", "all"])
@pytest.mark.parametrize("kind", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, kind, columns):
    assert_is_the_clean_table(read(AS_SAVED[kind], *columns))


@pytest.mark.parametrize("seed", range(30))
def test_any_cells_that_the_csv_module_writes_come_back(read, seed):
    rng = np.random.default_rng(seed)
    pieces = ["a", "é", ",", ";", "|", "b\nc"] + ['"'] * (seed % 2)
    texts = ["x" + "".join(rng.choice(pieces, rng.integers(4))) for _ in range(250)]
    numbers = rng.normal(size=250) * 10.0 ** rng.integers(-20, 20, 250)
    file = io.StringIO()
    rows = [("text", "number"), *zip(texts, numbers.tolist(), strict=True)]
    csv.writer(file, delimiter=",;\t"[seed % 3]).writerows(rows)
    table = read(file.getvalue(), "text", "number")
    assert table["text"].tolist() == [text.replace("\n", " ") for text in texts]
    assert table["number"].tolist() == numbers.tolist()


def test_no_value_is_rounded(read):
    table = read(f"a,b,c\n{2**53},0.30000000000000004,{2**70}\n{2**53 + 1},0.3,1\n,1,2\n")
    assert table["a"][:2].tolist() == [2**53, 2**53 + 1]
    assert table["b"].tolist() == [0.1 + 0.2, 0.3, 1]
    assert table["c"].tolist() == [2**70, 1, 2]


def test_what_lies_far_down_a_column_counts(read):
    rows = "a,b\n" + "10,2.5\n" * 500
    assert read(rows + "01,1\n")["a"].iloc[[0, -1]].tolist() == ["10", "01"]
    with pytest.raises(mo.InputError, match="'b', line 502: 'two' is not a number"):
        read(rows + "1,two\n")


def test_an_error_carries_its_column_and_line(read):
    with pytest.raises(mo.InputError) as raised:
        read("a;b\n1;5\n\n2;1.234\n")
    assert (raised.value.column, raised.value.rows, raised.value.parameter) == ("b", [4], "decimal")


def test_percentages_and_truth_values(read):
    table = read("a,b\n1.1%,TRUE\n50%,false\n")
    assert table.to_dict("list") == {"a": [0.011, 0.5], "b": [True, False]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n\n3\n4,5\n", "Line 4 has 1 cell"),
        ("a,b\n1,2\n3,4,5\n", "Line 3 has 3 cells"),
        ('a,b\n1,"x\ny"\n2,"z\n3,w\n', "quote on line 4 is never closed"),
        ("a,b\n1,2\n\n#DIV/0!,3\n4,5\n", "'a', line 4: '#DIV/0!' is an error"),
        ("a;b\n1.234;1\n5;2\n", "'a', line 2: '1.234' may have .* decimal=.,."),
        ('a,b\n5,1\n"1,234",2\n', "'a', line 3: '1,234' may have decimals or thousands"),
        ("a;b\n1,5;1\n2,5;1\n3.5;1\n", "'a', line 4: '3.5' has the other decimal mark"),
        ("a,b\n5%,1\n7%,1\n12,1\n", "'a', line 4: '12' is not in the same unit"),
        ("a,b\n01/01/2024,1\n01/02/2024,1\n", "line 3: '01/02/2024' .* date_format=.%d/%m/%Y."),
        ("a,b\n31/01/24,1\n", "line 2: '31/01/24' .* four-digit year"),
        ("a,b\n2024-01-31,1\n2024-02-31,1\n", "line 3: '2024-02-31' is not a date"),
        ("a,b\n2024-01-31,1\n2024-02-01,1\nsoon,1\n", "line 4: 'soon' is not a date"),
        ("a,b\nx,1\ny,2\nTotal,3\n", r"Line 4 \('total'\) sums up"),
        ('a,b,c\n"x\ny",1,1\n\ny,2,2\nAverage,1.5,1.5\n', r"Line 6 \('average'\) sums up"),
        ("a,b\nx,1\nx,2\nx Total,3\ny,4\ny Total,4\nGrand Total,7\n", r"Line 4 \('x total'\)"),
        ("a,b\nx,1\ny,4\nTotal,5\nCount,2\n", r"Line 4 \('total'\) sums up"),
        ("0,1,2\n5,3,4\n", "column names or data"),
        ("2,3,1,good\n1,1,1,bad\n", "column names or data"),
        ("A1,7,3\nA2,5,1\n", "column names or data"),
        ("two,3,1\n1,1,1\n4,2,2\n", "column names or data"),
        ("TRUE,x\nFALSE,y\n", "column names or data"),
        ("?,low,good\n1,high,bad\n", "column names or data"),
        ("a,b\n15-Jan-24,1\n", "four-digit year"),
        ("ann,low\nbob,low\n", "column names or data"),
        ("a,b\n" + "1,1\n" * 5 + "#DIV/0!,1\n" * 15, "line 7: '#DIV/0!' is an error"),
        ("a,b\n#WERT!,1\n####,1\n", "line 2: '#WERT!' is an error"),
        ("a,b\n" + "1.5,1\n" * 5 + "1/5/2024,1\n" * 3, "line 7: '1/5/2024' is not a number"),
        ("a,b\n13/1/2024,1\n1/13/2024,1\n", "is not a date"),
        ("a b\n1 2\n3 4\n5\n", "Line 4 has 1 cell"),
        ("a,b\né,1\n".encode("cp1252"), "encoding=.cp1252."),
        ("a,b\nx,1\n".encode("utf-16-le"), "encoding=.utf-16."),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(mo.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        ("a;b\n1.234;x\n", {"decimal": "."}, 1.234),
        ("a;b\n1.234;x\n", {"decimal": ","}, 1234),
        ("a;b\n1.234;0,5\n", {}, 1234),
        ("a,b\n1.234,x\n", {}, 1.234),
        ("a,b\n01/02/24,x\n", {"date_format": "%m/%d/%y"}, pd.Timestamp(2024, 1, 2)),
        ("a,b\n2024-01-02T01:00+01:00,x\n", {}, pd.Timestamp(2024, 1, 2)),
        ("a,b\n1,x\n2,x\n5more,x\n", {"text": ["A"]}, "1"),
        ("a,b\né,x\n".encode("utf-16"), {"encoding": "utf-16"}, "é"),
        ("0,1,2\n5,3,4\n", {"header": True}, 5),
        ("x,,\nz,w,v\nz,w,v\n", {"header": False}, "x"),
        ("a,,c\nx,y,z\nu,v,w\n", {}, "x"),
        ("a:b\n1:x\n", {"separator": ":"}, 1),
        ('a^b\n"x^y"^5" z\n', {"separator": "^"}, "x^y"),
        ("a b\nx y\n", {"separator": "space"}, "x"),
        ("a,b\tc\nx,y\tz\n", {"separator": ","}, "x"),
        ("full name\nAnn Lee\nBo Wu\n", {}, "Ann Lee"),
        ("when\n15 Jan 2024\n16 Jan 2024\n", {}, pd.Timestamp(2024, 1, 15)),
        ("a\n1 234,5\n2 000,5\n", {"separator": ";"}, 1234.5),
        ("5,1,a;\n2,2,a;\n3,3,b\n", {}, 5),
        ("# by hand\n7 2 3.5\n4 5 6.5\n", {}, 7),
        ("1,5 2,5\n3,5 4,5\n", {}, 1.5),
        ('18.0  8  307.0\t"a car"\n15.0  8  350.0\t"a car"\n', {}, 18),
        ("2,3,1,good\n1,1,1,bad\n3,3,2,good\n", {}, 2),
        ("7,,,good\n1,1,1,bad\n3,3,2,good\n", {}, 7),
        ("low,no\nlow,yes\nhigh,no\n", {}, "low"),
        ("id,2023,2024\n7,1,2\n", {}, 7),
        ("0,1,target\n7,1,2\n", {}, 7),
        ("x,y\n7,y\n8,n\n", {}, 7),
        (bz2.compress(b"a,b\n1,2\n"), {"name": "table.csv.bz2"}, 1),
        (",a\n0,x\n1,y\n", {}, 0),
        (gzip.compress(b"a,b\n1,2\n", mtime=0), {"name": "table.CSV.gz"}, 1),
    ],
)
def test_an_option_or_the_rest_of_the_file_settles_it(read, text, options, value):
    assert read(text, **options).iloc[0, 0] == value


@pytest.mark.parametrize(
    "dates",
    [
        {
            "1/13/2024 12:00 AM": "2024-01-13",
            "1/2/2024 3:04:05 PM": "2024-01-02 15:04:05",
            "12/1/2024": "2024-12-01",
            "2/3/2024 0:30": "2024-02-03 00:30",
        },
        {
            "2 May 2024": "2024-05-02",
            "3 June 2024 9:00": "2024-06-03 09:00",
            "Jan 5, 2024": "2024-01-05",
        },
        {"2024/1/2 1:00 PM": "2024-01-02 13:00", "2024-03-04T01:00+01:00": "2024-03-04"},
    ],
)
def test_dates_do_not_depend_on_the_order_of_the_rows(read, dates):
    for texts in itertools.permutations(dates):
        table = read("a;b\n" + "".join(f"{text};1\n" for text in texts))
        assert table["a"].tolist() == [pd.Timestamp(dates[text]) for text in texts]


def test_a_date_format_may_leave_out_the_time(read):
    table = read("a,b\n1/2/24 3:00 PM,1\n1/3/24,1\n", date_format="%m/%d/%y")
    assert table["a"].tolist() == [pd.Timestamp(2024, 1, 2, 15), pd.Timestamp(2024, 1, 3)]


def test_only_named_columns_are_read(read):
    assert read("a,b,b\n1,x,01/02/2024\n", "A").to_dict("list") == {"A": [1]}
    with pytest.raises(mo.InputError, match="Columns 2, 3 are all named 'b'"):
        read("a,b,b\n1,2,3\n", "b")
    with pytest.raises(mo.InputError, match="Did you mean 'income'"):
        read(CLEAN, "id", "incme")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "arff", "isf", "json", "csv.gz", "xls"])
def test_a_damaged_or_absent_file_is_refused(read, tmp_path, suffix):
    with pytest.raises(mo.InputError):
        mo.read_table(tmp_path / f"absent.{suffix}")
    with pytest.raises(mo.InputError):
        read("PK not what it says", name=f"damaged.{suffix}")


def test_lines_of_json_are_not_taken_for_separated_text(read):
    with pytest.raises(mo.InputError, match=r"Cannot read \.jsonl"):
        read('{"a":1,"b":2}\n{"a":3,"b":4}\n', name="table.jsonl")


@pytest.mark.parametrize(("name", "module"), [("a.xlsx", "openpyxl"), ("a.pq", "pyarrow.parquet")])
def test_a_missing_extra_is_named(read, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(mo.InputError, match=f"pip install {module.partition('.')[0]}"):
        read("", name=name)


@pytest.mark.parametrize(
    "text", ["a,b\n1,poor\n3,good\n2,average\n", "a,b\npoor,1\ngood,3\naverage,9\ntotal,2\n"]
)
def test_total_and_average_may_be_categories(read, text):
    assert len(read(text)) == text.count("\n") - 1


def test_the_header_may_be_the_200th_row(read):
    assert read("title\n" * 199 + "a,b\n1,2\n3,4\n", "a", "b")["b"].tolist() == [2, 4]


ISF = """**ATTRIBUTES
- name: (nominal)
+ price: (continuous)
+ risk: [NA, low, high]
+ colour: [red, blue]
+ rank: [1, 2, 3]
decision: rank
**PREFERENCES
price: cost
risk: gain
colour: none
rank: cost
**EXAMPLES
a 1.250 NA red 1
b, 2.500, ?, blue, 2
**END
"""
METADATA = [
    {"name": "name", "identifierType": "text"},
    {"name": "price", "valueType": "real", "preferenceType": "cost"},
    {"name": "risk", "domain": ["NA", "low", "high"], "preferenceType": "gain"},
    {"name": "colour", "domain": ["red", "blue"], "preferenceType": "none"},
    {"name": "rank", "type": "decision", "domain": ["1", "2", "3"], "preferenceType": "cost"},
]
OBJECTS = "name,price,risk,colour,rank\na,1.250,NA,red,1\nb,2.500,?,blue,2\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cars.isf", ISF),
        ("cars.csv", OBJECTS),
        ("cars.csv", OBJECTS.partition("\n")[2]),
        ("cars.csv", OBJECTS.partition("\n")[2].replace(",", "\t")),
        ("cars.csv", OBJECTS.partition("\n")[2].replace(",", " ").replace("?", "*")),
        ("cars.data.json", json.dumps(list(csv.DictReader(io.StringIO(OBJECTS))))),
    ],
)
@pytest.mark.parametrize("compressed", [False, True])
def test_rough_set_files_declare_directions_and_classes(read, tmp_path, name, text, compressed):
    if compressed:
        name, text = f"{name}.gz", gzip.compress(text.encode())
    (tmp_path / "cars.meta.json").write_text(json.dumps(METADATA))
    table = read(text, name=name)
    assert table.attrs == {"directions": {"price": -1, "risk": 1, "colour": 0}, "target": "rank"}
    assert table["price"].tolist() == [1.25, 2.5]
    assert table["risk"].cat.codes.tolist() == [0, -1]
    assert table["rank"].tolist() == [1, 2]
    assert table["rank"].cat.categories.tolist() == [3, 2, 1]


def test_another_json_file_of_the_same_name_is_no_metadata(read, tmp_path):
    (tmp_path / "table.json").write_text('{"format": "monoopt model"}')
    assert_is_the_clean_table(read(CLEAN))


@pytest.mark.parametrize(
    ("name", "shape", "rows_with_gaps", "first_row"),
    [
        ("LEV.arff", (1000, 5), 0, [4, 2, 3, 0, 3]),
        ("breast.cancer.arff", (286, 10), 9, ["40-49", "premeno", "15-19", "0-2", "yes", 3]),
        ("breast.w.arff", (699, 10), 16, [5, 1, 1, 1, 2, 1, 3, 1, 1, "benign"]),
        ("breast-cancer-wisconsin.data", (699, 11), 16, [1000025, 5, 1]),
        ("car.data", (1728, 7), 0, ["vhigh", "vhigh", "2", "2", "small", "low", "unacc"]),
        ("german.data", (1000, 21), 0, ["A11", 6, "A34", "A43", 1169]),
        (
            "auto-mpg.data",
            (398, 9),
            6,
            [18, 8, 307, 130, 3504, 12, 70, 1, "chevrolet chevelle malibu"],
        ),
        ("ERA-imposed-train-0.csv", (750, 9), 0, [1, 1, 3, 3, 10, 10, 7, 7, 2]),
        ("balance.dat", (625, 5), 0, [1, 1, 1, 1, "B"]),
        ("wisconsin.dat", (683, 10), 0, [5, 1, 1, 1, 2, 1, 3, 1, 1, "negative"]),
        ("windsor.isf", (546, 11), 0, []),
        ("windsor.csv", (546, 11), 0, []),
        ("windsor-mv.csv", (546, 11), 172, []),
        ("winequality-red.csv", (1599, 12), 0, [7.4, 0.7, 0, 1.9, 0.076, 11, 34, 0.9978]),
    ],
)
def test_published_files(name, shape, rows_with_gaps, first_row):
    table = mo.read_table(data_folder() / "raw" / name)
    assert table.shape == shape
    assert table.isna().any(axis="columns").sum() == rows_with_gaps
    assert table.iloc[0].tolist()[: len(first_row)] == first_row


@pytest.mark.parametrize("name", ["windsor.isf", "windsor.csv"])
def test_windsor_needs_nothing_but_its_file(name):
    table = mo.read_table(data_folder() / "raw" / name)
    directions, target = table.attrs["directions"], table.attrs["target"]
    X = table[list(directions)]
    np.testing.assert_array_equal(X.astype(float), load("windsor")[0])
    assert mo.relabel(X, table[target], directions=directions).objective == 144


def test_rulelearn_objects_parted_by_spaces():
    raw = data_folder() / "raw"
    table = mo.read_table(raw / "ERA-imposed-train-0.csv", metadata=raw / "ERA-imposed.json")
    assert table.shape == (750, 9)
    assert list(table.attrs["directions"].values()) == [1, -1] * 4

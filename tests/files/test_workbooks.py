import zipfile

import pandas as pd
import pytest
from test_read_table import NAMES, assert_is_the_clean_table

import monoopt as mo

openpyxl = pytest.importorskip("openpyxl")


@pytest.fixture
def saved(tmp_path):
    def saved(rows, formats=(), **cells):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for place, value in cells.items():
            book.active[place] = value
        for place, code in formats:
            book.active[place].number_format = code
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return saved


def test_a_merged_cell_fills_each_of_its_rows(tmp_path):
    book, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "book.xlsx"
    for row in [["region", "Money"], [None, "income", "debt"], ["north", 1, 2], [None, 3, None]]:
        book.active.append(row)
    book.active.append([None, 5, 6])
    for merged in ["A1:A2", "B1:C1", "A3:A4", "C3:C4"]:
        book.active.merge_cells(merged)
    book.save(path)
    table = mo.read_table(path, ["region", "income", "debt"]).fillna("")
    assert table.to_numpy().tolist() == [["north", 1, 2], ["north", 3, 2], ["", 5, 6]]


def test_a_formula_that_was_never_calculated_is_not_a_missing_value(tmp_path):
    book, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "book.xlsx"
    for row in [["=TODAY()"], ["a", "b"], [1, 2], [2, "=A4*2"], [3, "=A5*2"]]:
        book.active.append(row)
    book.save(path)
    assert mo.read_table(path, ["a"])["a"].tolist() == [1, 2, 3]
    with pytest.raises(mo.InputError, match="'b', row 4: a formula has no saved value"):
        mo.read_table(path, ["a", "b"])


def test_workbook(tmp_path):
    book, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Loans")
    for row in [
        ["Loans of 2024"],
        [],
        ["ID", " Income", "since", "grade"],
        [7, 1200.5, pd.Timestamp(2024, 1, 15), "low "],
        ["008", "-2.25", pd.Timestamp(2023, 11, 2), "None"],
        [],
        ["009", None, "2022-05-28", "high"],
    ]:
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(path)
    assert_is_the_clean_table(mo.read_table(path, NAMES))
    book.copy_worksheet(sheet)["B7"] = "#DIV/0!"
    book.save(path)
    assert_is_the_clean_table(mo.read_table(path, sheet="loans"))
    with pytest.raises(mo.InputError, match="sheets 'Loans', 'Loans Copy' all have"):
        mo.read_table(path, NAMES)
    with pytest.raises(mo.InputError, match="'Income', row 7: '#DIV/0!'"):
        mo.read_table(path, sheet="Loans Copy")


@pytest.mark.parametrize("calculated", [True, False])
def test_a_stored_zero_counts_only_if_it_was_calculated(saved, tmp_path, calculated):
    path = tmp_path / "zero.xlsx"
    with (
        zipfile.ZipFile(saved([["a", "b"], [1, "=A2-1"]])) as old,
        zipfile.ZipFile(path, "w") as new,
    ):
        for name in old.namelist():
            xml = old.read(name).replace(b"<v />", b"<v>0</v>").replace(b"<v></v>", b"<v>0</v>")
            new.writestr(name, xml.replace(b'fullCalcOnLoad="1"', b"") if calculated else xml)
    if calculated:
        assert mo.read_table(path)["b"].tolist() == [0]
    else:
        with pytest.raises(mo.InputError, match="'b', row 2: a formula has no saved value"):
            mo.read_table(path)


@pytest.mark.parametrize(
    ("value", "code"), [("#DIV/0!", "General"), (5, "d-mmm"), (0.5, "h:mm"), (9e9, "d-mmm")]
)
def test_cells_that_are_no_numbers_do_not_make_a_column_of_text(saved, value, code):
    rows = [["a", "b"], *([row, row] for row in range(20))]
    path = saved(rows, [("B5", code), ("B9", code)], B5=value, B9=value)
    with pytest.raises(mo.InputError, match="'b', row 5"):
        mo.read_table(path)


@pytest.mark.parametrize("place", ["XFD3", "XFD900", "E2"])
def test_a_note_beside_the_table_is_left_out(saved, place):
    path = saved([["a", "b"], [1, 2, 7], [3, 4, 8], [5, 6, 9]], **{place: "check this"})
    assert mo.read_table(path).to_numpy().tolist() == [[1, 2, 7], [3, 4, 8], [5, 6, 9]]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("#,##0 USD", 0.5),
        ('0.0 "m;s"', 0.5),
        ("0 days", 0.5),
        ("h:mm:ss.00", pd.Timedelta(hours=12)),
        ("[$-409]h:mm AM/PM;0", pd.Timedelta(hours=12)),
    ],
)
def test_a_unit_in_a_cells_format_is_no_date(saved, code, value):
    assert mo.read_table(saved([["a"], [0.5]], [("A2", code)]))["a"].tolist() == [value]

"""Excel workbooks, read cell by cell, so that a stray note far from the table costs nothing."""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from monoopt._utils.arrays import Array
from monoopt.errors import InputError, Parameter, did_you_mean, first_few
from monoopt.files.header import HEAD_ROWS, data_start, find_header
from monoopt.files.notation import fold, tidy
from monoopt.files.sheet import Options, Sheet, refusing_damage

Row = dict[int, Any]  # the cells that hold something, by the number of their column

_ZERO_PADDED = re.compile("00+")  # the cell format that shows 7 as 007
# Quoted and escaped text, colours and locales, and fractions of a second.
_NO_PLACEHOLDER = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|(?<=[sS\]])[.,]0+')
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")


def read_workbook(path: Path, wanted: Sequence[str], options: Options) -> Sheet:
    """The worksheet that is named, or that has the wanted columns, or else the first."""
    with (
        refusing_damage(path),
        warnings.catch_warnings(action="ignore"),  # about styles and extensions, never cells
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        parser = _Parser(_choose_worksheet(book, wanted, options))
        rows = dict(parser.rows())
    _fill_merged_cells(rows, parser.merged_cells.mergeCell if parser.merged_cells else [])
    columns = _table_columns(list(rows.values()), wanted)
    lines = [line for line, row in rows.items() if not row.keys().isdisjoint(columns)]
    table = _dense([rows[line] for line in lines], columns)

    head = [list(map(tidy, row)) for row in table[:HEAD_ROWS]]
    start, has_header = data_start(head, find_header(head, wanted), options)
    header = table[start - 1] if has_header else list(map(str, columns))
    frame = pd.DataFrame(table[start:], columns=pd.Index(header, object), dtype=object)
    sheet = Sheet.of_frame(frame.infer_objects(), options, np.array(lines[start:]))
    sheet.unit = "row"
    for line, column in parser.uncalculated:
        if line >= lines[start] and column in columns:
            sheet.uncalculated.setdefault(columns.index(column), line)
    return sheet


class _Parser(WorkSheetParser):
    """openpyxl's parser of one worksheet, which also notes the formulas that have no value."""

    def __init__(self, worksheet: Any) -> None:
        book = worksheet.parent
        formats = _custom_formats(book)
        # openpyxl takes the letters of a unit, as in 0.0 USD, for those of a date.
        of_numbers = {style for style, code in formats.items() if _shows_digits(code)}
        super().__init__(
            worksheet._get_source(),
            worksheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=set(book._date_formats) - of_numbers,
            timedelta_formats=book._timedelta_formats,
        )
        self.uncalculated: list[tuple[int, int]] = []
        self._padded_widths = {
            style: len(code) for style, code in formats.items() if _ZERO_PADDED.fullmatch(code)
        }
        # A program that cannot calculate stores 0, and asks the spreadsheet to do it on opening.
        parts = [name for name in book._archive.namelist() if name.endswith("workbook.xml")]
        asks = any(_NEVER_CALCULATED.search(book._archive.read(name)) for name in parts)
        self._placeholders = ("", "0") if asks else ("",)

    def rows(self) -> Iterator[tuple[int, Row]]:
        """The rows that are not empty, each with its number."""
        with self.source:
            for line, cells in self.parse():
                row = {cell["column"]: cell["value"] for cell in cells if cell["value"] is not None}
                if any(map(tidy, row.values())):
                    yield line, row

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        if type(cell["value"]) is int and cell["style_id"] in self._padded_widths:
            cell["value"] = str(cell["value"]).zfill(self._padded_widths[cell["style_id"]])
        # A formula of the type "str" was calculated, though its text may be empty.
        is_formula = element.find(FORMULA_TAG) is not None and element.get("t") != "str"
        if is_formula and element.findtext(VALUE_TAG, "") in self._placeholders:
            self.uncalculated.append((cell["row"], cell["column"]))
            cell["value"] = "="  # so that its row does not pass for empty
        return cell


def _custom_formats(book: Any) -> dict[int, str]:
    """The number format of each style, or "" for one that is built in."""
    codes = dict(enumerate(book._number_formats, start=BUILTIN_FORMATS_MAX_SIZE))
    return {place: codes.get(style.numFmtId, "") for place, style in enumerate(book._cell_styles)}


def _shows_digits(code: str) -> bool:
    return not set("0#").isdisjoint(_NO_PLACEHOLDER.sub("", code).partition(";")[0])


def _choose_worksheet(book: Any, wanted: Sequence[str], options: Options) -> Any:
    if options.sheet is None:
        titles = [each.title for each in book.worksheets if each.sheet_state == "visible"]
    else:
        titles = [each.title for each in book.worksheets if fold(each.title) == fold(options.sheet)]
    if not titles:
        hint = did_you_mean(options.sheet, book.sheetnames)
        raise InputError(f"The workbook has no sheet {options.sheet!r}. {hint}")
    matches = {}
    for title in titles:
        if rows := [row for _, row in islice(_Parser(book[title]).rows(), HEAD_ROWS)]:
            matches[title] = find_header(_head(rows), wanted).matches
    if not matches:
        raise InputError("The sheet is empty.")
    best = [title for title, count in matches.items() if count == max(matches.values())]
    if len(best) > 1 and matches[best[0]]:
        doubt = f"The sheets {first_few(best)} all have these columns. Choose one, as in "
        raise InputError(doubt, Parameter("sheet", best[0]), ".")
    return book[best[0]]


def _fill_merged_cells(rows: dict[int, Row], merged: Iterable[Any]) -> None:
    """A merged cell stores its value once, and stands for it in each of its rows."""
    lines = list(rows)
    for area in merged:
        value = rows.get(area.min_row, {}).get(area.min_col)
        if value is not None:
            for line in lines[bisect_left(lines, area.min_row) : bisect_right(lines, area.max_row)]:
                rows[line][area.min_col] = value


def _table_columns(rows: list[Row], wanted: Sequence[str]) -> list[int]:
    """The columns up to the header's last, and any that adjoin them. Cells further on are notes."""
    used = set().union(*rows)
    last = max(rows[find_header(_head(rows), wanted).row])
    while last + 1 in used:
        last += 1
    return sorted(column for column in used if column <= last)


def _head(rows: list[Row]) -> list[list[str]]:
    """The first rows as text, without the columns that are empty in all of them."""
    first = rows[:HEAD_ROWS]
    return [list(map(tidy, row)) for row in _dense(first, sorted(set().union(*first)))]


def _dense(rows: list[Row], columns: list[int]) -> Array:
    return np.array([list(map(row.get, columns)) for row in rows], dtype=object)

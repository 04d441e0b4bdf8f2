"""Excel workbooks and Parquet files, whose cells have types of their own."""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from monoopt.errors import InputError, did_you_mean, listing
from monoopt.files.header import HEAD_ROWS, data_start, find_header
from monoopt.files.notation import fold, tidy
from monoopt.files.sheet import Options, Sheet, import_extra, numbered, unreadable

_ZERO_PADDED = re.compile("00+")  # the cell format that shows 7 as 007
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula with no value. One that gives empty text has the type "str".
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(path: Path, wanted: Sequence[str], options: Options) -> Sheet:
    """The worksheet that is named, or that has the wanted columns, or else the first."""
    openpyxl = import_extra("openpyxl", "excel")
    with (
        _refusing_damage(path),
        warnings.catch_warnings(action="ignore"),  # about styles and extensions, never cells
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        worksheet = _choose_worksheet(book, wanted, options)
        lines, rows = zip(*_rows(worksheet), strict=True)
        with worksheet._get_source() as source:  # for what a read-only worksheet does not tell
            xml = source.read()
        width = max(map(len, rows))
        table = np.array([row + [None] * (width - len(row)) for row in rows], dtype=object)
        for left, top, _, bottom in _ranges(_MERGED, xml):  # the value is stored only once
            first, end = bisect_left(lines, top), bisect_right(lines, bottom)
            if left <= width and first < end:
                table[first:end, left - 1] = table[first, left - 1]
        uncalculated = _ranges(_UNCALCULATED, xml)
    cells = pd.DataFrame(table, dtype=object)
    head = [list(map(tidy, row)) for row in table[:HEAD_ROWS]]
    start, has_header = data_start(head, find_header(head, wanted).row, options)
    header = cells.iloc[start - 1].tolist() if has_header else numbered(width)
    frame = cells.iloc[start:].infer_objects().set_axis(pd.Index(header, object), axis="columns")
    sheet = Sheet.of_frame(frame, options, np.array(lines[start:]))
    sheet.unit = "row"
    sheet.uncalculated = {
        left - 1: top for left, top, *_ in uncalculated[::-1] if top >= lines[start]
    }
    return sheet


def read_parquet(path: Path, options: Options) -> Sheet:
    parquet = import_extra("pyarrow.parquet", "parquet")
    with _refusing_damage(path), path.open("rb") as file:
        table = parquet.ParquetFile(file).read()
        frame = table.to_pandas(ignore_metadata=True, types_mapper=_nullable_integers)
    return Sheet.of_frame(frame, options)


def _nullable_integers(arrow_type: Any) -> Any:
    """Keeps a column of integers from becoming floats for the sake of one missing value."""
    name = str(arrow_type).replace("uint", "UInt").replace("int", "Int")
    return pd.api.types.pandas_dtype(name) if re.fullmatch(r"U?Int\d+", name) else None


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails anywhere in the zip, XML or Arrow libraries
        raise unreadable(path, error) from error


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
        if head := [list(map(tidy, row)) for _, row in islice(_rows(book[title]), HEAD_ROWS)]:
            matches[title] = find_header(head, wanted).matches
    if not matches:
        raise InputError("The sheet is empty.")
    best = [title for title, count in matches.items() if count == max(matches.values())]
    if len(best) > 1 and matches[best[0]]:
        raise InputError(
            f"The sheets {listing(best)} all have these columns. Choose one, as in "
            f"{options.spell('sheet', best[0])}."
        )
    return book[best[0]]


def _rows(worksheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """The rows that are not empty, each with its number."""
    worksheet.reset_dimensions()  # some programs state too few rows
    for line, cells in enumerate(worksheet.iter_rows(), start=1):
        row = [_shown(cell) for cell in cells]
        while row and row[-1] is None:
            row.pop()
        if any(map(tidy, row)):
            yield line, row


def _ranges(pattern: re.Pattern[bytes], xml: bytes) -> list[tuple[int, int, int, int]]:
    """The left, top, right and bottom of each cell that the pattern finds."""
    from openpyxl.utils import range_boundaries

    return [range_boundaries(cells.decode()) for cells in pattern.findall(xml)]


def _shown(cell: Any) -> Any:
    value = cell.value
    if type(value) is int and cell.has_style and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value

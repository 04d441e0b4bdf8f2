"""A table written back with new columns, and with its own cells as they were."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from monoopt._utils.atomic import check_replaceable, replacing
from monoopt.errors import InputError, LimitError, first_few
from monoopt.files.delimited import DelimitedSheet
from monoopt.files.notation import FORMULA_GUARD, float_if_exact, is_number, unused_name
from monoopt.files.sheet import Sheet, require

MAX_WORKSHEET_ROWS = 1_048_576  # Excel's own limits
MAX_WORKSHEET_TEXT = 32_767
MAX_WORKSHEET_DIGITS = 15

_FORMULA = re.compile(r"\s*(?:=|[-+@]+[^-+@])")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".data")


def check_destination(path: Path, sources: Sequence[Path]) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    if path.exists() and any(path.samefile(source) for source in sources):
        raise InputError(f"{path} is an input, and is never overwritten. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    check_replaceable(path)


def table_writer(sheet: Sheet, path: Path) -> Callable[[Mapping[str, Any]], str]:
    """A function that writes the sheet with new columns, and says what it wrote.

    The path is checked now, so that a mistake in it does not cost the user a long run.
    """
    check_destination(path, sheet.sources)
    write = _writer(sheet, path.suffix.lower())

    def write_with(columns: Mapping[str, Any]) -> str:
        new = {
            unused_name(name, sheet.names): pd.Series(values).reset_index(drop=True)
            for name, values in columns.items()
        }
        with replacing(path) as scratch:
            write(sheet, new, scratch)
        return f"{path}, with {', '.join(new)}"

    return write_with


def _writer(sheet: Sheet, suffix: str) -> Callable[[Sheet, dict[str, pd.Series], Path], None]:
    if suffix in _TEXT_SUFFIXES:
        return _write_text
    if suffix == ".parquet":
        require("pyarrow", "parquet")
        return _write_parquet
    if suffix != ".xlsx":
        known = first_few([*_TEXT_SUFFIXES[:3], ".xlsx", ".parquet"])
        raise InputError(f"The name of the output must end in one of {known}.")
    require("openpyxl", "excel")
    if len(sheet.lines) >= MAX_WORKSHEET_ROWS:
        raise LimitError(
            f"A worksheet holds {MAX_WORKSHEET_ROWS - 1:,} rows of data. Write .csv or .parquet."
        )
    return _write_workbook


def _own_columns(sheet: Sheet) -> list[pd.Series]:
    columns = sheet.cells(range(len(sheet.names)))
    # Merely widened, a single-precision 0.1 would come out as 0.10000000149.
    return [
        pd.Series(column.to_numpy().astype(str).astype(float))
        if column.dtype in (np.float16, np.float32)
        else column
        for column in columns
    ]


def _write_text(sheet: Sheet, new: dict[str, pd.Series], path: Path) -> None:
    """In the separator, decimal mark and encoding of the input, where it had them."""
    source = sheet if isinstance(sheet, DelimitedSheet) else None
    suffix = path.suffix.lower()
    separator = "\t" if suffix == ".tsv" else ","
    if source and suffix != ".tsv" and (source.separator, suffix) != ("\t", ".csv"):
        separator = source.separator
    # With no sign of a decimal mark, semicolons tell of a spreadsheet that expects commas.
    decimal = sheet.decimal or ("," if separator == ";" else ".")
    fields = partial(csv_fields, separator=separator, decimal=decimal)
    if source and separator == source.separator and (rows := _rows_as_they_are(source)):
        columns = [rows]
    else:
        columns = list(map(fields, _own_columns(sheet)))
    columns += map(fields, new.values())
    header = fields(pd.Series([*sheet.header, *new], dtype=object))
    lines = map(separator.join, chain([header], zip(*columns, strict=True)))
    try:
        with path.open("w", encoding=sheet.options.encoding, newline="") as file:
            file.write(sheet.byte_order_mark)
            file.writelines(map("{}\n".format, lines))
    except UnicodeEncodeError as error:
        raise InputError(
            f"{error.object[error.start]!r} cannot be written in {sheet.options.encoding}. "
            "Write .xlsx or .parquet."
        ) from None


def _rows_as_they_are(sheet: DelimitedSheet) -> list[str] | None:
    """The text of each row, if each is one line and no cell can be a formula."""
    text, separator = sheet.body.decode(), re.escape(sheet.separator)
    if any(sign in text for sign in "=+@-"):
        border = rf"[\n{separator}]"
        number = rf' *("?)[-+][\d.]+(?:,\d+)?(?:[eE][-+]?\d+)?\1 *{border}'
        if re.search(rf'{border}(?=[\s"]*+[=+@-])(?!{number})', "\n" + text):
            return None
    rows = text.split("\n")[:-1]
    return rows if len(rows) == len(sheet.lines) else None


def csv_fields(column: pd.Series, separator: str = ",", decimal: str = ".") -> list[str]:
    """Each cell as it stands between the separators."""
    special = re.compile(f'[\n\r"{re.escape(separator)}]')

    def floats(numbers: list[float]) -> list[str]:
        lines = "\n".join(map(str, [*numbers, ""]))
        return lines.replace(".0\n", "\n").replace(".", decimal).splitlines()

    def field(cell: Any) -> str:
        if isinstance(cell, float):
            (text,) = floats([cell])
        else:
            text = f"{cell:f}".replace(".", decimal) if isinstance(cell, Decimal) else str(cell)
            if _FORMULA.match(text) and not is_number(text.strip()):
                text = FORMULA_GUARD + text
        return '"' + text.replace('"', '""') + '"' if special.search(text) else text

    if column.dtype == object:  # may hold 1 beside True, or lists, which do not factorize
        return [field(cell) for cell in column.where(column.notna(), "")]
    codes, distinct = pd.factorize(column)
    cells = (distinct.astype(str) if column.dtype.kind == "M" else distinct).tolist()
    plain_floats = column.dtype.kind == "f" and decimal != separator
    fields = floats(cells) if plain_floats else map(field, cells)
    return np.array([*fields, ""], dtype=object)[codes].tolist()


def _typed_columns(sheet: Sheet, new: dict[str, pd.Series]) -> list[pd.Series]:
    """Every column, with text turned into numbers where that loses nothing."""
    columns = _own_columns(sheet)
    if sheet.unit == "line":  # a text file, which has no types of its own
        for place, name in enumerate(sheet.names):
            if sheet.declared.types.get(name) != "text":
                columns[place] = _numbers_if_plain(columns[place], sheet.decimal)
    return [*columns, *new.values()]


def _numbers_if_plain(column: pd.Series, decimal: str | None) -> pd.Series:
    """The cells as numbers if each could be written again as it is, and otherwise as they are."""
    fraction = rf"(?:[{decimal}][0-9]+)?" if decimal else ""
    plain = re.compile(rf"-?(?:0|[1-9][0-9]{{0,{MAX_WORKSHEET_DIGITS - 1}}}){fraction}")
    codes, distinct = pd.factorize(column.where(column != ""))
    if not all(map(plain.fullmatch, distinct)):
        return column
    texts = [text.replace(",", ".") for text in distinct]
    numbers = list(map(float, texts))
    exact = all(isinstance(float_if_exact(text), float) for text in texts)
    # A last zero is a mere format where all have as many decimals: 1.50 and 2.25, not 1.10 and 1.2.
    fractions = [text.partition(".")[2] for text in texts]
    padded = any(len(digits) > 1 and digits.endswith("0") for digits in fractions)
    coded = padded and len(set(map(len, fractions))) > 1
    if not exact or coded or len(set(numbers)) < len(texts):
        return column
    read = pd.Series(np.array([*numbers, np.nan])[codes])
    return read if (read % 1 > 0).any() else read.astype("Int64")


def _write_parquet(sheet: Sheet, new: dict[str, pd.Series], path: Path) -> None:
    from monoopt.files.arrow import ArrowSheet, write_parquet

    if isinstance(sheet, ArrowSheet):
        write_parquet(sheet.table, new, path)
        return
    columns: dict[str, pd.Series] = {}
    for name, column in zip([*sheet.header, *new], _typed_columns(sheet, new), strict=True):
        columns[unused_name(name, columns) if name in columns else name] = column
    write_parquet(None, columns, path)


def _write_workbook(sheet: Sheet, new: dict[str, pd.Series], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    worksheet = book.create_sheet()

    def cell_of(text: str, data_type: str) -> Any:
        cell = WriteOnlyCell(worksheet, text)
        cell.data_type = data_type
        return cell

    def stored(value: Any) -> Any:
        if isinstance(value, Decimal):
            value = float_if_exact(value)
        if isinstance(value, int | float) and abs(value) < 10**MAX_WORKSHEET_DIGITS:
            # openpyxl rounds a number to 16 digits, and a float may need 17.
            return value if float(f"{value:.16g}") == value else cell_of(repr(value), "n")
        if value is None or _is_worksheet_time(value):
            return value
        if not (value := str(value)):
            return None
        if len(value) > MAX_WORKSHEET_TEXT or ILLEGAL_CHARACTERS_RE.search(value):
            raise InputError(
                f"A worksheet cannot hold {value[:40]!r}, which has a control character or more "
                f"than {MAX_WORKSHEET_TEXT:,} characters. Write .csv or .parquet."
            )
        return cell_of(value, "s") if value[0] in "=#" else value  # not a formula, nor an error

    columns = [
        list(map(stored, [name, *column.astype(object).where(column.notna(), None)]))
        for name, column in zip([*sheet.header, *new], _typed_columns(sheet, new), strict=True)
    ]
    for row in zip(*columns, strict=True):
        worksheet.append(row)
    book.save(path)


def _is_worksheet_time(value: Any) -> bool:
    """A worksheet counts whole milliseconds from 1900, and has no time zones."""
    if isinstance(value, timedelta):
        return not value % timedelta(milliseconds=1)
    if not isinstance(value, date | time) or getattr(value, "tzinfo", None):
        return False
    finer = getattr(value, "microsecond", 0) % 1000 or getattr(value, "nanosecond", 0)
    return getattr(value, "year", 1900) >= 1900 and not finer

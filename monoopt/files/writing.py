"""A table written back with new columns, and with its own cells as they were."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from monoopt._utils.atomic import replacing
from monoopt.errors import InputError, LimitError, listing
from monoopt.files.delimited import BYTE_ORDER_MARK, DelimitedSheet
from monoopt.files.notation import FORMULA_GUARD, fold, is_number
from monoopt.files.sheet import Sheet, import_extra

MAX_WORKSHEET_ROWS = 1_048_576  # Excel's own limits
MAX_WORKSHEET_TEXT = 32_767

_FORMULA = re.compile(r"\s*(?:=|[-+@]+[^-+@])")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".data")


def check_destination(path: Path, sources: Sequence[Path]) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    if path.exists() and any(path.samefile(source) for source in sources):
        raise InputError(f"{path} is an input, and is never overwritten. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


def table_writer(sheet: Sheet, path: Path) -> Callable[[Mapping[str, Any]], str]:
    """A function that writes the sheet with new columns, and says what it wrote.

    The path is checked now, so that a mistake in it does not cost the user a long run.
    """
    check_destination(path, sheet.sources)
    write = _writer(sheet, path.suffix.lower())

    def write_with(columns: Mapping[str, Any]) -> str:
        new = {
            _unused(name, sheet.names): pd.Series(values).reset_index(drop=True)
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
        import_extra("pyarrow", "parquet")
        return _write_parquet
    if suffix != ".xlsx":
        known = listing([*_TEXT_SUFFIXES[:3], ".xlsx", ".parquet"])
        raise InputError(f"The name of the output must end in one of {known}.")
    import_extra("openpyxl", "excel")
    if len(sheet.lines) >= MAX_WORKSHEET_ROWS:
        raise LimitError(
            f"A worksheet holds {MAX_WORKSHEET_ROWS - 1:,} rows of data. Write .csv or .parquet."
        )
    return _write_workbook


def _unused(name: str, taken: Sequence[str]) -> str:
    folded = set(map(fold, taken))
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if fold(candidate) not in folded)


def _write_text(sheet: Sheet, new: dict[str, pd.Series], path: Path) -> None:
    """In the separator, decimal mark and encoding of the input, where it had them."""
    source = sheet if isinstance(sheet, DelimitedSheet) else None
    suffix = path.suffix.lower()
    separator = "\t" if suffix == ".tsv" else ","
    if source and suffix != ".tsv" and (source.separator, suffix) != ("\t", ".csv"):
        separator = source.separator
    # With no sign of a decimal mark, semicolons tell of a spreadsheet that expects commas.
    decimal = sheet.decimal or ("," if separator == ";" else ".")

    def fields(column: pd.Series) -> list[str]:
        return csv_fields(column, separator, decimal)

    if source and separator == source.separator and (rows := _rows_as_they_are(source)):
        columns = [rows]
    else:
        columns = list(map(fields, sheet.cells(range(len(sheet.names)))))
    columns += map(fields, new.values())
    header = fields(pd.Series([*sheet.header, *new], dtype=object))
    lines = map(separator.join, chain([header], zip(*columns, strict=True)))
    try:
        with path.open("w", encoding=sheet.options.encoding, newline="") as file:
            file.write(BYTE_ORDER_MARK if source and source.marked else "")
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
            text = str(cell)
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
    columns = sheet.cells(range(len(sheet.names)))
    if sheet.unit == "line":  # a text file, which has no types of its own
        columns = [_numbers_if_plain(column, sheet.decimal) for column in columns]
    return [*columns, *new.values()]


def _numbers_if_plain(column: pd.Series, decimal: str | None) -> pd.Series:
    fraction = rf"(?:[{decimal}][0-9]+)?" if decimal else ""
    plain = re.compile(rf"(?:-?(?:0|[1-9][0-9]{{0,14}}){fraction})?")
    cells = column.tolist()
    if not all(map(plain.fullmatch, cells)):
        return column
    numbers = pd.Series([float(cell.replace(",", ".") or "nan") for cell in cells])
    return numbers if (numbers % 1 > 0).any() else numbers.astype("Int64")


def _write_parquet(sheet: Sheet, new: dict[str, pd.Series], path: Path) -> None:
    table: dict[str, pd.Series] = {}
    for name, column in zip([*sheet.header, *new], _typed_columns(sheet, new), strict=True):
        mixed = column.dtype == object and column.dropna().map(type).nunique() > 1
        unique = _unused(name, list(table)) if name in table else name
        table[unique] = column.map(str, na_action="ignore") if mixed else column
    pd.DataFrame(table).to_parquet(path, index=False)


def _write_workbook(sheet: Sheet, new: dict[str, pd.Series], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, KNOWN_TYPES, WriteOnlyCell

    book = Workbook(write_only=True)
    worksheet = book.create_sheet()

    def stored(value: Any) -> Any:
        inexact = isinstance(value, int | float) and not abs(value) < 1e15  # Excel keeps 15 digits
        if inexact or getattr(value, "tzinfo", None) or not isinstance(value, KNOWN_TYPES):
            value = str(value)
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if len(value) > MAX_WORKSHEET_TEXT or ILLEGAL_CHARACTERS_RE.search(value):
            raise InputError(
                f"A worksheet cannot hold {value[:40]!r}, which has a control character or more "
                f"than {MAX_WORKSHEET_TEXT:,} characters. Write .csv or .parquet."
            )
        if value[0] not in "=#":
            return value
        cell = WriteOnlyCell(worksheet, value)
        cell.data_type = "s"  # not a formula, nor an error
        return cell

    columns = [
        list(map(stored, [name, *column.astype(object).where(column.notna(), None)]))
        for name, column in zip([*sheet.header, *new], _typed_columns(sheet, new), strict=True)
    ]
    for row in zip(*columns, strict=True):
        worksheet.append(row)
    book.save(path)

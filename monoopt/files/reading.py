"""From a path to a table."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from monoopt.data.declarations import ordered_list
from monoopt.errors import InputError
from monoopt.files import dates
from monoopt.files.arff import is_arff, read_arff
from monoopt.files.columns import StoredColumn, canonical
from monoopt.files.declared import find_metadata, read_isf, read_rulelearn
from monoopt.files.delimited import DelimitedSheet
from monoopt.files.notation import DECIMAL_MARKS
from monoopt.files.quantities import quantities
from monoopt.files.sheet import Options, Sheet, read_text, require, uncompressed
from monoopt.files.totals import check_no_totals

Reader = Callable[[StoredColumn], pd.Series]

LOST_ORDER = (
    "Column {!r} was saved as ordered categories, but Parquet keeps their order only if they are "
    "text."
)
_LEADING_ZERO = re.compile(r"0\d+")
_UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers", ".jsonl", ".ndjson", ".zip")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    path: str | PathLike[str],
    columns: Sequence[str] | None = None,
    *,
    text: Sequence[str] = (),
    separator: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    date_format: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    metadata: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """Read a table from a file, as people save it.

    The formats are separated text, xlsx, Parquet, Arrow, ARFF, KEEL, jMAF (.isf) and ruleLearn.
    A cell that is spoiled or ambiguous raises `InputError`, which names its column and line.

    Parameters
    ----------
    path : str or path
        The file. Its extension tells the format, and text may be compressed.
    columns : list of str, optional
        The columns to read, in any letter case. They also show which row is the header.
    text : list of str
        Columns that stay text, whatever they hold.
    separator : str, optional
        The character between cells. A space stands for any run of spaces and tabs.
    encoding : str
        The encoding of a text file.
    decimal : {".", ","}, optional
        The decimal mark, where the file does not show it.
    date_format : str, optional
        The format of dates, such as "%d/%m/%Y", where the file does not show it.
    header : bool, optional
        Whether a row names the columns. If none does, they are "1", "2" and so on.
    sheet : str, optional
        The sheet of a workbook.
    metadata : str or path, optional
        ruleLearn's JSON attributes, unless they lie beside the file under its name.

    Returns
    -------
    DataFrame
        Numbers, dates and truth values have their types, and identifiers with leading zeros stay
        text. Empty cells, ``?`` and ``NA`` are missing. Where the file declares them,
        ``attrs["directions"]`` holds the directions, and ``attrs["target"]`` and
        ``attrs["weights"]`` name the columns of the classes and of the rows' weights.
    """
    options = Options(encoding, decimal, date_format, header, sheet, metadata, separator)
    wanted, verbatim = _names(columns or ()), _names(text)
    source = open_sheet(path, wanted + verbatim, options)
    places = list(map(source.place, wanted)) if wanted else range(len(source.names))
    as_text = set(map(source.place, verbatim))
    declared = source.declared
    readers = {place: StoredColumn.text if place in as_text else _as_found for place in places}
    ordered = {place for place in places if declared.is_ordered(source.names[place])}
    read = read_columns(source, readers, set(places) - as_text - ordered, keep_zeros=True)
    named = zip(wanted or source.names, (read[place] for place in places), strict=True)
    kept = [column.rename(name) for name, column in named if name or column.notna().any()]
    table = pd.concat(kept, axis="columns")
    if declared.directions or declared.target:
        _declare(table, source)
    if declared.weights in table:
        table.attrs["weights"] = declared.weights
    return table


def open_sheet(path: str | PathLike[str], wanted: Sequence[str], options: Options) -> Sheet:
    """The table in a file of any format, which its extension names."""
    path, options = Path(path), _checked(options)
    suffix = uncompressed(path).suffix.lower()
    if suffix in _UNREAD_SUFFIXES:
        raise InputError(f"Cannot read {suffix} files. Save the table as .xlsx or .csv.")
    if suffix in (".xlsx", ".xlsm"):
        require("openpyxl", "excel")
        from monoopt.files.workbook import read_workbook

        sheet = read_workbook(path, wanted, options)
    elif suffix in (".parquet", ".pq", ".arrow", ".feather"):
        require("pyarrow.parquet", "parquet")
        from monoopt.files.arrow import read_arrow

        sheet = read_arrow(path, options)
    else:
        mark, text = read_text(path, options)
        if suffix == ".arff" or is_arff(text):
            sheet = read_arff(text, options)
        elif suffix == ".isf":
            sheet = read_isf(text, options)
        elif (metadata := find_metadata(path, options)) or suffix == ".json":
            sheet = read_rulelearn(path, text, metadata, options)
        else:
            sheet = DelimitedSheet(text, wanted, options)
        sheet.byte_order_mark = mark
    sheet.sources.append(path)
    for name, domain in sheet.declared.domains.items():
        sheet.declared.domains[name] = canonical(ordered_list(domain, f"Attribute {name!r}"))
    return sheet


def read_columns(
    sheet: Sheet, readers: Mapping[int, Reader], numeric: Collection[int], keep_zeros: bool = False
) -> dict[int, pd.Series]:
    """The columns at some places, each by its reader.

    One of the ``numeric`` columns that holds plain numbers and nothing else needs no reader, and
    is parsed far faster. With ``keep_zeros``, a number written like 007 is not plain.
    """
    read = sheet.typed(list(numeric), keep_zeros)
    others = [place for place in readers if place not in read]
    for place, cells in zip(others, sheet.cells(others), strict=True):
        read[place] = readers[place](StoredColumn(sheet, sheet.names[place], cells, sheet.missing))
    check_no_totals(sheet, read.values())
    return {place: read[place].rename(sheet.names[place]) for place in readers}


def reversed_classes(labels: pd.Series) -> pd.Series:
    """Labels that count down, as ordered categories from the highest number to the lowest."""
    classes = labels.astype("category").cat
    return classes.reorder_categories(classes.categories[::-1], ordered=True)


def _checked(options: Options) -> Options:
    if options.decimal not in (None, *DECIMAL_MARKS):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    if options.date_format is not None:
        try:
            dates.in_format(["2000"], options.date_format)
        except (ValueError, re.error) as error:
            raise InputError(f"{options.date_format!r} is no date format: {error}.") from None
    if options.separator is None:
        return options
    separator = _SEPARATOR_NAMES.get(options.separator, options.separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"The separator must be one character, tab or space, not {separator!r}.")
    return replace(options, separator=separator)


def _names(names: Iterable[object]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _as_found(column: StoredColumn) -> pd.Series:
    declared = column.sheet.declared
    domain = declared.domains.get(column.name)
    if domain and (declared.ordered or isinstance(domain[0], str)):
        return column.among(domain, "its declared values", declared.ordered)
    stated = declared.types.get(column.name) or declared.date_formats.get(column.name)
    if stated == "text" or (not stated and _is_identifier(column)):
        return column.text()
    try:
        if column.name in declared.lost_orders:
            raise InputError(LOST_ORDER.format(column.name))
        read = quantities(column)
    except InputError as error:
        remedy = f" To keep it as text, give text=[{column.name!r}]."
        raise InputError(*error.parts, remedy, column=column.name) from None
    return column.text() if read is None else read


def _is_identifier(column: StoredColumn) -> bool:
    """Whether these are whole numbers of which some would lose a leading zero."""
    return any(map(_LEADING_ZERO.fullmatch, column.texts)) and all(map(str.isalnum, column.texts))


def _declare(table: pd.DataFrame, sheet: Sheet) -> None:
    """Record the declared roles, and put the classes in order from lowest to highest."""
    declared = sheet.declared
    own = {sheet.names[sheet.place(name)]: name for name in table.columns if name}
    directions = {own[name]: way for name, way in declared.directions.items() if name in own}
    target = own.get(declared.target or "")
    if target and declared.target_direction < 0:
        table[target] = reversed_classes(table[target])
    elif target and declared.target_direction == 0:
        table[target] = table[target].astype("category").cat.as_unordered()
    table.attrs.update(directions=directions, target=target)

"""From a path to a table."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from monoopt.data.columns import ordered_list
from monoopt.errors import InputError
from monoopt.files.binary import read_parquet, read_workbook
from monoopt.files.columns import StoredColumn, canonical
from monoopt.files.declared import find_metadata, read_arff, read_isf, read_rulelearn
from monoopt.files.delimited import DelimitedSheet
from monoopt.files.notation import DECIMAL_MARKS, dates
from monoopt.files.sheet import Options, Sheet, read_text
from monoopt.files.totals import check_no_totals


def read_table(
    path: str | PathLike[str],
    columns: Sequence[str] | None = None,
    *,
    text: Sequence[str] = (),
    encoding: str = "utf-8",
    decimal: str | None = None,
    date_format: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    metadata: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, Parquet, ARFF, jMAF (.isf) or ruleLearn file as people save it.

    ``columns`` names the columns to read, in any letter case, and so shows which row is the
    header. Numbers, dates and truth values get their types; identifiers with leading zeros and the
    columns named in ``text`` stay text. Empty cells, ``?`` and ``NA`` are missing.

    Where the file declares them, ``attrs["directions"]`` and ``attrs["target"]`` of the result
    hold the attributes' directions and the name of the class column.

    An `InputError` names the column, line and value of a cell that is spoiled or ambiguous.
    ``decimal`` ("." or ","), ``date_format`` (such as "%d/%m/%Y"), ``header`` (whether there is
    one) and ``sheet`` (of a workbook) settle ambiguities. ``metadata`` is the path of ruleLearn's
    JSON attributes, unless they lie beside the file under its name.
    """
    options = Options(encoding, decimal, date_format, header, sheet, metadata)
    wanted, verbatim = _names(columns or ()), _names(text)
    source = open_sheet(path, wanted + verbatim, options)
    places = list(map(source.place, wanted)) if wanted else range(len(source.names))
    as_text = set(map(source.place, verbatim))
    declared = source.declared
    free = [place for place in places if not declared.order(source.names[place])]
    read = source.typed([place for place in free if place not in as_text], keep_zeros=True)
    for place, column in stored_columns(source, (p for p in places if p not in read)).items():
        read[place] = column.text() if place in as_text else _as_found(column)
    check_no_totals(source, read.values())
    named = [
        (name, read[place])
        for name, place in zip(wanted or source.names, places, strict=True)
        if name or read[place].notna().any()
    ]
    table = pd.concat([column.rename(name) for name, column in named], axis="columns")
    if declared.directions or declared.target:
        _declare(table, source)
    return table


def open_sheet(path: str | PathLike[str], wanted: Sequence[str], options: Options) -> Sheet:
    """The table in a file of any format, which its extension names."""
    _check(options)
    path, metadata = Path(path), None
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"Cannot read {suffix} files. Save the sheet as .xlsx or .csv.")
    if suffix in (".xlsx", ".xlsm"):
        sheet = read_workbook(path, wanted, options)
    elif suffix in (".parquet", ".pq"):
        sheet = read_parquet(path, options)
    elif suffix == ".arff":
        sheet = read_arff(path, options)
    elif suffix == ".isf":
        sheet = read_isf(path, options)
    elif (metadata := find_metadata(path, options)) or suffix == ".json":
        sheet = read_rulelearn(path, metadata, options)
    else:
        sheet = DelimitedSheet(read_text(path, options), wanted, options)
    sheet.sources = [path, metadata] if metadata else [path]
    for name, domain in sheet.declared.domains.items():
        sheet.declared.domains[name] = canonical(ordered_list(domain, f"Attribute {name!r}"))
    return sheet


def stored_columns(sheet: Sheet, places: Iterable[int]) -> dict[int, StoredColumn]:
    """Some columns, parsed in one pass."""
    listed = list(places)
    stored = zip(listed, sheet.cells(listed), strict=True)
    return {place: StoredColumn(sheet, place, cells) for place, cells in stored}


def reversed_classes(labels: pd.Series) -> pd.Series:
    """Labels of which the lowest is best, as categories in order from worst to best."""
    classes = labels.astype("category").cat
    return classes.reorder_categories(classes.categories[::-1], ordered=True)


def _check(options: Options) -> None:
    if options.decimal not in (None, *DECIMAL_MARKS):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    if options.date_format is not None:
        try:
            dates(["2000"], options.date_format)
        except (ValueError, re.error) as error:
            raise InputError(f"{options.date_format!r} is no date format: {error}.") from None


def _names(names: Iterable[object]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _as_found(column: StoredColumn) -> pd.Series:
    declared = column.sheet.declared
    domain = declared.domains.get(column.name)
    if domain and (declared.ordered or isinstance(domain[0], str)):
        return column.among(domain, "its declared values", declared.ordered)
    if column.is_identifier():
        return column.text()
    try:
        quantities = column.quantities()
    except InputError as error:
        raise InputError(f"{error} To keep it as text, give text=[{column.name!r}].") from None
    return column.text() if quantities is None else quantities


def _declare(table: pd.DataFrame, sheet: Sheet) -> None:
    """Record the declared roles, and put the classes in order from worst to best."""
    declared = sheet.declared
    own = {sheet.names[sheet.place(name)]: name for name in table.columns if name}
    directions = {own[name]: way for name, way in declared.directions.items() if name in own}
    target = own.get(declared.target or "")
    if target and declared.target_direction < 0:
        table[target] = reversed_classes(table[target])
    elif target and declared.target_direction == 0:
        table[target] = table[target].astype("category").cat.as_unordered()
    table.attrs.update(directions=directions, target=target)

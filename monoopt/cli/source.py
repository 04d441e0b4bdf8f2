"""The file that a command names, and the ways to read its columns."""

import shlex
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

import monoopt as mo
from monoopt.files.columns import StoredColumn
from monoopt.files.quantities import quantities, text_fault
from monoopt.files.reading import Reader, open_sheet, read_columns
from monoopt.files.sheet import Options, Sheet

MOST_SUGGESTED = 15  # values that a message offers to put in order


@dataclass(frozen=True)
class Quantity:
    """Reads numbers or dates. For text, ``option`` is the one that would put it in order."""

    option: str | None = None
    expected: str = "number"

    def __call__(self, column: StoredColumn) -> pd.Series:
        if (read := quantities(column)) is not None:
            return read
        values = column.sheet.declared.domains.get(column.name) or column.labels().dropna().unique()
        if self.option is None or len(values) > MOST_SUGGESTED:
            raise text_fault(column, self.expected)
        advice = " Text has no order of its own: list the values from lowest to highest, by "
        example = f"rearranging {self.option} {shlex.join(map(str, values))}"
        raise text_fault(column, self.expected, advice, example)


def quantities_or_labels(column: StoredColumn) -> pd.Series:
    read = quantities(column)
    return column.labels() if read is None else read


@dataclass(frozen=True)
class WithCodes:
    """Lets special codes through, and reads the other cells as if they were alone."""

    reader: Reader
    codes: Sequence[Any]

    def __call__(self, column: StoredColumn) -> pd.Series:
        if not self.codes:
            return self.reader(column)
        column = column.sparing(self.codes)
        places = column.places_in(self.codes)
        values = self.reader(column.with_missing({*column.missing, *column.texts[places >= 0]}))
        if isinstance(values.dtype, pd.CategoricalDtype):
            new = [code for code in self.codes if code not in values.cat.categories]
            values = values.cat.add_categories(new)
        else:
            values = values.astype(object)
        codes = column.per_row(pd.Categorical.from_codes(places, pd.Index(self.codes, object)))
        return values.where(codes.isna(), codes.astype(object))


def _reads_numbers(reader: Reader) -> bool:
    """Whether a column of plain numbers may do without this reader."""
    if isinstance(reader, WithCodes):
        has_words = any(isinstance(code, str) for code in reader.codes)
        return _reads_numbers(reader.reader) and not has_words
    return isinstance(reader, Quantity) or reader is quantities_or_labels


def open_file(arguments: Namespace, wanted: Sequence[str]) -> Sheet:
    """The file or the example, in whose lines all messages then name rows."""
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    if arguments.file:
        identifier = vars(arguments).get("id")
        sheet = open_sheet(arguments.file, [*wanted, identifier] if identifier else wanted, options)
    else:
        X, y = getattr(mo.datasets, arguments.example)()
        sheet = Sheet.of_frame(X.join(y), Options())
        sheet.declared.target, sheet.declared.directions = y.name, dict.fromkeys(X, 1)
        for name, column in X.select_dtypes("category").items():
            sheet.declared.domains[name] = column.cat.categories.tolist()
    arguments.wording.sheet = sheet
    return sheet


def read_lines(sheet: Sheet, readers: Mapping[int, Reader]) -> dict[int, pd.Series]:
    """The columns at some places, with the file's line numbers as their index."""
    numeric = [place for place, reader in readers.items() if _reads_numbers(reader)]
    index = pd.Index(sheet.lines, name=sheet.unit)
    read = read_columns(sheet, readers, numeric)
    return {place: column.set_axis(index) for place, column in read.items()}


def read_ids(arguments: Namespace, sheet: Sheet) -> pd.Series | None:
    """The column that ``--id`` names, as it is written."""
    if not vars(arguments).get("id"):
        return None
    place = sheet.place(arguments.id)
    (cells,) = sheet.cells([place])
    ids = StoredColumn(sheet, sheet.names[place], cells, missing={""}).text()
    return ids.set_axis(sheet.lines).rename(sheet.names[place])

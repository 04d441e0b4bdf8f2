"""The file that a command names, and its columns."""

import shlex
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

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
    numeric = [place for place, reader in readers.items() if isinstance(reader, Quantity)]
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

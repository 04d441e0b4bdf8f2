"""The file that a command names, and its columns in the types that the command needs."""

import shlex
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import pandas as pd

from monoopt.errors import InputError
from monoopt.files.columns import StoredColumn
from monoopt.files.reading import open_sheet, stored_columns
from monoopt.files.sheet import Options, Sheet
from monoopt.files.totals import check_no_totals

MOST_SUGGESTED = 15  # values that a message offers to put in order


class CommandOptions(Options):
    def spell(self, option: str, value: Any) -> str:
        flag = option.replace("_", "-")
        if isinstance(value, bool):
            return f"--{flag}" if value else f"--no-{flag}"
        return f"--{flag} {value!r}" if option == "decimal" else f"--{flag} {shlex.quote(value)}"


class Quantity(NamedTuple):
    """Numbers or dates. For a column of text, ``option`` is the one that would put it in order."""

    option: str | None = None
    expected: str = "number"


class Categories(NamedTuple):
    """These ``values`` only, which messages call ``source``; with no values, any text."""

    values: Sequence[Any] | None = None
    source: str = ""


def open_file(arguments: Namespace, wanted: Sequence[str]) -> Sheet:
    given = {field.name: getattr(arguments, field.name) for field in fields(Options)}
    return open_sheet(arguments.file, wanted, CommandOptions(**given))


def read_columns(sheet: Sheet, kinds: Mapping[int, Quantity | Categories]) -> dict[int, pd.Series]:
    """The columns at some places. Their index is the file's line numbers, for all messages."""
    read = sheet.typed([place for place, kind in kinds.items() if isinstance(kind, Quantity)])
    for place, column in stored_columns(sheet, (p for p in kinds if p not in read)).items():
        read[place] = _interpret(column, kinds[place])
    check_no_totals(sheet, read.values())
    index = pd.Index(sheet.lines, name=sheet.unit)
    return {place: read[place].set_axis(index).rename(sheet.names[place]) for place in kinds}


def _interpret(column: StoredColumn, kind: Quantity | Categories) -> pd.Series:
    if isinstance(kind, Categories):
        return column.labels() if kind.values is None else column.among(kind.values, kind.source)
    if (quantities := column.quantities()) is not None:
        return quantities
    fault = column.refuse_text(kind.expected)
    values = column.sheet.declared.domains.get(column.name) or column.labels().dropna().unique()
    if kind.option is None or len(values) > MOST_SUGGESTED:
        raise fault
    raise InputError(
        f"{fault} Text has no order of its own: list the values from lowest to highest, by "
        f"rearranging {kind.option} {shlex.join(map(str, values))}"
    )

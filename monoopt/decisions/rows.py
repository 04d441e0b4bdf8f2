"""Single rows in the user's own values."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from monoopt.data import Cells, Column, Schema
from monoopt.data.vectors import split_columns
from monoopt.errors import plain


def given_values(table: Any, schema: Schema) -> tuple[dict[Hashable, Any], list[Hashable]]:
    """A table's first row as a dict, and the key that each of the schema's columns has in it."""
    names, columns = split_columns(table)
    keys = names or schema.names
    row = {key: _first_value(column) for key, column in zip(keys, columns, strict=True)}
    return row, schema.names if schema.named else keys


def _first_value(column: Any) -> Any:
    value = next(iter(column))
    return value.as_py() if hasattr(value, "as_py") else plain(value)  # Arrow wraps its values


def own_value(column: Column, cell: Cells) -> Any:
    """What a user would write for a cell that holds a value or is empty."""
    if cell.missing[0]:
        return None
    if column.categories is not None:
        return column.categories[cell.values[0]]
    return pd.Index(cell.values).tolist()[0]


def in_form_of(old: Any, new: Any) -> Any:
    """A new value like the old one: a model holds periods and zoned times as instants in UTC."""
    if not isinstance(new, pd.Timestamp) or new.tzinfo is not None:
        return new
    if isinstance(old, pd.Period):
        return new.to_period(old.freq)
    zone = getattr(old, "tzinfo", None)
    return new if zone is None else new.tz_localize("UTC").tz_convert(zone)


def as_series(row: dict[Hashable, Any]) -> pd.Series:
    """A Series of one type if that changes no value, or else of objects."""
    index = pd.Index(list(row), tupleize_cols=False)
    objects = pd.Series(list(row.values()), index, dtype=object)
    typed = objects.infer_objects()
    return typed if typed.dropna().tolist() == objects.dropna().tolist() else objects

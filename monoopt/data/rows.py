"""Rows that are given one by one, as a table."""

from collections.abc import Mapping
from numbers import Number
from typing import Any

import pandas as pd

from monoopt.data import Schema
from monoopt.errors import InputError


def as_table(X: Any, schema: Schema | None = None) -> Any:
    """A dict of columns from a list of dicts, a dict of single values, or a Series that is a row.

    Anything else comes back as it is. Only a ``schema`` can tell that a Series is no column.
    """
    if _is_one_row(X, schema):
        X = [X]
    if not isinstance(X, list | tuple) or not X or not isinstance(X[0], Mapping | pd.Series):
        return X
    if not all(isinstance(row, Mapping | pd.Series) for row in X):
        raise InputError("X mixes rows that name their columns with rows that do not.")
    rows = [dict(row.items()) for row in X]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: _column([row.get(name) for row in rows]) for name in names}


def _is_one_row(X: Any, schema: Schema | None) -> bool:
    if isinstance(X, Mapping) and not hasattr(X, "toarray"):  # a sparse matrix may be a dict
        return any(map(pd.api.types.is_scalar, X.values()))
    if schema is None or not isinstance(X, pd.Series):
        return False
    if len(schema.columns) > 1:
        return True
    (name,) = schema.names
    return isinstance(name, str) and X.name != name and name in X.index


def _column(values: list[Any]) -> Any:
    """pandas recognises periods and zoned times, but it would round large integers beside a gap."""
    plain = all(value is None or isinstance(value, Number | str) for value in values)
    return values if plain else pd.Series(values)

"""Packed data as JSON and back. Reading builds only the types that are listed here."""

import datetime
import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from monoopt.errors import InputError, plain
from monoopt.persistence.layout import pack, unpack


def _array_parts(array: Any) -> dict[str, Any]:
    kind = array.dtype.kind
    values = (array.astype(np.int64) if kind in "Mm" else array).ravel().tolist()
    if kind == "O" or (kind == "f" and not np.isfinite(array).all()):
        values = list(map(to_json, values))
    dtype = "str" if kind == "U" else array.dtype.name
    return {"dtype": dtype, "shape": array.shape, "values": values}


def _array(dtype: str, shape: list[int], values: list[Any]) -> Any:
    if np.dtype(dtype).itemsize > 16:
        raise ValueError(f"no model holds {dtype}")
    return np.fromiter(map(from_json, values), dtype=object).astype(dtype).reshape(shape)


# What JSON lacks, by type: how to take a value apart, and how to put it together again.
_VALUES: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    float: (str, float),
    Decimal: (str, Decimal),
    Fraction: (Fraction.as_integer_ratio, lambda parts: Fraction(*parts)),
    datetime.date: (str, datetime.date.fromisoformat),
    datetime.datetime: (str, datetime.datetime.fromisoformat),
    np.datetime64: (str, np.datetime64),
    np.timedelta64: (np.asarray, lambda array: array[()]),
    pd.Timestamp: (str, pd.Timestamp),
    pd.Timedelta: (str, pd.Timedelta),
    pd.Period: (lambda period: (str(period), period.freqstr), lambda parts: pd.Period(*parts)),
    pd.Interval: (lambda span: (span.left, span.right, span.closed), lambda p: pd.Interval(*p)),
    pd.Series: (lambda series: dict(series.items()), pd.Series),
}
_BUILDERS = {kind.__name__: build for kind, (_, build) in _VALUES.items()}


def to_json(packed: Any) -> Any:
    """A tuple becomes a JSON array, and a value that JSON lacks ``{its type: its parts}``."""
    if isinstance(packed, np.ndarray):
        return {"ndarray": _array_parts(packed)}
    value = plain(packed)
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is dict:
        return {key: to_json(content) for key, content in value.items()}
    if kind is tuple:
        return list(map(to_json, value))
    if kind in _VALUES:
        take_apart, _ = _VALUES[kind]
        return {kind.__name__: to_json(pack(take_apart(value)))}
    if isinstance(value, Mapping):
        return to_json(pack(dict(value)))
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return to_json(pack(tuple(value)))
    raise InputError(f"Cannot save {value!r}: a model file holds no {kind.__name__} values.")


def from_json(stored: Any) -> Any:
    """The packed data that `to_json` was given."""
    if isinstance(stored, list):
        return tuple(map(from_json, stored))
    if not isinstance(stored, dict):
        return stored
    if "ndarray" in stored:
        return _array(**stored["ndarray"])
    contents = {key: from_json(content) for key, content in stored.items()}
    for name in contents.keys() & _BUILDERS.keys():
        return _BUILDERS[name](unpack(contents[name]))
    return contents

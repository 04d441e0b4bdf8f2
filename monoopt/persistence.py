"""Fitted estimators as versioned JSON. Loading builds only the types that are listed here."""

import dataclasses
import datetime
import hashlib
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

import monoopt
from monoopt._utils.atomic import replacing
from monoopt.algorithms.extension import Extension, Steps
from monoopt.data import Cells, Classes, Column, Schema
from monoopt.errors import InputError, plain
from monoopt.losses import LinearLoss
from monoopt.rules import Condition, Ramp, Rule, RuleSet

FORMAT = "monoopt model"
VERSION = 1

# Where each estimator is in the package; only the one that is asked for gets imported.
ESTIMATORS: dict[str, tuple[str, ...]] = {
    "IsotonicRegressor": (),
    "IsotonicClassifier": (),
    "MonotoneRuleClassifier": (),
    "LPRulesClassifier": (),
    "MOREClassifier": (),
    "DomLEMClassifier": (),
    "OLMClassifier": ("baselines",),
    "OSDLClassifier": ("baselines",),
    "IsotonicSeparationClassifier": ("baselines",),
}

_RECORDS = (
    Cells,
    Classes,
    Column,
    Condition,
    Extension,
    LinearLoss,
    Ramp,
    Rule,
    RuleSet,
    Schema,
    Steps,
)

# What JSON lacks, by type: how to take a value apart, and how to put it together again.
_VALUES: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    float: (str, float),
    list: (tuple, list),
    dict: (lambda mapping: tuple(mapping.items()), dict),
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


def save(estimator: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator of this package as JSON, whole or not at all.

    The file holds the parameters, columns, directions and classes, and all that prediction needs.
    """
    name = type(estimator).__name__
    if name not in ESTIMATORS or type(estimator) is not _estimator_class(name):
        raise InputError(
            f"save takes one of monoopt's own estimators, not a {name}. Use pickle or joblib for "
            "a pipeline, a search or a subclass."
        )
    check_is_fitted(estimator)
    model = {
        "estimator": name,
        "parameters": {key: _encode(value) for key, value in estimator.get_params().items()},
        "state": {key: _encode(getattr(estimator, key)) for key in estimator._saved},
    }
    document = {"format": FORMAT, "version": VERSION, "sha256": _digest(model), "model": model}
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(document) + "\n", encoding="utf-8")


def load(path: str | os.PathLike[str]) -> Any:
    """Read an estimator that `save` wrote. This runs no code from the file and needs no solver.

    Raises `InputError` if the file is missing, damaged, or from a newer version of the format.
    """
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is no saved model: it is not JSON.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a model that monoopt.save wrote.")
    version, model = document.get("version"), document.get("model")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path} is in format version {version}, newer than this monoopt reads ({VERSION}). "
            "Upgrade monoopt."
        )
    if version != VERSION or document.get("sha256") != _digest(model):
        raise InputError(f"{path} is damaged: it has changed since it was saved.")
    try:
        return _rebuild(model)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: its model cannot be built ({error!r}).") from error


def _estimator_class(name: str) -> Any:
    return reduce(getattr, (*ESTIMATORS[name], name), monoopt)


def _rebuild(model: Any) -> Any:
    parameters = {key: _decode(value) for key, value in model["parameters"].items()}
    estimator = _estimator_class(model["estimator"])(**parameters)
    for key in estimator._saved:
        setattr(estimator, key, _decode(model["state"][key]))
    return estimator


def _digest(model: Any) -> str:
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()


def _encode(value: Any) -> Any:
    """A tuple becomes a JSON array, and what JSON lacks becomes ``{its type: its parts}``."""
    if isinstance(value, np.ndarray):
        return {"ndarray": _encode_array(value)}
    value = plain(value)
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind in _RECORDS:
        names = getattr(kind, "_fields", None) or [f.name for f in dataclasses.fields(value)]
        return {kind.__name__: {name: _encode(getattr(value, name)) for name in names}}
    if kind in _VALUES:
        return {kind.__name__: _encode(_VALUES[kind][0](value))}
    if isinstance(value, Mapping):
        return _encode(dict(value))
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_encode(item) for item in value]
    raise InputError(f"Cannot save {value!r}: a model file holds no {kind.__name__} values.")


def _decode(stored: Any) -> Any:
    if isinstance(stored, list):
        return tuple(map(_decode, stored))
    if not isinstance(stored, dict):
        return stored
    ((name, parts),) = stored.items()
    if name == "ndarray":
        return _decode_array(**parts)
    for record in _RECORDS:
        if record.__name__ == name:
            return record(**{field: _decode(value) for field, value in parts.items()})
    return {kind.__name__: build for kind, (_, build) in _VALUES.items()}[name](_decode(parts))


def _encode_array(array: Any) -> dict[str, Any]:
    kind = array.dtype.kind
    values = (array.astype(np.int64) if kind in "Mm" else array).ravel().tolist()
    if kind == "O" or (kind == "f" and not np.isfinite(array).all()):
        values = list(map(_encode, values))
    return {
        "dtype": "str" if kind == "U" else array.dtype.name,
        "shape": array.shape,
        "values": values,
    }


def _decode_array(dtype: str, shape: list[int], values: list[Any]) -> Any:
    if np.dtype(dtype).itemsize > 16:
        raise ValueError(f"no model holds {dtype}")
    items = np.fromiter(map(_decode, values), dtype=object)
    return items.astype(dtype).reshape(shape)

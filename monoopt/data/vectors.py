"""Arrays, lists and the columns of any frame as plain vectors, with no value rounded."""

import sys
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from numbers import Complex, Number, Real
from typing import Any, Literal, NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Ints, Mask
from monoopt.data.frames import is_foreign, split_nulls
from monoopt.data.spellings import twin_places
from monoopt.errors import InputError, first_few

Kind = Literal["number", "date", "duration", "text"]


class Vector(NamedTuple):
    """One column as it was given. Where it is ``missing``, ``values`` holds a stand-in."""

    values: Array  # for a pandas Categorical, the codes
    missing: Mask
    kind: Kind
    categorical: Any = None  # the CategoricalDtype, if it had one

    def originals(self) -> Array:
        """The values, with a Categorical's codes looked up."""
        if self.categorical is None or self.missing.all():
            return self.values
        return np.asarray(self.categorical.categories)[self.values]

    def distinct(self) -> list[Any]:
        """The values that occur, as Python's own objects."""
        import pandas as pd

        return list(pd.Index(pd.unique(self.originals()[~self.missing])).tolist())

    def without(self, special: tuple[Any, ...]) -> tuple["Vector", Ints | None]:
        """The vector with its special codes as missing, and which each cell holds, from 1."""
        if not special:
            return self, None
        special = tuple(_as_kind(code, self.kind) for code in special)
        which = np.zeros(len(self.values), dtype=np.int64)
        if self.categorical is None and self.values.dtype.kind in "biuf":
            for number, code in enumerate(special, start=1):
                if isinstance(code, Number):
                    which[self.values == code] = number
        else:
            which = self.codes(special, twins=True) + 1
        which[self.missing] = 0
        missing = self.missing | (which > 0)
        if self.categorical is not None:
            import pandas as pd

            codes = np.where(self.missing, -1, self.values)
            column = pd.Categorical.from_codes(codes, dtype=self.categorical)
            others = column.categories[twin_places(special, column.categories) < 0]
            kept = [value for value in others if value not in special]
            return read_vector(column.set_categories(kept), "The column"), which
        if self.kind == "text":  # it may be numbers but for the codes
            return _read_objects(
                np.where(missing, np.array(None), self.values), "The column"
            ), which
        return self._replace(missing=missing), which

    def codes(self, categories: Sequence[Any], twins: bool = False) -> Ints:
        """Each value's place in a list of categories, or -1. With ``twins``, 7 matches "7"."""
        import pandas as pd

        if self.categorical is None and self.kind in ("date", "duration"):
            # Reading turned days, periods and zoned times into instants; the list must follow.
            categories = pd.Index(read_vector(pd.Series(categories), "The list").originals())
        place = {category: code for code, category in enumerate(categories)}
        found, distinct = pd.factorize(self.originals())
        values = [*pd.Index(distinct), None]  # a missing cell is found at -1
        places = np.array([place.get(value, -1) for value in values])
        if twins and (places[:-1] < 0).any():
            places = np.where(places < 0, twin_places(categories, values), places)
        return places[found]


def _as_kind(code: Any, kind: Kind) -> Any:
    """A code that is typed as text, such as "-7" or "1900-01-01", as the value that it spells."""
    import pandas as pd

    parsers = {"number": pd.to_numeric, "date": pd.Timestamp, "duration": pd.Timedelta}
    if isinstance(code, str) and kind in parsers:
        with suppress(ValueError):
            return parsers[kind](code)
    return code


def is_pandas(value: Any) -> bool:
    """Whether this is a Series or a DataFrame; if pandas was never imported, it cannot be."""
    pd = sys.modules.get("pandas")
    return pd is not None and isinstance(value, pd.Series | pd.DataFrame)


def as_array(values: Any, name: str) -> Array:
    """An array of anything array-like. A list keeps its own objects if NumPy would alter them."""
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is a sparse matrix; pass {name}.toarray() instead.")
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} is ragged: its rows are not all of one length.") from None
    if isinstance(values, list | tuple) and (
        array.dtype.kind in "US" or (array.dtype.kind == "f" and (abs(array) >= 2**53).any())
    ):
        return np.array(values, dtype=object)
    return array


def split_columns(X: Any) -> tuple[list[Hashable] | None, list[Any]]:
    """The names of a table's columns, if it has any, and the columns."""
    names: list[Hashable] | None
    if isinstance(X, Mapping) and not hasattr(X, "toarray"):  # a sparse matrix may be a dict
        names, columns = list(X), list(X.values())
    elif is_pandas(X) and X.ndim == 2:
        names, columns = X.columns.tolist(), [column for _, column in X.items()]
    elif not is_pandas(X) and hasattr(X, "collect"):
        raise InputError("X is a lazy frame; pass X.collect() instead.")
    elif not is_pandas(X) and hasattr(X, "column_names"):  # Arrow
        names, columns = list(X.column_names), list(X.columns)
    elif not is_pandas(X) and hasattr(X, "columns"):  # Polars
        names, columns = list(X.columns), [X[name] for name in X.columns]
    elif is_pandas(X) or is_foreign(X) or hasattr(getattr(X, "dtype", None), "categories"):
        name = getattr(X, "name", None)
        names, columns = None if name in (None, "") else [name], [X]
    else:
        array = as_array(X, "X")
        if array.ndim not in (1, 2):
            raise InputError(f"X must be a table or one column, but has {array.ndim} dimensions.")
        names, columns = None, [array] if array.ndim == 1 else list(array.T)
    if not columns:
        raise InputError("X is empty: it has no columns.")
    if names is not None and len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"X has more than one column named {first_few(repeated)}.")
    return names, columns


def read_vector(values: Any, name: str) -> Vector:
    """One column of values of any type; ``name`` is what messages call it."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "biuf":
        return Vector(values, values != values, "number")  # the usual case, kept quick
    dtype = getattr(values, "dtype", None)
    if is_pandas(values) and values.ndim == 2 and values.shape[1] == 1:
        return read_vector(values.iloc[:, 0], name)
    if is_foreign(values):
        return _read_foreign(values, name)
    if hasattr(getattr(dtype, "pyarrow_dtype", None), "ordered"):  # Arrow's categories, in pandas
        return _read_foreign(getattr(values, "array", values).__arrow_array__(), name)
    if dtype is not None and type(dtype).__name__ == "CategoricalDtype":
        codes = getattr(values, "array", values).codes
        kind = read_vector(dtype.categories, name).kind
        return Vector(codes, codes < 0, kind, dtype)
    if getattr(dtype, "tz", None) is not None:
        values = getattr(values, "array", values).tz_convert(None)
    elif type(dtype).__name__ == "PeriodDtype":
        values = getattr(values, "array", values).to_timestamp()
    elif hasattr(dtype, "numpy_dtype") and values.dtype.kind in "biuf":  # nullable numbers
        missing, plain = np.asarray(values.isna()), values.dtype.numpy_dtype
        array = values.to_numpy(dtype=plain, na_value=plain.type(0).item())
        return Vector(array, missing | (array != array), "number")
    array = values.to_numpy() if is_pandas(values) else as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must hold one value per row, but has shape {array.shape}.")
    if array.dtype.kind == "c":
        raise InputError(f"Complex data not supported: {name} holds complex numbers.")
    if array.dtype.kind in "biuf":
        return Vector(array, array != array, "number")
    if array.dtype.kind in "Mm":
        return Vector(array, np.isnat(array), "date" if array.dtype.kind == "M" else "duration")
    return _read_objects(array.astype(object, copy=False), name)


def _read_foreign(column: Any, name: str) -> Vector:
    if hasattr(column, "columns"):
        column, *others = split_columns(column)[1]
        if others:
            raise InputError(f"{name} must hold one value per row, not {len(others) + 1}.")
    present, nulls = split_nulls(column)
    vector = read_vector(present, name)
    if not nulls.any():
        return vector
    if nulls.all():
        return vector._replace(values=np.zeros(len(nulls), dtype=np.int64), missing=nulls)
    source = (~nulls).cumsum() - 1  # a null repeats the value before it
    return vector._replace(values=vector.values[source], missing=vector.missing[source] | nulls)


def _read_objects(array: Array, name: str) -> Vector:
    import pandas as pd

    missing = pd.isna(array)
    if missing.all():
        return Vector(np.zeros(len(array)), missing, "number")
    if missing.any():
        array = np.where(missing, array[[missing.argmin()]], array)
    types = set(map(type, array))
    if any(not issubclass(kind, Hashable) for kind in types):
        raise InputError(f"{name} holds lists or other containers, where one value is expected.")
    if any(issubclass(kind, Complex) and not issubclass(kind, Real) for kind in types):
        raise InputError(f"Complex data not supported: {name} holds complex numbers.")
    if all(issubclass(kind, Number | np.bool_) for kind in types):
        numbers = np.array(array.tolist())
        return Vector(numbers if (numbers == array).all() else array, missing, "number")
    inferred = pd.api.types.infer_dtype(array)
    if inferred in ("date", "datetime", "datetime64"):
        return read_vector(pd.to_datetime(array, utc=True), name)._replace(missing=missing)
    if inferred in ("timedelta", "timedelta64"):
        return read_vector(pd.to_timedelta(array), name)._replace(missing=missing)
    return Vector(array, missing, "text")

"""Columns of Polars and Arrow, taken apart by Narwhals so that no order and no digit is lost."""

from typing import Any

import numpy as np

from monoopt._utils.arrays import Mask


def is_foreign(values: Any) -> bool:
    """Whether this is an object of Polars or of Arrow. Asking imports neither."""
    return type(values).__module__.partition(".")[0] in ("polars", "pyarrow")


def split_nulls(column: Any) -> tuple[Any, Mask]:
    """A column's values that are not null, as an array or a pandas Categorical, and its nulls.

    With the nulls among them, NumPy would turn integers into floats.
    """
    import narwhals as nw

    if hasattr(column, "__arrow_c_array__"):  # Narwhals takes Arrow's arrays only in chunks
        import pyarrow as pa

        column = pa.chunked_array([column])
    series = nw.from_native(column, series_only=True)
    nulls, present = series.is_null().to_numpy(), series.drop_nulls()
    if series.dtype in (nw.Int128, nw.UInt128):
        return np.array(present.to_list(), dtype=object), nulls
    if series.dtype not in (nw.Categorical, nw.Enum):
        return present.to_numpy(), nulls
    import pandas as pd

    if not nw.is_ordered_categorical(series):
        return pd.Categorical(present.to_numpy()), nulls
    if isinstance(series.dtype, nw.Enum):
        order = series.dtype.categories
    else:  # Narwhals would turn the entries of Arrow's dictionary into text
        order, _ = split_nulls(column.combine_chunks().dictionary)
    return pd.Categorical(present.to_numpy(), order, ordered=True), nulls

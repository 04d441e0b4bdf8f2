"""Parquet and Arrow files, whose columns have types of their own."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from monoopt.files.notation import tidy
from monoopt.files.sheet import Options, Sheet, refusing_damage


class ArrowSheet(Sheet):
    """Keeps Arrow's own ``table``, so that its columns can be written out as they came."""

    unit = "row"

    def __init__(self, table: pa.Table, options: Options) -> None:
        self.table = _with_named_index(table)
        super().__init__(self.table.column_names, np.arange(1, len(table) + 1), options)
        for place, field in enumerate(self.table.schema):
            if pa.types.is_dictionary(field.type) and field.type.ordered:
                (column,) = self.cells([place])
                self.declared.domains[self.names[place]] = column.cat.categories.tolist()

    def cells(self, places: Sequence[int]) -> list[pd.Series]:
        return [_series(self.table.column(place)) for place in places]

    def row(self, row: int) -> list[Any]:
        return [column[row].as_py() for column in self.table.columns]


def read_arrow(path: Path, options: Options) -> Sheet:
    """A file in Arrow's own format or in Parquet."""
    with refusing_damage(path), path.open("rb") as file:
        if path.suffix.lower() in (".arrow", ".feather"):
            return ArrowSheet(pa.ipc.open_file(file).read_all(), options)
        parquet = pq.ParquetFile(file)
        sheet = ArrowSheet(parquet.read(), options)
        # Parquet stores the order of categories only if they are text.
        sheet.declared.lost_orders = _saved_as_ordered(parquet) - sheet.declared.domains.keys()
    return sheet


def write_parquet(table: pa.Table | None, columns: Mapping[str, pd.Series], path: Path) -> None:
    """Write some columns, after those of a table if there is one."""
    arrays = {name: _array(column) for name, column in columns.items()}
    if table is None:
        table = pa.table(arrays)
    else:
        for name, array in arrays.items():
            table = table.append_column(name, array)
    pq.write_table(table, path)


def _saved_as_ordered(parquet: pq.ParquetFile) -> set[str]:
    """The columns that were ordered categories, by what Arrow or pandas noted in the file."""
    names = []
    if saved := (parquet.metadata.metadata or {}).get(b"ARROW:schema"):
        schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(saved)))
        names += [field.name for field in schema if getattr(field.type, "ordered", False)]
    for column in (parquet.schema_arrow.pandas_metadata or {}).get("columns", []):
        if (column.get("metadata") or {}).get("ordered"):
            names.append(column["name"])
    return set(map(tidy, names))


def _with_named_index(table: pa.Table) -> pa.Table:
    """pandas saves an index of evenly spaced numbers as a note, and not as a column."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] not in (None, *table.column_names):
            values = np.arange(index["start"], index["stop"], index["step"])
            if len(values) == len(table):
                return table.add_column(0, str(index["name"]), pa.array(values))
    return table


def _series(column: pa.ChunkedArray) -> pd.Series:
    """A column in pandas, which by default turns integers beside a missing value into floats."""
    if pa.types.is_nested(column.type):
        return pd.Series(column.to_pylist(), dtype=object)
    if pa.types.is_integer(column.type):
        name = str(column.type).replace("uint", "UInt").replace("int", "Int")
        return column.to_pandas(types_mapper=lambda _: pd.api.types.pandas_dtype(name))
    return column.to_pandas()


def _array(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = column.cat.categories
        if categories.dtype.kind in "iuf" and categories.is_monotonic_increasing:
            return pa.array(column).dictionary_decode()
        return pa.array(column.cat.rename_categories(str))  # as text, they keep their order
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError):  # cells of several types
        return pa.array(column.map(str, na_action="ignore"))

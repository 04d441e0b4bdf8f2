"""``monoopt predict``"""

from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import monoopt as mo
from monoopt.cli.source import Quantity, WithCodes, open_file, read_ids, read_lines
from monoopt.cli.terminal import Answer, aligned, working
from monoopt.data import Column, Schema
from monoopt.errors import InputError
from monoopt.files.columns import StoredColumn
from monoopt.files.reading import Reader
from monoopt.files.sheet import Sheet
from monoopt.files.writing import csv_fields, table_writer


def run(arguments: Namespace) -> Answer:
    model = mo.load(arguments.model)
    if arguments.probabilities and not hasattr(model, "predict_proba"):
        raise InputError(f"A {type(model).__name__} gives no --probabilities.")
    if arguments.unknown:
        model.unknown = arguments.unknown
    if arguments.alpha is not None:
        if not isinstance(model, mo.MonotoneRuleClassifier):
            raise InputError(f"--alpha cannot change a {type(model).__name__} once it is fitted.")
        model.alpha = arguments.alpha
    schema = model.schema_
    with working("reading"):
        sheet = open_file(arguments, list(map(str, schema.names)) if schema.named else [])
        sheet.sources.append(arguments.model)
        write = arguments.output and table_writer(sheet, arguments.output)
        X, ids = _table_for(schema, sheet), read_ids(arguments, sheet)
    with working(f"predicting {len(X):,} rows"):
        new = {"predicted": model.predict(X)}
        if arguments.probabilities:
            of = dict(zip(model.classes_, model.predict_proba(X).T, strict=True))
            new |= {f"probability_{label}": of[label] for label in model.ordered_classes_}
    if write:
        return Answer({"rows": len(X)}, aligned({"rows": len(X), "written": write(new)}))
    names = {} if ids is None else {"id": ids.fillna("").to_numpy()}
    columns: dict[str, Any] = {sheet.unit: sheet.lines, **names, **new}
    if arguments.json:
        return Answer({"rows": len(X)} | {name: columns[name].tolist() for name in columns}, "")
    header = csv_fields(pd.Series(list(columns)))
    rows = zip(*(csv_fields(pd.Series(values)) for values in columns.values()), strict=True)
    return Answer({}, "\n".join(map(",".join, [header, *rows])))


def _table_for(schema: Schema, sheet: Sheet) -> pd.DataFrame:
    """The columns that the model uses, under its names and in its spelling of categories."""
    if not schema.named and len(sheet.names) != len(schema.columns):
        raise InputError(
            f"The model was fitted on {len(schema.columns)} columns without names, so the file "
            f"must have exactly those, but it has {len(sheet.names)}."
        )
    used = {
        sheet.place(str(column.name)) if schema.named else position: column
        for position, column in enumerate(schema.columns)
        if column.used
    }
    read = read_lines(sheet, {place: _reader(column) for place, column in used.items()})
    table = {column.name: read[place] for place, column in used.items()}
    return pd.DataFrame({name: table.get(name, np.nan) for name in schema.names}, sheet.lines)


def _reader(column: Column) -> Reader:
    if column.categories is None:
        return WithCodes(Quantity(expected=column.kind), column.special)
    return partial(StoredColumn.respelled, values=[*column.categories, *column.special])

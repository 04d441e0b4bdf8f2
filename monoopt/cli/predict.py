"""``monoopt predict``"""

from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from monoopt.cli.saved import load_model, needs_rules
from monoopt.cli.source import Quantity, WithCodes, open_file, read_ids, read_lines
from monoopt.cli.terminal import Answer, aligned, working
from monoopt.data import Column, Schema
from monoopt.errors import InputError
from monoopt.files.columns import StoredColumn
from monoopt.files.reading import Reader
from monoopt.files.sheet import Sheet
from monoopt.files.writing import csv_fields, table_writer


def run(arguments: Namespace) -> Answer:
    model = load_model(arguments)
    if arguments.probabilities and not hasattr(model, "predict_proba"):
        raise InputError(f"A {type(model).__name__} gives no --probabilities.")
    if arguments.reasons:
        needs_rules(model, "--reasons")
    elif arguments.raising or arguments.reference:
        raise InputError("--raising and --reference have a meaning only with --reasons N.")
    reference = _reference(arguments, model) if arguments.reference else None
    schema = model.schema_
    with working("reading"):
        sheet = _open(arguments, schema)
        sheet.sources += filter(None, [arguments.model, arguments.reference])
        write = arguments.output and table_writer(sheet, arguments.output)
        X, ids = _table_for(schema, sheet), read_ids(arguments, sheet)
    with working(f"predicting {len(X):,} rows"):
        new = {"predicted": model.predict(X)}
        if arguments.probabilities:
            of = dict(zip(model.classes_, model.predict_proba(X).T, strict=True))
            new |= {f"probability_{label}": of[label] for label in model.ordered_classes_}
        if arguments.reasons:
            reasons = model.reasons(
                X, arguments.reasons, raising=arguments.raising, reference=reference
            )
            new |= {name: column.to_numpy() for name, column in reasons.items()}
    if write:
        return Answer({"rows": len(X)}, aligned({"rows": len(X), "written": write(new)}))
    names = {} if ids is None else {"id": ids.fillna("").to_numpy()}
    columns: dict[str, Any] = {sheet.unit: sheet.lines, **names, **new}
    if arguments.json:
        return Answer({"rows": len(X)} | {name: columns[name].tolist() for name in columns}, "")
    header = csv_fields(pd.Series(list(columns)))
    rows = zip(*(csv_fields(pd.Series(values)) for values in columns.values()), strict=True)
    return Answer({}, "\n".join(map(",".join, [header, *rows])))


def _open(arguments: Namespace, schema: Schema) -> Sheet:
    return open_file(arguments, list(map(str, schema.names)) if schema.named else [])


def _reference(arguments: Namespace, model: Any) -> pd.DataFrame:
    """The one row of ``--reference``, tried at once so that a fault is laid to its own file."""
    own_file = {"file": arguments.reference, "id": None}
    try:
        sheet = _open(Namespace(**vars(arguments) | own_file), model.schema_)
        row = _table_for(model.schema_, sheet)
        model.contributions(row, reference=row)
    except InputError as error:
        raise InputError(f"In {arguments.reference}: ", *error.parts) from None
    return row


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

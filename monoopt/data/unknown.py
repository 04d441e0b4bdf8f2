"""Cells of a kind that the fit never saw: a new category, or the first gap or code in a column."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from monoopt._utils.arrays import Array, Floats, Mask
from monoopt.data.axis import Axis
from monoopt.data.cells import Cells
from monoopt.data.vectors import Vector
from monoopt.errors import (
    InputError,
    Parameter,
    Rows,
    UnknownValueWarning,
    did_you_mean,
    first_few,
    warn_caller,
)

if TYPE_CHECKING:
    from monoopt.data.columns import Column, Schema

Height: TypeAlias = Callable[
    [list[Cells]], Array
]  # a number per row that rises with the prediction

POLICIES = ("auto", "error", "average", "worst", "highest")
PROBES = np.linspace(0.1, 0.9, 9)  # the quantiles of the rows on which stand-ins are compared

_REMEDY = (
    " To put a training value in its place, set ",
    Parameter("unknown", "average"),
    ", or ",
    Parameter("unknown", "worst"),
    " for the lowest prediction, or ",
    Parameter("unknown", "highest"),
    " if that is the cautious one.",
)


def check_unknown(unknown: Any) -> None:
    if not isinstance(unknown, str) or unknown not in POLICIES:
        raise InputError(
            Parameter("unknown"), f" must be one of {first_few(POLICIES)}, not {unknown!r}."
        )


def settle_unknown(
    schema: "Schema",
    position: int,
    cells: Cells,
    vector: Vector,
    unknown: str,
    height: Height | None,
) -> Cells:
    """One column's cells, with those of a kind that the fit never saw dealt with.

    "error" refuses them. "auto" refuses a new category, and leaves a new gap or code outside the
    order, with a warning. The other policies put the column's `stand_in` in their place.
    """
    column = schema.columns[position]
    new_states = _new_states(column, cells)
    if unknown not in ("auto", "error") and height is not None:
        new = new_states | _new_categories(column, cells)
        if new.any():
            return _replaced(cells, new, stand_in(schema, position, unknown, height))
        return cells
    refuse_new_categories(column, cells, vector, _REMEDY if height else ())
    if new_states.any():
        found = _new_states_in_words(column, cells, new_states)
        if unknown == "error":
            raise InputError(*found, *_REMEDY, column=column.name)
        outcome = " Such a cell is scored as lying outside the order."
        warn_caller(UnknownValueWarning(*found, outcome, *_REMEDY, column=column.name))
    return cells


def refuse_new_categories(
    column: "Column", cells: Cells, vector: Vector, remedy: tuple[Any, ...] = ()
) -> None:
    if column.categories is not None and (new := _new_categories(column, cells)).any():
        values = dict.fromkeys(vector.originals()[new])
        raise InputError(
            f"Column {column.name!r} holds {first_few(values)}, not among its categories, in ",
            Rows(new.nonzero()[0].tolist(), by_position=True),
            f". {did_you_mean(next(iter(values)), column.categories)}",
            *remedy,
            column=column.name,
        )


def stand_ins(schema: "Schema", unknown: str, height: Height) -> dict[int, Cells]:
    """The `stand_in` of each column that a model uses, by position."""
    used = [position for position, column in enumerate(schema.columns) if column.used]
    return {position: stand_in(schema, position, unknown, height) for position in used}


def stand_in(schema: "Schema", position: int, unknown: str, height: Height) -> Cells:
    """The one cell that takes the place of a column's unknown ones.

    It is the training value that the model scores lowest ("worst"), "highest", or nearest to its
    mean ("average"), over rows from low to high in the other columns. Since it is the same for
    every row, the model stays monotone.
    """
    column = schema.columns[position]
    axis = _axis_of(column)
    if axis is None:
        return Cells.empty(1)
    sign = -1 if unknown == "highest" else 1
    if unknown != "average" and column.direction:
        return Cells.filled(axis.values[[0 if sign * column.direction > 0 else -1]])
    rows = np.tile(np.arange(len(PROBES)), len(axis.values))
    table = [_probes(other).take(rows) for other in schema.columns]
    table[position] = Cells.filled(axis.values.repeat(len(PROBES)))
    heights: Floats = sign * height(table).reshape(len(axis.values), -1).mean(axis=1)
    if unknown == "average":
        heights = abs(heights - np.average(heights, weights=axis.weights))
    # Of values that tie, the most usual is taken.
    unusual = -axis.weights if column.grouped else abs(axis.value_quantiles - 0.5)
    return Cells.filled(axis.values[np.lexsort((unusual, heights))[:1]])


def _axis_of(column: "Column") -> Axis | None:
    """The values to choose from. A model that was saved without its axes still has categories."""
    if column.axis is None and column.categories:
        count = len(column.categories)
        return Axis(np.arange(count), np.ones(count), np.ones(1))
    return column.axis if column.axis and len(column.axis.values) else None


def _probes(column: "Column") -> Cells:
    axis = _axis_of(column)
    if axis is None:
        return Cells.empty(len(PROBES))
    return Cells.filled(axis.at_quantile(PROBES[::-1] if column.direction < 0 else PROBES))


def _new_categories(column: "Column", cells: Cells) -> Mask:
    if column.categories is None:
        return np.zeros_like(cells.missing)
    return (cells.values < 0) & ~cells.missing


def _new_states(column: "Column", cells: Cells) -> Mask:
    if column.axis is None or cells.complete:
        return np.zeros_like(cells.missing)
    return np.append(False, column.axis.state_weights == 0)[cells.states]


def _new_states_in_words(column: "Column", cells: Cells, new: Mask) -> tuple[str | Rows, ...]:
    words = ["", "is missing", *(f"holds {code!r}" for code in column.special)]
    what = " or ".join(words[state] for state in np.unique(cells.states[new]))
    rows = new.nonzero()[0].tolist()
    return (
        f"Column {column.name!r} {what} in {len(rows):,} row{'s' * (len(rows) > 1)}, "
        "which never happened in training: ",
        Rows(rows, by_position=True),
        ".",
    )


def _replaced(cells: Cells, rows: Mask, cell: Cells) -> Cells:
    if cells.missing.all():  # such a column may have any type
        values = cell.values.repeat(len(rows))
    else:
        values = cells.values if cell.missing[0] else np.where(rows, cell.values, cells.values)
    special = None if cells.special is None else np.where(rows, 0, cells.special)
    return Cells(values, np.where(rows, cell.missing, cells.missing), special)

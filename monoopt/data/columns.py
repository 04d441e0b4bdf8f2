"""The columns of X: their names, directions, categories and special codes."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from monoopt._utils.arrays import Ints
from monoopt.data.axis import Axis
from monoopt.data.cells import Cells
from monoopt.data.declarations import ColumnSpec, Directions, read_directions
from monoopt.data.unknown import Height, refuse_new_categories, settle_unknown
from monoopt.data.vectors import Kind, Vector, read_vector, split_columns
from monoopt.errors import Advice, InputError, did_you_mean, first_few


@dataclass(frozen=True)
class Column:
    """How one column is read.

    ``direction`` is 1 if y rises with it, -1 if y falls with it, and 0 for no constraint. Text and
    Categoricals have ``categories``, and their cells are places in that list. A fitted model knows
    the ``axis`` of its training rows, and does not read a column that is not ``used``.
    """

    name: Hashable
    direction: int
    kind: Kind
    categories: tuple[Any, ...] | None = None
    special: tuple[Any, ...] = ()
    used: bool = True
    axis: Axis | None = field(default=None, compare=False, repr=False)

    @property
    def free(self) -> bool:
        """Whether it holds numbers (or dates) along which y may go either way."""
        return self.direction == 0 and self.categories is None

    @property
    def grouped(self) -> bool:
        """Whether it holds categories that have no order."""
        return self.direction == 0 and self.categories is not None

    def read(self, vector: Vector, special: Ints | None = None) -> Cells:
        """The cells of a vector from which the codes were taken. An unknown category is -1."""
        if self.categories is not None:
            return Cells(vector.codes(self.categories, twins=True), vector.missing, special)
        if vector.kind != self.kind and not vector.missing.all():
            raise InputError(
                f"Column {self.name!r} must hold {self.kind}s, not {vector.kind} values.",
                column=self.name,
            )
        return Cells(vector.originals(), vector.missing, special)

    def typical(self) -> Cells:
        """One cell with the median of the training rows, or their most common category."""
        if self.axis is None or len(self.axis.values) == 0:
            return Cells.empty(1)
        if self.grouped:
            return Cells.filled(self.axis.values[[self.axis.weights.argmax()]])
        return Cells.filled(self.axis.at_quantile(np.array([0.5])))


@dataclass(frozen=True)
class Schema:
    """The columns of a table, fixed at first sight so that later tables are read alike."""

    columns: tuple[Column, ...]
    named: bool  # if not, the columns' names are their positions

    @classmethod
    def infer(cls, X: Any, directions: Directions) -> tuple["Schema", list[Cells]]:
        """The schema of a table, and the table's cells."""
        given, raw = split_columns(X)
        names = given or list(range(len(raw)))
        vectors = [read_vector(raw[place], f"Column {name!r}") for place, name in enumerate(names)]
        _check_lengths([len(vector.values) for vector in vectors])
        columns, cells = [], []
        for name, vector, spec in zip(
            names, vectors, read_directions(directions, names), strict=True
        ):
            vector, special = vector.without(spec.special)
            columns.append(_describe(name, vector, spec))
            cells.append(columns[-1].read(vector, special))
            if isinstance(spec.direction, tuple):
                refuse_new_categories(columns[-1], cells[-1], vector)
        return cls(tuple(columns), given is not None), cells

    @property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    @property
    def directions(self) -> tuple[int, ...]:
        return tuple(column.direction for column in self.columns)

    def read(self, X: Any, unknown: str = "auto", height: Height | None = None) -> list[Cells]:
        """The cells of another table. Where both have names, columns are matched by name.

        ``unknown`` and ``height`` decide on values that the fit never saw; see `settle_unknown`.
        """
        raw, cells = self._own_columns(X), []
        for position, column in enumerate(self.columns):
            if not column.used:
                cells.append(Cells.empty(len(raw[position])))
                continue
            vector = read_vector(raw[position], f"Column {column.name!r}")
            vector, special = vector.without(column.special)
            read = column.read(vector, special)
            if column.categories is not None or not read.complete:
                read = settle_unknown(self, position, read, vector, unknown, height)
            # A model passes over a column many times, which is slow across the rows of an array.
            cells.append(read._replace(values=np.ascontiguousarray(read.values)))
        _check_lengths([len(column.values) for column in cells])
        return cells

    def typical_row(self) -> list[Cells]:
        """One row with the median, or the most common category, of each column in training."""
        return [column.typical() for column in self.columns]

    def keeping(self, used: Collection[int]) -> "Schema":
        """The schema of a model that uses only the columns at these positions.

        Of the others it keeps no value, and it reads all their cells as empty.
        """
        columns = (
            column
            if position in used
            else Column(column.name, column.direction, column.kind, used=False)
            for position, column in enumerate(self.columns)
        )
        return replace(self, columns=tuple(columns))

    def _own_columns(self, X: Any) -> list[Any]:
        """The table's column for each of the schema's. One that is not used need not be there."""
        names, raw = split_columns(X)
        if self.named and names is not None:
            by_name = dict(zip(names, raw, strict=True))
            for column in self.columns:
                if column.used and column.name not in by_name:
                    advice = did_you_mean(column.name, names)
                    raise InputError(
                        f"X has no column {column.name!r}. {advice}", column=column.name
                    )
            return [by_name.get(name, raw[0]) for name in self.names]
        if len(raw) != len(self.columns):
            raise InputError(f"X has {len(raw)} columns, but {len(self.columns)} are expected.")
        return raw


def _check_lengths(lengths: list[int]) -> None:
    if len(set(lengths)) > 1:
        raise InputError(f"X is ragged: its columns have {first_few(sorted(set(lengths)))} rows.")
    if lengths[0] == 0:
        raise InputError("X is empty: it has no rows.")


def _describe(name: Hashable, vector: Vector, spec: ColumnSpec) -> Column:
    direction, dtype = spec.direction, vector.categorical
    if isinstance(direction, tuple):
        return Column(name, 1, vector.kind, direction, spec.special)
    categories = None
    if dtype is not None and (dtype.ordered or direction == 0):
        categories = tuple(dtype.categories.tolist())
    elif vector.kind == "text" and direction == 0:
        # Sorted only so that a model does not depend on the order of the rows.
        categories = tuple(sorted(vector.distinct(), key=str))
    elif vector.kind == "text":
        text_first = sorted(vector.distinct(), key=lambda value: not isinstance(value, str))
        advice = "In directions, list its values in the order in which y rises, or give 0."
        if not all(isinstance(value, str) for value in text_first):
            advice = "If they are codes among numbers, declare them by mo.column(special=[...])."
        raise InputError(
            f"Column {name!r} holds text ({first_few(text_first)}), "
            "which has no order of its own. ",
            Advice("column order", advice),
            column=name,
        )
    return Column(name, direction, vector.kind, categories, spec.special)

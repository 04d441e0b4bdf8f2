"""The columns of X: their names, directions and categories."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from monoopt._utils.arrays import Array, Mask
from monoopt.data.vectors import Kind, Vector, read_vector, split_columns
from monoopt.errors import Advice, InputError, did_you_mean, first_few, plain

Directions: TypeAlias = Mapping[Any, Any] | Sequence[Any] | int | None


class Cells(NamedTuple):
    """A column's values in a form that sorts: numbers, dates, or places in its categories.

    The direction is not applied. Where a cell is ``missing``, its value means nothing.
    """

    values: Array
    missing: Mask


def take_rows(cells: list[Cells], rows: Array) -> list[Cells]:
    """Some rows of a table, by position or by mask."""
    return [Cells(values[rows], missing[rows]) for values, missing in cells]


@dataclass(frozen=True)
class Column:
    """How one column is read.

    ``direction`` is 1 (higher is better), -1 (lower is better) or 0 (rows compare only when equal).
    A column of text, and any unordered one, has ``categories``; its cells are places in that list.
    """

    name: Hashable
    direction: int
    kind: Kind
    categories: tuple[Any, ...] | None = None

    def read(self, vector: Vector) -> Cells:
        if self.categories is not None:
            codes = vector.codes(self.categories)
            unknown = (codes < 0) & ~vector.missing
            if unknown.any():
                values = dict.fromkeys(vector.originals()[unknown])
                raise InputError(
                    f"Column {self.name!r} holds {first_few(values)}, not among its categories. "
                    + did_you_mean(next(iter(values)), self.categories),
                    column=self.name,
                )
            return Cells(codes, vector.missing)
        if vector.kind != self.kind and not vector.missing.all():
            raise InputError(
                f"Column {self.name!r} must hold {self.kind}s, not {vector.kind} values.",
                column=self.name,
            )
        return Cells(vector.originals(), vector.missing)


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
        vectors = _read_vectors(names, raw)
        declared = _direction_per_column(directions, names)
        columns = tuple(map(_describe, names, vectors, declared))
        return cls(columns, given is not None), list(map(Column.read, columns, vectors))

    @property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    def read(self, X: Any) -> list[Cells]:
        """The cells of another table. Where both have names, columns are matched by name."""
        names, raw = split_columns(X)
        if self.named and names is not None:
            by_name = dict(zip(names, raw, strict=True))
            for name in self.names:
                if name not in by_name:
                    raise InputError(
                        f"X has no column {name!r}. {did_you_mean(name, names)}", column=name
                    )
            raw = [by_name[name] for name in self.names]
        elif len(raw) != len(self.columns):
            raise InputError(f"X has {len(raw)} columns, but {len(self.columns)} are expected.")
        return list(map(Column.read, self.columns, _read_vectors(self.names, raw)))


def ordered_list(values: Any, what: str) -> tuple[Any, ...]:
    """A user's list of values from worst to best."""
    if isinstance(values, str | Set | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list of values from worst to best, not {values!r}.")
    listed = tuple(map(plain, values))
    if not all(isinstance(value, Hashable) for value in listed):
        raise InputError(f"{what} must list single values, not {first_few(listed)}.")
    if len(set(listed)) < len(listed):
        repeated = dict.fromkeys(value for value in listed if listed.count(value) > 1)
        raise InputError(f"{what} lists {first_few(repeated)} more than once.")
    return listed


def _read_vectors(names: list[Hashable], raw: list[Any]) -> list[Vector]:
    vectors = [read_vector(raw[place], f"Column {name!r}") for place, name in enumerate(names)]
    lengths = {len(vector.values) for vector in vectors}
    if len(lengths) > 1:
        raise InputError(f"X is ragged: its columns have {first_few(sorted(lengths))} rows.")
    if lengths == {0}:
        raise InputError("X is empty: it has no rows.")
    return vectors


def _direction_per_column(directions: Any, names: list[Hashable]) -> list[Any]:
    if directions is None or isinstance(directions, Real):
        return [1 if directions is None else directions] * len(names)
    if hasattr(directions, "items"):
        by_name = {}
        for key, direction in directions.items():
            by_position = (
                key not in names and isinstance(key, Integral) and key in range(len(names))
            )
            name = names[key] if by_position else key
            if name not in names:
                raise InputError(
                    f"directions names {key!r}, which is no column of X. {did_you_mean(key, names)}"
                )
            if name in by_name:
                raise InputError(f"directions names column {name!r} twice.")
            by_name[name] = direction
        if left_out := [name for name in names if name not in by_name]:
            raise InputError(f"directions must name every column, and lacks {first_few(left_out)}.")
        return [by_name[name] for name in names]
    if isinstance(directions, str | Set) or not isinstance(directions, Iterable):
        raise InputError(f"directions must be a mapping or a list, not {directions!r}.")
    listed = list(directions)
    if len(names) == 1 and len(listed) > 1 and all(isinstance(value, str) for value in listed):
        return [listed]
    if len(listed) != len(names):
        raise InputError(f"directions has {len(listed)} entries, but X has {len(names)} columns.")
    return listed


def _describe(name: Hashable, vector: Vector, direction: Any) -> Column:
    if isinstance(direction, Iterable) and not isinstance(direction, str):
        return Column(name, 1, vector.kind, ordered_list(direction, f"The order of {name!r}"))
    is_number = isinstance(direction, Real) and not isinstance(direction, bool)
    if not is_number or direction not in (1, -1, 0):
        raise InputError(
            f"The direction of column {name!r} must be 1, -1, 0 or a list of its values from "
            f"worst to best, not {direction!r}.",
            column=name,
        )
    dtype = vector.categorical
    if dtype is not None and (dtype.ordered or direction == 0):
        return Column(name, int(direction), vector.kind, tuple(dtype.categories.tolist()))
    if direction != 0 and vector.kind != "text":
        return Column(name, int(direction), vector.kind)
    import pandas as pd

    distinct = pd.Index(pd.unique(vector.originals()[~vector.missing])).tolist()
    if direction != 0:
        text_first = sorted(distinct, key=lambda value: not isinstance(value, str))
        raise InputError(
            f"Column {name!r} holds text ({first_few(text_first)}), "
            "which has no order of its own. ",
            Advice(
                "column order",
                "In directions, list its values in the order in which y rises, or give 0.",
            ),
            column=name,
        )
    # Sorted only so that a model does not depend on the order of the rows.
    key: Any = str if vector.kind == "text" else None
    return Column(name, 0, vector.kind, tuple(sorted(distinct, key=key)))

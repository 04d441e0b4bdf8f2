"""The cells of one column, once they have been read."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask


class Cells(NamedTuple):
    """A column's values in a form that sorts: numbers, dates, or places in its categories.

    The direction is not applied. A cell is ``missing`` if it is empty or holds a special code, and
    its value then means nothing. ``special`` says which code, from 1, and is 0 in other cells.
    """

    values: Array
    missing: Mask
    special: Ints | None = None

    @classmethod
    def empty(cls, rows: int) -> "Cells":
        return cls(np.zeros(rows, dtype=np.int64), np.ones(rows, dtype=bool))

    @classmethod
    def filled(cls, values: Array) -> "Cells":
        return cls(values, np.zeros(len(values), dtype=bool))

    @property
    def complete(self) -> bool:
        """Whether no cell is missing."""
        return not np.count_nonzero(self.missing)  # on a few rows, far quicker than `any`

    @property
    def states(self) -> Ints:
        """0 for a value, 1 for an empty cell, and from 2 on for the special codes."""
        states = self.missing.astype(np.int64)
        return states if self.special is None else states + self.special

    def take(self, rows: Array | slice) -> "Cells":
        """Some rows, by position or by mask."""
        special = None if self.special is None else self.special[rows]
        return Cells(self.values[rows], self.missing[rows], special)


def take_rows(cells: list[Cells], rows: Array | slice) -> list[Cells]:
    """Some rows of a table, by position or by mask."""
    return [column.take(rows) for column in cells]


def as_floats(values: Array) -> Floats:
    """Values on a numeric axis; dates and durations in seconds."""
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    if values.dtype.kind == "m":
        return values / np.timedelta64(1, "s")
    return values.astype(float, copy=False)

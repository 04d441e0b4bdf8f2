"""Columns as ranks. This is where a direction, a missing cell and a group get their meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt.data.axis import Axis, number_cells
from monoopt.data.cells import Cells
from monoopt.order import Dominance
from monoopt.order.layout import lexical_ranks


class Ranks(NamedTuple):
    """One column as numbers from 0, where None stands for all zeros.

    A row is at or above another if its ``ordered`` is at least as high and its ``matched`` equal.
    """

    ordered: Ints | None
    matched: Ints | None

    @classmethod
    def of_codes(cls, cells: Cells, codes: Ints, count: int, direction: int) -> "Ranks":
        """From codes that number ``count`` values in ascending order, and then the other states."""
        if direction == 0:
            return cls(None, codes)
        ordered = codes if direction > 0 else count - 1 - codes
        if cells.complete:
            return cls(ordered, None)
        return cls(np.where(cells.missing, 0, ordered), cells.states)

    @classmethod
    def of_cells(cls, cells: Cells, direction: int) -> "Ranks":
        """Cells ranked among themselves."""
        return cls.of_codes(cells, *number_cells(cells), direction)

    def groups(self) -> Ints:
        """``matched``, with its zeros written out."""
        return np.zeros_like(self.ordered) if self.matched is None else self.matched

    def at_or_above(self, rows: Ints, others: Ints) -> Mask:
        """Whether each of these rows is at or above its counterpart, in this column."""
        holds = np.ones(len(rows), dtype=bool)
        if self.ordered is not None:
            holds &= self.ordered[rows] >= self.ordered[others]
        if self.matched is not None:
            holds &= self.matched[rows] == self.matched[others]
        return holds


def dominance_of(table: Iterable[Ranks]) -> tuple[Dominance, Ints]:
    """The dominance order on a table's distinct rows, and each row's point in it."""
    table = list(table)
    ordered = [ranks.ordered for ranks in table if ranks.ordered is not None]
    matched = [ranks.matched for ranks in table if ranks.matched is not None]
    group = reduce(lexical_ranks, matched) if matched else None
    return Dominance.of_rows(ordered or [np.zeros_like(matched[0])], group)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Places any rows among the rows that it was fitted on, and keeps how they compare with those.

    Two new values that lie between the same two fitted values get the same rank.

    >>> encoder = Encoder.fit([-1], [Cells.filled(np.array([10, 30]))])
    >>> new = [Cells.filled(np.array([5, 10, 20, 25, 30]))]
    >>> encoder.transform(new)[0].ordered.tolist()
    [4, 3, 2, 2, 1]
    >>> encoder.quantiles(new)[:, 0].tolist()
    [0.75, 0.75, 0.5, 0.375, 0.25]
    """

    directions: tuple[int, ...]
    axes: tuple[Axis, ...]

    @classmethod
    def fit(
        cls, directions: Iterable[int], cells: Sequence[Cells], weights: Floats | None = None
    ) -> "Encoder":
        return cls(tuple(directions), tuple(Axis.fit(column, weights).axis for column in cells))

    def transform(self, cells: Sequence[Cells]) -> list[Ranks]:
        """The ranks of each column."""
        table = []
        for direction, axis, column in zip(self.directions, self.axes, cells, strict=True):
            count = 2 * len(axis.values) + 1
            if column.complete:
                codes = axis.ranks(column.values)
            else:
                codes, present = count + column.states - 1, ~column.missing
                codes[present] = axis.ranks(column.values[present])
            table.append(Ranks.of_codes(column, codes, count, direction))
        return table

    def matrix(self, cells: Sequence[Cells]) -> tuple[Ints, Mask]:
        """Ranks as rows x features, in which dominance is >= throughout, and the alien rows.

        What must match is read both ways. An alien row compares with no fitted row, since it lacks
        a value that they all have; that spares such a column two features.
        """
        features: list[Array] = []
        alien = np.zeros(len(cells[0].values), dtype=bool)
        for axis, column, ranks in zip(self.axes, cells, self.transform(cells), strict=True):
            if ranks.ordered is not None:
                features.append(ranks.ordered)
            if ranks.ordered is None or np.count_nonzero(axis.state_weights):
                features += [ranks.groups(), -ranks.groups()]
            elif ranks.matched is not None:
                alien |= column.missing
        return np.array(features, dtype=np.int32).T.copy(), alien

    def quantiles(self, cells: Sequence[Cells]) -> Floats:
        """Rows x columns from 0 to 1, turned so that y rises with them; NaN in a missing cell."""
        table = np.array(list(map(Axis.quantiles, self.axes, cells))).T
        return np.where(np.array(self.directions) < 0, 1 - table, table)

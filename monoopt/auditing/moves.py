"""Copies of a user's rows with one cell changed, in the very form that their model takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from monoopt._utils.arrays import Ints
from monoopt.data import Cells, Ranks
from monoopt.data.frames import is_foreign
from monoopt.data.vectors import as_array, is_pandas


def as_frame_or_array(X: Any) -> Any:
    """A table whose rows can be taken by position."""
    import pandas as pd

    from monoopt.data.rows import as_table

    X = as_table(X)
    if isinstance(X, Mapping):
        return pd.DataFrame(X)
    return X if is_pandas(X) or is_foreign(X) else as_array(X, "X")


def with_cells_from(X: Any, rows: Ints, position: int, sources: Ints) -> Any:
    """These rows of X, each with its cell in one column taken from the row of ``sources``.

    Since every cell comes from X itself, the columns keep their types and categories.
    """
    if is_foreign(X):
        import narwhals as nw

        frame = nw.from_native(X, eager_only=True, allow_series=True)
        if isinstance(frame, nw.Series):
            return frame[sources].to_native()
        return frame[rows].with_columns(frame[frame.columns[position]][sources]).to_native()
    if X.ndim == 1:
        return X.take(sources)
    if is_pandas(X):
        table = X.take(rows).reset_index(drop=True)
        table.isetitem(position, X.iloc[sources, position].reset_index(drop=True))
        return table
    table = X[rows]
    table[:, position] = X[sources, position]
    return table


class Paths:
    """For any row, a walk along one column in the direction in which y is declared to rise."""

    def __init__(self, cells: Cells, direction: int, steps: int) -> None:
        present = (~cells.missing).nonzero()[0]
        ranks = Ranks.of_cells(cells, direction).ordered
        assert ranks is not None
        self._ranks, self._steps = ranks, steps
        self._row_of_rank = present[np.unique(ranks[present], return_index=True)[1]]
        self.movable = ~cells.missing & (len(self._row_of_rank) > 1)

    def of(self, rows: Ints, random: np.random.Generator) -> Ints:
        """The rows whose values each of these takes in turn, as rows x stops.

        A column with few values is walked whole. In any other, a walk stops at both ends, at the
        row's own value, and at a random value in each of some equal stretches. Different rows so
        try different places, and together they find even a narrow dip.
        """
        count = len(self._row_of_rank)
        if count <= self._steps + 1:
            return np.tile(self._row_of_rank, (len(rows), 1))
        stretches = self._steps - 2
        shares = (np.arange(stretches) + random.random((len(rows), stretches))) / stretches
        ends = np.tile([0, count - 1], (len(rows), 1))
        stops = np.column_stack([ends, self._ranks[rows], (shares * count).astype(np.int64)])
        return self._row_of_rank[np.sort(stops.clip(max=count - 1), axis=1)]

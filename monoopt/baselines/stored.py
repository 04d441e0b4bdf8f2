"""Stored training rows, and their dominance order together with new rows."""

import numpy as np

from monoopt._utils.arrays import Array
from monoopt.data import Cells, Ranks, Schema, dominance_of


class JointOrder:
    """The order on distinct stored rows and any new ones; ``asked`` has each new row's point."""

    def __init__(self, schema: Schema, stored: list[Cells], new: list[Cells]) -> None:
        columns = map(Ranks.of_cells, map(_stacked, stored, new), schema.directions)
        self.order, point = dominance_of(columns)
        self._stored, self.asked = np.split(point, [len(stored[0].values)])

    def per_point(self, values: Array) -> Array:
        """Values of the stored rows at their points, and zero at the others."""
        spread = np.zeros((self.order.size, *values.shape[1:]), dtype=values.dtype)
        spread[self._stored] = values
        return spread


def _stacked(first: Cells, second: Cells) -> Cells:
    """The cells of one column, and then another's."""
    if first.complete and second.complete:
        return Cells.filled(np.concatenate([first.values, second.values]))
    # A column of nothing but missing cells may have any type, and has no say in the common one.
    present = [cells.values[~cells.missing] for cells in (first, second) if not cells.missing.all()]
    known = np.concatenate(present or [np.zeros(0)])
    states = np.concatenate([first.states, second.states])
    values = np.zeros(len(states), dtype=known.dtype)
    values[states == 0] = known
    return Cells(values, states > 0, np.maximum(states - 1, 0))

"""Stored training rows, and their dominance order together with new rows."""

import numpy as np

from monoopt._utils.arrays import Array
from monoopt.data import Cells, Encoder, Ranks, Schema, dominance_of


class JointOrder:
    """The order on distinct stored rows and any new ones; ``asked`` has each new row's point."""

    def __init__(self, schema: Schema, stored: list[Cells], new: list[Cells]) -> None:
        encoder = Encoder.fit(schema.directions, stored)
        columns = map(_stacked, encoder.transform(stored), encoder.transform(new))
        self.order, point = dominance_of(columns)
        self._stored, self.asked = np.split(point, [len(stored[0].values)])

    def per_point(self, values: Array) -> Array:
        """Values of the stored rows at their points, and zero at the others."""
        spread = np.zeros((self.order.size, *values.shape[1:]), dtype=values.dtype)
        spread[self._stored] = values
        return spread


def _stacked(first: Ranks, second: Ranks) -> Ranks:
    """The ranks of one table's rows, and then another's."""
    if first.ordered is None or second.ordered is None:
        return Ranks(None, np.concatenate([first.groups(), second.groups()]))
    ordered = np.concatenate([first.ordered, second.ordered])
    if first.matched is None and second.matched is None:
        return Ranks(ordered, None)
    return Ranks(ordered, np.concatenate([first.groups(), second.groups()]))

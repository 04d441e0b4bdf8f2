"""Stored training rows, and their dominance order together with new rows."""

import numpy as np

from monoopt._utils.arrays import Array
from monoopt.data import Cells, Schema, dominance_of
from monoopt.order import Dominance


class Together:
    """The order on distinct stored rows and any new ones; ``asked`` has each new row's point."""

    order: Dominance

    def __init__(self, schema: Schema, stored: list[Cells], new: list[Cells]) -> None:
        self.order, point = dominance_of(schema, list(map(_stack, stored, new)))
        self._stored, self.asked = np.split(point, [len(stored[0].values)])

    def per_point(self, values: Array) -> Array:
        """Values of the stored rows at their points, and zero at the others."""
        spread = np.zeros((self.order.size, *values.shape[1:]), dtype=values.dtype)
        spread[self._stored] = values
        return spread


def _stack(*parts: Cells) -> Cells:
    # A column of nothing but missing cells may have any type, and has no say in the common one.
    present = [values[~missing] for values, missing in parts if not missing.all()]
    known = np.concatenate(present or [np.zeros(0)])
    missing = np.concatenate([part.missing for part in parts])
    values = np.zeros(len(missing), dtype=known.dtype)
    values[~missing] = known
    return Cells(values, missing)

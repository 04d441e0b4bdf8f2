"""What y does over pairs of comparable rows, where no monotone function can make it fall."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.directions.regression import QuantileTable

MOST_PAIRS = 2**18  # that are looked at


class Pairs(NamedTuple):
    """Some pairs of rows. ``balance`` is each row's weight as the higher less that as the lower."""

    size: int
    balance: Floats

    def z_score(self, y: Floats, variances: Floats) -> float:
        """How far y rises over the pairs, in standard errors."""
        error = np.sqrt(self.balance**2 @ variances)
        return float(self.balance @ y / error) if error else 0.0


def pairs_along(table: QuantileTable, constrained: Mask, moved: Mask, slopes: Floats) -> Pairs:
    """The comparable pairs in which the ``moved`` columns should outweigh the other constrained."""
    effects = abs(slopes)[:, None] * table.quantiles
    own, others = effects[moved].sum(axis=0), effects[constrained & ~moved].sum(axis=0)
    rows = _blocks(table.group, others)
    # Each mask is blocks x higher row x lower row.
    lead = (own - others)[rows].astype(np.float32)
    paired = lead[:, :, None] > lead[:, None, :] + np.float32(1e-6)
    group = table.group[rows].astype(np.int16)
    paired &= group[:, :, None] == group[:, None, :]
    for quantiles in table.quantiles[constrained]:
        ranks = np.rint(quantiles[rows] * 2 * len(own)).astype(np.int16)  # narrow, for speed
        paired &= ranks[:, :, None] >= ranks[:, None, :]
    weights, counted = table.weights[rows].astype(np.float32), paired.astype(np.float32)
    weight_below = (counted @ weights[:, :, None])[:, :, 0]
    weight_above = (weights[:, None, :] @ counted)[:, 0, :]
    balance = np.zeros(len(own))
    balance[rows] = weights * (weight_below - weight_above)
    return Pairs(int(np.count_nonzero(paired)), balance)


def _blocks(group: Ints, likeness: Floats) -> Ints:
    """The rows as blocks x rows, with like rows together. Pairs are sought only within a block."""
    blocks = max(len(group) ** 2 // MOST_PAIRS, 1)
    rows = np.lexsort((likeness, group))
    return rows[: len(rows) // blocks * blocks].reshape(blocks, -1)

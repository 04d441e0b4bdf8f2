"""A linear program whose order constraints are not listed."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Mask
from monoopt._utils.exact import common_unit
from monoopt.solvers.lagrangian.pairs import Enclosure, Pairs
from monoopt.solvers.program import Rows

ROUNDING = 1e-12  # of a sum, relative to the sum of its terms' sizes
NEARLY_WHOLE = 1e-6
WIDEST_COSTS = 1e8  # largest over smallest; past this, rounding and solvers' tolerances show


class OrderedProgram(NamedTuple):
    """Minimise ``offset + cost @ x`` over the labellings x of the pairs that keep to the rows."""

    pairs: Pairs
    cost: Floats
    offset: float
    rows: Rows  # the side constraints

    def objective(self, x: Mask | Floats) -> float:
        return self.offset + float(self.cost @ x)

    def gains(self, prices: Floats) -> Floats:
        """What each pair is worth when each row's total is paid for at its price."""
        return np.asarray(prices @ self.rows.matrix - self.cost)

    def bound(self, prices: Floats, best: Mask) -> float:
        """The Lagrangian bound, given the ``best`` labelling at these prices."""
        matrix, lower, upper = self.rows
        limit = np.select([prices > 0, prices < 0], [lower, upper], 0.0)
        return self.objective(best) + float(prices @ (limit - matrix @ best))

    def within(self, enclosure: Enclosure) -> "OrderedProgram":
        """The program on the pairs that the enclosure leaves open."""
        matrix, lower, upper = self.rows
        taken, free = matrix @ enclosure.smallest, enclosure.open
        rows = Rows(matrix[:, free], lower - taken, upper - taken)
        offset = self.objective(enclosure.smallest)
        return OrderedProgram(self.pairs.take(free), self.cost[free], offset, rows)

    def allows(self, x: Mask | Floats) -> bool:
        """Whether a labelling keeps to the rows."""
        matrix, lower, upper = self.rows
        totals, slack = matrix @ x, ROUNDING * abs(matrix).sum(axis=1)
        return bool(((lower - slack <= totals) & (totals <= upper + slack)).all())

    def with_whole_limits(self) -> "OrderedProgram":
        """The same labellings: a row that counts in some unit has its limits rounded inward."""
        matrix, lower, upper = self.rows
        lower, upper = lower.copy(), upper.copy()
        for row, coefficients in enumerate(self._coefficients()):
            if unit := common_unit(coefficients):
                multiples = coefficients / unit
                slack = NEARLY_WHOLE + abs(multiples - np.rint(multiples)).sum()  # errors add up
                lower[row] = unit * np.ceil(lower[row] / unit - slack)
                upper[row] = unit * np.floor(upper[row] / unit + slack)
        return self._replace(rows=Rows(matrix, lower, upper))

    def tolerance(self) -> float:
        """Objectives closer than this are equal but for rounding."""
        return float(ROUNDING * (abs(self.cost).sum() or 1.0) + 8 * np.spacing(abs(self.offset)))

    def cost_scale(self) -> float:
        return typical(self.cost)

    def row_scales(self) -> Floats:
        return np.array([typical(coefficients) for coefficients in self._coefficients()])

    def _coefficients(self) -> list[Floats]:
        return np.split(self.rows.matrix.data, self.rows.matrix.indptr[1:])[:-1]


def typical(values: Floats) -> float:
    """A power of two near the mean size of the values that are not zero; 1 if there are none."""
    count = np.count_nonzero(values)
    return float(2 ** np.rint(np.log2(abs(values).sum() / count))) if count else 1.0

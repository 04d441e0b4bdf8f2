"""The master program of column generation: the best mix of the labellings found so far."""

from typing import NamedTuple

import highspy
import numpy as np

from monoopt._utils.arrays import Floats, Mask
from monoopt.errors import SolverError
from monoopt.solvers.lagrangian.program import OrderedProgram

TOLERANCE = 1e-9


class Mix(NamedTuple):
    objective: float
    prices: Floats
    shares: Floats  # per labelling
    broken: Mask  # the rows that the mix pays to break: their prices are at an end of the box


class Master:
    """A linear program with a column per labelling, and a row per side constraint.

    Any row may be broken for a fee, which keeps the prices in a box. HiGHS holds the program, since
    it is tiny and changes hundreds of times. Everything is measured from the first labelling, and
    in units of a typical coefficient.
    """

    def __init__(self, program: OrderedProgram, first: Mask) -> None:
        matrix, lower, upper = program.rows
        self._cost_scale, self._row_scales = program.cost_scale(), program.row_scales()
        self.price_scales = self._cost_scale / self._row_scales
        self._objective, self._totals = program.objective(first), matrix @ first
        self._seen: set[tuple[float, ...]] = set()
        self._highs = highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("presolve", "off")
        highs.setOptionValue("primal_feasibility_tolerance", TOLERANCE)
        highs.setOptionValue("dual_feasibility_tolerance", TOLERANCE)
        for least, most in zip(self._measured(lower), self._measured(upper), strict=True):
            highs.addRow(least, most, 0, [], [])
        highs.addRow(1, 1, 0, [], [])  # the shares add up to 1
        for sign in (1, -1):
            for row in range(len(lower)):
                highs.addCol(0, 0, np.inf, 1, [row], [sign])
        self.add(self._objective, self._totals)

    def add(self, objective: float, totals: Floats) -> bool:
        """Take in a labelling, unless one with the same objective and totals is there."""
        if (objective, *totals) in self._seen:
            return False
        self._seen.add((objective, *totals))
        column = np.append(self._measured(totals), 1)
        cost = (objective - self._objective) / self._cost_scale
        self._highs.addCol(cost, 0, np.inf, len(column), np.arange(len(column)), column)
        return True

    def confine(self, lowest: Floats, highest: Floats) -> None:
        """Keep the prices in this box."""
        fees = np.concatenate([highest / self.price_scales, -lowest / self.price_scales])
        self._highs.changeColsCost(len(fees), np.arange(len(fees)), fees)

    def solve(self) -> Mix:
        highs, count = self._highs, len(self._totals)
        highs.run()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise SolverError("The side constraints could not be priced: they are too ill-scaled.")
        found = highs.getSolution()
        breaches, shares = np.split(np.array(found.col_value), [2 * count])
        return Mix(
            objective=self._objective + highs.getObjectiveValue() * self._cost_scale,
            prices=np.array(found.row_dual[:count]) * self.price_scales,
            shares=shares,
            broken=breaches.reshape(2, count).sum(axis=0) > 100 * TOLERANCE,
        )

    def _measured(self, totals: Floats) -> Floats:
        return (totals - self._totals) / self._row_scales

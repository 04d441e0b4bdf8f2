"""Moving a program to where the solvers' fixed tolerances suit it, and its optimum back."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from monoopt.arrays import Floats, Mask
from monoopt.solvers.program import Curves, Outcome, Program, Rows, Tangents


class Scaled:
    """``program`` is the original in the variables z, where x = shift + scale * z.

    Its costs are near 1, and the targets of its squares lie around 0 with a range of 1. A linear
    program keeps its variables and rows.
    """

    def __init__(self, original: Program) -> None:
        self._shift, self._scale = np.zeros(len(original.cost)), np.ones(len(original.cost))
        self._row_unit: Floats | float = 1.0
        program = original if original.curves is None else self._recentre(original, original.curves)
        curves = program.curves
        self._unit = _typical(program.cost if curves is None else curves.weight)
        self.program = program._replace(
            cost=program.cost / self._unit,
            offset=program.offset / self._unit,
            curves=curves and curves._replace(weight=curves.weight / self._unit),
        )

    def _recentre(self, program: Program, curves: Curves) -> Program:
        single = (np.diff(curves.matrix.indptr) == 1) & ~curves.is_log
        entries = curves.matrix.indptr[:-1][single]
        targets = -curves.constant[single] / curves.matrix.data[entries]
        if len(targets):
            # Variables that rows tie to these, such as points without weight, must move with them.
            moved = np.isin(np.arange(len(self._shift)), curves.matrix.indices[entries])
            moved = _tied_to(moved, program.rows) & ~program.integer
            self._shift[moved], self._scale[moved] = np.median(targets), np.ptp(targets) or 1.0
        rows, self._row_unit = self._substitute(program.rows.matrix)
        bounds = (limit - program.rows.matrix @ self._shift for limit in program.rows[1:])
        arguments, unit = self._substitute(curves.matrix)
        self._argument_unit = unit
        weight = curves.weight * np.where(curves.is_log, 1, unit**2)
        log_offset = curves.weight @ np.where(curves.is_log, -np.log(unit), 0)
        return Program(
            cost=program.cost * self._scale,
            offset=float(program.offset + program.cost @ self._shift + log_offset),
            curves=Curves(arguments, curves.arguments(self._shift) / unit, weight, curves.is_log),
            rows=Rows(rows, *(limit / self._row_unit for limit in bounds)),
            lower=(program.lower - self._shift) / self._scale,
            upper=(program.upper - self._shift) / self._scale,
            integer=program.integer,
        )

    def _substitute(self, matrix: csr_array) -> tuple[csr_array, Floats]:
        """Linear forms in z, each divided by its largest coefficient; and those divisors."""
        matrix = matrix @ diags_array(self._scale)
        unit = np.zeros(matrix.shape[0])
        np.maximum.at(unit, matrix.tocoo().row, abs(matrix.data))
        unit[unit == 0] = 1
        return csr_array(diags_array(1 / unit) @ matrix), unit

    def restore(self, outcome: Outcome) -> Outcome:
        x, duals, gap, tangents = outcome
        return Outcome(
            self._shift + self._scale * x,
            None if duals is None else duals * self._unit / self._row_unit,
            gap,
            tangents and Tangents(tangents.term, tangents.at * self._argument_unit[tangents.term]),
        )


def _tied_to(variables: Mask, rows: Rows) -> Mask:
    """The variables that a chain of rows with two entries links to any of the given ones."""
    from scipy.sparse.csgraph import connected_components

    pairs = abs(rows.matrix[np.diff(rows.matrix.indptr) == 2])
    component = connected_components(pairs.T @ pairs, directed=False)[1]
    return np.isin(component, component[variables])


def _typical(costs: Floats) -> float:
    """A power of two midway between the smallest and the largest cost, on a logarithmic scale."""
    sizes = abs(costs[costs != 0])
    if len(sizes) == 0:
        return 1.0
    largest = np.log2(sizes.max())
    return float(2 ** np.round(max((np.log2(sizes.min()) + largest) / 2, largest - 20)))

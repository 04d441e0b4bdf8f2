"""Moving a program to where the solvers' fixed tolerances suit it, and its optimum back."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.solvers.program import ConvexTerms, Outcome, Program, Rows, Tangents

COMFORTABLE = 2.0**-6, 2.0**6  # coefficients that need no scaling


class Scaled:
    """``program`` is the original in the variables z, where x = shift + scale * z.

    Its costs, coefficients and bounds are near 1. The targets of its squares lie around 0 with a
    range of 1, unless ``view`` gives their variables another shift and scale.
    """

    def __init__(self, original: Program, view: tuple[Floats, float] | None = None) -> None:
        self._original = original
        size, curves = len(original.cost), original.convex
        self._shift, self._scale = np.zeros(size), np.ones(size)
        self._row_units = np.empty(0)
        offset = original.offset
        if curves is not None:
            self._centre_on_targets(curves, view)
            matrix = curves.matrix @ diags_array(self._scale)
            self._argument_units = unit = _extremes(matrix)[1]
            offset -= float(curves.weight @ np.where(curves.is_log, np.log(unit), 0))
            weight = curves.weight * np.where(curves.is_log, 1, unit**2)
            constant = curves.arguments(self._shift) / unit
            curves = ConvexTerms(_divided(matrix, unit), constant, weight, curves.is_log)
        elif not original.integer.any():
            self._scale *= _common_size(original)
        cost = original.cost * self._scale
        self._unit = _typical(cost if curves is None else curves.weight)
        self.program = Program(
            cost=cost / self._unit,
            offset=float(offset + original.cost @ self._shift) / self._unit,
            convex=curves and curves._replace(weight=curves.weight / self._unit),
            rows=self.take_rows(original.rows),
            lower=(original.lower - self._shift) / self._scale,
            upper=(original.upper - self._shift) / self._scale,
            integer=original.integer,
        )

    def _centre_on_targets(self, curves: ConvexTerms, view: tuple[Floats, float] | None) -> None:
        single = (np.diff(curves.matrix.indptr) == 1) & ~curves.is_log
        entries = curves.matrix.indptr[:-1][single]
        columns, continuous = curves.matrix.indices[entries], ~self._original.integer
        targets = -curves.constant[single] / curves.matrix.data[entries]
        self._targets = columns[continuous[columns]], targets[continuous[columns]]
        if len(targets):
            # Variables that rows tie to these, such as points without weight, must move with them.
            moved = _tied_to(columns, self._original.rows) & continuous
            shift, scale = view or (np.full(len(moved), np.median(targets)), np.ptp(targets) or 1.0)
            self._shift[moved], self._scale[moved] = shift[moved], scale

    def closer(self, x: Floats) -> "Scaled | None":
        """A magnified view around an optimum whose errors are too small for this one to resolve.

        One far target is enough to push the differences among the others below the tolerances.
        """
        columns, targets = self._targets
        if not targets.any():
            return None
        scale = self._scale[columns[0]]
        needed = max(abs(x[columns] - targets).max(), 1e-4 * scale, 1e-8 * abs(targets).max())
        return Scaled(self._original, (x, needed)) if needed < scale / 100 else None

    def take_rows(self, rows: Rows) -> Rows:
        """Further rows in z, each divided by its typical coefficient."""
        matrix, lower, upper = rows
        if self._shift.any():
            lower, upper = (limit - matrix @ self._shift for limit in (lower, upper))
        if (self._scale != 1).any():
            matrix = matrix @ diags_array(self._scale)
        units, sizes = np.ones(len(lower)), abs(matrix.data)
        if sizes.min(initial=1) < COMFORTABLE[0] or sizes.max(initial=1) > COMFORTABLE[1]:
            units = _midway(*_extremes(matrix))
            matrix = _divided(matrix, units)
        self._row_units = np.append(self._row_units, units)
        return Rows(matrix, lower / units, upper / units)

    def restore(self, outcome: Outcome) -> Outcome:
        x, duals, gap, tangents = outcome
        return Outcome(
            self._shift + self._scale * x,
            None if duals is None else duals * self._unit / self._row_units,
            gap,
            tangents and Tangents(tangents.term, tangents.at * self._argument_units[tangents.term]),
        )


def _common_size(program: Program) -> float:
    """The typical bound if all are tiny or all are huge, as the capacities of a flow can be."""
    sizes = abs(np.concatenate([program.lower, program.upper]))
    if ((sizes >= COMFORTABLE[0]) & (sizes <= 2**20)).any():
        return 1.0
    coefficient = _extremes(program.rows.matrix)[1]
    sizes = np.concatenate([sizes, *(abs(limit) / coefficient for limit in program.rows[1:])])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return _typical(sizes) if (sizes < COMFORTABLE[0]).all() or (sizes > 2**20).all() else 1.0


def _tied_to(variables: Ints, rows: Rows) -> Mask:
    """The variables that a chain of rows with two entries links to any of the given ones."""
    from scipy.sparse.csgraph import connected_components

    pairs = abs(rows.matrix[np.diff(rows.matrix.indptr) == 2])
    component = connected_components(pairs.T @ pairs, directed=False)[1]
    return np.isin(component, component[variables])


def _extremes(matrix: csr_array) -> tuple[Floats, Floats]:
    """The size of each row's smallest and largest coefficient; 1 for a row that has none."""
    entries, count = matrix.tocoo(), matrix.shape[0]
    rows, sizes = entries.row[entries.data != 0], abs(entries.data[entries.data != 0])
    smallest, largest = np.full(count, np.inf), np.zeros(count)
    np.minimum.at(smallest, rows, sizes)
    np.maximum.at(largest, rows, sizes)
    return np.where(largest > 0, smallest, 1), np.where(largest > 0, largest, 1)


def _divided(matrix: csr_array, units: Floats) -> csr_array:
    return csr_array(diags_array(1 / units) @ matrix)


def _typical(values: Floats) -> float:
    sizes = abs(values[values != 0])
    return float(_midway(sizes.min(), sizes.max())) if len(sizes) else 1.0


def _midway(smallest: Floats, largest: Floats) -> Floats:
    """A power of two midway between two sizes on a logarithmic scale, within 2^20 of the larger."""
    top = np.log2(largest)
    return np.exp2(np.round(np.maximum((np.log2(smallest) + top) / 2, top - 20)))

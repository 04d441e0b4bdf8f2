"""Moving a program to where the solvers' fixed tolerances suit it, and its answer back."""

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats
from monoopt.solvers.program import (
    ConvexTerms,
    Outcome,
    Program,
    Rows,
    Tangents,
    row_extremes,
    with_entries,
)
from monoopt.solvers.units import COMFORTABLE, midway, typical, variable_units


class Scaled:
    """``program`` is the ``original`` in the variables z, where x = shift + units * z.

    Its costs, coefficients and bounds lie around 1, unless ``axes`` gives the shift and the units.
    """

    def __init__(self, original: Program, axes: tuple[Floats, Floats] | None = None) -> None:
        self.original = original
        self.shift, self.units = axes or variable_units(original)
        rows = self._scale_rows(original.rows)
        cost = original.cost * self.units
        offset = original.offset + float(original.cost @ self.shift)
        lower = (original.lower - self.shift) / self.units
        upper = (original.upper - self.shift) / self.units

        convex = None
        if original.convex is not None:
            convex, constant = self._scale_terms(original.convex)
            offset += constant
            unit = typical(convex.weight)
            convex = convex._replace(weight=convex.weight / unit)
        elif original.integer.any():
            unit = _integer_objective_unit(cost, original.objective_step())
        else:
            unit = typical(cost)
        self.objective_unit = unit
        self.program = Program(
            cost / unit, offset / unit, convex, rows, lower, upper, original.integer
        )

    def restore(self, outcome: Outcome) -> Outcome:
        """An answer to ``program`` as an answer to the ``original``."""
        unit, duals, tangents = self.objective_unit, outcome.duals, outcome.tangents
        if duals is not None:
            duals = duals * unit / self.row_units
        if tangents is not None:
            tangents = Tangents(tangents.term, tangents.at * self._argument_units[tangents.term])
        return outcome._replace(
            x=(self.shift + self.units * outcome.x).clip(self.original.lower, self.original.upper),
            objective=outcome.objective * unit,
            bound=outcome.bound * unit,
            negligible=outcome.negligible * unit,
            duals=duals,
            tangents=tangents,
        )

    def magnified_residuals(self, x: Floats) -> "Scaled | None":
        """A scaling centred on an optimum whose residuals are too small for this one to resolve.

        One far target is enough to push the differences among the others below the tolerances.
        """
        terms = self.original.convex
        assert terms is not None
        in_logarithm = terms.is_log @ abs(terms.matrix) > 0
        moves = ~self.original.integer & ~in_logarithm
        squares = abs(terms.matrix) @ moves > 0
        if not squares.any():
            return None
        residual = abs(terms.arguments(x) / self._argument_units)[squares].max()
        last_digits = 1e-8 * abs(x / self.units)[moves].max()
        factor = max(residual, last_digits, 1e-4)
        if factor > 0.01:
            return None
        shift, units = np.where(moves, x, self.shift), self.units * np.where(moves, factor, 1)
        return Scaled(self.original, (shift, units))

    def magnified_slacks(self, x: Floats) -> "Scaled | None":
        """The same for a linear program, if some slacks at x are tiny but more than rounding."""
        matrix, lower, upper = self.original.rows
        level = matrix @ x
        slack = np.minimum(abs(level - lower), abs(level - upper))
        is_tiny = (slack > 0) & (slack < 1e-4 * self.row_units)
        if is_tiny.any():
            is_tiny &= slack > 1e-15 * (abs(matrix) @ abs(x))
        if not is_tiny.any():
            return None
        closer = Scaled(self.original, (x, self.units * (slack / self.row_units)[is_tiny].max()))
        closer.program = _without_distant_bounds(closer.program)  # the check will still apply them
        return closer

    def __str__(self) -> str:
        steps = [
            _describe("variables shifted by", self.shift, 0),
            _describe("variables divided by", self.units, 1),
            _describe("constraints divided by", self.row_units, 1),
            f"objective divided by {self.objective_unit:.3g}" * (self.objective_unit != 1),
        ]
        return "scaling: " + ("; ".join(filter(None, steps)) or "none needed")

    def _scale_rows(self, rows: Rows) -> Rows:
        """The rows in z, each divided by its typical coefficient."""
        matrix, lower, upper = rows
        if self.shift.any():
            at_shift = matrix @ self.shift
            lower, upper = lower - at_shift, upper - at_shift
        if (self.units != 1).any():
            matrix = _times_columns(matrix, self.units)
        self.row_units = np.ones(len(lower))
        sizes = abs(matrix.data)
        if sizes.min(initial=1) < 1 / COMFORTABLE or sizes.max(initial=1) > COMFORTABLE:
            self.row_units = midway(*row_extremes(matrix))
            matrix = _over_rows(matrix, self.row_units)
        return Rows(matrix, lower / self.row_units, upper / self.row_units)

    def _scale_terms(self, terms: ConvexTerms) -> tuple[ConvexTerms, float]:
        """The terms in z with a largest coefficient of 1, and the constant that this frees."""
        matrix = _times_columns(terms.matrix, self.units)
        self._argument_units = units = row_extremes(matrix)[1]
        # w (u a)^2 = (w u^2) a^2, and -w log(u a) = -w log(a) - w log(u).
        weight = terms.weight * np.where(terms.is_log, 1, units**2)
        freed = -float(terms.weight @ np.where(terms.is_log, np.log(units), 0))
        constant = terms.arguments(self.shift) / units
        return ConvexTerms(_over_rows(matrix, units), constant, weight, terms.is_log), freed


def _integer_objective_unit(cost: Floats, step: float) -> float:
    """Small enough that the least difference between two answers stays above the tolerances.

    No dual will tell if a search drops the better of two answers, so costs are made large.
    """
    sizes = abs(cost[cost != 0])
    if not len(sizes):
        return 1.0
    finest = step or sizes.min()
    unit = max(step, sizes.max() / 2**17)  # whole costs stay whole, which solvers exploit
    unit = min(unit, finest * 2**7)
    unit = max(unit, sizes.max() / 2**36)
    return float(np.exp2(np.floor(np.log2(unit))))


def _without_distant_bounds(program: Program) -> Program:
    def near(bounds: Floats) -> Floats:
        return np.where(abs(bounds) < 1e7, bounds, np.copysign(np.inf, bounds))

    matrix, lower, upper = program.rows
    rows = Rows(matrix, near(lower), near(upper))
    return program._replace(rows=rows, lower=near(program.lower), upper=near(program.upper))


def _times_columns(matrix: csr_array, factors: Floats) -> csr_array:
    return with_entries(matrix, matrix.data * factors[matrix.indices])


def _over_rows(matrix: csr_array, divisors: Floats) -> csr_array:
    return with_entries(matrix, matrix.data / divisors.repeat(np.diff(matrix.indptr)))


def _describe(what: str, amounts: Floats, neutral: float) -> str:
    changed = amounts[amounts != neutral]
    if not len(changed):
        return ""
    ends = dict.fromkeys([f"{changed.min():.3g}", f"{changed.max():.3g}"])
    return f"{len(changed):,} of {len(amounts):,} {what} {' to '.join(ends)}"

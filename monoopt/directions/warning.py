"""Columns whose declared direction the data clearly contradict.

A straight-line fit, which is cheap enough for every call, names the suspects. Their curves must
then fall. Since an interaction of other columns can cause that too, a suspect is last tried on
pairs of comparable rows; where there are too few, its effect must be large and stable.
"""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from monoopt._utils.arrays import Array, Floats, Mask
from monoopt.data import Sample
from monoopt.directions.curves import TURN_Z, AdditiveModel, ramps_of
from monoopt.directions.pairs import pairs_along
from monoopt.directions.regression import FEWEST_SPARE_ROWS, QuantileTable, quantiles_of
from monoopt.errors import Advice, DirectionWarning, Parameter, first_few, warn_caller

FEWEST_ROWS = 20
MOST_ROWS = 2048  # of a longer table, a seeded sample is read
ROWS_PER_COLUMN = 5  # with fewer, a regression says nothing
SUSPECT_Z = 4.0  # standard errors by which a slope must be negative
CONFIRMED_Z = 3.0  # and by which y must fall over the pairs
FEW_PAIRS = 100
FEW_COLUMNS = 0.2  # share that may clearly rise, among columns that are suspect together
LARGE_EFFECT = 0.02  # share of the variance of y that a column explains and the others cannot
STABLE = 0.85  # and the share of that which must outlast curved effects of the others
SEGMENTS = 6  # of those curves


def warn_if_contradicted(sample: Sample, y: Array) -> None:
    """Issue a `DirectionWarning`, from the user's own call, that names `contradicted_columns`."""
    names = contradicted_columns(sample, y)
    if not names:
        return
    advice: Advice | str = Advice(
        "wrong direction",
        "Reverse the direction, give 0 for no constraint, or leave the column out.",
    )
    if len(names) > max(np.count_nonzero(sample.schema.directions) / 2, 1):
        advice = "Reverse the directions, or check that the target is not the wrong way round."
    warning = DirectionWarning(
        f"The data contradict the direction of column{'s' * (len(names) > 1)} "
        f"{first_few(names, most=12)}: with the other columns held equal, ",
        Parameter("y"),
        " goes the opposite way. ",
        advice,
        column=names[0],
    )
    warn_caller(warning)


def contradicted_columns(sample: Sample, y: Array) -> list[Hashable]:
    """The columns along which y, a class code or a number per row, clearly runs the wrong way."""
    columns = sample.schema.columns
    rows = min(int(np.count_nonzero(sample.weights)), MOST_ROWS)
    ordered = sum(not column.grouped for column in columns)
    if not any(sample.schema.directions) or rows < max(FEWEST_ROWS, ROWS_PER_COLUMN * ordered):
        return []
    table = QuantileTable.of(sample, y, MOST_ROWS)
    if table.spare_rows - ordered < FEWEST_SPARE_ROWS:
        return []
    constrained = np.array([columns[position].direction != 0 for position in table.positions])
    contradicted = _Check(table, constrained).contradicted()
    return [columns[table.positions[column]].name for column in contradicted.nonzero()[0]]


class _Check:
    """The tests of one table. Sets of columns are masks over ``table.positions``."""

    def __init__(self, table: QuantileTable, constrained: Mask) -> None:
        self.table, self.constrained = table, constrained
        self.straight = table.fit(table.quantiles)
        self.slopes = self.straight.coefficients[: len(constrained)]

    @cached_property
    def z(self) -> Floats:
        """The slopes in standard errors."""
        return self.straight.z_scores(np.eye(len(self.slopes)))

    @cached_property
    def curved(self) -> AdditiveModel:
        return AdditiveModel(self.table)

    def contradicted(self) -> Mask:
        found = np.zeros(len(self.slopes), dtype=bool)
        if self.slopes[self.constrained].min() >= 0:
            return found
        for column in (self.constrained & (self.z < -SUSPECT_Z)).nonzero()[0].tolist():
            effect = self.curved.effect(column)
            if effect.fall >= effect.rise:
                found[column] = self._confirmed(np.arange(len(found)) == column)
        rest = self.constrained & ~found
        if self._suspect_together(rest) and self._confirmed(rest):
            found |= rest & (self.slopes < 0)
        return found

    def _suspect_together(self, moved: Mask) -> bool:
        """Reversed columns can each hide behind the others, but not when they all move at once."""
        z = self.z[moved]
        if len(z) < 2 or np.mean(z > TURN_Z) >= FEW_COLUMNS:
            return False
        return bool(self.straight.z_scores(moved[None].astype(float))[0] < -SUSPECT_Z)

    def _confirmed(self, moved: Mask) -> bool:
        table, free = self.table, (~self.constrained).nonzero()[0].tolist()
        pairs = pairs_along(table, self.constrained, moved, self.slopes)
        truly_comparable = not free and len(table.indicators) == 0
        y = table.y if truly_comparable else self.curved.adjusted_y(free)
        z = pairs.z_score(y, self.straight.noise / table.weights)
        if z < -CONFIRMED_Z:
            several_fall = int((self.z[moved] < -TURN_Z).sum()) > 1
            return truly_comparable or several_fall or self._stable(moved, least_effect=0)
        # In a wide table hardly any rows are nearly equal in all the other columns.
        unrefuted = z < 0 or (z == 0 and pairs.size < FEW_PAIRS)
        return unrefuted and self._stable(moved, LARGE_EFFECT)

    def _stable(self, moved: Mask, least_effect: float) -> bool:
        """Whether the columns have a negative effect that no curve of the others takes over.

        A column that only stands in for such a curve loses much of its effect once that is fitted.
        """
        table = self.table
        own, others = abs(self.slopes[moved]) @ table.quantiles[moved], table.quantiles[~moved]
        if len(table.quantiles) == 1 and len(table.indicators) == 0:
            return False  # every pair is comparable, and the pairs were not convinced
        straight = self._explained(own, others)
        if straight >= -least_effect * (table.centred(table.y[None]) ** 2).mean():
            return False
        if len(others) == 0:
            return True
        # A curve of the others' joint score stands for their interactions.
        score = quantiles_of(table.fit(others).coefficients[: len(others)] @ others)
        ramps = np.vstack([ramps_of(line, SEGMENTS) for line in [*others, score]])
        if 2 * len(ramps) > table.spare_rows:
            return False
        return self._explained(own, ramps) < STABLE * straight

    def _explained(self, own: Floats, others: Floats) -> float:
        """The variance of y that one feature adds to others, with the sign of its slope."""
        fit = self.table.fit(np.vstack([own, others]))
        slope, influence = fit.coefficients[0], fit.influence[0]
        unexplained_squares = 1 / (influence @ influence + 1e-300)
        spare_rows = self.table.spare_rows - len(others)
        return float(slope * abs(slope) * unexplained_squares / spare_rows)

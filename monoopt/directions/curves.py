"""The evidence on each column: its curve in an additive model of y, and where that rises."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.directions.regression import FEWEST_SPARE_ROWS, Fit, QuantileTable

MOST_SEGMENTS = 8  # straight pieces of a curve
ROWS_PER_SEGMENT = 10
CLEAR_Z = 3.5  # standard errors; noise gets there in well under one column of a hundred
TURN_Z = 3.0  # the same, for a stretch that runs against a clear rise or fall
LARGE_TURN_Z = 2.0  # and for one that is more than half as large as the largest
SLIGHT = 0.1  # such a stretch is ignored if it undoes less than this share of the rise or fall


class Effect(NamedTuple):
    """What y does along one column, with the others held equal.

    ``rise`` is the most that y clearly rises from one value to a higher one, in standard deviations
    of y's quantile, and ``fall`` the most that it clearly falls. ``z`` is the most standard errors
    by which it does either, and is negative for a fall.
    """

    rise: float
    fall: float
    z: float
    rises_first: bool = False

    @property
    def direction(self) -> int:
        """1 or -1 if y clearly goes one way and hardly the other, and else 0."""
        if min(self.rise, self.fall) >= SLIGHT * max(self.rise, self.fall):
            return 0
        return 1 if self.rise > self.fall else -1

    @property
    def shape(self) -> str:
        if self.rise == self.fall == 0:
            return "unclear"
        turning = "hump" if self.rises_first else "bowl"
        return {1: "rising", -1: "falling", 0: turning}[self.direction]


class AdditiveModel:
    """y as a sum of one curve for each column, made of ramps between that column's quantiles."""

    def __init__(self, table: QuantileTable) -> None:
        self._table = table
        affordable = table.spare_rows // (ROWS_PER_SEGMENT * len(table.quantiles))
        self.segments = int(np.clip(affordable, 1, MOST_SEGMENTS))
        if self.segments == 1 and table.spare_rows >= 4 * len(table.quantiles) + FEWEST_SPARE_ROWS:
            self.segments = 2  # the least that tells a bowl from a trend
        self.ramps = [ramps_of(column, self.segments) for column in table.quantiles]
        self.fit = table.fit(np.vstack(self.ramps))
        self._starts = np.cumsum([0, *map(len, self.ramps)])

    def adjusted_y(self, columns: list[int]) -> Floats:
        """y less the curves of these columns, and less the effects of the indicators."""
        table, coefficients = self._table, self.fit.coefficients
        y = table.y - coefficients[self._starts[-1] :] @ table.indicators
        for column in columns:
            y -= self._fit_of(column).coefficients @ self.ramps[column]
        return y

    def effect(self, column: int) -> Effect:
        """Compare the height of a column's curve around each knot with that around each other."""
        table, ramps, fit = self._table, self.ramps[column], self._fit_of(column)
        if len(ramps) == 0 or table.y.min() == table.y.max():
            return Effect(0.0, 0.0, 0.0)
        # The knots themselves overshoot beside a step; means over the rows near them do not.
        nearness = -np.diff(ramps, axis=0, prepend=1, append=0) * table.weights
        heights = nearness @ ramps.T / nearness.sum(axis=1, keepdims=True)
        low, high = np.triu_indices(len(heights), 1)
        contrasts = heights[high] - heights[low]
        changes = contrasts @ fit.coefficients / table.y.std()
        z = fit.z_scores(contrasts)
        large = abs(changes) > abs(changes).max() / 2
        clear = np.where(abs(z) > np.where(large, LARGE_TURN_Z, TURN_Z), changes, 0)
        trend = fit.z_scores(np.arange(len(heights))[None] @ (heights - heights.mean(axis=0)))[0]
        strongest = max(z.max(), z.min(), trend, key=abs)
        if abs(strongest) < CLEAR_Z:
            return Effect(0.0, 0.0, float(strongest))
        rises, falls = clear.clip(min=0), (-clear).clip(min=0)
        rises_first = (low + high)[rises.argmax()] < (low + high)[falls.argmax()]
        return Effect(rises.max() + 0.0, falls.max() + 0.0, float(strongest), bool(rises_first))

    def _fit_of(self, column: int) -> Fit:
        own = slice(self._starts[column], self._starts[column + 1])
        return Fit(self.fit.coefficients[own], self.fit.influence[own], self.fit.noise)


def ramps_of(quantiles: Floats, segments: int) -> Floats:
    """Ramps x rows: each climbs from 0 to 1 between two neighbouring knots, which rows are at."""
    knots = np.unique(quantiles)
    if len(knots) > segments + 1:
        wanted = np.linspace(knots[0], knots[-1], segments + 1)
        knots = np.unique(knots[knots.searchsorted(wanted - 1e-12)])
    return np.asarray((quantiles - knots[:-1, None]) / np.diff(knots)[:, None]).clip(0, 1)

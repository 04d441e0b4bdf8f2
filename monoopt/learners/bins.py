"""One column cut into bins, and a choice of its bins as a condition on the user's values."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.data import Axis
from monoopt.errors import plain
from monoopt.learners.numbers import bounds_between, rounded_apart
from monoopt.rules import Condition


class Bins(NamedTuple):
    """First come the bins that are runs of values, in ascending order, and then the *states*.

    A state lies outside the order: the empty cell, a special code, or some categories.
    """

    axis: Axis
    starts: Ints  # the place in ``axis.values`` at which each run starts; none for categories
    of_code: Ints  # the bin of each of the axis's codes; -1 for a state that no row has

    @property
    def runs(self) -> int:
        return len(self.starts)

    @property
    def width(self) -> int:
        return int(self.of_code.max()) + 1

    def sums(self, per_code: Floats) -> Floats:
        """The sum in each bin of a number given per code."""
        return np.asarray(np.bincount(self.of_code + 1, per_code, self.width + 1)[1:], dtype=float)

    def condition(self, column: int, low: int, high: int, states: Mask, midway: bool) -> Condition:
        """The test that passes the runs from ``low`` to below ``high``, and the given ``states``.

        A bound is a short number ``midway`` between training values, or else one of those.
        """
        values, passing = self.axis.values, np.zeros(self.width + 1, dtype=bool)
        passing[low:high], passing[self.runs : -1] = True, states
        missing, *codes = passing[self.of_code[len(values) :]].tolist()
        special = tuple(place for place, passes in enumerate(codes) if passes)
        if self.runs == 0:
            passed = passing[self.of_code[: len(values)]]
            if 2 * passed.sum() > len(passed):
                return Condition(
                    column, "not in", tuple(values[~passed].tolist()), missing, special
                )
            return Condition(column, "in", tuple(values[passed].tolist()), missing, special)
        if low >= high:
            return Condition(column, "in", (), missing, special)
        if low == 0 and high == self.runs:
            return Condition(column, "not in", (), missing, special)
        if high == self.runs:
            return Condition(column, ">=", self._bounds(low, midway)[1], missing, special)
        if low == 0:
            return Condition(column, "<=", self._bounds(high, midway)[0], missing, special)
        bounds = self._bounds(low, midway)[1], self._bounds(high, midway)[0]
        return Condition(column, "between", bounds, missing, special)

    def _bounds(self, run: int, midway: bool) -> tuple[object, object]:
        """Bounds for "at most" and "at least" that part a run from the one below it."""
        start = self.starts[run]
        below, above = map(plain, self.axis.values[start - 1 : start + 1])
        return bounds_between(below, above) if midway else (below, above)


def code_weights(axis: Axis) -> Floats:
    return np.concatenate([axis.weights, axis.state_weights])


def value_bins(axis: Axis, most: int | None, least_weight: float) -> Bins:
    """At ``most`` so many runs, of about equal weight, and a bin for each state.

    No cut parts less than ``least_weight`` from the rest: the runs at the ends have that much, and
    a lighter state joins the median run.
    """
    through = axis.weights.cumsum()
    starts = np.arange(len(through))
    if most is not None and len(through) > most:
        starts = _quantile_starts(axis, through, most)
    if len(through):
        below = through[starts - 1]
        starts = starts[(starts == 0) | (np.minimum(below, through[-1] - below) >= least_weight)]
    of_value = np.arange(len(starts)).repeat(np.diff(starts, append=len(through)))
    of_state = np.full(len(axis.state_weights), -1)
    apart = axis.state_weights > 0
    if len(through):
        of_state[apart] = of_value[through.searchsorted(through[-1] / 2)]
        apart &= axis.state_weights >= least_weight
    of_state[apart] = len(starts) + np.arange(apart.sum())
    return Bins(axis, starts, np.concatenate([of_value, of_state]))


def _quantile_starts(axis: Axis, through: Floats, most: int) -> Ints:
    """Runs start at short numbers near the quantiles, and a common value has one to itself."""
    quantiles = through.searchsorted(through[-1] / most * np.arange(1, most))
    common = quantiles[1:][quantiles[1:] == quantiles[:-1]]
    starts = np.unique(quantiles)
    if axis.values.dtype.kind in "iuf":
        starts = axis.values.searchsorted(rounded_apart(axis.values[starts].astype(float), 0.5))
    starts = np.unique(np.concatenate([[0], starts, common, common + 1]))
    return starts[starts < len(through)]


def category_bins(
    axis: Axis, means: Floats, doubtful: Mask, most: int | None, least_weight: float
) -> Bins:
    """States in the order of their ``means``: one per code, or at ``most`` so many groups of them.

    The ``doubtful`` codes go in the middle. If a ``least_weight`` is asked for they share one bin,
    which joins its neighbour if it is lighter than that.
    """
    weights = code_weights(axis)
    exists = np.append(np.ones(len(axis.values), dtype=bool), axis.state_weights > 0)
    by_mean = np.lexsort((doubtful, np.where(doubtful, 0, means.round(9))))
    by_mean = by_mean[exists[by_mean]]
    starts_bin = np.ones(len(by_mean), dtype=bool)
    if most is not None and np.count_nonzero(~doubtful) > most:
        below = weights[by_mean].cumsum() - weights[by_mean]
        starts_bin[1:] = np.diff(np.floor(below * most / weights.sum())) > 0
    pooled = doubtful[by_mean].nonzero()[0]
    if least_weight and len(pooled):
        starts_bin[pooled] = False
        starts_bin[pooled[0]] = weights[doubtful].sum() >= least_weight
        starts_bin[0] = True
        if pooled[0] == 0 and weights[doubtful].sum() < least_weight:
            starts_bin[len(pooled) : len(pooled) + 1] = False
    of_code = np.full(len(weights), -1)
    of_code[by_mean] = starts_bin.cumsum() - 1
    return Bins(axis, np.zeros(0, dtype=np.int64), of_code)

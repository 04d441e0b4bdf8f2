"""A smooth monotone guess at fitted functions, for rows that the fit bounds only loosely."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt.algorithms.curves import (
    Curve,
    as_knots,
    basis,
    heights_of,
    rising_slopes,
    summed_by_column,
)
from monoopt.data import Cells, Sample, take_rows

MOST_POINTS = 20_000  # of more, a seeded sample gives the trend
MOST_GROUPS = 20
POINTS_PER_GROUP = 15


class Trend(NamedTuple):
    """A row's score is the sum of the ``curves``, and each function is a broken line in the score.

    ``heights`` holds the functions' values at the scores ``knots``, as functions x knots.
    """

    curves: tuple[Curve, ...]
    knots: Floats
    heights: Floats

    def at(self, table: Sequence[Cells]) -> Floats:
        """The values at a table's rows, as functions x rows."""
        scores = _scores(self.curves, table)
        values = np.empty((len(self.heights), len(scores)))
        for line, heights in zip(values, self.heights, strict=True):
            line[:] = np.interp(scores, self.knots, heights)
        return values


def fit_trend(sample: Sample, fitted: Floats, steps: Ints) -> Trend:
    """The trend of values given as points x functions, which change at the points ``steps``."""
    if sample.schema.directions in ((1,), (-1,)) and not sample.cells[0].missing.all():
        return _interpolation(sample, fitted, steps)
    return _regression(sample, fitted)


def _regression(sample: Sample, fitted: Floats) -> Trend:
    """The score is a non-negative least-squares fit to the functions' mean.

    The broken lines run through the means of equal groups of rows with like scores, so that no
    knot rests on a few rows.
    """
    points = np.arange(sample.order.size)
    if len(points) > MOST_POINTS:
        points = np.random.default_rng(0).choice(points, MOST_POINTS, replace=False)
    table = take_rows(sample.cells, sample.first_row[points])
    weights = sample.per_point(sample.weights / sample.weights.max())[points]
    fitted = fitted[points]

    mean = fitted.mean(axis=1)
    targets = (mean - mean.min()) / (np.ptp(mean) or 1)
    candidates = basis(sample.fitted_schema)
    slopes = rising_slopes(heights_of(candidates, table), targets, weights)
    curves = summed_by_column(candidates, slopes)

    scores = _scores(curves, table)
    n_groups = np.clip(len(points) // POINTS_PER_GROUP, 2, MOST_GROUPS)
    group = equal_groups(scores, weights, n_groups)
    totals = np.bincount(group, weights)
    knots, *means = (np.bincount(group, weights * line) / totals for line in (scores, *fitted.T))
    heights = np.array([rising_means(line, totals) for line in means])
    return _prolonged(Trend(curves, knots, heights))


def _interpolation(sample: Sample, fitted: Floats, steps: Ints) -> Trend:
    """In a table of one constrained column, straight lines between neighbouring steps."""
    (cells,) = take_rows(sample.cells, sample.first_row[steps])
    present = np.flatnonzero(~cells.missing)
    present = present[cells.values[present].argsort()]
    places = np.arange(len(present) + 1.0)
    # A missing cell scores a place of its own, which has the mean of all the rows.
    outside = np.full(1 + len(sample.schema.columns[0].special), places[-1])
    usual = np.average(fitted, axis=0, weights=sample.per_point(sample.weights))
    curve = Curve(0, as_knots(cells.values[present]), places[:-1], outside)
    return Trend((curve,), places, np.column_stack([fitted[steps[present]].T, usual]))


def equal_groups(scores: Floats, weights: Floats, count: int) -> Ints:
    """Up to so many groups of about equal weight, numbered by rising score. Ties stay together."""
    _, place = np.unique(scores.round(9), return_inverse=True)
    totals = np.bincount(place, weights)
    quantiles = (totals.cumsum() - totals / 2) / totals.sum()
    slots = np.minimum((quantiles * count).round(9).astype(np.int64), count - 1)
    return np.unique(slots, return_inverse=True)[1][place]


def rising_means(means: Array, weights: Array) -> Floats:
    """The isotonic regression of a sequence of means."""
    from scipy.optimize import isotonic_regression

    return np.asarray(isotonic_regression(means, weights=weights).x)


def _scores(curves: Sequence[Curve], table: Sequence[Cells]) -> Floats:
    """Every row adds the curves in the same order, so that rounding cannot reverse two rows."""
    scores = np.zeros(len(table[0].values))
    for curve in curves:
        scores += curve.at(table)
    return scores


def _prolonged(trend: Trend) -> Trend:
    """The same trend, with its first and last stretches carried on past any possible score."""
    knots, heights = trend.knots, trend.heights
    if len(knots) < 2:
        return trend
    reach = sum(np.ptp(np.append(curve.heights, curve.outside)) for curve in trend.curves)
    slopes = np.diff(heights) / np.diff(knots)
    first, last = heights[:, 0] - reach * slopes[:, 0], heights[:, -1] + reach * slopes[:, -1]
    return trend._replace(
        knots=np.concatenate([[knots[0] - reach], knots, [knots[-1] + reach]]),
        heights=np.column_stack([first, heights, last]),
    )

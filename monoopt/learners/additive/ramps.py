"""The ramps on offer: in each ordered column, one from any of a few knots to any other."""

import numpy as np

from monoopt._utils.arrays import Array, Floats
from monoopt._utils.compiled import kernel
from monoopt.data import as_floats
from monoopt.errors import plain
from monoopt.learners.additive.newton import ONE, Design
from monoopt.learners.additive.terms import MARGIN, Prices, Span, Term
from monoopt.learners.bins import Bins
from monoopt.learners.numbers import rounded_apart
from monoopt.learners.table import Table
from monoopt.rules import Ramp

KNOTS = 7
QUANTILES = np.linspace(0, 1, KNOTS)
RAMP_COST = 0.4  # per standard deviation of the ramp, and again for each end at an inner knot
FLAT = 1e-4  # a ramp whose standard deviation is less than this is left out
NEW_RAMPS = 20  # per round, each in another column


class RampOffers:
    """Every ramp is a multiple of the difference of two *hinges*: the value, capped at a knot.

    Hinges are held centred, as columns x knots x bins, with 0 for a state. Arrays by ramp are
    columns x starts x ends.
    """

    def __init__(self, table: Table, least_weight: float) -> None:
        self._table = table
        self._knots = [_knots(bins, least_weight) for bins in table.columns]
        positions, centres, weights = _axes(table, self._knots)
        shares = weights / table.weights.sum()
        hinges = np.fmin(centres[:, None, :], positions[:, :, None])
        in_runs = shares.sum(axis=1, keepdims=True).clip(min=1e-300)
        self._means = np.vecdot(hinges, shares[:, None, :]) / in_runs
        self._hinges = (hinges - self._means[:, :, None]) * (shares > 0)[:, None, :]

        covariances = (self._hinges * shares[:, None, :]) @ self._hinges.transpose(0, 2, 1)
        variances = covariances.diagonal(axis1=1, axis2=2)
        deviations = np.sqrt(abs(variances[:, :, None] + variances[:, None, :] - 2 * covariances))
        lengths = positions[:, None, :] - positions[:, :, None]  # NaN past a column's last knot
        monotone = table.layout.directions[:, None, None] * lengths >= 0
        allowed = monotone & (lengths != 0) & (deviations > FLAT * abs(lengths))
        self._scales = np.divide(1, abs(lengths), out=np.zeros_like(lengths), where=allowed)
        self._deviations = np.where(allowed, deviations * self._scales, np.inf)
        inner = ((positions > 0) & (positions < 1)).astype(int)
        self._costs = RAMP_COST * self._deviations * (1 + inner[:, :, None] + inner[:, None, :])

    def best(
        self, residuals: Floats, prices: Prices, terms: list[Term]
    ) -> tuple[list[Term], Design]:
        """New ramps whose slope beats their charge."""
        worth = self._slopes(residuals) / self._costs
        for term in terms:
            if isinstance(term.shape, Span):
                worth[term.shape] = 0
        worth = worth.reshape(len(worth), -1)
        best_ramp, best_worth = worth.argmax(axis=1).tolist(), worth.max(axis=1)
        spans = [
            Span(column, *divmod(best_ramp[column], KNOTS))
            for column in (-best_worth).argsort(kind="stable")[:NEW_RAMPS].tolist()
            if best_worth[column] > MARGIN * prices.penalty
        ]
        values = np.empty((len(spans), self._table.size), dtype=np.uint16)
        for line, span in zip(values, spans, strict=True):
            self._shares(span).take(self._table.bins[span.column], out=line, mode="clip")
        shared = np.zeros(len(spans), dtype=np.int64)
        new = [Term(span, 0, float(self._costs[span]), 0.0, span) for span in spans]
        return new, Design(values, shared, shared + 1)

    def strongest(self, residuals: Floats) -> float:
        """The greatest slope of a ramp per standard deviation."""
        return float((self._slopes(residuals) / self._deviations).max())

    def ramp(self, span: Span, weight: float) -> Ramp:
        """The ramp in the user's values. A cell outside the order gets the mean share."""
        start, end = map(plain, self._knots[span.column][[span.start, span.end]])
        return Ramp(span.column, start, end, weight, self._mean_share(span))

    def _slopes(self, residuals: Floats) -> Floats:
        """By ramp, the sum of the residuals times its centred shares."""
        by_bin = np.zeros((len(self._hinges), self._hinges.shape[2]))
        _add_by_bin(self._table.bins, residuals, by_bin)
        by_knot = np.vecdot(self._hinges, by_bin[:, None, :])
        return np.asarray((by_knot[:, None, :] - by_knot[:, :, None]) * self._scales)

    def _shares(self, span: Span) -> Array:
        """How far up the ramp each bin is, in units of `ONE`."""
        hinges = self._hinges[span.column]
        centred = (hinges[span.end] - hinges[span.start]) * self._scales[span]
        return np.asarray((centred + self._mean_share(span)) * ONE + 0.5).astype(np.uint16)

    def _mean_share(self, span: Span) -> float:
        means = self._means[span.column]
        rise = float((means[span.end] - means[span.start]) * self._scales[span])
        return rise if span.start < span.end else 1 + rise


def _knots(bins: Bins, least_weight: float) -> Array:
    """Short numbers near even quantiles, with ``least_weight`` at or beyond each end; or none."""
    values = bins.axis.values
    if bins.runs < 3:  # a rule says the same more plainly
        return values[:0]
    through = bins.axis.weights.cumsum()
    weights_below = (QUANTILES * through[-1]).clip(least_weight, through[-1] - least_weight)
    knots = values.take(through.searchsorted(weights_below), mode="clip")
    halves = as_floats(knots) / 2
    knots, halves = knots[np.isfinite(halves)], halves[np.isfinite(halves)]
    knots = np.append(knots[:1], knots[1:][halves[1:] > halves[:-1]])
    if len(knots) < 2:
        return values[:0]
    if values.dtype.kind in "iuf" and len(values) > 4 * KNOTS:
        return np.unique(rounded_apart(knots.astype(float), 0.1))
    return knots


def _axes(table: Table, knots: list[Array]) -> tuple[Floats, Floats, Floats]:
    """Per column, on an axis from its first knot, 0, to its last, 1: the position of each knot, and
    the mean and the weight of each run. They are padded with NaN, 0 and 0.
    """
    positions = np.full((len(knots), KNOTS), np.nan)
    centres, weights = np.zeros((2, len(knots), np.diff(table.layout.first_bin).max()))
    for j, bins in enumerate(table.columns):
        if len(knots[j]) > 1:
            halves = as_floats(knots[j]) / 2  # their differences cannot overflow
            first, last = halves[0], halves[-1]
            positions[j, : len(halves)] = (halves - first) / (last - first)
            axis = ((as_floats(bins.axis.values) / 2).clip(first, last) - first) / (last - first)
            weights[j, : bins.runs] = in_run = np.add.reduceat(bins.axis.weights, bins.starts)
            centres[j, : bins.runs] = (
                np.add.reduceat(axis * bins.axis.weights, bins.starts) / in_run
            )
    return positions, centres, weights


@kernel
def _add_by_bin(bins: Array, values: Floats, by_bin: Floats) -> None:
    """Add each point's value to its bin, in every column."""
    for column in range(len(bins)):
        for point in range(len(values)):
            by_bin[column, bins[column, point]] += values[point]

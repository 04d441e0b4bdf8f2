"""Least squares of y's quantile on the quantiles of the columns, with the categories held equal."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt.data import Ranks, Sample
from monoopt.order.layout import dense_ranks, lexical_ranks

FEWEST_SPARE_ROWS = 10  # degrees of freedom that a fit must leave
ROWS_PER_GROUP = 4  # rows are split into groups only while these stay so large on average
MOST_INDICATORS = 16  # for the commonest categories of a column that splits no groups
RIDGE = 1e-7  # lets features be collinear


class Fit(NamedTuple):
    """A least-squares fit. ``influence`` is features x rows, and takes y to the coefficients."""

    coefficients: Floats
    influence: Floats
    noise: Floats  # the variance of each row's weighted residual

    def z_scores(self, contrasts: Floats) -> Floats:
        """Sums of the first coefficients, given as contrasts x features, in standard errors."""
        influence = self.influence[: contrasts.shape[1]]
        covariance = (influence * self.noise) @ influence.T
        variances = ((contrasts @ covariance) * contrasts).sum(axis=1)
        estimates = contrasts @ self.coefficients[: contrasts.shape[1]]
        return np.asarray(estimates / np.sqrt(variances.clip(min=1e-30)))


class QuantileTable(NamedTuple):
    """Some rows of a sample, with y and each column that has an order as quantiles.

    Categories, gaps and special codes are held equal by comparing rows only within a ``group``.
    Those that would make the groups too small are ``indicators`` in every fit instead.
    """

    positions: list[int]  # of the columns that have an order
    quantiles: Floats  # those columns x rows; y is declared to rise with the constrained ones
    y: Floats
    weights: Floats  # their mean is 1, so that large weights do not pass for strong evidence
    group: Ints
    indicators: Floats  # indicators x rows

    @classmethod
    def of(cls, sample: Sample, y: Array, most_rows: int) -> "QuantileTable":
        """From the rows that have weight, or a seeded sample of so many."""
        rows = (sample.weights > 0).nonzero()[0]
        if len(rows) > most_rows:
            rows = rows[np.random.default_rng(0).choice(len(rows), most_rows, replace=False)]
        positions, quantiles, categories = [], [], []
        for position, (column, cells) in enumerate(
            zip(sample.schema.columns, sample.cells, strict=True)
        ):
            ranks = Ranks.of_cells(cells.take(rows), 1 if column.free else column.direction)
            if ranks.ordered is not None:
                positions.append(position)
                quantiles.append(_quantiles_of_present(ranks.ordered, ranks.matched))
            if ranks.matched is not None:
                categories.append(ranks.matched)
        weights = np.maximum(sample.weights[rows] / sample.weights[rows].max(), 1e-100)
        return cls(
            positions,
            np.array(quantiles).reshape(len(positions), len(rows)),
            quantiles_of(y[rows]),
            weights / weights.mean(),
            *_groups_and_indicators(categories, len(rows)),
        )

    @property
    def spare_rows(self) -> int:
        """The degrees of freedom that the groups and the indicators leave."""
        return len(self.y) - int(self.group.max()) - 1 - len(self.indicators)

    def centred(self, lines: Floats) -> Floats:
        """Each line of values less its mean in the group, scaled for weighted least squares."""
        totals = np.bincount(self.group, self.weights)
        if len(totals) == 1:
            means = (lines @ self.weights / totals)[:, None]
        else:
            sums = np.array([np.bincount(self.group, line * self.weights) for line in lines])
            means = (sums / totals)[:, self.group]
        return (lines - means) * np.sqrt(self.weights)

    def fit(self, features: Floats) -> Fit:
        """Regress y on features x rows, and after them on the indicators."""
        centred = self.centred(np.vstack([features, self.indicators, self.y]))
        design, y = centred[:-1], centred[-1]
        influence = np.linalg.inv(design @ design.T + RIDGE * np.eye(len(design))) @ design
        coefficients = influence @ y
        squares = (y - coefficients @ design) ** 2
        # A row that happens to be fitted well is still as noisy as the average.
        average = squares.sum() / max(self.spare_rows - len(features), 1)
        return Fit(coefficients, influence, np.maximum(squares, average * self.weights) + 1e-12)


def quantiles_of(values: Array) -> Floats:
    """For each value, the share of the values below it, with half of those that equal it."""
    return _quantiles_of_ranks(dense_ranks(values))


def _quantiles_of_ranks(ranks: Ints) -> Floats:
    counts = np.bincount(ranks)
    return ((counts.cumsum() - counts / 2) / len(ranks))[ranks]


def _quantiles_of_present(ranks: Ints, states: Ints | None) -> Floats:
    """A missing cell is put at the median; its group or its indicator takes up its effect."""
    if states is None:
        return _quantiles_of_ranks(ranks)
    quantiles, present = np.full(len(ranks), 0.5), states == 0
    if present.any():
        quantiles[present] = _quantiles_of_ranks(ranks[present])
        quantiles[~present] = np.quantile(quantiles[present], 0.5, method="lower")
    return quantiles


def _groups_and_indicators(categories: list[Ints], rows: int) -> tuple[Ints, Floats]:
    group = np.zeros(rows, dtype=np.int64)
    indicators: list[Array] = []
    for codes in sorted(categories, key=lambda codes: -codes.max()):
        finer = lexical_ranks(group, codes)
        if finer.max() < rows / ROWS_PER_GROUP:
            group = finer
        else:
            counts = np.bincount(codes)
            commonest = (-counts).argsort(stable=True)[: min(len(counts) - 1, MOST_INDICATORS)]
            indicators += [codes == code for code in commonest if counts[code]]
    return group, np.array(indicators, dtype=float).reshape(-1, rows)

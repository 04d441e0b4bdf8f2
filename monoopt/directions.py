"""Columns whose declared direction the data clearly contradict.

A regression on ranks names the suspects. A curved effect of a correlated column can fool it, so
each suspect is then tried on pairs of comparable rows, where no monotone effect can make y fall.
A wide table has too few such pairs; there a large effect must outlast a fit of those curves.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt.data import Sample
from monoopt.errors import DirectionWarning, Parameter, first_few, warn_caller
from monoopt.order.layout import dense_ranks, lexical_ranks

FEWEST_ROWS = 20
MOST_ROWS = 2048  # of a longer table, a seeded sample is read
ROWS_PER_COLUMN = 5  # with fewer, a regression says nothing
BLOCK = 128  # rows that are all paired with each other
SUSPECT_Z = 4.0  # standard errors by which a slope must be negative
CONFIRMED_Z = 3.0  # and by which y must fall over the pairs
FEW_PAIRS = 100
LARGE_EFFECT = 0.02  # share of the variance of y that a column explains and the others cannot
STABLE = 0.85  # and the share of that which must outlast curved effects of the others
KNOTS = np.linspace(0, 1, 6, endpoint=False)


class _Table(NamedTuple):
    ranks: Floats  # columns x rows, scaled to (0, 1); higher is declared better
    y: Floats
    weights: Floats
    group: Ints  # rows compare only within a group

    def centred(self, values: Floats) -> Floats:
        """Each line of values less its mean in the group, scaled for weighted least squares."""
        totals = np.bincount(self.group, self.weights)
        if len(totals) == 1:
            means = (values @ self.weights / totals)[:, None]
        else:
            sums = np.array([np.bincount(self.group, line * self.weights) for line in values])
            means = (sums / totals)[:, self.group]
        return (values - means) * np.sqrt(self.weights)


def warn_if_contradicted(sample: Sample, y: Array) -> None:
    """Issue a `DirectionWarning`, from the user's own call, that names `contradicted_columns`."""
    names = contradicted_columns(sample, y)
    if not names:
        return
    warning = DirectionWarning(
        f"The data contradict the direction of column{'s' * (len(names) > 1)} "
        f"{first_few(names, most=12)}: with the other columns held equal, ",
        Parameter("y"),
        " falls where it is declared to rise. Reverse the direction, or leave the column out.",
        column=names[0],
    )
    warn_caller(warning)


def contradicted_columns(sample: Sample, y: Array) -> list[Hashable]:
    """The columns along which y, a class code or a number per row, clearly runs the wrong way.

    Only the ratios of the weights matter, so that large weights do not pass for strong evidence.
    """
    names = [column.name for column in sample.schema.columns if column.direction]
    rows = (sample.weights > 0).nonzero()[0]
    if not names or min(len(rows), MOST_ROWS) < max(FEWEST_ROWS, ROWS_PER_COLUMN * len(names)):
        return []
    if len(rows) > MOST_ROWS:
        rows = rows[np.random.default_rng(0).choice(len(rows), MOST_ROWS, replace=False)]
    table = _read_rows(sample, y, rows)
    freedom = len(rows) - len(names) - table.group.max() - 1
    if freedom < FEWEST_ROWS / 2:
        return []
    centred = table.centred(np.vstack([table.ranks, table.y]))
    influence = _least_squares(centred[:-1])
    slopes = influence @ centred[-1]
    squares = (centred[-1] - slopes @ centred[:-1]) ** 2
    # A row that happens to be fitted well is still as noisy as the average.
    noise = np.maximum(squares, squares.sum() / freedom * table.weights) + 1e-12
    suspects = slopes < -SUSPECT_Z * np.sqrt(influence**2 @ noise)
    return [names[j] for j in suspects.nonzero()[0] if _confirmed(table, slopes, noise, j)]


def _read_rows(sample: Sample, y: Array, rows: Ints) -> _Table:
    ordered, group = [], np.zeros(len(rows), dtype=np.int64)
    for ranks in sample.take(rows).ranks():
        if ranks.ordered is not None:
            ordered.append(_quantiles(ranks.ordered))
        if ranks.matched is not None:
            group = lexical_ranks(group, ranks.matched)
    weights = np.maximum(sample.weights[rows] / sample.weights[rows].max(), 1e-100)
    return _Table(np.array(ordered), _quantiles(y[rows]), weights / weights.mean(), group)


def _quantiles(values: Array) -> Floats:
    ranks = dense_ranks(values)
    counts = np.bincount(ranks)
    return ((counts.cumsum() - counts / 2) / len(values))[ranks]


def _least_squares(lines: Floats) -> Floats:
    """The matrix that takes a target to its slopes. A slight ridge lets the lines be collinear."""
    return np.linalg.inv(lines @ lines.T + 1e-7 * np.eye(len(lines))) @ lines


def _confirmed(table: _Table, slopes: Floats, noise: Floats, column: int) -> bool:
    pairs, balance = _telling_pairs(table, abs(slopes), column)
    rise = balance @ table.y
    if rise < -CONFIRMED_Z * np.sqrt(balance**2 @ (noise / table.weights)):
        return True
    # In a wide table hardly any rows are nearly equal in all the other columns.
    unrefuted = rise < 0 or (rise == 0 and pairs < FEW_PAIRS)
    return len(slopes) > 1 and unrefuted and _stands_alone(table, column)


def _telling_pairs(table: _Table, effects: Floats, column: int) -> tuple[int, Floats]:
    """The comparable pairs in which the column should outweigh all the others together.

    Returns their number, and each row's weight as the higher of a pair less that as the lower.
    """
    own = effects[column] * table.ranks[column]
    others = effects @ table.ranks - own
    blocks = max(len(own) ** 2 // (MOST_ROWS * BLOCK), 1)
    rows = np.lexsort((others, table.group))[: len(own) // blocks * blocks].reshape(blocks, -1)
    lead = (own - others)[rows].astype(np.float32)
    telling = lead[:, :, None] > lead[:, None, :] + np.float32(1e-6)
    whole = np.rint(table.ranks * 2 * len(own))
    for ranks in np.vstack([whole, table.group, -table.group]).astype(np.int16).take(rows, axis=1):
        telling &= ranks[:, :, None] >= ranks[:, None, :]
    weights, paired = table.weights[rows].astype(np.float32), telling.astype(np.float32)
    net = (paired @ weights[:, :, None])[:, :, 0] - (weights[:, None, :] @ paired)[:, 0]
    balance = np.zeros(len(own))
    balance[rows] = weights * net
    return int(np.count_nonzero(telling)), balance


def _stands_alone(table: _Table, column: int) -> bool:
    """Whether the column has a large negative effect that no curve of the others takes over.

    A column that only stands in for such a curve loses much of its effect once that is fitted.
    """
    if 2 * len(table.ranks) * len(KNOTS) > len(table.y) - table.group.max():
        return False  # too few rows to fit the curves
    centred = table.centred(np.array([table.ranks[column], table.y]))
    others = np.delete(table.ranks, column, axis=0)

    def effect(curves: Floats) -> float:
        """The variance of y that the column adds to the curves, with the sign of its slope."""
        lines = table.centred(curves)
        own, y = centred - centred @ _least_squares(lines).T @ lines
        freedom = len(y) - len(lines) - table.group.max()
        return float((own @ y) * abs(own @ y) / (own @ own + 1e-9) / freedom)

    straight = effect(others)
    if straight >= -LARGE_EFFECT * (centred[1] ** 2).mean():
        return False
    # Bends in the others' joint score stand for their interactions.
    score = _quantiles(_least_squares(table.centred(others)) @ centred[1] @ others)
    bends = np.maximum(np.vstack([others, score]) - KNOTS[:, None, None], 0)
    return effect(bends.reshape(-1, len(score))) < STABLE * straight

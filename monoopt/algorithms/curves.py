"""Additive monotone scores: a sum of curves, one for each column."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats
from monoopt.data import Axis, Cells, Column, Schema, as_floats

COMMON = 0.02  # the share of the rows from which a category, a gap or a code has its own effect
BENDS = (0.0, 0.2, 0.4, 0.6, 0.8)  # the quantiles at which the effect of a free number may bend
RIDGE = 1e-6  # lets curves be collinear
LARGEST, SMALLEST = 1e300, 1e-280  # knots beyond these would make a slope overflow


class Curve(NamedTuple):
    """A number for any cell of the column at position ``column``.

    It has the ``heights`` at the ``knots``, and is linear between them and constant beyond.
    ``outside`` has the heights of an empty cell and of each special code.
    """

    column: int
    knots: Floats
    heights: Floats
    outside: Floats

    def at(self, table: Sequence[Cells]) -> Floats:
        cells = table[self.column]
        heights = np.interp(as_floats(cells.values), self.knots, self.heights)
        if np.count_nonzero(cells.missing):
            heights[cells.missing] = self.outside[cells.states[cells.missing] - 1]
        return heights

    def times(self, factor: float) -> "Curve":
        return self._replace(heights=factor * self.heights, outside=factor * self.outside)


def as_knots(values: Array) -> Floats:
    """A column's values as knots, between which a curve can be interpolated."""
    knots = as_floats(values).clip(-LARGEST, LARGEST)
    return np.where(abs(knots) < SMALLEST, 0, knots)


def basis(schema: Schema) -> list[Curve]:
    """Curves whose sums with non-negative weights are monotone as a fitted schema declares."""
    both_ways = [curve.times(sign) for curve in free_curves(schema) for sign in (1, -1)]
    return rising_curves(schema) + both_ways


def rising_curves(schema: Schema) -> list[Curve]:
    """The quantile of each constrained column, turned so that y rises with it."""
    return [
        _numeric(position, axis, column.direction * (axis.value_quantiles - 0.5))
        for position, column, axis in _with_values(schema)
        if column.direction
    ]


def free_curves(schema: Schema) -> list[Curve]:
    """Effects that may go either way: of a common category, gap or code, or of a free number."""
    curves = []
    for position, column, axis in _with_values(schema):
        curves += _indicators(position, axis, column.grouped)
        if column.free:
            bent = (np.maximum(axis.value_quantiles - bend, 0) for bend in BENDS)
            curves += [_numeric(position, axis, heights) for heights in bent]
    return curves


def heights_of(curves: Sequence[Curve], table: Sequence[Cells]) -> Floats:
    """Each curve at each row, as curves x rows."""
    heights = np.empty((len(curves), len(table[0].values)))
    for line, curve in zip(heights, curves, strict=True):
        line[:] = curve.at(table)
    return heights


def rising_slopes(features: Floats, targets: Floats, weights: Floats) -> Floats:
    """Weighted least squares on features x rows, with an intercept and no negative slope."""
    from scipy.optimize import nnls

    if len(features) == 0:
        return np.zeros(0)
    shares = weights / weights.sum()
    centred = features - (features @ shares)[:, None]
    weighted = centred * shares
    root = np.linalg.cholesky(weighted @ centred.T + RIDGE * np.eye(len(features)))
    slopes, _ = nnls(root.T, np.linalg.solve(root, weighted @ targets), maxiter=50 * len(features))
    return np.asarray(slopes)


def summed_by_column(curves: Sequence[Curve], slopes: Floats) -> tuple[Curve, ...]:
    """The weighted sum of curves from `basis`, as one curve for each column in it."""
    sums: dict[int, Curve] = {}
    for place in slopes.nonzero()[0].tolist():
        curve = curves[place].times(slopes[place])
        if so_far := sums.get(curve.column):
            heights, outside = so_far.heights + curve.heights, so_far.outside + curve.outside
            curve = curve._replace(heights=heights, outside=outside)
        sums[curve.column] = curve
    return tuple(sums.values())


def _with_values(schema: Schema) -> Iterator[tuple[int, Column, Axis]]:
    for position, column in enumerate(schema.columns):
        if column.axis is not None and len(column.axis.values):
            yield position, column, column.axis


def _numeric(position: int, axis: Axis, heights: Floats) -> Curve:
    """A cell with no value gets the mean height."""
    usual = np.average(heights, weights=axis.weights)
    return Curve(position, as_knots(axis.values), heights, np.full(len(axis.state_weights), usual))


def _indicators(position: int, axis: Axis, grouped: bool) -> list[Curve]:
    """A curve for each common gap or code, and for each common category if they are ``grouped``.

    The other categories share what is left, unless even together they are not common. That effect
    would rest on a few rows, so they then go with the most common category.
    """
    n_values = len(axis.values)
    weights = np.concatenate([axis.weights, axis.state_weights])
    least = COMMON * weights.sum()
    common, group = weights >= least, np.arange(len(weights))
    common[:n_values] &= grouped
    if grouped and weights[~common].sum() < least:
        group[~common] = weights.argmax()
    members = (group == code for code in np.flatnonzero(common))
    return [
        Curve(position, as_knots(axis.values), *np.split(member.astype(float), [n_values]))
        for member in members
        if not member.all()
    ]

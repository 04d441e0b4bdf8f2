"""Columns on one common scale from 0 to 1, on which y rises with each."""

from functools import partial
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.data.axis import Axis
from monoopt.data.cells import Cells
from monoopt.data.columns import Column
from monoopt.data.evidence import a_handful, class_means
from monoopt.data.samples import ClassSample

STRETCHES = 8  # of a free number, in each of which the mean class is taken


class Scale(NamedTuple):
    """The ``heights`` of the values of a fitted column's axis, and those of its other ``states``.

    A column with a direction has its quantiles. What has no order of its own is ranked by the mean
    class of its rows: a category, a stretch of a free number, an empty cell or a special code.
    """

    heights: Floats
    states: Floats

    def at(self, column: Column, cells: Cells) -> Floats:
        if column.axis is None:  # the model does not use it
            return np.zeros(len(cells.values))
        heights = column.axis.interpolated(cells, self.heights)
        if column.grouped:  # a Categorical may list a category that has no rows
            heights[~np.isin(cells.values, column.axis.values)] = np.nan
        heights[cells.missing] = self.states[cells.states[cells.missing] - 1]
        return np.nan_to_num(heights, nan=0.5)


NO_SCALE = Scale(np.zeros(0), np.zeros(0))  # of a column that a model does not use


def common_scales(sample: ClassSample) -> tuple[tuple[Column, ...], tuple[Scale, ...]]:
    """The fitted columns of the rows that have weight, and a scale for each."""
    if not sample.weights.all():
        sample = sample.take(sample.weights > 0)
    columns = sample.fitted_schema.columns
    return columns, tuple(map(partial(_scale, sample), columns, sample.cells))


def on_scales(columns: tuple[Column, ...], scales: tuple[Scale, ...], cells: list[Cells]) -> Floats:
    """A table on the common scale, as columns x rows."""
    return np.array(list(map(Scale.at, scales, columns, cells)))


def _scale(sample: ClassSample, column: Column, cells: Cells) -> Scale:
    axis = column.axis
    assert axis is not None
    quantiles, middle = axis.value_quantiles, np.full(len(axis.state_weights), 0.5)
    rising = Scale(1 - quantiles if column.direction < 0 else quantiles, middle)
    if column.direction and cells.complete:
        return rising
    of_value, of_row = _groups(axis, column, cells)
    count, least_rows = len(axis.values) + len(middle), a_handful(sample.weights)
    means, doubtful = class_means(of_row, count, sample.labels, sample.weights, least_rows)
    means = np.where(doubtful, 0, means.round(9))  # rounded, lest the rows' order decide a tie
    weights = np.bincount(of_row, sample.weights, count).astype(float)
    # The groups that have no order take their places among those that do, or else among themselves.
    by_mean = Axis.fit(Cells.filled(means), weights).axis
    ranks = by_mean.quantiles(Cells.filled(means))
    states = np.where(doubtful, 0.5, ranks)[len(axis.values) :]
    return Scale(rising.heights if column.direction else ranks[of_value], states)


def _groups(axis: Axis, column: Column, cells: Cells) -> tuple[Ints, Ints]:
    """The group of each value of the axis, and of each row. The states come after the values."""
    of_value = np.arange(len(axis.values))
    if not column.grouped and len(of_value) > STRETCHES:
        of_value = (axis.value_quantiles * STRETCHES).astype(np.int64)
    of_row, present = len(of_value) + cells.states - 1, ~cells.missing
    of_row[present] = of_value.take(axis.ranks(cells.values[present]) // 2, mode="clip")
    return of_value, of_row

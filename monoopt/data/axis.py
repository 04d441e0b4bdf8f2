"""What the training rows hold in one column, and where any other cell lies among them."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt.data.cells import Cells, as_floats
from monoopt.order.layout import dense_ranks

WORTH_SORTING = 200  # so many values are found several times faster if sought in their order


def number_cells(cells: Cells) -> tuple[Ints, int]:
    """A code for each cell, and the number of distinct values.

    A value's code is its place among the distinct values. The empty cell and then the special codes
    come after them.
    """
    if len(cells.values) and cells.complete:
        codes = dense_ranks(cells.values)
        return codes, int(codes.max()) + 1
    present = ~cells.missing
    places = dense_ranks(cells.values[present]) if present.any() else np.zeros(0, dtype=np.int64)
    count = int(places.max(initial=-1)) + 1
    codes = count + cells.states - 1
    codes[present] = places
    return codes, count


class Axis(NamedTuple):
    """A column's distinct ``values`` in ascending order, and the weight of the rows at each.

    ``state_weights`` is the weight of the empty cells, and then of each special code.
    """

    values: Array
    weights: Floats
    state_weights: Floats

    @classmethod
    def fit(cls, cells: Cells, weights: Floats | None = None, n_special: int = 0) -> "Coded":
        """The axis of some cells, and their codes as in `number_cells`."""
        codes, count = number_cells(cells)
        totals = np.bincount(codes, weights, minlength=count + 1 + n_special).astype(float)
        values = np.empty(len(totals), dtype=cells.values.dtype)
        values[codes] = cells.values
        return Coded(cls(values[:count], totals[:count], totals[count:]), codes)

    @property
    def value_quantiles(self) -> Floats:
        """For each value, the share of the weight below it, with half of its own."""
        return (self.weights.cumsum() - self.weights / 2) / (self.weights.sum() or 1)

    def ranks(self, values: Array) -> Ints:
        """2k + 1 for the value k of the axis, and the even numbers between and around those."""
        if len(self.values) == 0 or len(values) == 0:
            return np.zeros(len(values), dtype=np.int64)
        place = self._places_of(values)
        return place + place + (self.values.take(place, mode="clip") == values)

    def quantiles(self, cells: Cells) -> Floats:
        """Each cell's quantile, as `interpolated` between those of the values."""
        return self.interpolated(cells, self.value_quantiles)

    def interpolated(self, cells: Cells, heights: Floats) -> Floats:
        """Each cell's height, from the values': linear between, constant beyond, NaN if missing."""
        found, present = np.full(len(cells.values), np.nan), ~cells.missing
        if len(self.values) == 0 or not present.any():
            return found
        values = cells.values[present]
        above = self._places_of(values).clip(max=len(heights) - 1)
        below = (above - 1).clip(min=0)
        halves = as_floats(self.values) / 2  # their differences cannot overflow
        with np.errstate(all="ignore"):
            share = (as_floats(values) / 2 - halves[below]) / (halves[above] - halves[below])
        share = np.where(np.isnan(share), 1, share).clip(0, 1)  # at an end, or next to infinity
        start, end = heights[below], heights[above]
        between = start + share * (end - start)  # which rounding may carry past the end
        found[present] = between.clip(np.minimum(start, end), np.maximum(start, end))
        return found

    def at_quantile(self, quantiles: Floats | float) -> Array:
        """The least values with these shares of the weight at or below them."""
        return self.values[self._places_at(quantiles)]

    def with_states(self, values: Array) -> Cells:
        """A cell for each of these values, and then each gap or code that training had."""
        states = self.state_weights.nonzero()[0]  # 0 for an empty cell, then the codes
        return Cells(
            values=np.concatenate([values, np.zeros(len(states), dtype=values.dtype)]),
            missing=np.arange(len(values) + len(states)) >= len(values),
            special=np.concatenate([np.zeros(len(values), dtype=np.int64), states]),
        )

    def thinned(self, steps: int) -> "Axis":
        """The same axis with only its ends and the values at so many even steps of the weight."""
        if len(self.values) <= steps + 1:
            return self
        inner = self._places_at(np.arange(1, steps) / steps)
        common = inner[1:][inner[1:] == inner[:-1]]  # the quantile leaps to their neighbours
        last = len(self.values) - 1
        kept = np.unique(np.concatenate([[0, last], inner, common - 1, common + 1]).clip(0, last))
        # The weight between two values that are kept is shared between them.
        through = self.weights.cumsum()
        borders = (through[kept[:-1]] + through[kept[1:] - 1]) / 2
        weights = np.diff(np.concatenate([[0], borders, through[-1:]]))
        return Axis(self.values[kept], weights, self.state_weights)

    def _places_of(self, values: Array) -> Ints:
        """For each value, how many of the axis are below it."""
        if min(len(self.values), len(values)) < WORTH_SORTING:
            return np.asarray(self.values.searchsorted(values))
        by_value, places = values.argsort(), np.empty(len(values), dtype=np.int64)
        places[by_value] = self.values.searchsorted(values[by_value])
        return places

    def _places_at(self, quantiles: Floats | float) -> Ints:
        through = self.weights.cumsum()
        # The slack keeps the rounding of a sum, and so the order of the rows, from deciding a tie.
        return np.asarray(through.searchsorted(quantiles * through[-1] * (1 - 1e-12)))


class Coded(NamedTuple):
    """A column of the training rows as its axis and a code per row; see `number_cells`."""

    axis: Axis
    codes: Ints

"""The training rows as bins, which is the form in which every rule learner searches them."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt._utils.compiled import inner, kernel
from monoopt.data import Sample
from monoopt.data.evidence import category_means, weight_of_a_row
from monoopt.learners.bins import Bins, category_bins, code_weights, value_bins
from monoopt.order.layout import dense_ranks
from monoopt.rules import Condition

MOST_GROUPS = 1_024  # past so many categories, those of like mean share a bin

Tick: TypeAlias = Callable[[], object]  # a learner calls it to mark its progress


class Box(NamedTuple):
    """A rule on bins. Its ``cuts`` say what it leaves out, so all zeros cover everything.

    With d columns, ``cuts[j]`` runs are cut off the bottom of column j, and ``cuts[d + j]`` off its
    top. Then comes a 1 for each state that is left out, column after column.
    """

    upward: bool
    cuts: Ints

    @property
    def sign(self) -> int:
        return 1 if self.upward else -1

    @property
    def key(self) -> tuple[bool, bytes]:
        """Equal for equal rules."""
        return self.upward, self.cuts.tobytes()


class Layout(NamedTuple):
    """What kernels must know of the columns."""

    directions: Ints
    runs: Ints
    first_bin: Ints  # where each column starts, and the last ends, in a list of all the bins
    first_state: Ints  # the same for its states in the cuts of a `Box`


class Table:
    """The distinct rows of bins, or *points*, in an order that does not depend on the rows'.

    ``target`` orders the categories. Numbers get about ``most_bins`` bins at most, and no
    condition parts less than ``least_rows`` from the rest; by default every value has a bin.
    """

    def __init__(
        self, sample: Sample, target: Array, most_bins: int | None = None, least_rows: float = 0
    ) -> None:
        self.sample = sample
        self.row_weight = weight_of_a_row(sample.weights)
        self.columns = self._binned_columns(target, most_bins, least_rows)
        self.layout = _layout(sample.schema.directions, self.columns)
        numbers = np.arange(len(self.columns))
        of_states = numbers.repeat(np.diff(self.layout.first_state))
        self.column_of_cut = np.concatenate([numbers, numbers, of_states])
        widths = np.diff(self.layout.first_bin).tolist()
        narrow = np.uint8 if max(widths) <= 256 else np.uint32
        rows = [
            bins.of_code.astype(narrow)[coded.codes]
            for bins, coded in zip(self.columns, sample.coded, strict=True)
        ]
        self.point = _lexical_ranks(rows, widths)  # of each row
        self.size = int(self.point.max()) + 1
        self.row = np.empty(self.size, dtype=np.int64)  # one of each point
        self.row[self.point] = np.arange(len(self.point))
        self.bins = np.array([column[self.row] for column in rows])  # columns x points
        self.weights = self.per_point(sample.weights)
        self._written: dict[tuple[int, int, int, bytes, bool], Condition] = {}  # rules share many

    def per_point(self, values: Array) -> Floats:
        """The sum, at each point, of a value given per row."""
        return np.asarray(np.bincount(self.point, values, self.size), dtype=float)

    def everything(self, upward: bool) -> Box:
        """A new rule with no conditions."""
        return Box(upward, np.zeros(self.layout.first_state[-1], dtype=np.int32))

    def box_of_bins(self, upward: bool, passing: dict[int, Mask]) -> Box:
        """The rule that passes these bins of some columns. Their runs must be adjacent."""
        box, first_state = self.everything(upward), self.layout.first_state
        for j, passes in passing.items():
            runs = self.columns[j].runs
            count = np.count_nonzero(passes[:runs])
            low = passes.argmax() if count else runs
            box.cuts[j], box.cuts[len(self.columns) + j] = low, runs - low - count
            box.cuts[first_state[j] : first_state[j + 1]] = ~passes[runs:]
        return box

    def covers(self, box: Box) -> Mask:
        return self.coverage(box.cuts[None])[0]

    def coverage(self, cuts: Ints) -> Mask:
        """Which points each line of ``cuts`` covers."""
        covered = np.ones((len(cuts), self.size), dtype=bool)
        passing = np.empty(self.layout.first_bin[-1], dtype=bool)
        _cover(self.bins, self.layout, cuts, passing, covered)
        return covered

    def conditioned(self, cuts: Ints) -> Mask:
        """Which columns each line of ``cuts`` has a condition on."""
        has_one = np.zeros((len(cuts), len(self.columns)), dtype=bool)
        lines, places = cuts.nonzero()
        has_one[lines, self.column_of_cut[places]] = True
        return has_one

    def conditions(self, box: Box, midway: bool = True) -> tuple[Condition, ...]:
        """The rule's conditions in the user's values; see `Bins.condition`."""
        count, first_state = len(self.columns), self.layout.first_state
        cuts, conditions = box.cuts.tolist(), []
        for j in sorted(set(self.column_of_cut[box.cuts > 0].tolist())):
            bins = self.columns[j]
            low, high = cuts[j], bins.runs - cuts[count + j]
            states = box.cuts[first_state[j] : first_state[j + 1]] == 0
            key = j, low, high, states.tobytes(), midway
            if key not in self._written:
                self._written[key] = bins.condition(j, low, high, states, midway)
            conditions.append(self._written[key])
        return tuple(conditions)

    def _binned_columns(self, target: Array, most: int | None, least_rows: float) -> list[Bins]:
        sample, least_weight = self.sample, least_rows * self.row_weight * (1 - 1e-9)
        groups = None if most is None else max(most, MOST_GROUPS)
        columns = []
        for column, (axis, codes) in zip(sample.schema.columns, sample.coded, strict=True):
            if column.grouped:
                rows, size = sample.weights / self.row_weight, len(code_weights(axis))
                centred = target - np.average(target, weights=rows / rows.sum())
                centred /= abs(centred).max() or 1
                means, doubtful = category_means(codes, size, centred, rows, least_rows)
                columns.append(category_bins(axis, means, doubtful, groups, least_weight))
            else:
                columns.append(value_bins(axis, most, least_weight))
        return columns


def _layout(directions: tuple[int, ...], columns: list[Bins]) -> Layout:
    runs = np.array([bins.runs for bins in columns])
    widths = np.array([bins.width for bins in columns])
    first_bin = np.append(0, widths.cumsum())
    first_state = 2 * len(columns) + np.append(0, (widths - runs).cumsum())
    return Layout(np.array(directions), runs, first_bin, first_state)


def _lexical_ranks(rows: list[Array], widths: list[int]) -> Ints:
    """As many columns as fit are packed into each sort key."""
    key, room = np.zeros(len(rows[0]), dtype=np.int64), 1
    for bins, width in zip(rows, widths, strict=True):
        if room * width >= 2**63:
            key, room = dense_ranks(key), len(key)
            if key.max() == len(key) - 1:
                return key
        key *= width
        key += bins
        room *= width
    return dense_ranks(key)


@inner
def has_condition(layout: Layout, cuts: Ints, column: int) -> bool:
    """Whether the cuts leave out any run or state of the column."""
    cut = cuts[column] + cuts[len(layout.runs) + column]
    for place in range(layout.first_state[column], layout.first_state[column + 1]):
        cut += cuts[place]
    return bool(cut > 0)


@inner
def has_states(layout: Layout, column: int) -> bool:
    """Without them a condition is two comparisons, which is far quicker than a look-up."""
    return bool(layout.first_state[column + 1] > layout.first_state[column])


@inner
def passing_runs(layout: Layout, cuts: Ints, column: int) -> tuple[np.int32, np.int32]:
    """The cuts pass the column's runs from the first number to below the second."""
    return np.int32(cuts[column]), np.int32(layout.runs[column] - cuts[len(layout.runs) + column])


@inner
def mark_passing(layout: Layout, cuts: Ints, column: int, passing: Mask) -> None:
    """On exit, ``passing[b]`` says whether bin b of the column passes the cuts."""
    runs, first = layout.runs[column], layout.first_state[column]
    low, high = passing_runs(layout, cuts, column)
    for run in range(runs):
        passing[run] = low <= run < high
    for state in range(layout.first_state[column + 1] - first):
        passing[runs + state] = cuts[first + state] == 0


@kernel
def _cover(bins: Array, layout: Layout, cuts: Ints, passing: Mask, covered: Mask) -> None:
    """On entry ``covered`` is all true; on exit, only where a line of cuts covers the point."""
    for rule in range(len(cuts)):
        for column in range(len(bins)):
            if not has_condition(layout, cuts[rule], column):
                continue
            if has_states(layout, column):
                mark_passing(layout, cuts[rule], column, passing)
                for point in range(bins.shape[1]):
                    covered[rule, point] &= passing[bins[column, point]]
            else:
                low, high = passing_runs(layout, cuts[rule], column)
                for point in range(bins.shape[1]):
                    run = np.int32(bins[column, point])
                    covered[rule, point] &= (low <= run) & (run < high)

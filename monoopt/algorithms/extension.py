"""Monotone values of training points, carried to any new row by the extensions of (3.7)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.compiled import in_chunks, inner, kernel
from monoopt.algorithms.frontiers import highest_points, lowest_points
from monoopt.algorithms.trend import Trend, fit_trend
from monoopt.data import Cells, Encoder, Sample, take_rows
from monoopt.order.tree import Tree, next_above, pack

SEARCHES_PER_JOB = 50_000  # few enough to hear Ctrl-C soon, and enough to be worth a thread


class Steps(NamedTuple):
    """The points at which a function steps up (or down), and its value at each.

    Where no step is reached it is ``rest``, the lowest (or highest) of its values.
    """

    points: Ints
    values: Floats
    rest: float


@dataclass(frozen=True, eq=False)
class Extension:
    """Some monotone functions, each known by its lowest points of each value and its highest.

    Those bound it at any row. Between the bounds it follows the ``trend``, or keeps to the middle.
    """

    directions: tuple[int, ...]
    cells: tuple[Cells, ...]
    below: tuple[Steps, ...]
    above: tuple[Steps, ...]
    trend: Trend | None = None

    @classmethod
    def of(cls, sample: Sample, fitted: Floats, with_trend: bool) -> "Extension":
        """From the values of a sample's points, as points x functions."""
        order, directions = sample.order, sample.schema.directions
        below, above = [], []
        for values in fitted.T:
            low, high = float(values.min()), float(values.max())
            lowest = (lowest_points(order, values) & (values > low)).nonzero()[0]
            highest = (highest_points(order, values) & (values < high)).nonzero()[0]
            # A search tries the nearest points first, which leaves few better ones to find.
            below.append(Steps(lowest[::-1], values[lowest[::-1]], low))
            above.append(Steps(highest, values[highest], high))

        # Only the points at which some function steps are kept, and they are numbered afresh.
        kept = np.zeros(order.size, dtype=bool)
        for steps in below + above:
            kept[steps.points] = True
        number = kept.cumsum() - 1
        below = [steps._replace(points=number[steps.points]) for steps in below]
        above = [steps._replace(points=number[steps.points]) for steps in above]
        cells = take_rows(sample.cells, sample.first_row[kept])

        trend = None
        if with_trend and kept.any():
            trend = fit_trend(sample, fitted, kept.nonzero()[0])
        return cls(directions, tuple(cells), tuple(below), tuple(above), trend)

    @property
    def is_constant(self) -> bool:
        return len(self.cells[0].values) == 0

    def values(self, cells: list[Cells]) -> Floats:
        """The functions at any rows, as rows x functions. At a training point they are the fit."""
        if self.trend is None:
            least, greatest = self.bounds(cells)
            return least / 2 + greatest / 2
        limits.check_cells(len(cells[0].values), len(self.below) + 1)
        values = self.trend.at(cells)
        self._tighten(cells, values, values)
        return values.T

    def bounds(self, cells: list[Cells]) -> Floats:
        """The least extension and the greatest, each as rows x functions."""
        rows, functions = len(cells[0].values), len(self.below)
        limits.check_cells(rows, functions + 1)
        bounds = np.empty((2, functions, rows))
        bounds[0], bounds[1] = -np.inf, np.inf
        self._tighten(cells, *bounds)
        return bounds.transpose(0, 2, 1)

    def _tighten(self, cells: list[Cells], floors: Floats, ceilings: Floats) -> None:
        """Raise floors to the least extension, then lower ceilings to the greatest, in place."""
        (ranks, alien), searches = self._encoder.matrix(cells), self._searches

        def job(chunk: slice) -> None:
            lines = [*floors[:, chunk], *ceilings[:, chunk]]
            some_ranks, some_alien = ranks[chunk], alien[chunk]
            for line, (tree, sign, levels, grades) in zip(lines, searches, strict=True):
                _tighten_rows(*tree, sign, levels, grades, some_ranks, some_alien, line)

        in_chunks(job, len(ranks), max(SEARCHES_PER_JOB // max(len(searches), 1), 1_000))

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder.fit(self.directions, self.cells)

    @cached_property
    def _searches(self) -> list["_Search"]:
        ranks, _ = self._encoder.matrix(self.cells)
        below = [_Search.of(ranks, steps, 1) for steps in self.below]
        return below + [_Search.of(ranks, steps, -1) for steps in self.above]


class _Search(NamedTuple):
    """Looks below a row (sign 1) for the highest value, or above it (sign -1) for the lowest.

    Either way it looks for the greatest height, which is the value times the sign.
    """

    tree: Tree
    sign: int
    levels: Floats  # the distinct heights in ascending order, from that of `Steps.rest`
    grades: Ints  # the place of each step's height among them, and its first column in the tree

    @classmethod
    def of(cls, ranks: Ints, steps: Steps, sign: int) -> "_Search":
        levels, grades = np.unique(sign * np.append(steps.values, steps.rest), return_inverse=True)
        graded = np.column_stack([grades[:-1], -sign * ranks[steps.points]]).astype(np.int32)
        return cls(_pack(graded, np.arange(len(graded))), sign, levels, grades[:-1])


@kernel
def _pack(ranks: Ints, points: Ints) -> Tree:
    """`pack`, for a call from Python."""
    return pack(ranks, points)


@kernel
def _tighten_rows(
    corners: Ints,
    alive: Ints,
    reported: Ints,
    first_branch: int,
    first_root: int,
    sign: int,
    levels: Floats,
    grades: Ints,
    ranks: Ints,
    alien: Mask,
    values: Floats,
) -> None:
    """On entry ``values`` has any guess for each row. On exit no step that a row reaches beats it.

    A query asks for a step of a better grade than the best so far, so a good guess saves work.
    """
    tree = Tree(corners, alive, reported, first_branch, first_root)
    query = np.empty((1, ranks.shape[1] + 1), np.int32)
    for row in range(len(ranks)):
        height = max(sign * values[row], levels[0])
        query[0, 0] = _grade_of(height, levels) + 1
        for column in range(ranks.shape[1]):
            query[0, column + 1] = -sign * ranks[row, column]
        slot = -1
        while not alien[row] and query[0, 0] < len(levels):
            slot = next_above(tree, query, 0, slot + 1, len(grades))
            if slot < 0:
                break
            height = levels[grades[slot]]
            query[0, 0] = grades[slot] + 1
        values[row] = sign * height


@inner
def _grade_of(height: float, levels: Floats) -> int:
    """The last of the levels at or below a height, by a bisection with no branch to mispredict."""
    grade, size = 0, len(levels)
    while size > 1:
        half = size // 2
        grade += half * (levels[grade + half] <= height)
        size -= half
    return grade

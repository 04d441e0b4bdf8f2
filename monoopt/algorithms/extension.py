"""Monotone values of training points, carried to any new row by the extensions of (3.7)."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.compiled import in_chunks, kernel
from monoopt.algorithms.frontiers import highest_points, lowest_points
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
    """Some monotone functions, each known by its lowest points of each value and its highest."""

    directions: tuple[int, ...]
    cells: tuple[Cells, ...]
    below: tuple[Steps, ...]
    above: tuple[Steps, ...]

    @classmethod
    def of(cls, sample: Sample, fitted: Floats) -> "Extension":
        """From the values of a sample's points, as points x functions."""
        order = sample.order
        below, above = [], []
        for values in fitted.T:
            low, high = float(values.min()), float(values.max())
            lowest = (lowest_points(order, values) & (values > low)).nonzero()[0]
            highest = (highest_points(order, values) & (values < high)).nonzero()[0]
            # A search tries the nearest points first, which leaves few better ones to find.
            below.append(Steps(lowest[::-1], values[lowest[::-1]], low))
            above.append(Steps(highest, values[highest], high))
        needed = np.zeros(order.size, dtype=bool)
        for steps in below + above:
            needed[steps.points] = True
        rows, number = sample.first_row[needed], needed.cumsum() - 1
        return cls(
            tuple(column.direction for column in sample.schema.columns),
            tuple(take_rows(sample.cells, rows)),
            *(
                tuple(steps._replace(points=number[steps.points]) for steps in side)
                for side in (below, above)
            ),
        )

    def bounds(self, cells: list[Cells]) -> Floats:
        """The least extension and the greatest, each as rows x functions."""
        rows, functions = len(cells[0].values), len(self.below)
        limits.check_cells(rows, functions + 1)
        (ranks, alien), searches = self._encoder.matrix(cells), self._searches
        found = np.empty((2 * functions, rows))

        def fill(chunk: slice) -> None:
            for line, search in zip(found, searches, strict=True):
                line[chunk] = search.best(ranks[chunk], alien[chunk])

        in_chunks(fill, rows, max(SEARCHES_PER_JOB // max(len(searches), 1), 1_000))
        return found.reshape(2, functions, rows).transpose(0, 2, 1)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # not the caches

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder.fit(self.directions, self.cells)

    @cached_property
    def _searches(self) -> list["_Search"]:
        ranks, _ = self._encoder.matrix(self.cells)
        below = [_Search.of(ranks, steps, -1) for steps in self.below]
        return below + [_Search.of(ranks, steps, 1) for steps in self.above]


class _Search(NamedTuple):
    """Looks above a row (side 1) for the lowest value, or below it (side -1) for the highest."""

    side: int
    tree: Tree
    grades: Ints  # per step, from 1 for the value nearest to `Steps.rest`
    by_grade: Floats

    @classmethod
    def of(cls, ranks: Ints, steps: Steps, side: int) -> "_Search":
        distinct, grades = np.unique(-side * steps.values, return_inverse=True)
        graded = np.column_stack([grades + 1, side * ranks[steps.points]]).astype(np.int32)
        tree = _pack(graded, np.arange(len(graded)))
        return cls(side, tree, grades + 1, np.append(steps.rest, -side * distinct))

    def best(self, ranks: Ints, alien: Mask) -> Floats:
        found, query = np.empty(len(ranks), np.int64), np.empty((1, ranks.shape[1] + 1), np.int32)
        _best_grades(*self.tree, self.grades, ranks, self.side, query, found)
        found[alien] = 0
        return self.by_grade[found]


@kernel
def _pack(ranks: Ints, points: Ints) -> Tree:
    return pack(ranks, points)


@kernel
def _best_grades(
    corners: Ints,
    alive: Ints,
    reported: Ints,
    first_branch: int,
    first_root: int,
    grades: Ints,
    ranks: Ints,
    side: int,
    query: Ints,
    found: Ints,
) -> None:
    """The grade is one more column, in which each find raises the query."""
    tree = Tree(corners, alive, reported, first_branch, first_root)
    for row in range(len(ranks)):
        for column in range(ranks.shape[1]):
            query[0, column + 1] = side * ranks[row, column]
        best, slot = 0, -1
        while True:
            query[0, 0] = best + 1
            slot = next_above(tree, query, 0, slot + 1, len(grades))
            if slot < 0:
                break
            best = grades[slot]
        found[row] = best

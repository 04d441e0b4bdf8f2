"""What the order alone decides (Theorems 3.1 and 3.5)."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from monoopt import limits
from monoopt._utils.arrays import Array, Floats, Ints, ranges
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import ClassSample, Directions, Sample, read_classes
from monoopt.order import Order
from monoopt.results import Report

if TYPE_CHECKING:
    import pandas as pd


class Bounds(NamedTuple):
    """The least and the greatest answer that each point may need. Both are monotone."""

    lower: Array
    upper: Array

    @classmethod
    def unreduced(cls, sample: ClassSample) -> "Bounds":
        """Every class is open to every point."""
        lower = np.zeros(sample.order.size, dtype=np.int64)
        return cls(lower, lower + len(sample.classes) - 1)

    def within(self, allowed: "Bounds") -> "Bounds":
        """Both bounds moved as little as it takes to respect other bounds."""
        return Bounds(self.lower.clip(*allowed), self.upper.clip(*allowed))

    def raised(self, points: Ints) -> Ints:
        """The lower bound, one class higher for each time that a point is listed."""
        return self.lower + np.bincount(points, minlength=len(self.lower))

    def open_pairs(self) -> tuple[Ints, Ints]:
        """The pairs (point, k) for which "is the class at least k?" is still to be decided."""
        width = self.upper - self.lower
        limits.check_layered(int(width.sum()))
        return np.arange(len(width)).repeat(width), ranges(self.lower + 1, width)

    def open_arcs(self, order: Order) -> Ints:
        """The cover arcs whose constraint the bounds do not already guarantee."""
        points = (self.lower < self.upper).nonzero()[0]
        if len(points) == 0:
            return np.empty((0, 2), dtype=np.int64)
        arcs = points[order.take(points).cover_arcs()]
        return arcs[self.upper[arcs[:, 0]] > self.lower[arcs[:, 1]]]

    def open_arc_thresholds(self, order: Order) -> Ints:
        """Rows (lower point, higher point, k): the order constraints of (3.11) that are left."""
        arcs = self.open_arcs(order)
        first = self.lower[arcs[:, 1]] + 1
        width = self.upper[arcs[:, 0]] - first + 1
        limits.check_constraints(int(width.sum()))
        return np.column_stack([arcs.repeat(width, axis=0), ranges(first, width)])

    def complete(self, order: Order, at_least: Floats) -> Floats:
        """Fill the NaNs in P(y >= k), points x thresholds, with the least values that are allowed.

        A likelihood does not determine these; one rule makes the answer the same on every solver.
        """
        filled, floor = np.empty_like(at_least), np.zeros(order.size)
        for k in range(at_least.shape[1], 0, -1):
            values = np.where(self.lower >= k, 1.0, np.fmax(at_least[:, k - 1], floor))
            floor = filled[:, k - 1] = order.max_below(values, values > 0)
        return filled


def bounds_of(sample: Sample, y: Array) -> Bounds:
    """The lower and upper labels (3.12) of each point, from a class or a target per row.

    Rows of weight 0 set no bounds; a point that has no other rows lies between its neighbours.
    """
    order, weighted, counts = sample.order, sample.weighted, sample.weights > 0
    point, y = sample.point[counts], y[counts]
    lowest, highest = np.full(order.size, y.max()), np.full(order.size, y.min())
    np.minimum.at(lowest, point, y)
    np.maximum.at(highest, point, y)
    lower, upper = order.min_above(lowest, weighted), order.max_below(highest, weighted)
    if weighted.all():
        return Bounds(lower, upper)
    bottom, top = (
        (0, len(sample.classes) - 1) if isinstance(sample, ClassSample) else (y.min(), y.max())
    )
    return Bounds(order.max_below(lower, weighted, bottom), order.min_above(upper, weighted, top))


@dataclass(frozen=True, repr=False, eq=False)
class Reduction(Report):
    """What the reduction pass removes from the LP (3.11); see `reduce`."""

    _sample: ClassSample
    _bounds: Bounds

    @property
    def lower(self) -> Any:
        """Each row's lower label (3.12): the lowest class among the rows that dominate it."""
        return self._sample.answer_labels(self._bounds.lower[self._sample.point], "lower")

    @property
    def upper(self) -> Any:
        """Each row's upper label: the highest class among the rows that it dominates."""
        return self._sample.answer_labels(self._bounds.upper[self._sample.point], "upper")

    @property
    def fixed(self) -> Any:
        """The rows whose class is decided outright."""
        decided = self._bounds.lower == self._bounds.upper
        return self._sample.answer(decided[self._sample.point], "fixed")

    @property
    def variables(self) -> int:
        """The variables of the unreduced LP: one for each distinct row and threshold."""
        return self._sample.order.size * (len(self._sample.classes) - 1)

    @property
    def fixed_variables(self) -> int:
        """How many of the ``variables`` the reduction decides."""
        return self.variables - int((self._bounds.upper - self._bounds.lower).sum())

    @cached_property
    def constraints(self) -> int:
        """The order constraints of the unreduced LP: one for each cover arc and threshold."""
        return len(self._sample.order.cover_arcs()) * (len(self._sample.classes) - 1)

    @cached_property
    def removed_constraints(self) -> int:
        """How many of the ``constraints`` the reduction leaves out."""
        return self.constraints - len(self._bounds.open_arc_thresholds(self._sample.order))

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self._sample.labels),
            "fixed_rows": int(self.fixed.sum()),
            "variables": self.variables,
            "fixed_variables": self.fixed_variables,
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({"lower": self.lower, "upper": self.upper, "fixed": self.fixed})


@shared_parameters
def reduce(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Reduction:
    """Run the reduction pass alone, and report what it decides.

    An optimal class lies between a row's lower and upper label (Theorem 3.5), so only the
    thresholds between the two need a variable.

    Parameters
    ----------
    X, y, directions, classes, sample_weight

    Returns
    -------
    Reduction
        Each row's two labels, and how many variables and constraints they remove.

    Examples
    --------
    >>> reduction = reduce([0, 1, 2, 3], [1, 3, 2, 3])
    >>> reduction
    Reduction(rows=4, fixed_rows=2, variables=8, fixed_variables=6)
    >>> reduction.constraints, reduction.removed_constraints
    (6, 5)
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    return Reduction(sample, bounds_of(sample, sample.labels))

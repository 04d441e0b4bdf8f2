"""The parts of a rule model. They hold the user's own values, so a rule does what it says."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, Literal

import numpy as np

from monoopt._utils.arrays import Array, Floats, Mask
from monoopt.data import Cells, as_floats


@dataclass(frozen=True)
class Condition:
    """A test of the column at position ``column``. A rule has at most one per column.

    ``value`` is a bound, for "between" a pair of bounds that both pass, and for "in" and "not in" a
    tuple. A category is given by its place. "in ()" passes no value, and "not in ()" every value.

    An empty cell passes if ``missing``, and a special code if its place is among ``special``.
    """

    column: int
    relation: Literal[">=", "<=", "between", "in", "not in"]
    value: Any
    missing: bool = False
    special: tuple[int, ...] = ()

    @property
    def bounds(self) -> tuple[Any, ...]:
        """The one or two values that are compared with; none for "in" and "not in"."""
        if self.relation in ("in", "not in"):
            return ()
        return tuple(self.value) if self.relation == "between" else (self.value,)

    def holds(self, cells: Cells) -> Mask:
        passed = self._passes(cells.values)
        if cells.special is None:
            return passed | cells.missing if self.missing else passed & ~cells.missing
        passing_states = [1] * self.missing + [2 + place for place in self.special]
        return np.where(cells.missing, np.isin(cells.states, passing_states), passed)

    def _passes(self, values: Array) -> Mask:
        if self.relation in ("in", "not in"):
            return np.isin(values, self.value, invert=self.relation == "not in")
        if values.dtype.kind in "bf":  # or NumPy would round the bound to a narrow type
            values = values.astype(float, copy=False)
        if self.relation == "between":
            return (values >= self.value[0]) & (values <= self.value[1])
        return values >= self.value if self.relation == ">=" else values <= self.value


@dataclass(frozen=True)
class Rule:
    """Where all ``conditions`` hold, add ``weight`` to a score if ``upward``, or else subtract it.

    Score k stands for "class k or higher", with classes counted from 0. So with ``threshold`` k an
    upward rule concludes "at least class k", and a downward one "at most class k - 1". A rule
    whose threshold is None is shared: it moves every score.

    ``support`` is the number (the weight) of training rows covered, and ``confidence`` the share of
    them for which the conclusion is true. For a shared rule it is the chance that a covered row is
    on the rule's side of a training row of another class, or with another target value.
    """

    conditions: tuple[Condition, ...]
    upward: bool
    threshold: int | None
    weight: float
    support: float
    confidence: float

    @property
    def vote(self) -> float:
        """The weight, with the rule's sign."""
        return self.weight if self.upward else -self.weight

    @property
    def columns(self) -> list[int]:
        """The positions of the columns that the rule tests."""
        return sorted({condition.column for condition in self.conditions})

    def passes(self, column: int, cells: Cells) -> Mask:
        """Which cells pass the rule's test of one of its columns."""
        tests = (test.holds(cells) for test in self.conditions if test.column == column)
        return reduce(np.logical_and, tests)

    def covers(self, cells: list[Cells]) -> Mask:
        covered = np.ones(len(cells[0].values), dtype=bool)
        for condition in self.conditions:
            covered &= condition.holds(cells[condition.column])
        return covered

    def added(self, cells: list[Cells]) -> Floats:
        """What the rule adds to each row's score."""
        return np.multiply(self.vote, self.covers(cells))


@dataclass(frozen=True)
class Ramp:
    """Adds to every score: nothing up to ``start``, then evenly more, and ``weight`` from ``end``.

    Where y falls with the column, ``start`` is above ``end``. An empty cell or a special code gets
    the share ``missing``.
    """

    column: int
    start: Any
    end: Any
    weight: float
    missing: float
    threshold: ClassVar[None] = None  # as in a shared rule

    def shares(self, cells: Cells) -> Floats:
        """How far up the ramp each cell is, from 0 to 1."""
        start, end = as_floats(np.array([self.start, self.end])) / 2  # halves cannot overflow
        inside = (as_floats(cells.values) / 2).clip(min(start, end), max(start, end))
        return np.where(cells.missing, self.missing, (inside - start) / (end - start))

    def added(self, cells: list[Cells]) -> Floats:
        """What the ramp adds to each row's scores."""
        return self.weight * self.shares(cells[self.column])

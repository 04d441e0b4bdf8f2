"""The parts of a rule model. They hold the user's own values, so a rule does what it says."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, Literal

import numpy as np

from monoopt._utils.arrays import Array, Floats, Mask
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Cells, as_floats


@dataclass(frozen=True)
class Condition:
    """A test of one column. A rule has at most one per column.

    Parameters
    ----------
    column : int
        The position of the column.
    relation : {">=", "<=", "between", "in", "not in"}
        How a cell is compared with ``value``. "in ()" passes no value, and "not in ()" every value.
    value : object
        A bound, for "between" a pair of bounds that both pass, and for "in" and "not in" a tuple. A
        category is given by its place.
    missing : bool, default False
        Whether an empty cell passes.
    special : tuple of int
        The places of the special codes that pass.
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
        """Which cells pass the test.

        Parameters
        ----------
        cells : Cells
            One column of a table, as the estimator has read it.

        Returns
        -------
        array
            True or False for each row.
        """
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

    Parameters
    ----------
    conditions : tuple of Condition
        The tests that a row must all pass.
    upward : bool
        Whether the rule raises the score.
    threshold : int or None
        The score that it moves. Score k stands for "class k or higher", with classes counted from
        0. So an upward rule concludes "at least class k", and a downward one "at most class k - 1".
        With None the rule is shared, and moves every score.
    weight : float
        How far it moves the score.
    support : float
        The number (the weight) of the training rows that it covers.
    confidence : float
        The share of those for which the conclusion is true. For a shared rule it is the chance that
        a covered row is on the rule's side of a training row of another class, or with another
        target value.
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
        """Which cells pass the rule's test of one of its columns.

        Parameters
        ----------
        column : int
            The position of the column.
        cells : Cells
            One column of a table, as the estimator has read it.

        Returns
        -------
        array
            True or False for each row.
        """
        tests = (test.holds(cells) for test in self.conditions if test.column == column)
        return reduce(np.logical_and, tests)

    @shared_parameters
    def covers(self, cells: list[Cells]) -> Mask:
        """Which rows meet all the conditions.

        Parameters
        ----------
        cells

        Returns
        -------
        array
            True or False for each row.
        """
        covered = np.ones(len(cells[0].values), dtype=bool)
        for condition in self.conditions:
            covered &= condition.holds(cells[condition.column])
        return covered

    @shared_parameters
    def added(self, cells: list[Cells]) -> Floats:
        """What the rule adds to each row's score.

        Parameters
        ----------
        cells

        Returns
        -------
        array
            One number for each row.
        """
        return np.multiply(self.vote, self.covers(cells))


@dataclass(frozen=True)
class Ramp:
    """Adds to every score: nothing up to ``start``, then evenly more, and ``weight`` from ``end``.

    Parameters
    ----------
    column : int
        The position of the column.
    start, end : object
        Two values of the column. Where y falls with it, ``start`` is above ``end``.
    weight : float
        The most that the ramp adds.
    missing : float
        The share of the weight that an empty cell or a special code gets.
    """

    column: int
    start: Any
    end: Any
    weight: float
    missing: float
    threshold: ClassVar[None] = None  # as in a shared rule

    def shares(self, cells: Cells) -> Floats:
        """How far up the ramp each cell is, from 0 to 1.

        Parameters
        ----------
        cells : Cells
            One column of a table, as the estimator has read it.

        Returns
        -------
        array
            One number for each row.
        """
        start, end = as_floats(np.array([self.start, self.end])) / 2  # halves cannot overflow
        inside = (as_floats(cells.values) / 2).clip(min(start, end), max(start, end))
        return np.where(cells.missing, self.missing, (inside - start) / (end - start))

    @shared_parameters
    def added(self, cells: list[Cells]) -> Floats:
        """What the ramp adds to each row's scores.

        Parameters
        ----------
        cells

        Returns
        -------
        array
            One number for each row.
        """
        return self.weight * self.shares(cells[self.column])

"""The parts of a rule model. They hold the user's own values, so a rule does what it says."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from monoopt._utils.arrays import Array, Floats, Mask
from monoopt.data import Cells, Column

MOST_NAMED = 20  # categories spelled out in one condition


@dataclass(frozen=True)
class Condition:
    """A test of the column at position ``column``; a missing cell passes if ``missing``.

    ``value`` is a bound, or for "in" and "not in" a tuple. A category is given by its place.
    """

    column: int
    relation: Literal[">=", "<=", "in", "not in"]
    value: Any
    missing: bool = False

    def holds(self, cells: Cells) -> Mask:
        values = cells.values
        if self.relation in ("in", "not in"):
            passed = np.isin(values, self.value, invert=self.relation == "not in")
        else:
            if values.dtype.kind in "bf":  # or NumPy would round the bound to a narrow type
                values = values.astype(float, copy=False)
            passed = values >= self.value if self.relation == ">=" else values <= self.value
        return passed | cells.missing if self.missing else passed & ~cells.missing

    def text(self, column: Column) -> str:
        if self.relation in (">=", "<="):
            test = f"{self.relation} {spelled(self.value, column)}"
        elif len(self.value) == 0:
            return f"{name_of(column)} is {'missing' if self.missing else 'not missing'}"
        elif len(self.value) == 1:
            test = f"{'is' if self.relation == 'in' else 'is not'} {spelled(self.value[0], column)}"
        else:
            named = ", ".join(spelled(value, column) for value in self.value[:MOST_NAMED])
            more = len(self.value) - MOST_NAMED
            test = f"{self.relation} {{{named}{f' and {more:,} more' if more > 0 else ''}}}"
        stated = f"{name_of(column)} {test}"
        return f"({stated} or missing)" if self.missing else stated


@dataclass(frozen=True)
class Rule:
    """Where all ``conditions`` hold, add ``weight`` to a score if ``upward``, or else subtract it.

    Score k stands for "class k or better", with classes counted from 0. So with ``threshold`` k an
    upward rule concludes "at least class k", and a downward one "at most class k - 1". A rule
    whose threshold is None is shared: it moves every score.

    ``support`` is the number (the weight) of training rows covered, and ``confidence`` the share of
    them for which the conclusion is true. For a shared rule it is the chance that a covered row is
    on the rule's side of a training row of another class.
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

    def covers(self, cells: list[Cells]) -> Mask:
        covered = np.ones(len(cells[0].values), dtype=bool)
        for condition in self.conditions:
            covered &= condition.holds(cells[condition.column])
        return covered


@dataclass(frozen=True)
class Ramp:
    """Adds to every score: nothing up to ``start``, then evenly more, and ``weight`` from ``end``.

    In a decreasing column ``start`` is above ``end``. A missing cell gets the share ``missing``.
    """

    column: int
    start: Any
    end: Any
    weight: float
    missing: float

    def shares(self, cells: Cells) -> Floats:
        """How far up the ramp each cell is, from 0 to 1."""
        start, end = as_floats(np.array([self.start, self.end])) / 2  # halves cannot overflow
        inside = (as_floats(cells.values) / 2).clip(min(start, end), max(start, end))
        return np.where(cells.missing, self.missing, (inside - start) / (end - start))

    def text(self, column: Column) -> str:
        verb = "rises" if self.start < self.end else "falls"
        ends = f"from {spelled(self.start, column)} to {spelled(self.end, column)}"
        return f"as {name_of(column)} {verb} {ends}"


def as_floats(values: Array) -> Floats:
    """Cells on a numeric axis; dates and durations in seconds."""
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    if values.dtype.kind == "m":
        return values / np.timedelta64(1, "s")
    return values.astype(float, copy=False)


def name_of(column: Column) -> str:
    return f"x[{column.name}]" if isinstance(column.name, int) else str(column.name)


def spelled(value: Any, column: Column) -> str:
    """A cell's value as the user would write it."""
    if column.categories is not None:
        return str(column.categories[value])
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, np.timedelta64):
        import pandas as pd

        return str(pd.Timedelta(value))
    return str(value).removesuffix(".0")

"""The rules and ramps that look at a single column, added up into one table per column."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.data import Cells, Column
from monoopt.export.text import MOST_NAMED, is_flag, value_text, values_text
from monoopt.rules import Condition, Ramp, Rule, RuleSet

MOST_SCORES = 10  # that fit side by side; past this, a rule for one of them stays a sentence


class Line(NamedTuple):
    """What some ``values`` add to each score: ``first`` at the lowest, evenly on to ``last``."""

    values: str
    first: Floats
    last: Floats


class ColumnTable(NamedTuple):
    """A column's lines. ``spread`` is how much they add or take in a usual training row."""

    column: Column
    lines: list[Line]
    spread: float


class Scorecard(NamedTuple):
    """A rule set as ``tables``, those that matter most first, and the ``other_rules``."""

    tables: list[ColumnTable]
    other_rules: list[Rule]


class _Interval(NamedTuple):
    """The values between two bounds, of which None is no bound, and what they add."""

    low: Any
    high: Any
    holds_low: bool
    holds_high: bool
    first: Floats
    last: Floats

    @property
    def flat(self) -> bool:
        return bool((self.first == self.last).all())


def scorecard(rules: RuleSet) -> Scorecard:
    """With the baseline, the tables and the other rules add up to the scores."""
    by_column: dict[int, list[Rule | Ramp]] = defaultdict(list)
    other_rules = []
    for rule in rules:
        fits = rule.threshold is None or len(rules.intercepts) <= MOST_SCORES
        if len(rule.columns) == 1 and fits:
            by_column[rule.columns[0]].append(rule)
        else:
            other_rules.append(rule)
    for ramp in rules.ramps:
        by_column[ramp.column].append(ramp)
    tables = [_Effect(rules, position, parts).table() for position, parts in by_column.items()]
    return Scorecard(sorted(tables, key=lambda table: -table.spread), other_rules)


class _Effect:
    """The sum of the parts that look at one column."""

    def __init__(self, rules: RuleSet, position: int, parts: list[Rule | Ramp]) -> None:
        self.column = rules.schema.columns[position]
        self.rules = [part for part in parts if isinstance(part, Rule)]
        self.ramps = [part for part in parts if isinstance(part, Ramp)]
        self._rule_set = replace(rules, intercepts=np.zeros_like(rules.intercepts))

    def table(self) -> ColumnTable:
        lines = self._value_lines() + self._state_lines()
        axis = self.column.axis
        if axis is None or len(axis.values) < 2:
            heights = np.array([end for line in lines for end in (line.first, line.last)])
            return ColumnTable(self.column, lines, float(heights.std(axis=0).mean()))
        heights = self._at(Cells.filled(axis.values))
        distances = abs(heights - np.average(heights, axis=0, weights=axis.weights))
        spread = np.average(distances.mean(axis=1), weights=axis.weights)
        return ColumnTable(self.column, lines, float(spread))

    def _at(self, cells: Cells) -> Floats:
        return self._sum(cells, self.rules, self.ramps)

    def _sum(self, cells: Cells, rules: list[Rule], ramps: list[Ramp]) -> Floats:
        parts = replace(self._rule_set, rules=tuple(rules), ramps=tuple(ramps))
        return parts.scores([cells] * len(parts.schema.columns))

    def _value_lines(self) -> list[Line]:
        if self.column.categories:
            return self._category_lines()
        if any(map(is_flag, self._bounds())):
            if_false, if_true = self._at(Cells.filled(np.array([False, True])))
            return [Line("False", if_false, if_false), Line("True", if_true, if_true)]
        return self._interval_lines()

    def _category_lines(self) -> list[Line]:
        """Categories that add the same share a line; ordered ones only if they are neighbours."""
        assert self.column.categories is not None
        heights = self._at(Cells.filled(np.arange(len(self.column.categories))))
        if self.column.grouped:
            group = np.unique(heights, axis=0, return_inverse=True)[1].ravel()
        else:
            group = np.append(0, np.diff(heights, axis=0).any(axis=1).cumsum())
        groups = [np.flatnonzero(group == number) for number in range(group.max() + 1)]
        lines = [
            Line(values_text(places, self.column), heights[places[0]], heights[places[0]])
            for places in groups
        ]
        largest = int(np.argmax(list(map(len, groups))))
        if len(groups[largest]) > MOST_NAMED:
            lines.append(lines.pop(largest)._replace(values="any other category"))
        return lines

    def _state_lines(self) -> list[Line]:
        """A line for empty cells, if training had any, and one for each special code."""
        names = ["missing", *(f"coded {code}" for code in self.column.special)]
        blank = np.array([(self._bounds() or [0])[0]] * len(names))
        heights = self._at(Cells(blank, np.ones(len(names), dtype=bool), np.arange(len(names))))
        lines = [Line(name, height, height) for name, height in zip(names, heights, strict=True)]
        axis = self.column.axis
        return lines if axis is None or axis.state_weights[0] else lines[1:]

    def _bounds(self) -> list[Any]:
        """The values at which the sum jumps or bends, in ascending order."""
        bounds = [end for ramp in self.ramps for end in (ramp.start, ramp.end)]
        bounds += [
            bound for rule in self.rules for test in rule.conditions for bound in test.bounds
        ]
        return sorted(set(bounds))

    def _interval_lines(self) -> list[Line]:
        bounds = self._bounds()
        whole = _holds_whole_numbers(self.column, bounds)
        joined: list[_Interval] = []
        for interval in self._intervals(bounds):
            if whole and not interval.holds_low and _width(interval) == 1:
                continue  # no whole number lies between these bounds
            if joined and _continues(joined[-1], interval):
                before = joined.pop()
                interval = interval._replace(
                    low=before.low, holds_low=before.holds_low, first=before.first
                )
            joined.append(interval)
        return [Line(_interval_text(part, self.column), part.first, part.last) for part in joined]

    def _intervals(self, bounds: list[Any]) -> list[_Interval]:
        """In turn, the open interval below each bound and the bound itself; then the rest."""
        rank = {bound: 2 * place + 1 for place, bound in enumerate(bounds)}
        ranked = [
            replace(rule, conditions=tuple(_ranked(test, rank) for test in rule.conditions))
            for rule in self.rules
        ]
        steps = self._sum(Cells.filled(np.arange(2 * len(bounds) + 1)), ranked, [])
        slopes = self._sum(Cells.filled(np.array(bounds or [0])), [], self.ramps)
        ends = [None, *bounds, None]
        at_ends = [slopes[0], *slopes, slopes[-1]]  # ramps are level beyond the outer bounds
        intervals = []
        for number, step in enumerate(steps):
            low, high, is_bound = (number + 1) // 2, number // 2 + 1, number % 2 == 1
            first, last = step + at_ends[low], step + at_ends[high]
            intervals.append(_Interval(ends[low], ends[high], is_bound, is_bound, first, last))
        return intervals


def _ranked(condition: Condition, rank: dict[Any, int]) -> Condition:
    """The condition with ranks for bounds, so that an even number stands for an open interval."""
    ranks = tuple(rank[bound] for bound in condition.bounds)
    return replace(condition, value=ranks[0] if len(ranks) == 1 else ranks)


def _continues(before: _Interval, after: _Interval) -> bool:
    """Whether two neighbours make one straight line."""
    if (before.last != after.first).any():
        return False
    if before.flat and after.flat:
        return True
    one_is_a_bound = before.low == before.high or after.low == after.high
    return one_is_a_bound and before.high == after.low


def _holds_whole_numbers(column: Column, bounds: list[Any]) -> bool:
    if column.axis is None or column.axis.values.dtype.kind not in "biuf":
        return False
    return all(value % 1 == 0 for value in [*column.axis.values.tolist(), *bounds])


def _width(interval: _Interval) -> Any:
    return None if interval.low is None or interval.high is None else interval.high - interval.low


def _interval_text(interval: _Interval, column: Column) -> str:
    if interval.low is None and interval.high is None:
        return "any value"
    if interval.low is None:
        return f"{'<=' if interval.holds_high else '<'} {value_text(interval.high, column)}"
    low = value_text(interval.low, column)
    if interval.high is None:
        return f"{'>=' if interval.holds_low else '>'} {low}"
    if interval.low == interval.high:
        return low
    opening, closing = "[" if interval.holds_low else "(", "]" if interval.holds_high else ")"
    return f"{opening}{low}, {value_text(interval.high, column)}{closing}"

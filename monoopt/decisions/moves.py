"""The values that a counterfactual may give one column, and what each costs."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt.data import Axis, Cells, Column
from monoopt.data.vectors import read_vector
from monoopt.rules import RuleSet

RAMP_STEPS = 16  # even steps along a ramp, for tails in which the quantiles lie far apart
MOST_DECIMALS = 6
LEAST_COST = 1e-4  # so that no needless move is free, even from outside the training range


class Moves(NamedTuple):
    """A column's new ``values``, rising, their ``costs``, and what the ramps ``add`` to a score.

    ``turns`` are the places among them at which some rule's test of this column changes its answer.
    At each, ``switches[r]`` is 1 if the test of rule r starts to pass, -1 if it stops, and else 0.
    Before the first value, the answer is that for the present cell.
    """

    values: Array
    costs: Floats
    added: Floats
    turns: Ints
    switches: dict[int, Ints]


def useful_moves(rules: RuleSet, position: int, cell: Cells, sign: int) -> Moves:
    """The moves that can raise the scores, or lower them if ``sign`` is -1.

    A value is left out if a cheaper one, or the present one, does as well in every rule and ramp.
    """
    column = rules.schema.columns[position]
    if column.axis is None:  # the model does not use the column
        return Moves(np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0, dtype=int), {})
    values = _candidates(rules, position, column.axis)
    if column.categories is None:  # a step may fall on a special code
        values = values[~read_vector(values, "A move").without(column.special)[0].missing]
    costs = _costs(column, column.axis, cell, values)
    by_cost = costs.argsort(stable=True)
    new = Cells.filled(values[by_cost])

    added = np.zeros(len(values))
    for ramp in rules.ramps:
        if ramp.column == position:
            added += ramp.weight * (ramp.shares(new) - ramp.shares(cell))
    changes = {  # 1 where a move passes a test that the cell fails, and -1 for the reverse
        number: rule.passes(position, new).astype(int) - rule.passes(position, cell)
        for number, rule in enumerate(rules)
        if position in rule.columns
    }
    gains = [added, *(rules[number].vote * change for number, change in changes.items())]
    kept = sorted(_unmatched(sign * np.transpose(gains)), key=lambda line: new.values[line])

    steps = {number: np.diff(change[kept], prepend=0) for number, change in changes.items()}
    turns = np.flatnonzero(np.any(list(steps.values()), axis=0))
    switches = {number: step[turns] for number, step in steps.items()}
    return Moves(new.values[kept], costs[by_cost][kept], added[kept], turns, switches)


def _unmatched(gains: Floats) -> list[int]:
    """The lines that gain somewhere, and that no earlier line equals or beats everywhere."""
    kept: list[int] = []
    for line in np.flatnonzero((gains > 0).any(axis=1)).tolist():
        if not (gains[kept] >= gains[line]).all(axis=1).any():
            kept.append(line)
    return kept


def _costs(column: Column, axis: Axis, cell: Cells, values: Array) -> Floats:
    """The share of the training rows that a move passes. A step outside the order costs 1."""
    if column.grouped:
        return np.ones(len(values))
    quantiles = axis.quantiles(Cells.filled(values))
    if cell.missing[0]:  # it enters at the median, so that an ordinary value is preferred
        return 1 + abs(quantiles - 0.5)
    return abs(quantiles - axis.quantiles(cell)).clip(min=LEAST_COST)


def _candidates(rules: RuleSet, position: int, axis: Axis) -> Array:
    """The training quantiles, both sides of each rule's bound, and steps along each ramp."""
    column, values = rules.schema.columns[position], axis.values
    if column.grouped:  # of categories that do equally well, the commonest is then kept
        return values[np.argsort(-axis.weights, stable=True)]
    if values.dtype.kind == "f":  # a ratio may be infinite in training, but that is no advice
        values = values[np.isfinite(values)]
    if column.categories is not None or len(values) < 2:
        return values
    tests = [test for rule in rules for test in rule.conditions if test.column == position]
    bounds = [bound for test in tests for bound in test.bounds if bound not in (-np.inf, np.inf)]
    grid = _Grid.of(values)
    if grid is None:
        return np.unique(np.append(values, np.array(bounds, dtype=values.dtype)))
    ramps = [ramp for ramp in rules.ramps if ramp.column == position]
    along = [np.linspace(ramp.start, ramp.end, RAMP_STEPS + 1) for ramp in ramps]
    steps, at_bounds = grid.steps(np.concatenate([values, *along])), grid.steps(np.array(bounds))
    steps = np.unique(np.concatenate([steps, at_bounds - 1, at_bounds, at_bounds + 1]))
    lowest, highest = grid.steps(values[[0, -1]])
    found = grid.values(steps[(lowest <= steps) & (steps <= highest)])
    return found.astype(values.dtype) if values.dtype.kind in "biu" else found


class _Grid(NamedTuple):
    """The multiples of ``unit / scale``, so that rooms stay whole and prices have two decimals."""

    unit: int
    scale: float

    @classmethod
    def of(cls, values: Array) -> "_Grid | None":
        """The coarsest grid that holds the values, or else a decimal one that keeps them apart."""
        if values.dtype.kind not in "biuf":
            return None
        numbers = values.astype(float)
        largest = abs(numbers).max()
        for scale in 10.0 ** np.arange(MOST_DECIMALS + 1):
            if largest >= 2**52 / scale:
                return None
            whole = np.rint(numbers * scale)
            if (whole / scale == numbers).all():
                return cls(int(np.gcd.reduce(whole.astype(np.int64))), scale)
        decimals = max(2, int(np.ceil(-np.log10(np.diff(numbers).min()))))
        fits = decimals <= 22 and largest * 10.0**decimals < 2**52  # floats hold both exactly
        return cls(1, 10.0**decimals) if fits else None

    def steps(self, numbers: Array) -> Floats:
        return np.rint(numbers.astype(float) * self.scale / self.unit)

    def values(self, steps: Floats) -> Floats:
        return steps * self.unit / self.scale + 0.0  # never -0

"""Local search for rules of high *profit*: the values of the points covered, less a charge.

A move replaces the condition on one column by the best one, given the others, or drops it. In a
constrained column a rule may be cut on one side only, so that every rule is monotone.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt._utils.compiled import inner, kernel
from monoopt.learners.table import (
    Box,
    Layout,
    Table,
    has_condition,
    has_states,
    mark_passing,
    passing_runs,
)

FAILED = 1 << 20  # a point's failures add up as FAILED + column, so a lone one names its column


class Charges(NamedTuple):
    """What a rule pays, and how far the search may go.

    Every ``bound`` must be above 0, if only by a token: a condition is counted by its charge.
    """

    bound: Floats  # per column, for a condition, and again if it is cut on both sides
    state: Floats  # per place in the cuts, for a state that a condition lets pass
    most_conditions: int
    most_moves: int
    negligible: float  # a gain that could be rounding


class _Work(NamedTuple):
    by_column: Array  # bins, columns x points
    by_point: Array
    values: Floats
    failures: Ints  # per point
    listed: Ints  # the points that are covered, and those that fail one condition
    passing: Mask
    histogram: Floats  # over all the bins
    paid: Floats  # per column


class Search:
    """Searches some ``points`` of a table, or all of them."""

    def __init__(self, table: Table, points: Ints | None = None) -> None:
        bins = table.bins if points is None else table.bins.take(points, axis=1)
        columns, size = bins.shape
        self._layout, all_bins = table.layout, table.layout.first_bin[-1]
        self._work = _Work(
            by_column=bins,
            by_point=bins.T.copy(),
            values=np.empty(size),
            failures=np.empty(size, dtype=np.int32),
            listed=np.empty((2, size), dtype=np.uint32),
            passing=np.empty(all_bins, dtype=bool),
            histogram=np.empty(all_bins),
            paid=np.empty(columns),
        )

    def climb(
        self, values: Floats, charges: Charges, starts: list[Box], singles: int = 0
    ) -> tuple[Ints, Ints, Floats]:
        """The signs, cuts and profits of the rules that local search reaches.

        It starts from the best few single conditions of each sign, and from the given rules. A
        downward rule earns the negated ``values``. A climb that meets the track of an earlier one
        is given up, with a profit of minus infinity.
        """
        work, layout = self._work, self._layout
        work.values[:] = values
        singles = min(singles, len(layout.runs))
        signs = np.array([1] * singles + [-1] * singles + [box.sign for box in starts])
        cuts = np.zeros((len(signs), layout.first_state[-1]), dtype=np.int32)
        if starts:
            cuts[2 * singles :] = [box.cuts for box in starts]
        profits = np.empty(len(cuts))
        visited = np.empty(len(cuts) * charges.most_moves, dtype=np.int64)
        _climb(work, layout, charges, 2 * singles, signs, cuts, visited, profits)
        return signs, cuts, profits


@inner
def _best_singles(work: _Work, layout: Layout, charges: Charges, signs: Ints, cuts: Ints) -> None:
    """On entry the cuts are 0. On exit each line has the best column that its sign has not used."""
    _tally(work, layout, cuts[0])
    profits = work.paid
    for rule in range(len(cuts)):
        sign = signs[rule]
        if rule == 0 or sign != signs[rule - 1]:
            for column in range(len(profits)):
                profits[column] = _best_condition(work.histogram, layout, charges, column, sign)[0]
        best = 0
        for column in range(len(profits)):
            if profits[column] > profits[best]:
                best = column
        _set_best_condition(work.histogram, layout, charges, best, sign, cuts[rule])
        profits[best] = -np.inf


@kernel
def _climb(
    work: _Work,
    layout: Layout,
    charges: Charges,
    singles: int,
    signs: Ints,
    cuts: Ints,
    visited: Ints,
    profits: Floats,
) -> None:
    """On exit no move helps a rule, unless it ran out of moves or was given up.

    The first ``singles`` lines of the cuts are 0 on entry, and start from single conditions.
    """
    if singles:
        _best_singles(work, layout, charges, signs, cuts[:singles])
    count = 0
    for rule in range(len(cuts)):
        for _ in range(charges.most_moves):
            digest = signs[rule]
            for cut in cuts[rule]:
                digest = digest * 1_000_003 + cut
            seen = False
            for earlier in range(count):
                seen |= visited[earlier] == digest
            if seen:
                profits[rule] = -np.inf
                break
            visited[count] = digest
            count += 1
            covered = signs[rule] * _tally(work, layout, cuts[rule])
            profits[rule], moved = _move(work, layout, charges, signs[rule], cuts[rule], covered)
            if not moved:
                break


@inner
def _move(
    work: _Work, layout: Layout, charges: Charges, sign: int, cuts: Ints, covered: float
) -> tuple[float, bool]:
    """Make the best move, if any helps. Returns the profit after it, and whether there was one.

    On entry the histogram is that of these cuts, whose points have the signed value ``covered``.
    """
    histogram, paid = work.histogram, work.paid
    conditions, all_paid = 0, 0.0
    for column in range(len(paid)):
        paid[column] = _charge(layout, charges, cuts, column)
        conditions += paid[column] > 0
        all_paid += paid[column]
    profit, chosen, dropped = covered - all_paid, -1, False
    for column in range(len(paid)):
        for_others = all_paid - paid[column]
        if paid[column] > 0 or conditions < charges.most_conditions:
            with_best = _best_condition(histogram, layout, charges, column, sign)[0] - for_others
            if with_best > profit + charges.negligible:
                profit, chosen, dropped = with_best, column, False
        if paid[column] > 0 and conditions > 1:
            without = -for_others
            for place in range(layout.first_bin[column], layout.first_bin[column + 1]):
                without += sign * histogram[place]
            if without > profit + charges.negligible:
                profit, chosen, dropped = without, column, True
    if dropped:
        cuts[chosen] = cuts[len(paid) + chosen] = 0
        for place in range(layout.first_state[chosen], layout.first_state[chosen + 1]):
            cuts[place] = 0
    elif chosen >= 0:
        _set_best_condition(histogram, layout, charges, chosen, sign, cuts)
    return profit, chosen >= 0


@inner
def _charge(layout: Layout, charges: Charges, cuts: Ints, column: int) -> float:
    """What the condition on a column pays, which is positive if there is one."""
    if not has_condition(layout, cuts, column):
        return 0.0
    both_sides = cuts[column] > 0 and cuts[len(layout.runs) + column] > 0
    charge = charges.bound[column] * (1 + both_sides)
    for place in range(layout.first_state[column], layout.first_state[column + 1]):
        charge += charges.state[place] * (cuts[place] == 0)
    return float(charge)


@inner
def _best_condition(
    histogram: Floats, layout: Layout, charges: Charges, column: int, sign: int
) -> tuple[float, int, int]:
    """The best profit of a condition on one column, and its runs, from low to below high."""
    first, runs, direction = (
        layout.first_bin[column],
        layout.runs[column],
        layout.directions[column],
    )
    best, low, high = 0.0, runs, runs  # no run at all
    if direction * sign >= 0:  # it may be cut at the bottom
        total = 0.0
        for run in range(runs - 1, -1, -1):
            total += sign * histogram[first + run]
            if total > best + charges.negligible:
                best, low, high = total, run, runs
    if direction * sign <= 0:  # at the top, and a free column on both sides
        total, start, skipped = 0.0, 0, 0.0  # skipped: the runs below start, and a second bound
        for run in range(runs):
            if direction == 0 and total + charges.bound[column] < skipped:
                start, skipped = run, total + charges.bound[column]
            total += sign * histogram[first + run]
            if total - skipped > best + charges.negligible:
                best, low, high = total - skipped, start, run + 1
    for state in range(layout.first_state[column + 1] - layout.first_state[column]):
        charge = charges.state[layout.first_state[column] + state]
        best += max(sign * histogram[first + runs + state] - charge, 0.0)
    return best - charges.bound[column], low, high


@inner
def _set_best_condition(
    histogram: Floats, layout: Layout, charges: Charges, column: int, sign: int, cuts: Ints
) -> None:
    """On exit the cuts hold the column's `_best_condition`, and are otherwise unchanged."""
    _, low, high = _best_condition(histogram, layout, charges, column, sign)
    runs, first = layout.runs[column], layout.first_state[column]
    cuts[column], cuts[len(layout.runs) + column] = low, runs - high
    for state in range(layout.first_state[column + 1] - first):
        value = sign * histogram[layout.first_bin[column] + runs + state]
        cuts[first + state] = value <= charges.state[first + state]


@inner
def _tally(work: _Work, layout: Layout, cuts: Ints) -> float:
    """Returns the value covered. On exit, each column's histogram holds the values of the points
    that pass the conditions on all the other columns.
    """
    by_column, by_point, values, failures, listed, _, histogram, _ = work
    columns, size = by_column.shape
    for place in range(len(histogram)):
        histogram[place] = 0.0
    for point in range(size):
        failures[point] = 0
    for column in range(columns):
        if has_condition(layout, cuts, column):
            _add_failures(work, layout, cuts, column)
    covered = near = np.uint64(0)
    for point in range(size):  # without a branch, which would mispredict
        listed[0, covered] = listed[1, near] = point
        covered += np.uint64(failures[point] == 0)
        near += np.uint64((failures[point] > 0) & (failures[point] < 2 * FAILED))
    total = 0.0
    for entry in range(covered):
        point = listed[0, entry]
        value = values[point]
        total += value
        for column in range(columns):
            histogram[np.uint64(layout.first_bin[column] + by_point[point, column])] += value
    for entry in range(near):
        point = listed[1, entry]
        failed = np.uint32(failures[point] - FAILED)
        histogram[np.uint64(layout.first_bin[failed] + by_point[point, failed])] += values[point]
    return total


@inner
def _add_failures(work: _Work, layout: Layout, cuts: Ints, column: int) -> None:
    """Count a failure for each point that the condition on a column leaves out, up to two."""
    bins, failures, passing = work.by_column, work.failures, work.passing
    mark, most, none = np.int32(FAILED + column), np.int32(2 * FAILED), np.int32(0)
    if has_states(layout, column):
        mark_passing(layout, cuts, column, passing)
        for point in range(len(failures)):
            failures[point] = min(failures[point] + mark * (not passing[bins[column, point]]), most)
    else:
        low, high = passing_runs(layout, cuts, column)
        for point in range(len(failures)):
            run = np.int32(bins[column, point])
            added = mark if (run < low) | (run >= high) else none
            failures[point] = min(np.int32(failures[point] + added), most)

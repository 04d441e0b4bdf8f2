"""A Sugeno integral, from a sample to its rules."""

from typing import NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.data import ClassSample
from monoopt.data.evidence import a_handful
from monoopt.learners.outcomes import Outcomes
from monoopt.learners.table import Box, Table
from monoopt.learners.utility.cuts import Search
from monoopt.order.layout import dense_ranks
from monoopt.rules import RuleSet

MOST_BINS = 64
PRIOR_ROWS = 1  # of the mean class, which join each bin when a state is ranked among the runs
MOST_RANKS = 64  # of a column of categories


class Criterion(NamedTuple):
    """The rank of each bin of a column, in an order in which y may rise."""

    column: int
    ranks: Ints


def learn(sample: ClassSample, target: str, max_columns: int) -> RuleSet:
    """Any one rule is enough to reach its threshold."""
    table = Table(sample, sample.labels, MOST_BINS, a_handful(sample.weights))
    outcomes, count = Outcomes(table, sample.labels), len(sample.classes) - 1
    intercepts = np.full(count, -0.5)
    if count == 0:
        return outcomes.rule_set(target, intercepts)
    criteria = _criteria(table, outcomes)
    limits.check_sugeno(table.size, min(len(criteria), max_columns), count + 1)
    rows = outcomes.weights / table.row_weight
    below, above = (
        np.array([outcomes.per_point(rows * side(outcomes.values, k)) for k in range(count)])
        for side in (np.less_equal, np.greater)
    )
    ranks = np.array([each.ranks[table.bins[each.column]] for each in criteria], dtype=np.uint8)
    kept, votes = Search(ranks, below, above).votes().of_best(max_columns)
    search, criteria = Search(ranks[kept], below, above), [criteria[place] for place in kept]
    cuts, capacity = search.best(votes)

    rules, sets = [], search.sets(cuts)
    needed: list[int] = []
    for k in reversed(range(count)):
        weights = np.bincount(sets[k], search.weights[k], capacity.shape[1]).astype(float)
        weights[needed] += 1  # a set that reaches a threshold must reach the one below
        needed = _covering_sets(capacity[k], weights)
        boxes = [_box(table, criteria, cuts[:, k], members) for members in needed]
        rules += [outcomes.rule(box, k + 1, 1.0) for box in boxes]
    return outcomes.rule_set(target, intercepts, [rule for rule in rules if rule.support])


def _criteria(table: Table, outcomes: Outcomes) -> list[Criterion]:
    """One for each column, but two for a free number: one that rises, and one that falls."""
    centred = outcomes.values - np.average(outcomes.values, weights=outcomes.weights)
    totals, criteria = outcomes.per_point(outcomes.weights * centred), []
    for j, column in enumerate(table.sample.schema.columns):
        bins = table.columns[j]
        if bins.runs == 0:  # categories are binned in the order of their mean class
            ranks = np.arange(bins.width) * min(bins.width, MOST_RANKS) // bins.width
            criteria.append(Criterion(j, ranks))
            continue
        weights = np.bincount(table.bins[j], table.weights, bins.width)
        sums = np.bincount(table.bins[j], totals, bins.width)
        means = (sums / (weights + PRIOR_ROWS * table.row_weight)).round(9)
        # A state comes after as many runs as have a lower mean class.
        states = np.sort(means[: bins.runs]).searchsorted(means[bins.runs :]) - 0.5
        for direction in [column.direction] if column.direction else [1, -1]:
            places = np.append(np.arange(bins.runs)[::direction], states)
            criteria.append(Criterion(j, dense_ranks(places)))
    return criteria


def _covering_sets(reaches: Mask, weights: Floats) -> list[int]:
    """A few of the least sets that reach a threshold, which account for all those with weight."""
    sets, least = np.arange(len(reaches)), reaches.copy()
    for j in range(len(sets).bit_length() - 1):
        least &= ~(reaches[sets & ~(1 << j)] & (sets >> j & 1 == 1))
    candidates, occurring = sets[least], sets[reaches & (weights > 0)]
    covers = candidates[:, None] & occurring == candidates[:, None]
    left, chosen = weights[occurring], []
    while left.any():
        best = (covers @ left / left.max()).round(9).argmax()
        chosen.append(int(candidates[best]))
        left[covers[best]] = 0
    return chosen


def _box(table: Table, criteria: list[Criterion], cuts: Ints, members: int) -> Box:
    """The rule that each criterion in a set reaches its cut."""
    passing: dict[int, Mask] = {}
    for j, (column, ranks) in enumerate(criteria):
        if members >> j & 1:
            passing[column] = passing.get(column, True) & (ranks >= cuts[j])
    return table.box_of_bins(True, passing)

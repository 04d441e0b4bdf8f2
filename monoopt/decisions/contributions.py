"""The Shapley values of a rule model's score, against one reference row.

The game gives a set of columns the score of the row that takes those columns from the explained
row, and the others from the reference. Shapley values add, so each rule is a game of its own.
"""

from math import comb

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.data import Cells
from monoopt.rules import Rule, RuleSet

NOISE = 1e-12  # of the largest weight; gains and losses that cancel leave less than this


def contributions(
    rules: RuleSet, cells: list[Cells], reference: list[Cells], threshold: int | None
) -> Floats:
    """Columns x rows, for the score of one ``threshold`` or else for the mean of the scores."""
    shares = np.zeros((len(cells), len(cells[0].values)))
    for ramp in rules.ramps:
        shares[ramp.column] += ramp.added(cells) - ramp.added(reference)
    for rule in rules:
        if rule.threshold is None or rule.threshold == threshold:
            _share_out(rule, rule.vote, cells, reference, shares)
        elif threshold is None:
            _share_out(rule, rule.vote / len(rules.intercepts), cells, reference, shares)
    noise = NOISE * max((part.weight for part in rules.parts), default=0)
    for column in shares:
        column[abs(column) < noise] = 0
    return shares


def _share_out(
    rule: Rule, vote: float, cells: list[Cells], reference: list[Cells], shares: Floats
) -> None:
    """Add one rule's Shapley values to ``shares``.

    Say that the row passes ``won`` tests that the reference fails, and fails ``lost`` tests that
    the reference passes. A mix of the two passes the rule if it takes all the former columns from
    the row and none of the latter. Of the orders in which the columns can be switched, one in
    C(won + lost, won) goes through that mix. The columns that were won share the vote that is then
    gained, and those that were lost share its loss. If both rows fail a test, no mix passes.
    """
    won: list[int] = []
    fails: dict[int, Mask] = {}
    can_pass = np.ones(shares.shape[1], dtype=bool)
    for column in rule.columns:
        passes = rule.passes(column, cells[column])
        if rule.passes(column, reference[column])[0]:
            fails[column] = ~passes
        else:
            won.append(column)
            can_pass &= passes
    rows = np.flatnonzero(can_pass) if won else slice(None)
    fails = {column: failed[rows] for column, failed in fails.items()}
    lost = np.sum(list(fails.values()), axis=0, dtype=np.intp)
    counts = range(len(fails) + 1)
    at_stake = np.array([vote / comb(len(won) + count, count) for count in counts])
    if won:
        gain = (at_stake / len(won))[lost]
        for column in won:
            shares[column, rows] += gain
    loss = (at_stake / np.maximum(counts, 1))[lost]
    for column, failed in fails.items():
        shares[column, rows] -= loss * failed


def most_negative(shares: Floats, top: int) -> Ints:
    """For each row, its ``top`` columns with the most negative shares, and then -1 for no more."""
    by_row = shares.T.copy()
    rows = np.arange(len(by_row))
    columns = np.empty((top, len(rows)), dtype=np.int64)
    for place in range(top):
        worst = by_row.argmin(axis=1)
        columns[place] = np.where(by_row[rows, worst] < 0, worst, -1)
        by_row[rows, worst] = 0
    return columns.T

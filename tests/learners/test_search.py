"""The binned table and the local search, against their definitions."""

import itertools

import numpy as np
import pytest

import monoopt as mo
from monoopt.data import read_values
from monoopt.learners.numbers import bounds_between
from monoopt.learners.outcomes import Outcomes
from monoopt.learners.search import Charges, Search
from monoopt.learners.table import Table


def mixed_table(rng, rows=200, **options):
    X = {
        "up": rng.choice([1, 2, 3, 4, np.nan, -7], rows),
        "down": rng.integers(0, 5, rows),
        "free": rng.choice([0.5, 1.5, 2.5, 3.5, np.nan], rows),
        "text": rng.choice(list("abcd"), rows),
    }
    y = rng.normal(size=rows)
    return Table(read_values(X, y, [mo.column(1, special=[-7]), -1, 0, 0]), y, **options), y


def monotone_choices(bins, way):
    """Every set of a column's bins that a rule may pass."""
    lows = range(bins.runs + 1) if way >= 0 else [0]
    highs = range(bins.runs + 1) if way <= 0 else [bins.runs]
    for low, high in itertools.product(lows, highs):
        for states in itertools.product([False, True], repeat=bins.width - bins.runs):
            yield np.array([low <= run < high for run in range(bins.runs)] + list(states))


@pytest.mark.parametrize("seed", range(6))
def test_climbs_end_at_monotone_local_optima(seed):
    rng = np.random.default_rng(seed)
    table, layout = (table := mixed_table(rng)[0]), table.layout
    values = rng.normal(size=table.size) - 0.1
    state = rng.random(len(table.column_of_cut)) * (np.arange(len(table.column_of_cut)) >= 8)
    charges = Charges(rng.uniform(0.1, 1, 4), state, 4, 50, 1e-12)

    def profit(sign, cuts):
        conditioned = table.conditioned(cuts[None])[0]
        bounds = conditioned * 1 + (cuts[:4] * cuts[4:8] > 0)
        paid = charges.bound @ bounds + state @ (conditioned[table.column_of_cut] & (cuts == 0))
        return sign * values @ table.coverage(cuts[None])[0] - paid

    signs, all_cuts, profits = Search(table).climb(values, charges, [], 4)
    assert profits.max() > 0
    for sign, cuts, found in zip(signs, all_cuts, profits, strict=True):
        if found == -np.inf:
            continue
        assert found == pytest.approx(profit(sign, cuts))
        for j, bins in enumerate(table.columns):
            way = sign * layout.directions[j]
            options = [table.box_of_bins(True, {j: c}).cuts for c in monotone_choices(bins, way)]
            moved = [np.where(table.column_of_cut == j, option, cuts) for option in options]
            covered = table.coverage(np.array(moved))
            assert (covered == table.coverage(cuts[None])).all(axis=1).any()
            assert max(profit(sign, other) for other in moved if other.any()) <= found + 1e-9


@pytest.mark.parametrize("options", [{}, {"most_bins": 3, "least_rows": 35}])
def test_a_rule_covers_the_rows_that_its_bins_do(options):
    rng = np.random.default_rng(0)
    table, y = mixed_table(rng, **options)
    outcomes, choices = Outcomes(table, y), [list(monotone_choices(b, 0)) for b in table.columns]
    for _ in range(200):
        passing = {j: choices[j][rng.integers(len(choices[j]))] for j in rng.choice(4, 2)}
        expected = np.all([passes[table.bins[j]] for j, passes in passing.items()], axis=0)
        rule = outcomes.rule(table.box_of_bins(True, passing), None, 1)
        covered = rule.covers(table.sample.cells)
        assert (covered == expected[table.point]).all()
        assert rule.support == covered.sum()
        if covered.any():
            wins, losses = (y[covered, None] > y).sum(), (y[covered, None] < y).sum()
            assert rule.confidence == pytest.approx(wins / (wins + losses))


@pytest.mark.parametrize(
    "pair",
    [(-1e308, 1e308), (-np.inf, 0.0), (2**62, 2**62 + 1), (0.1, np.nextafter(0.1, 1)), (-3, 4),
     (0.0, 5e-324), (1.7e308, np.inf), (10**18, 10**18 + 2), (-np.inf, np.inf)],
)  # fmt: skip
def test_short_bounds_part_their_neighbours(pair):
    low, high = (value if isinstance(value, int) else float(value) for value in pair)
    at_most, at_least = bounds_between(low, high)
    assert low <= at_most < high
    assert low < at_least <= high

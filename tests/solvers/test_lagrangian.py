"""The steps of pricing side constraints into the cut, against listing every labelling."""

from itertools import product

import numpy as np
import pytest
from brute_force import dominance
from scipy.optimize import linprog
from scipy.sparse import csr_array

import monoopt as mo
from monoopt.data import read_sample
from monoopt.order import GraphOrder
from monoopt.solvers.lagrangian import neighbourhoods
from monoopt.solvers.lagrangian.fixing import nearly_best
from monoopt.solvers.lagrangian.pairs import Pairs
from monoopt.solvers.lagrangian.program import OrderedProgram
from monoopt.solvers.lagrangian.relaxation import relax
from monoopt.solvers.lagrangian.search import search
from monoopt.solvers.program import Rows
from monoopt.solvers.request import Request


def random_pairs(seed):
    """Some pairs of a table or of a graph, and all their labellings."""
    rng = np.random.default_rng(seed)
    layers = 1 + seed % 3
    X = rng.integers(0, 4, (12 // layers + 1, 2 + seed % 2))
    sample = read_sample(X)
    order, below = sample.order, dominance(X[sample.first_row])
    if seed % 4 == 0:
        order = GraphOrder(order.size, order.cover_arcs())
    classes = np.array(list(product(range(layers + 1), repeat=order.size)))
    classes = classes[(~below | (classes[:, :, None] <= classes[:, None])).all(axis=(1, 2))]
    points, thresholds = (
        np.tile(range(order.size), layers),
        np.arange(layers).repeat(order.size) + 1,
    )
    return Pairs(order, points, thresholds), classes[:, points] >= thresholds, rng


def random_program(seed):
    pairs, labellings, rng = random_pairs(seed)
    count = seed % 4
    matrix = rng.integers(-2, 4, (count, len(pairs))) * rng.choice([1, 0.1, 1e4], (count, 1))
    cost = rng.normal(size=len(pairs)) if seed % 2 else rng.integers(-3, 4, len(pairs)) / 10
    totals = matrix @ labellings[rng.integers(len(labellings))]
    totals += abs(matrix).max(axis=1, initial=0) * rng.choice([0, 0, 0.37, -2], count)
    kind = rng.integers(0, 3, count)
    rows = Rows(
        csr_array(matrix), np.where(kind == 0, -np.inf, totals), np.where(kind == 1, np.inf, totals)
    )
    return OrderedProgram(pairs, cost, 7.0, rows), labellings


def test_an_enclosure_holds_every_best_labelling():
    for seed in range(150):
        pairs, labellings, rng = random_pairs(seed)
        least = rng.integers(-3, 3, len(pairs)).astype(float)
        most = least + rng.integers(0, 2, len(pairs))
        smallest, largest = pairs.enclose(least, most)
        for labelling in (smallest, largest):
            assert (labellings == labelling).all(axis=1).any()
        for gain in (least, most, np.where(rng.random(len(pairs)) < 0.5, least, most)):
            best = labellings[labellings @ gain == (labellings @ gain).max()]
            assert ((smallest <= best) & (best <= largest)).all()
            assert np.array_equal(pairs.best(gain), best.all(axis=0))


def test_fixing_keeps_the_nearly_best_labellings_and_fixes_all_that_they_share():
    for seed in range(150):
        pairs, labellings, rng = random_pairs(seed)
        gain, allowance = rng.integers(-4, 5, len(pairs)) / 2, rng.choice([0, 0.5, 1.2, 3])
        near = labellings[labellings @ gain >= (labellings @ gain).max() - allowance]
        enclosure, variable, arcs = nearly_best(pairs, gain, allowance)
        assert np.array_equal(enclosure, [near.all(axis=0), near.any(axis=0)]), seed
        for labelling in near[:, enclosure.open]:
            x = np.zeros(len(variable), dtype=bool)
            x[variable] = labelling
            assert np.array_equal(x[variable], labelling)
            assert (x[arcs[:, 0]] <= x[arcs[:, 1]]).all()


def test_the_relaxation_is_the_best_mix_of_all_labellings():
    for seed in range(120):
        program, labellings = random_program(seed)
        matrix, lower, upper = program.rows
        totals = np.vstack([matrix @ labellings.T, -(matrix @ labellings.T)])
        limits = np.concatenate([upper, -lower])
        inequalities = totals[limits < np.inf], limits[limits < np.inf]
        wanted = linprog(labellings @ program.cost, *inequalities, [[1] * len(labellings)], [1])
        if wanted.status == 2:
            with pytest.raises(mo.InfeasibleError):
                relax(program, lambda: None)
            continue
        found = relax(program, lambda: None)
        assert found.bound == pytest.approx(wanted.fun + 7, abs=1e-7), seed
        assert program.objective(found.mix()) == pytest.approx(found.bound, abs=1e-7), seed


@pytest.mark.parametrize(("gap", "small"), [(0, 2_000), (0, 2), (0.05, 2)])
def test_the_search_finds_and_proves_the_best_labelling(gap, small, monkeypatch):
    monkeypatch.setattr("monoopt.solvers.lagrangian.search.TINY", 0)
    monkeypatch.setattr(neighbourhoods, "SMALL", small)
    monkeypatch.setattr(neighbourhoods, "WIDENED", (1, 3))
    for seed in range(60):
        program, labellings = random_program(seed)
        objectives = [program.objective(x) for x in labellings if keeps_to(program.rows, x)]
        if not objectives:
            with pytest.raises(mo.InfeasibleError):
                search(program, Request("highs", gap=gap))
            continue
        outcome = search(program, Request("highs", gap=gap))
        assert keeps_to(program.rows, outcome.x), seed
        assert (labellings == outcome.x).all(axis=1).any()
        assert outcome.objective == program.objective(outcome.x)
        assert outcome.bound <= min(objectives) + 1e-9, seed
        assert outcome.gap <= gap, seed


def keeps_to(rows, x):
    totals = rows.matrix @ x
    return ((rows.lower - 1e-9 <= totals) & (totals <= rows.upper + 1e-9)).all()

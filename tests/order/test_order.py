"""The compiled order against comparing all pairs, at sizes that fill leaves, branches and roots."""

import networkx as nx
import numpy as np
import pytest
from brute_force import dominance

import monoopt as mo
from monoopt._utils import compiled
from monoopt.data import read_sample
from monoopt.order import Blocks, GraphOrder
from monoopt.order import dominance as dominance_module
from monoopt.order.mincut import arcflow
from monoopt.order.mincut.memory import MEMORY


def random_order(seed, rows):
    rng = np.random.default_rng(seed)
    columns = [1, 2, 3, 5, 9][seed % 5]
    X = rng.integers(0, [3, 12, 10_000][seed % 3], (rows, columns)).astype(float)
    directions = [1] * columns
    if seed % 4 == 3:
        X[rng.random(X.shape) < 0.02] = np.nan
        X, directions = np.column_stack([X, rng.integers(0, 3, rows)]), [*directions, 0]
    return X, directions, read_sample(X, directions), rng


@pytest.mark.parametrize("seed", range(30))
def test_points_are_the_distinct_rows_from_low_to_high(seed):
    X, directions, sample, _ = random_order(seed, 300)
    below, point = dominance(X, directions), sample.point
    assert np.array_equal(point[:, None] == point, below & below.T)
    assert (point[:, None] <= point)[below].all()


@pytest.mark.parametrize("seed", range(30))
def test_cover_arcs_and_extremes_match_the_definition(seed):
    X, directions, sample, rng = random_order(seed, 400)
    order, below = sample.order, dominance(X[sample.first_row], directions)
    strictly = (below & ~np.eye(order.size, dtype=bool)).astype(np.float32)
    covers = np.argwhere((strictly > 0) & (strictly @ strictly == 0))
    assert order.cover_arcs().tolist() == covers.tolist()
    values, among = rng.integers(0, 50, order.size), rng.random(order.size) < 0.3
    for same in (order, GraphOrder(order.size, covers)):
        highest = np.where(below.T & among, values, -1).max(axis=1)
        lowest = np.where(below & among, values, 99).min(axis=1)
        assert np.array_equal(same.max_below(values, among, -1), highest)
        assert np.array_equal(same.min_above(values, among, 99), lowest)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("columns", [2, 3, 4])
def test_cover_arcs_match_the_definition_in_a_tree_of_several_branches(columns, grouped):
    rng = np.random.default_rng(columns)
    X = np.column_stack([rng.integers(0, 300, (10_000, columns)), rng.integers(0, 2, 10_000)])
    order = read_sample(X[:, : columns + grouped], [1] * columns + [0] * grouped).order
    arcs, ranks = order.cover_arcs(), order.ranks
    for low in rng.integers(0, order.size, 20):
        above = (ranks >= ranks[low]).all(axis=1).nonzero()[0][1:]
        covers = []
        while len(above):  # the first is a cover, and nothing above a cover is one
            covers.append(above[0])
            above = above[(ranks[above] < ranks[above[0]]).any(axis=1)]
        assert arcs[arcs[:, 0] == low, 1].tolist() == covers


@pytest.mark.parametrize("seed", range(15))
def test_both_cuts_match_networkx(seed):
    *_, sample, rng = random_order(seed, 200)
    order, arcs = sample.order, sample.order.cover_arcs()
    gain = rng.integers(-3, 4, order.size)

    def smallest(gain, arcs):
        network = nx.DiGraph(arcs.tolist())
        network.add_nodes_from(["s", "t", *range(order.size)])
        for point, nudged in enumerate((gain * 1000 - 1).tolist()):
            network.add_edge(*(("s", point) if nudged > 0 else (point, "t")), capacity=abs(nudged))
        return np.isin(range(order.size), list(nx.minimum_cut(network, "s", "t")[1][0] - {"s"}))

    wanted = [smallest(gain, arcs), ~smallest(-gain, arcs[:, ::-1])]
    assert np.array_equal(order.best_upper_sets(Blocks.single(order.size), gain), wanted)
    assert np.array_equal(arcflow.best_upper_sets(arcs, gain), wanted)
    any_start = rng.integers(0, 3, len(arcs))
    assert np.array_equal(arcflow.best_upper_sets(arcs, gain, any_start), wanted)


@pytest.mark.parametrize("seed", range(10))
def test_the_maximum_flow_leaves_the_gain_of_the_best_set(seed):
    X, directions, sample, rng = random_order(seed, 200)
    order, below = sample.order, dominance(X[sample.first_row], directions)
    gain = rng.integers(-3, 4, order.size)
    best = gain[order.best_upper_sets(Blocks.single(order.size), gain).smallest].sum()
    for same in (order, GraphOrder(order.size, order.cover_arcs())):
        flow = same.maximum_flow(gain)
        assert below[tuple(flow.arcs.T)].all()
        assert (flow.amounts > 0).all()
        assert flow.balance(gain).clip(0).sum() == best


@pytest.mark.parametrize("seed", [2, 11, 13, 17])
def test_the_cut_without_arcs_matches_the_cut_on_arcs_on_large_tables(seed):
    *_, sample, rng = random_order(seed, 12_000)
    order = sample.order
    gain = rng.integers(-(10 ** (seed % 7)), 10 ** (seed % 7) + 1, order.size)
    wanted = arcflow.best_upper_sets(order.cover_arcs(), gain)
    assert np.array_equal(order.best_upper_sets(Blocks.single(order.size), gain), wanted)


@pytest.mark.parametrize("seed", range(30))
def test_a_remembered_flow_does_not_change_the_best_sets(seed):
    *_, sample, rng = random_order(seed, 1_500)
    order, blocks = sample.order, Blocks.single(sample.order.size)
    memory, scale = np.zeros(order.size, MEMORY), 10 ** (seed % 15)
    gain = rng.integers(-3 * scale, 3 * scale + 1, order.size)
    for _ in range(5):
        wanted = order.best_upper_sets(blocks, gain)
        assert np.array_equal(order.best_upper_sets(blocks, gain, memory=memory), wanted)
        sides = rng.random((2, len(gain))) < 0.7  # unlike a cut's, these part senders and receivers
        blocks, entries, _ = blocks.split(sides, np.ones((2, len(blocks.sizes)), dtype=bool))
        memory, gain = memory[entries], gain[entries] + rng.integers(-scale, scale, len(entries))
        memory["hard"], memory["gain"] = True, gain  # so that it is recalled


@pytest.mark.parametrize("spread", [0, 3])
def test_a_regression_is_the_same_with_no_memory_of_flows(monkeypatch, spread):
    rng = np.random.default_rng(0)
    X, y = rng.random((8_000, 4)), rng.normal(size=8_000)
    weights = np.append(rng.lognormal(0, spread, 100), np.ones(7_900)) ** 2
    remembering = mo.isotonic_regression(X, y, sample_weight=weights).fitted
    monkeypatch.setattr(dominance_module, "WORTH_A_MEMORY", np.inf)
    assert np.array_equal(mo.isotonic_regression(X, y, sample_weight=weights).fitted, remembering)


@pytest.mark.parametrize("remembering", [False, True])
def test_a_cut_in_which_nearly_every_set_ties(remembering):
    """The residuals of a regression need paths so long that the forests are planted many times."""
    rng = np.random.default_rng(0)
    order = read_sample(rng.normal(size=(1_500, 1)) + 0.5 * rng.normal(size=(1_500, 4))).order
    y = order.ranks.mean(axis=1) + 400 * rng.normal(size=order.size)
    residuals = y - mo.isotonic_regression(order.ranks, y).fitted
    everything, memory = Blocks.single(order.size), np.zeros(order.size, MEMORY)
    gain = (residuals * 1e6).astype(np.int64)
    if remembering:
        order.best_upper_sets(everything, rng.integers(-9, 10, order.size), memory=memory)
        memory["hard"], memory["gain"] = True, gain
    wanted = arcflow.best_upper_sets(order.cover_arcs(), gain)
    assert np.array_equal(order.best_upper_sets(everything, gain, memory=memory), wanted)


def test_a_tree_with_several_roots():
    y = np.random.default_rng(0).integers(0, 10**6, 600_000) + np.arange(600_000) * 50
    order = read_sample(np.arange(len(y))).order
    assert np.array_equal(order.max_below(y), np.maximum.accumulate(y))
    assert len(order.cover_arcs()) == len(y) - 1
    gain = np.where(y > np.median(y), 1, -1)
    tails = np.append(gain[::-1].cumsum()[::-1], 0)
    best = (tails == tails.max()).nonzero()[0]
    found = order.best_upper_sets(Blocks.single(order.size), gain)
    assert (found.smallest.argmax(), found.largest.argmax()) == (best[-1], best[0])


def test_the_answer_is_the_same_on_any_number_of_threads(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.random((20_000, 3))
    y = X.sum(axis=1) + rng.normal(size=len(X))
    fits = []
    for threads in (1, 3):
        for module in (compiled, dominance_module):
            monkeypatch.setattr(module, "thread_count", lambda threads=threads: threads)
        fits.append(mo.isotonic_regression(X, y).fitted)
    assert np.array_equal(*fits)


def test_hasse_diagram_is_a_dag_on_row_positions():
    diagram = mo.hasse_diagram([[2, 0], [1, 5], [2, 0], [3, 0]], directions=[1, -1])
    assert sorted(diagram.edges) == [(0, 3), (1, 0)]
    assert dict(diagram.nodes(data="rows")) == {0: [0, 2], 1: [1], 3: [3]}

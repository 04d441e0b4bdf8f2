"""Graphs in place of tables: merging cycles, adjacency matrices, and cuts on long thin graphs."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import monoopt as mo
from monoopt.data import read_sample
from monoopt.order import Blocks, GraphOrder
from monoopt.order.mincut import arcflow


def random_graph(seed, nodes=25):
    rng = np.random.default_rng(seed)
    graph = nx.MultiDiGraph() if seed % 3 == 0 else nx.DiGraph()
    graph.add_nodes_from(rng.permutation(nodes).tolist())
    edges = rng.integers(0, nodes, (rng.integers(0, 2 * nodes), 2))
    graph.add_edges_from((np.sort(edges) if seed % 2 else edges).tolist())
    return graph, rng


@pytest.mark.parametrize("seed", range(24))
def test_the_order_is_reachability(seed):
    graph, rng = random_graph(seed)
    if seed % 4 == 1:
        graph = graph.subgraph(rng.permutation(25)[:10].tolist()).reverse(copy=False)
    sample = read_sample(graph)
    order, point = sample.order, sample.point
    assert (order.arcs[:, 0] < order.arcs[:, 1]).all()
    for row, node in enumerate(graph):
        above = order.first_below(point[[row]])[point] >= 0
        assert above.tolist() == [nx.has_path(graph, node, other) for other in graph]


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "dok", "dia", "bsr"])
def test_an_adjacency_matrix_gives_what_its_graph_gives(form):
    graph, rng = random_graph(len(form) + ord(form[1]))
    matrix, y = nx.to_scipy_sparse_array(graph, format=form), rng.integers(0, 3, len(graph))
    for call in (mo.relabel, mo.isotonic_regression, mo.class_probabilities, mo.class_intervals):
        assert call(matrix, y).objective == pytest.approx(call(graph, y).objective)
    model = mo.models.monotone_approximation(sparse.csr_matrix(matrix), y)
    assert mo.solve(model).objective == mo.relabel(graph, y).objective


@pytest.mark.parametrize("nodes", [(-1, -2, 0), (0, 2**61 - 1, 1), ("a", (1, 2), 3.5), (7, 5, 6)])
def test_nodes_are_told_apart_even_if_their_hashes_are_equal(nodes):
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from([(nodes[2], nodes[0])])
    assert list(mo.isotonic_regression(graph, [1, 0, 3]).fitted) == [2, 0, 2]


def test_an_entry_is_an_edge_unless_it_is_zero():
    def fitted(values, rows, columns):
        matrix = sparse.coo_array((values, (rows, columns)), shape=(2, 2))
        return mo.isotonic_regression(matrix, [3, 1]).fitted.tolist()

    assert fitted([-0.5], [0], [1]) == fitted([True], [0], [1]) == [2, 2]
    assert fitted([1], [1], [0]) == fitted([0], [0], [1]) == [3, 1]
    assert fitted([1, -1], [0, 0], [1, 1]) == [3, 1]
    with pytest.raises(mo.InputError, match="NaN"):
        fitted([np.nan], [0], [1])


def test_a_series_pairs_with_a_matrix_by_position_unless_that_is_in_doubt():
    matrix = sparse.eye_array(2, k=1)
    named = mo.isotonic_regression(matrix, pd.Series({"b": 3, "a": 1})).fitted
    assert named.to_dict() == {"b": 2, "a": 2}
    assert mo.isotonic_regression(matrix, {1: 3, 0: 1}).fitted.tolist() == [1, 3]
    with pytest.raises(mo.InputError, match="sort_index"):
        mo.isotonic_regression(matrix, pd.Series({1: 3, 0: 1}))


def test_a_sparse_table_of_features_is_refused():
    square = sparse.eye_array(3)
    for call in (
        lambda: mo.relabel(sparse.eye_array(3, 2), [0, 1, 1]),
        lambda: mo.relabel(square, [0, 1, 1], directions=1),
        lambda: mo.IsotonicClassifier().fit(square, [0, 1, 1]),
    ):
        with pytest.raises(mo.InputError, match=r"sparse table of features, pass X\.toarray"):
            call()


def test_a_path_in_any_order_of_nodes_is_a_chain():
    rng = np.random.default_rng(0)
    place, y = rng.permutation(300), rng.normal(size=300)
    graph = nx.empty_graph(300, nx.DiGraph)
    nx.add_path(graph, place.argsort().tolist())
    assert read_sample(graph).order.is_chain
    assert np.allclose(*(mo.isotonic_regression(X, y).fitted for X in (graph, place)))


@pytest.mark.parametrize("seed", range(12))
def test_the_cut_on_a_long_strip_is_the_cut_on_its_coordinates(seed):
    rng = np.random.default_rng(seed)
    X = np.indices((400, 1 + seed % 4)).reshape(2, -1).T
    table = read_sample(X).order
    gain = rng.integers(-99, 100, table.size) - seed % 3 * (table.ranks[:, 0] // 20 - 10)
    everything, graph = Blocks.single(table.size), GraphOrder(table.size, table.cover_arcs())
    assert np.array_equal(*(order.best_upper_sets(everything, gain) for order in (graph, table)))


@pytest.mark.parametrize("seed", range(10))
def test_stripping_leaves_solves_a_forest(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    child = np.arange(1, 12)
    arcs = rng.permuted(np.column_stack([rng.integers(0, child), child]), axis=1)[seed % 3 :]
    gain = rng.integers(-4, 5, 12)
    sets = (np.arange(2**12)[:, None] >> np.arange(12) & 1).astype(bool)
    sets = sets[(sets[:, arcs[:, 0]] <= sets[:, arcs[:, 1]]).all(axis=1)]
    best = sets[sets @ gain == (sets @ gain).max()]
    monkeypatch.setattr(arcflow, "_discharge", lambda *_: pytest.fail("flow was left"))
    assert np.array_equal(arcflow.best_upper_sets(arcs, gain), [best.all(0), best.any(0)])

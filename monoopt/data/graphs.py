"""A directed graph in place of a table: a NetworkX graph, or a sparse adjacency matrix."""

import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from monoopt._utils.arrays import Ints
from monoopt.data.vectors import is_pandas
from monoopt.errors import InputError, first_few
from monoopt.order.layout import dense_ranks

SPARSE_TABLE = "If X is a sparse table of features, pass X.toarray() instead."


class Graph(NamedTuple):
    """The nodes in the order of the rows, and the edges as pairs of rows (lower, higher)."""

    nodes: list[Any]
    edges: Ints
    named: bool  # False for a matrix, whose nodes are only positions

    def in_row_order(self, values: Any, name: str) -> Any:
        """Values keyed by node, as a Series in the order of the rows. Others are in it already."""
        if not isinstance(values, Mapping) and not is_pandas(values):
            return values
        import pandas as pd

        if getattr(values, "ndim", 1) == 2:
            values = values.squeeze(axis="columns")
        if is_pandas(values) and not self.named:
            _refuse_shuffled_positions(values.index, name)
            return values
        if absent := [node for node in self.nodes if node not in values]:
            raise InputError(f"{name} has no value for the nodes {first_few(absent)}.")
        nodes = pd.Index(self.nodes, tupleize_cols=False)
        if isinstance(values, Mapping):
            return pd.Series([values[node] for node in self.nodes], index=nodes)
        if values.index.has_duplicates:
            raise InputError(f"{name} has more than one value for a node.")
        return values.reindex(nodes)


def read_graph(X: Any, directions: Any) -> Graph | None:
    """X as a graph, or None if it is none. A library that was never imported cannot have made X."""
    networkx, sparse = sys.modules.get("networkx"), sys.modules.get("scipy.sparse")
    if networkx is not None and isinstance(X, networkx.Graph):
        if directions is not None:
            raise InputError("A graph has no columns for directions: each edge u -> v says u <= v.")
        return _of_networkx(X)
    if sparse is not None and sparse.issparse(X):
        if directions is not None:
            raise InputError(
                "A sparse matrix is read as a graph, which has no columns for directions. "
                + SPARSE_TABLE
            )
        return _of_adjacency_matrix(X)
    return None


def _of_networkx(graph: Any) -> Graph:
    if not graph.is_directed() or len(graph) == 0:
        raise InputError("A graph in place of X must be directed, and must not be empty.")
    # Mapping over whole dictionaries keeps the loops out of Python.
    nodes = list(graph)
    successors = [heads for _, heads in graph.adjacency()]  # in the order of the nodes
    degrees = np.fromiter(map(len, successors), np.int64, len(nodes))
    heads = _rows_of(chain.from_iterable(successors), nodes)
    return Graph(nodes, np.column_stack([np.arange(len(nodes)).repeat(degrees), heads]), True)


def _rows_of(members: Iterable[Any], nodes: list[Any]) -> Ints:
    """Where each member is among the nodes. Matching hashes is twice as fast as a dictionary."""
    hashes = np.fromiter(map(hash, nodes), np.int64, len(nodes))
    if (np.diff(np.sort(hashes)) == 0).any():  # as for -1 and -2
        row = dict(zip(nodes, range(len(nodes)), strict=True))
        return np.fromiter(map(row.__getitem__, members), np.int64)
    ranks = dense_ranks(np.append(hashes, np.fromiter(map(hash, members), np.int64)))
    row_of_rank = np.empty(len(nodes), dtype=np.int64)
    row_of_rank[ranks[: len(nodes)]] = np.arange(len(nodes))
    return row_of_rank[ranks[len(nodes) :]]


def _of_adjacency_matrix(matrix: Any) -> Graph:
    size = matrix.shape[0]
    if matrix.shape != (size, size) or size == 0:
        raise InputError(
            "A sparse matrix is read as a graph's adjacency matrix, so it must be square and not "
            f"empty, but its shape is {matrix.shape}. {SPARSE_TABLE}"
        )
    entries = matrix.tocsr(copy=True)
    entries.sum_duplicates()
    if np.isnan(entries.data).any():
        raise InputError(
            "The sparse adjacency matrix X holds NaN. An entry must be 0 for no edge, or any other "
            "number for an edge."
        )
    return Graph(list(range(size)), np.column_stack(entries.nonzero()).astype(np.int64), False)


def _refuse_shuffled_positions(index: Any, name: str) -> None:
    """An index that holds the positions in another order could mean either pairing."""
    if not index.is_monotonic_increasing and set(index) == set(range(len(index))):
        raise InputError(
            f"The index of {name} holds the matrix's row numbers in another order. Pass "
            f"{name}.sort_index() to pair them by index, or {name}.to_numpy() to pair them by "
            "position."
        )

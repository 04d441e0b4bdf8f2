"""The dominance order as a NetworkX graph."""

from typing import Any

import networkx as nx

from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Directions, read_sample


@shared_parameters
def hasse_diagram(X: Any, *, directions: Directions = None) -> nx.DiGraph:
    """The Hasse diagram of a table: an edge u -> v where v dominates u, with no row in between.

    Parameters
    ----------
    X, directions

    Returns
    -------
    networkx.DiGraph
        Equal rows share a node. It is named by the position of the first of them, and its
        attribute ``rows`` lists them all.

    Examples
    --------
    >>> diagram = hasse_diagram([(0, 0), (1, 0), (0, 1), (1, 1), (0, 0)])
    >>> sorted(diagram.edges), diagram.nodes[0]["rows"]
    ([(0, 1), (0, 2), (1, 3), (2, 3)], [0, 4])
    """
    sample = read_sample(X, directions)
    edges = sample.first_row[sample.order.cover_arcs()]
    diagram = nx.DiGraph()
    for row, node in enumerate(sample.first_row[sample.point].tolist()):
        if row == node:
            diagram.add_node(node, rows=[])
        diagram.nodes[node]["rows"].append(row)
    diagram.add_edges_from(edges.tolist())
    return diagram

"""Inputs that are hard to be fast on: graphs, the Hasse diagram, the likelihood, a million rows.

    python benchmarks/corners.py [PART ...] [--earlier PATH]

PATH is a checkout of an earlier release. The parts "regression" and "probabilities" then time it
as well, which takes a minute more, and check that its answers are the same bit for bit.
"""

import argparse
import os
import subprocess
import sys
import warnings
import zlib
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from common import header, into_classes, row, timed
from shapes import SHAPES

import monoopt as mo


def table(shape, rows):
    """X, its continuous target, and that target in five classes."""
    X, target, _ = SHAPES[shape](rows, np.random.default_rng(0))
    return X, target, into_classes(target)


def grid(_):
    import pymineflow

    graph = nx.DiGraph()
    graph.add_nodes_from(np.ndindex(400, 400))
    graph.add_edges_from(nx.grid_2d_graph(400, 400).edges)
    height = np.array(list(graph)).sum(axis=1)
    noise = np.random.default_rng(0).normal(size=len(height))

    def mineflow(y):
        number = {node: place for place, node in enumerate(graph)}
        low = np.array([number[node] for node, _ in graph.edges])
        high = np.array([number[node] for _, node in graph.edges])
        chosen = pymineflow.ExplicitPit(len(y), low, high, 2 * y - 1).solve()[0]
        return np.count_nonzero(chosen != y)

    matrix = nx.to_scipy_sparse_array(graph)
    mo.relabel(matrix, noise > 0)  # loads the kernels
    header("relabel, 400 x 400 grid", "monoopt", "pymineflow", "ratio", "target", "as a matrix")
    for spread in (0.3, 1):
        y = into_classes(height / height.std() + spread * noise, 2) - 1
        ours, result = timed(partial(mo.relabel, graph, y))
        theirs, changes = timed(partial(mineflow, y))
        assert result.objective == changes
        sparse = timed(partial(mo.relabel, matrix, y))[0]
        row(f"noise {spread}", ours, theirs, theirs / ours, 2, sparse)


def growth(name, call_at, rows, target, repeats=5):
    """Print the time of ``call_at(size)()`` at some rows and at ten times as many."""
    call_at(500)()  # loads the kernels
    small, large = (timed(call_at(size), repeats)[0] for size in (rows, 10 * rows))
    row(name, f"{rows:,}", small, large, large / small, target)


def growth_header(name):
    header(name, "rows", "seconds", "at 10 times the rows", "growth", "target")


def thin_graphs(_):
    def random_tree(nodes):
        child = np.arange(1, nodes)
        return nx.DiGraph(np.c_[np.random.default_rng(0).integers(0, child), child].tolist())

    def ladder(nodes):
        return nx.DiGraph(list(nx.grid_2d_graph(nodes // 2, 2).edges))

    def fit(make, nodes):
        y = np.linspace(0, 1, nodes) + np.random.default_rng(0).normal(size=nodes)
        return partial(mo.isotonic_regression, make(nodes), y)

    growth_header("isotonic_regression")
    growth("path", partial(fit, partial(nx.path_graph, create_using=nx.DiGraph)), 10_000, 15)
    growth("random tree", partial(fit, random_tree), 10_000, "")
    growth("ladder", partial(fit, ladder), 10_000, "")


def hasse(_):
    def diagram(shape, rows):
        return partial(mo.hasse_diagram, table(shape, rows)[0])

    growth_header("hasse_diagram")
    growth("uniform x 2", partial(diagram, "uniform x 2"), 10_000, 20, repeats=3)
    growth("uniform x 3", partial(diagram, "uniform x 3"), 3_000, "", repeats=1)
    growth("uniform x 4", partial(diagram, "uniform x 4"), 2_000, "", repeats=1)


def refusal(_):
    def refuse(X, y):
        try:
            mo.models.monotone_approximation(X, y)
        except mo.LimitError:
            return
        raise AssertionError("The model was not refused.")

    header("a million rows", "refusing a model", "relabel", "ratio", "target")
    for shape in ("uniform x 4", "correlated x 4"):
        X, _, y = table(shape, 10**6)
        mo.relabel(X[:500], y[:500])
        mo.models.monotone_approximation(X[:500], y[:500])
        refusing, relabelling = (timed(partial(call, X, y), 2)[0] for call in (refuse, mo.relabel))
        row(shape, refusing, relabelling, refusing / relabelling, 3)


def on_classes(call, shape, rows):
    X, _, y = table(shape, rows)
    return partial(call, X, y)


def likelihood(_):
    estimate = partial(mo.class_probabilities, method="mle")
    growth_header('class_probabilities(method="mle")')
    growth("skewed x 4", partial(on_classes, estimate, "skewed x 4"), 10_000, 25)
    growth("uniform x 4", partial(on_classes, estimate, "uniform x 4"), 10_000, "")


def relabel(_):
    growth_header("relabel")
    for shape in ("skewed x 4", "correlated x 4"):
        growth(shape, partial(on_classes, mo.relabel, shape), 100_000, 15)


def fit_correlated(name, rows):
    """The seconds of a least-squares fit, and a checksum of its values."""
    X, target, classes = table("correlated x 4", rows)
    call, y = getattr(mo, name), target if name == "isotonic_regression" else classes
    call(X[:5_000], y[:5_000])
    seconds, result = timed(partial(call, X, y), repeats=3)
    values = result.fitted if name == "isotonic_regression" else result.probabilities
    return seconds, zlib.crc32(values.tobytes())


def with_earlier_release(checkout, name, rows):
    """`fit_correlated` in a process that imports monoopt from the checkout."""
    program = f"import corners; print(*corners.fit_correlated({name!r}, {rows}))"
    path = os.pathsep.join(str(folder.resolve()) for folder in (checkout, Path(__file__).parent))
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=checkout, env={**os.environ, "PYTHONPATH": path}
    )
    return map(float, printed.split())


def million(name, earlier):
    header(name, "100,000 rows", "a million", "growth", "target", "earlier", "ratio", "target")
    small = fit_correlated(name, 10**5)[0]
    large, checksum = fit_correlated(name, 10**6)
    compared = ["", ""]
    if earlier:
        seconds, earlier_checksum = with_earlier_release(earlier, name, 10**6)
        assert checksum == earlier_checksum
        compared = [seconds, seconds / large]
    row("correlated x 4", small, large, large / small, 25, *compared, 3)


PARTS = {
    "grid": grid,
    "graphs": thin_graphs,
    "hasse": hasse,
    "refusal": refusal,
    "likelihood": likelihood,
    "relabel": relabel,
    "regression": partial(million, "isotonic_regression"),
    "probabilities": partial(million, "class_probabilities"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--earlier", type=Path, help="a checkout of an earlier release")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    warnings.simplefilter("ignore")
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.earlier)

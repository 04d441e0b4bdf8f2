"""The Hasse diagram and the flow network."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Directions, read_classes
from monoopt.errors import InputError, LimitError
from monoopt.plot import canvas
from monoopt.plot.canvas import ALERT, BLUE, FAINT, INK
from monoopt.reduction import bounds_of

MAX_NODES = 5_000
NAMED_NODES = 60  # with more, the nodes are too small for text
FIGURED_NODES = 25  # with more, the figures on a network's edges overlap
SWEEPS = 12


@shared_parameters
def hasse(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    ax: Any = None,
) -> Any:
    """Draw the Hasse diagram, with each row above those it dominates, in the colour of its class.

    Inconsistent rows have a red ring, and red lines lead from each up to the rows of a lower
    class. Equal rows share a node, which has the name and the class of the first. Raises
    `LimitError` past 5,000 distinct rows.

    Parameters
    ----------
    X, y, directions, classes, sample_weight, ax

    Returns
    -------
    Matplotlib axes
        The axes that were drawn on.
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    _check_nodes(sample.order.size)
    arcs, (lower, upper) = sample.order.cover_arcs(), bounds_of(sample, sample.labels)
    inconsistent = (lower < upper) & sample.weighted
    highest = sample.order.max_below(upper, sample.weighted, -1)
    lowest = sample.order.min_above(lower, sample.weighted, len(sample.classes))
    conflict = highest[arcs[:, 0]] > lowest[arcs[:, 1]]
    place = _layers(sample.order.size, arcs)

    (axes,) = canvas.panels(ax, 1, (7, 5))
    area, width = _sizes(len(place))
    _lines(axes, place[arcs[~conflict]], color=FAINT, linewidth=width)
    _lines(axes, place[arcs[conflict]], color=ALERT, linewidth=1.5 * width)
    labels = sample.labels[sample.first_row]
    nodes = axes.scatter(
        *place.T,
        s=area,
        c=labels,
        edgecolors=np.where(inconsistent, ALERT, "white"),
        linewidths=2 * width,
        zorder=3,
        **canvas.class_colours(len(sample.classes)),
    )
    if len(place) <= NAMED_NODES:
        names = sample.nodes or sample.index
        for at, row, count in zip(place, sample.first_row, np.bincount(sample.point), strict=True):
            name = canvas.literal(row if names is None else names[row])
            text = f"{name} +{count - 1}" if count > 1 else name
            offset = {"xytext": (area**0.5 / 2 + 3, 0), "textcoords": "offset points"}
            axes.annotate(text, at, va="center", fontsize="small", **offset)
    canvas.class_bar(nodes, axes, sample.classes.values, canvas.target_name(y))
    ring = {"marker": "o", "linestyle": "", "mfc": "none", "mec": ALERT, "mew": 2, "ms": 9}
    canvas.key(axes, {"inconsistent": ring, "leads up to a lower class": {"color": ALERT}})
    axes.set_axis_off()
    axes.margins(0.08)
    return axes


@shared_parameters
def flow(network: Any, *, ax: Any = None) -> Any:
    """Draw a `models.flow_network` with a minimum cut, whose edges are red.

    Up to 25 nodes, an edge with a capacity shows its flow and that capacity. The nodes on the
    source's side are filled: they are the variables that are 1 in the least optimum. Raises
    `LimitError` past 5,000 nodes; ``reduce=True`` leaves fewer.

    Parameters
    ----------
    network : networkx.DiGraph
        What `models.flow_network` returns.
    ax

    Returns
    -------
    Matplotlib axes
        The axes that were drawn on.
    """
    import networkx as nx

    if not isinstance(network, nx.DiGraph) or not {"source", "sink"} <= set(network):
        raise InputError("flow draws the graph that models.flow_network returns.")
    _check_nodes(len(network))
    # The cut of the reversed network has the smallest source side.
    value, (_, reached) = nx.minimum_cut(network.reverse(), "sink", "source")
    inner = list(nx.topological_sort(network.subgraph(set(network) - {"source", "sink"})))
    number = {node: position for position, node in enumerate(["source", *inner, "sink"])}
    arcs = np.array([(number[u], number[v]) for u, v in network.edges], int).reshape(-1, 2)
    limited = (arcs[:, 0] == 0) | (arcs[:, 1] == len(number) - 1)
    filled = np.array([node in reached for node in number])
    cut = filled[arcs[:, 0]] & ~filled[arcs[:, 1]]
    place = _layers(len(inner), arcs[~limited] - 1)
    # Sloping layers keep an edge from the source clear of the nodes that it passes.
    place[:, 1] -= 0.7 * place[:, 0] / max(len(np.unique(place[:, 1])), 1)
    place = np.vstack([(-1.1, 0.3), place, (1.2, 0.7)])

    (axes,) = canvas.panels(ax, 1, (8, 5.5))
    area, width = _sizes(len(place))
    colours = np.where(cut, ALERT, np.where(limited, BLUE, FAINT))
    if len(place) > NAMED_NODES:
        _lines(axes, place[arcs], color=colours, linewidth=width)
    else:
        area *= 3
        for ends, colour in zip(place[arcs], colours, strict=True):
            _arrow(axes, ends, colour, area)
        if len(place) <= FIGURED_NODES:
            _write_flows(axes, network, place[arcs], colours)
        for node, at, dark in zip(number, place, filled, strict=True):
            name = ",".join(map(str, node)) if isinstance(node, tuple) else node
            _text(axes, at, canvas.literal(name), "white" if dark else INK)
    areas = np.full(len(place), area)
    areas[[0, -1]] = 900 if len(place) <= NAMED_NODES else 100
    axes.scatter(*place.T, s=areas, c=np.where(filled, BLUE, "white"), edgecolors=BLUE, zorder=3)
    axes.set_title(f"Maximum flow = minimum cut = {network.graph.get('unit', 1) * value:.6g}")
    dot = {"marker": "o", "linestyle": "", "color": BLUE}
    entries = {"cut": {"color": ALERT}, "no capacity limit": {"color": FAINT}}
    canvas.key(axes, {"row i, class k or higher": dot, **entries})
    axes.set_axis_off()
    axes.margins(0.07)
    return axes


def _write_flows(axes: Any, network: Any, segments: Floats, colours: Any) -> None:
    """Write flow/capacity near the middle of each edge that has a capacity."""
    import networkx as nx

    unit, flows = network.graph.get("unit", 1), nx.maximum_flow(network, "source", "sink")[1]
    edges = network.edges(data="capacity")
    for (u, v, capacity), (start, end), colour in zip(edges, segments, colours, strict=True):
        if capacity is not None:
            at = start + (0.45 if u == "source" else 0.55) * (end - start)
            text = f"{unit * flows[u][v]:.3g}/{unit * capacity:.3g}"
            _text(axes, at, text, colour, bbox={"color": "white", "pad": 0.5})


def _check_nodes(count: int) -> None:
    if count > MAX_NODES:
        raise LimitError(
            f"This picture would have {count:,} nodes, and the limit is {MAX_NODES:,}. "
            "Draw a sample of the rows."
        )


def _layers(size: int, arcs: Ints) -> Floats:
    """Places in the unit square about x = 0, where every arc, from a lower number, points up.

    Each node is moved toward the mean of its neighbours, which untangles most crossings.
    """
    if size == 0:
        return np.empty((0, 2))
    level = [0] * size
    for low, high in sorted(arcs.tolist()):
        level[high] = max(level[high], level[low] + 1)
    layer, ends, others = np.array(level), arcs.ravel(), arcs[:, ::-1].ravel()
    counts, x = np.bincount(layer), np.linspace(-0.5, 0.5, size)
    for _ in range(SWEEPS):
        pull = (np.bincount(ends, x[others], size) + x) / (np.bincount(ends, minlength=size) + 1)
        slot = np.lexsort((pull, layer)).argsort() - (counts.cumsum() - counts)[layer]
        x = ((slot + 0.5) / counts[layer] - 0.5) * np.sqrt(counts[layer] / counts.max())
    # A slight bow keeps an arc that skips a layer from running through a node of it.
    height = (layer + 0.5) / len(counts)
    bow = 0.15 * np.sin(np.pi * height) * (layer[arcs[:, 1]] - layer[arcs[:, 0]] > 1).any()
    return np.column_stack([x + bow, height])


def _sizes(nodes: int) -> tuple[float, float]:
    """The area of a node and the width of a line, in points."""
    return float(np.clip(6000 / nodes, 6, 220)), float(np.clip(8 / nodes**0.5, 0.2, 1.2))


def _lines(axes: Any, segments: Floats, **style: Any) -> None:
    from matplotlib.collections import LineCollection

    axes.add_collection(LineCollection(list(segments), **style))


def _arrow(axes: Any, ends: Floats, colour: str, area: float) -> None:
    gap = area**0.5 / 2 + 2
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": gap, "shrinkB": gap}
    axes.annotate("", ends[1], ends[0], arrowprops=style, zorder=1)


def _text(axes: Any, at: Floats, text: str, colour: str, **style: Any) -> None:
    axes.text(*at, text, color=colour, ha="center", va="center", fontsize=8, zorder=4, **style)

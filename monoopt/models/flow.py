"""The dual of the monotone approximation: a maximum flow."""

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.exact import whole_multiples
from monoopt.data import Directions
from monoopt.data.tally import Tally
from monoopt.errors import InputError
from monoopt.losses import ClassLoss, Loss, read_loss
from monoopt.models import kit
from monoopt.models.approximation import thresholds_under
from monoopt.models.kit.rows import of_rows
from monoopt.solvers import Solution
from monoopt.solvers.implicit import ImplicitOrder

SOURCE, SINK = "source", "sink"

# Any level between 0 and 1 cuts optimal potentials into a minimum cut. An interior-point solver
# puts ties at simple fractions such as 1/2, where its rounding errors would decide.
CUT_LEVEL = 0.382

Node = tuple[int, int]


@shared_parameters
def flow_network(
    X: Any,
    y: Any,
    *,
    loss: Loss = "absolute",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
) -> nx.DiGraph:
    """The network whose minimum cut solves (3.11), with a node (i, k) for each variable d_ik.

    A node that lowers the loss is fed by "source", and one that raises it drains to "sink". Each
    constraint is an edge without a capacity, from the lesser variable to the greater. The nodes on
    the source's side of a minimum cut are those with d_ik = 1.

    Parameters
    ----------
    X, y
    loss : str, LinearLoss or matrix, default "absolute"
        The cost of giving a row another class, as in `relabel`.
    directions, classes, sample_weight, reduce

    Returns
    -------
    networkx.DiGraph
        Capacities are Python integers, since NetworkX can cut wrongly with floats. The least loss
        is ``graph["constant"] + graph["unit"] * flow``; the unit is 1 if weights and costs are
        whole.

    Examples
    --------
    >>> network = flow_network([0, 1, 2], [2, 1, 1])
    >>> nx.maximum_flow_value(network, "source", "sink"), network.graph["constant"]
    (1, 0.0)
    """
    sample = kit.read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    thresholds = thresholds_under(sample, costs, reduce)
    edges = _edges(thresholds)
    gains = _gains(thresholds, costs)
    network = upper_set_network(gains.by_node, edges)
    network.graph.update(unit=gains.unit, constant=gains.constant)
    return network


@shared_parameters
@kit.without_garbage_collection
def max_flow(
    X: Any,
    y: Any,
    *,
    loss: Loss = "absolute",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
    implicit: bool = False,
) -> pyo.ConcreteModel:
    """The maximum flow through `flow_network`, as a linear program: the dual of (3.11).

    Parameters
    ----------
    X, y
    loss : str, LinearLoss or matrix, default "absolute"
        The cost of giving a row another class, as in `relabel`.
    directions, classes, sample_weight, reduce, implicit

    Returns
    -------
    ConcreteModel
        Its optimum is the least loss. ``model.supply[i, k]`` flows from the source and
        ``model.drain[i, k]`` to the sink; ``model.flow[i, k, j, l]`` from (i, k) to (j, l). The
        solution has ``labels``, from the duals of ``model.conservation``, unless the model was
        edited. An implicit model has no ``flow``.
    """
    sample = kit.read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    thresholds = thresholds_under(sample, costs, reduce)
    gains = _gains(thresholds, costs)
    capacity = {node: (0, gains.unit * abs(gain)) for node, gain in gains.by_node.items()}
    fed = [node for node, gain in gains.by_node.items() if gain > 0]
    drained = [node for node, gain in gains.by_node.items() if gain < 0]

    model = kit.new_model("max_flow", sample)
    model.FED = of_rows(sample, pyo.Set(initialize=fed, dimen=2))
    model.DRAINED = of_rows(sample, pyo.Set(initialize=drained, dimen=2))
    model.supply = pyo.Var(model.FED, bounds=capacity)
    model.drain = pyo.Var(model.DRAINED, bounds=capacity)
    model.loss = pyo.Objective(expr=gains.constant + sum(model.supply.values()), sense=pyo.maximize)
    add_flows = partial(_add_flows, thresholds, model.supply, model.drain)
    if implicit:
        none = thresholds.points[:0]
        model.conservation = ImplicitOrder(add_flows, sample.order, [], none, none, binary=False)
    else:
        add_flows(model)

    balance = (
        r"\text{supply}_{v} + \sum_{u \to v} \text{flow}_{u,v} = "
        r"\text{drain}_{v} + \sum_{v \to u} \text{flow}_{v,u} && \forall\, v \in \text{NODES}"
    )
    return kit.Formulation(
        title="Maximum flow, the dual of (3.11)",
        notes=thresholds.notes(),
        answers={"labels": partial(_labels, thresholds, model.conservation)},
        reduced=thresholds.reduced,
        formulas={"conservation": balance},
    ).attach(model)


def _add_flows(thresholds: kit.Thresholds, supply: Any, drain: Any, model: Any) -> None:
    """Add a flow on each edge, and its conservation at each node."""
    sample, edges = thresholds.sample, [(*u, *v) for u, v in _edges(thresholds)]
    model.NODES = of_rows(sample, pyo.Set(initialize=thresholds.pairs, dimen=2))
    model.EDGES = of_rows(sample, pyo.Set(initialize=sorted(edges), dimen=4), places=(0, 2))
    model.flow = pyo.Var(model.EDGES, within=pyo.NonNegativeReals)

    inflow = {v: [supply[v]] if v in supply else [] for v in model.NODES}
    outflow = {v: [drain[v]] if v in drain else [] for v in model.NODES}
    for edge, flow in model.flow.items():
        outflow[edge[:2]].append(flow)
        inflow[edge[2:]].append(flow)
    model.conservation = pyo.Constraint(model.NODES)
    for v in model.NODES:
        if inflow[v] or outflow[v]:
            model.conservation[v] = sum(inflow[v]) - sum(outflow[v]) == 0


def _labels(thresholds: kit.Thresholds, conservation: Any, solution: Solution) -> Any:
    if solution.edited:
        raise InputError(
            "The duals of an edited flow are no relabelling, so it has no labels. To constrain "
            "the labels, edit monotone_approximation."
        )
    potential = solution.dual(conservation)
    # A node without edges has no equation, and either side of the cut will do for it.
    reached = [potential.get(node, 0) > CUT_LEVEL for node in thresholds.pairs]
    sample = thresholds.sample
    return sample.answer_labels(thresholds.classes(reached)[sample.point], "label")


def upper_set_network(gain: Mapping[Any, int], edges: Iterable[Iterable[Hashable]]) -> nx.DiGraph:
    """The network whose minimum cuts are the upper sets of greatest gain."""
    network = nx.DiGraph()
    network.add_nodes_from([SOURCE, SINK, *gain])
    network.add_edges_from((SOURCE, v, {"capacity": g}) for v, g in gain.items() if g > 0)
    network.add_edges_from((v, SINK, {"capacity": -g}) for v, g in gain.items() if g < 0)
    network.add_edges_from(edges)
    return network


class _Gains(NamedTuple):
    """What each d_ik = 1 saves, in whole units, and the loss if each could take its best value."""

    by_node: dict[Node, int]
    unit: float
    constant: float


def _gains(thresholds: kit.Thresholds, loss: ClassLoss) -> _Gains:
    sample = thresholds.sample
    constant, cost = thresholds.linear_form(loss.matrix)
    # The same gains in whole units, where ties are exact and nothing is lost in cancelling.
    tally = Tally(sample, sample.labels, whole_multiples(sample.weights))
    gain = tally.gain(loss.saved, thresholds.points, thresholds.thresholds)
    if (gain != np.rint(gain)).any():
        gain = np.rint(gain * (2**53 / abs(gain).max()))
    unit = abs(cost).sum() / abs(gain).sum() if gain.any() else 1.0
    return _Gains(
        by_node=dict(zip(thresholds.pairs, map(int, gain), strict=True)),
        unit=float(unit),
        constant=constant + float(cost.clip(max=0).sum()),
    )


def _edges(thresholds: kit.Thresholds) -> list[tuple[Node, Node]]:
    """An edge for each constraint of (3.11), from the lesser variable to the greater."""
    nodes = set(thresholds.pairs)
    monotone = [((j, k), (i, k)) for i, j, k in thresholds.arcs.tolist()]
    nested = [((i, k + 1), (i, k)) for i, k in thresholds.pairs if (i, k + 1) in nodes]
    return monotone + nested

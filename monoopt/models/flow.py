"""The dual of the monotone approximation: a maximum flow."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt._utils.exact import whole_multiples
from monoopt.data import Directions, read_classes
from monoopt.data.tally import Tally
from monoopt.errors import InputError
from monoopt.losses import ClassLoss, Loss, read_loss
from monoopt.models.approximation import thresholds_under
from monoopt.models.ordering import Thresholds, factory
from monoopt.solvers import Formulation, Solution

SOURCE, SINK = "source", "sink"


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

    Capacities are Python integers, since NetworkX can cut wrongly with floats. The least loss is
    ``graph["constant"] + graph["unit"] * flow``; the unit is 1 if weights and costs are whole.

    >>> network = flow_network([0, 1, 2], [2, 1, 1])
    >>> nx.maximum_flow_value(network, "source", "sink"), network.graph["constant"]
    (1, 0.0)
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    return _network(thresholds_under(sample, costs, reduce), costs)


@factory
def max_flow(
    X: Any,
    y: Any,
    *,
    loss: Loss = "absolute",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    reduce: bool = False,
) -> pyo.ConcreteModel:
    """The maximum flow through `flow_network`, as a linear program: the dual of (3.11).

    Its optimum is the least loss. ``model.supply[i, k]`` flows from the source and
    ``model.drain[i, k]`` to the sink; ``model.flow[i, k, j, l]`` from (i, k) to (j, l). The
    solution has ``labels``, from the duals of ``model.conservation``, unless the model was edited.
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    thresholds = thresholds_under(sample, costs, reduce)
    network = _network(thresholds, costs)
    capacity = {
        (v if u == SOURCE else u): (0, network.graph["unit"] * units)
        for u, v, units in network.edges(data="capacity")
        if units is not None
    }
    model = pyo.ConcreteModel("max_flow")
    model.NODES = pyo.Set(initialize=thresholds.names, dimen=2)
    model.EDGES = pyo.Set(initialize=list(network.subgraph(model.NODES).edges), dimen=4)
    model.FED = pyo.Set(initialize=list(network.successors(SOURCE)), dimen=2)
    model.DRAINED = pyo.Set(initialize=list(network.predecessors(SINK)), dimen=2)

    model.flow = pyo.Var(model.EDGES, within=pyo.NonNegativeReals)
    model.supply = pyo.Var(model.FED, bounds=capacity)
    model.drain = pyo.Var(model.DRAINED, bounds=capacity)
    model.loss = pyo.Objective(
        expr=network.graph["constant"] + sum(model.supply.values()), sense=pyo.maximize
    )

    @model.Constraint(model.NODES)
    def conservation(m: Any, *v: int) -> Any:
        inflow = [m.supply[v] if u == SOURCE else m.flow[*u, *v] for u in network.pred[v]]
        outflow = [m.drain[v] if w == SINK else m.flow[*v, *w] for w in network.succ[v]]
        return sum(inflow) - sum(outflow) == 0 if inflow or outflow else pyo.Constraint.Skip

    def labels(solution: Solution) -> Any:
        if solution.edited:
            raise InputError(
                "The duals of an edited flow are no relabelling, so it has no labels. To constrain "
                "the labels, edit monotone_approximation."
            )
        potential = solution.dual(solution.model.conservation)
        return thresholds.read_classes([potential.get(v, 0) for v in thresholds.names], "label")

    return Formulation(
        title="Maximum flow, the dual of (3.11)",
        notes=thresholds.notes(),
        answers={"labels": labels},
        reduced=thresholds.reduced,
    ).attach(model)


def upper_set_network(gain: Mapping[Any, int], edges: Iterable[Iterable[Hashable]]) -> nx.DiGraph:
    """The network whose minimum cuts are the upper sets of greatest gain."""
    network = nx.DiGraph()
    network.add_nodes_from([SOURCE, SINK, *gain])
    network.add_edges_from((SOURCE, v, {"capacity": g}) for v, g in gain.items() if g > 0)
    network.add_edges_from((v, SINK, {"capacity": -g}) for v, g in gain.items() if g < 0)
    network.add_edges_from(edges)
    return network


def _network(thresholds: Thresholds, loss: ClassLoss) -> nx.DiGraph:
    sample = thresholds.sample
    constant, cost = thresholds.costs(loss.matrix)
    # The same gains in whole units, where ties are exact and nothing is lost in cancelling.
    tally = Tally(sample, sample.labels, whole_multiples(sample.weights))
    gain = tally.gain(loss.saved, thresholds.points, thresholds.levels)
    if (gain != np.rint(gain)).any():
        gain = np.rint(gain * (2**53 / abs(gain).max()))
    unit = sum(map(abs, cost.values())) / abs(gain).sum() if gain.any() else 1.0

    low, high = sample.first_row[thresholds.arcs[:, :2]].T.tolist()
    ks = (thresholds.arcs[:, 2] + 1).tolist()
    monotone = [((j, k), (i, k)) for j, i, k in zip(low, high, ks, strict=True)]
    nested = [((i, k + 1), (i, k)) for i, k in cost if (i, k + 1) in cost]
    network = upper_set_network(dict(zip(cost, map(int, gain), strict=True)), monotone + nested)
    network.graph.update(
        unit=float(unit), constant=constant + sum(min(c, 0) for c in cost.values())
    )
    return network

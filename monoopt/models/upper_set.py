"""The best upper set as a linear program: (3.11) for a single threshold."""

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Floats, Ints
from monoopt.models.kit.components import IndexSet, OrderedVar, monotone, without_garbage_collection


@without_garbage_collection
def best_upper_set(gain: Floats, arcs: Ints) -> pyo.ConcreteModel:
    """``model.chosen[i]`` is 1 if point i is in the set; arcs are (lower point, higher point)."""
    model = pyo.ConcreteModel("best_upper_set")
    points = np.arange(len(gain))
    model.POINTS = IndexSet(points)
    model.DOMINATES = IndexSet(arcs[:, 1], arcs[:, 0])

    model.chosen = chosen = OrderedVar(model.POINTS, points, bounds=(0, 1))
    model.gain = pyo.Objective(
        expr=sum(g * chosen[i] for i, g in enumerate(gain.tolist())), sense=pyo.maximize
    )
    model.monotone = monotone(chosen, model.DOMINATES)
    return model

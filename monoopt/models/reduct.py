"""A smallest reduct, as a set covering problem."""

from collections.abc import Iterable
from typing import Any

import pyomo.environ as pyo

from monoopt.models import kit


@kit.without_garbage_collection
def column_cover(columns: int, separators: Iterable[Iterable[int]]) -> pyo.ConcreteModel:
    """The fewest columns that tell some pairs of rows apart.

    Each separator lists the columns, by position, that tell one pair apart. ``model.kept[j]`` is 1
    if column j stays.
    """
    listed = [list(separator) for separator in separators]
    model = pyo.ConcreteModel("column_cover")
    model.COLUMNS = pyo.RangeSet(0, columns - 1)
    model.PAIRS = pyo.Set(initialize=range(len(listed)))
    model.SEPARATORS = pyo.Set(model.PAIRS, initialize=dict(enumerate(listed)))

    model.kept = pyo.Var(model.COLUMNS, within=pyo.Binary)
    model.size = pyo.Objective(expr=sum(model.kept.values()))

    @model.Constraint(model.PAIRS)
    def told_apart(m: Any, pair: int) -> Any:
        return sum(m.kept[j] for j in m.SEPARATORS[pair]) >= 1

    return kit.Formulation(title="Smallest reduct").attach(model)

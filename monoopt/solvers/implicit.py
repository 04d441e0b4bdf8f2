"""An order constraint that is not listed arc by arc."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import pyomo.environ as pyo
from pyomo.core.base.constraint import ScalarConstraint

from monoopt._utils.arrays import Ints
from monoopt.errors import InputError
from monoopt.order import Order
from monoopt.solvers.names import name_of


class ImplicitOrder(ScalarConstraint):
    """Stands in a model for all the constraints that keep some variables monotone.

    It says that ``variables[a] <= variables[b]`` wherever ``points[a]`` is at or below
    ``points[b]`` in ``order``, and ``thresholds[a] >= thresholds[b]``. If ``binary``, the variables
    are indicators, so that a minimum cut can choose them. ``write_out`` adds the same constraints
    to a block in the ordinary way.

    It is a Pyomo constraint because every solver interface reads those, whereas some pass over
    components of a kind that they do not know. Reading it raises an error, so that no tool can
    solve the model without its order.
    """

    def __init__(
        self,
        write_out: Callable[[Any], None],
        order: Order,
        variables: Sequence[Any],
        points: Ints,
        thresholds: Ints,
        binary: bool,
    ) -> None:
        super().__init__()
        self._data[None] = self
        self.write_out = write_out
        self.order = order
        self.variables = list(variables)
        self.points = points
        self.thresholds = thresholds
        self.binary = binary

    def explicit(self) -> Any:
        """A block apart from the model, with the constraints on the model's own variables."""
        block = pyo.ConcreteModel()
        self.write_out(block)
        return block

    def between(self, places: Ints) -> Any:
        """A block like `explicit`, with all that the order implies among some variables alone."""
        block, implied = pyo.ConcreteModel(), pyo.Constraint(pyo.Any)
        block.add_component(self.local_name, implied)
        for low in places:
            is_above = self.order.first_below(self.points[[low]])[self.points[places]] >= 0
            is_above &= (self.thresholds[places] <= self.thresholds[low]) & (places != low)
            for high in places[is_above]:
                greater, lesser = self.variables[high], self.variables[low]
                implied[f"{name_of(greater)} >= {name_of(lesser)}"] = greater >= lesser
        return block

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            f"The constraint {self.name} is an implicit order, which only monoopt can read. Use "
            "monoopt's solve or write, or build the model with implicit=False."
        )

    expr = body = lower = upper = lb = ub = equality = property(_refuse)
    to_bounded_expression = set_value = __call__ = _refuse

    def _pprint(self) -> Any:
        facts = [("Variables", len(self.variables)), ("Active", self.active)]
        return facts, self.items, ("Body",), lambda _index, _member: ["an implicit order"]

    def display(self, prefix: str = "", ostream: Any = None) -> None:
        self.pprint(ostream, prefix=prefix)

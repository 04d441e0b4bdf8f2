"""Ipopt, an interior-point method that finds a local optimum and knows no integers."""

from typing import Any

import pyomo.environ as pyo
from pyomo.core.expr import ExpressionReplacementVisitor, UnaryFunctionExpression

from monoopt.solvers.backends.command import GRACE
from monoopt.solvers.backends.pyomo_solver import PyomoSolver
from monoopt.solvers.request import Request


class Ipopt(PyomoSolver):
    names = ("ipopt", "ipopt_v2", "appsi_ipopt")
    title = "Ipopt"
    install = "conda install -c conda-forge ipopt"
    takes_integers = False
    takes_tangents = False
    gives_duals = True

    def default_options(self, request: Request) -> dict[str, Any]:
        # By default it may overstep each bound by 1e-8, which adds up over many constraints.
        options = {"tol": 1e-11, "bound_relax_factor": 1e-12, "acceptable_tol": 1e-8}
        if request.careful:
            return options | {"obj_scaling_factor": 1e5}
        return options

    def limit_time(self, interface: Any, seconds: float) -> dict[str, Any]:
        interface.options["max_wall_time"] = seconds
        return {"timelimit": seconds + GRACE}

    def prepare(self, model: Any) -> None:
        """Give each logarithm in the objective a variable of its own, which starts at 1.

        Ipopt keeps within bounds but not within constraints, so it could otherwise meet log(0).
        """
        model.arguments = pyo.VarList(bounds=(0, None), initialize=1)
        model.links = pyo.ConstraintList()
        for objective in model.component_data_objects(pyo.Objective, active=True):
            objective.expr = _OwnArguments(model).walk_expression(objective.expr)


class _OwnArguments(ExpressionReplacementVisitor):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self._model = model

    def exitNode(self, node: Any, data: Any) -> Any:
        node = super().exitNode(node, data)
        is_log = isinstance(node, UnaryFunctionExpression) and node.getname() == "log"
        if not is_log or node.is_fixed():
            return node
        argument = self._model.arguments.add()
        self._model.links.add(argument == node.args[0])
        return pyo.log(argument)

"""Gurobi, through any of Pyomo's interfaces to it."""

from typing import Any

from monoopt.solvers.backends.pyomo_solver import PyomoSolver
from monoopt.solvers.checking import VERTEX
from monoopt.solvers.request import Request


class Gurobi(PyomoSolver):
    names = (
        *("gurobi", "gurobi_direct", "gurobi_persistent", "appsi_gurobi"),
        *("gurobi_direct_v2", "gurobi_persistent_v2", "gurobi_direct_minlp"),
    )
    title = "Gurobi"
    install = "pip install gurobipy"
    gives_duals = True
    takes_logarithms = False
    tolerance = VERTEX

    def default_options(self, request: Request) -> dict[str, Any]:
        options = {"MIPGap": request.gap, "MIPGapAbs": 0.0, "IntFeasTol": 1e-9}
        if request.careful:
            return options | {"FeasibilityTol": 1e-9, "OptimalityTol": 1e-9, "NumericFocus": 3}
        return options

    def limit_time(self, interface: Any, seconds: float) -> dict[str, Any]:
        interface.options["TimeLimit"] = seconds
        return {}

    def was_interrupted(self, results: Any) -> bool:
        message = str(results.solver.termination_message)
        return "terminated by the user" in message or super().was_interrupted(results)

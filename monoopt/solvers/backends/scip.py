"""SCIP, through its program or through the package pyscipopt."""

import shutil
from typing import Any

import pyomo.environ as pyo

from monoopt.solvers.backends.pyomo_solver import PyomoSolver
from monoopt.solvers.checking import VERTEX
from monoopt.solvers.request import Request


class Scip(PyomoSolver):
    names = ("scip", "scip_direct", "scip_persistent")
    title = "SCIP"
    install = "pip install pyscipopt"
    gives_duals = False  # its presolve discards them
    takes_squares = takes_logarithms = False  # it can branch for ever to close the last digits
    tolerance = VERTEX

    def interface(self) -> Any:
        lacks_program = self.name == "scip" and shutil.which("scip") is None
        return pyo.SolverFactory("scip_direct" if lacks_program else self.name)

    def default_options(self, request: Request) -> dict[str, Any]:
        options = {"limits/gap": request.gap, "limits/absgap": 0.0, "numerics/feastol": 1e-8}
        if request.careful:
            return options | {"numerics/feastol": 1e-9, "presolving/maxrounds": 0}
        return options

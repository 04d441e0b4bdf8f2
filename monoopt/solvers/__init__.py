"""The dispatcher: any Pyomo model, on HiGHS, GLPK, CBC or another solver that Pyomo knows."""

from monoopt.solvers.backends import available_solvers, choose_solver
from monoopt.solvers.comparing import compare
from monoopt.solvers.dispatch import Session, solve
from monoopt.solvers.formulation import Formulation
from monoopt.solvers.reading import read_solution
from monoopt.solvers.solution import Solution

__all__ = [
    "Formulation",
    "Session",
    "Solution",
    "available_solvers",
    "choose_solver",
    "compare",
    "read_solution",
    "solve",
]

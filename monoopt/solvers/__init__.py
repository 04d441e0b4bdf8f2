"""The dispatcher: any Pyomo model with linear constraints, on HiGHS, GLPK or CBC."""

from monoopt.solvers.dispatch import Session, solve
from monoopt.solvers.formulation import Formulation
from monoopt.solvers.registry import SOLVERS, available_solvers, choose_solver
from monoopt.solvers.solution import Solution

__all__ = [
    "SOLVERS",
    "Formulation",
    "Session",
    "Solution",
    "available_solvers",
    "choose_solver",
    "solve",
]

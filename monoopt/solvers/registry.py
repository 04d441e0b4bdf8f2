"""Which solvers there are, what each can do, and which of them work here."""

import shutil
from functools import cache
from typing import NamedTuple

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from scipy.sparse import csr_array

from monoopt.errors import InputError, MonooptError, SolverUnavailableError
from monoopt.solvers import external
from monoopt.solvers.program import Outcome, Program, Request, Rows


class Solver(NamedTuple):
    """Every solver here takes linear and integer programs; other objectives go by tangent cuts."""

    title: str
    quadratic: bool  # takes a quadratic objective itself
    install: str


SOLVERS = {  # in the order of choice
    "highs": Solver("HiGHS", True, "pip install highspy"),
    "glpk": Solver("GLPK", False, "apt-get install glpk-utils, or brew install glpk"),
    "cbc": Solver("CBC", False, "apt-get install coinor-cbc, or brew install cbc"),
}


def available_solvers() -> list[str]:
    """The names of the solvers that work here, in the order in which "auto" tries them.

    A solver counts only once it has solved a tiny program.

    >>> available_solvers()[0]
    'highs'
    """
    return [name for name in SOLVERS if _is_available(name)]


def choose_solver(name: str) -> str:
    """The solver that a name stands for. One that was named is never swapped for another."""
    if not isinstance(name, str):
        raise InputError(f'solver must be a name such as "auto" or "highs", not {name!r}.')
    name = name.lower()
    for candidate in SOLVERS if name == "auto" else [name]:
        if _is_available(candidate):
            return candidate
    available = f"Available: {', '.join(available_solvers()) or 'none'}."
    if name not in ("auto", *SOLVERS):
        raise SolverUnavailableError(f"There is no working solver named {name!r}. {available}")
    solver = SOLVERS.get(name, SOLVERS["highs"])
    raise SolverUnavailableError(
        f"{solver.title} is not installed, or does not work. {available} "
        f"To install it: {solver.install}."
    )


def solve_directly(program: Program, request: Request) -> Outcome:
    """One run of one of `SOLVERS`, on a program that it can take as it is."""
    if request.solver != "highs":
        return external.solve_program(program, request)
    from monoopt.solvers.highs import Highs

    return Highs(program, request).solve(request)


def _is_available(name: str) -> bool:
    if name in external.EXECUTABLES:
        path = shutil.which(external.EXECUTABLES[name])
        return path is not None and _works(name, path)
    if name in SOLVERS:
        return _works(name, "")
    return name in pyo.SolverFactory and _pyomo_finds(name)


@cache
def _works(name: str, _path: str) -> bool:
    one = np.ones(1)
    at_least_one = Rows(csr_array([one]), one, one * np.inf)
    program = Program(one, 0.0, None, at_least_one, one * 0, one * 2, one < 0)
    try:
        with LoggingIntercept(module="pyomo"):
            return bool(solve_directly(program, Request(name)).x[0] == 1)
    except (ImportError, OSError, MonooptError):
        return False


def _pyomo_finds(name: str) -> bool:
    with LoggingIntercept(module="pyomo"):
        return bool(pyo.SolverFactory(name).available(exception_flag=False))

import importlib.util
import os
import shutil

import pytest

# The problems here are small, and several workers share the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from tables import needs

PROGRAMS = {"glpk": "glpsol", "cbc": "cbc", "ipopt": "ipopt"}


def _installed(name):
    if name in PROGRAMS:
        needs(shutil.which(PROGRAMS[name]), f"{name} is not installed (see solvers.md)")
    if name == "scip":
        needs(importlib.util.find_spec("pyscipopt"), "scip is not installed (see solvers.md)")
    return name


@pytest.fixture(params=["highs", "glpk", "cbc"])
def solver(request):
    """Each solver of the dispatcher."""
    return _installed(request.param)


@pytest.fixture(params=["highs", "glpk", "cbc", "scip"])
def integer_solver(request):
    """Each solver that has a search of its own for whole numbers."""
    return _installed(request.param)


@pytest.fixture(params=["highs", "glpk", "cbc", "scip", "ipopt"])
def any_solver(request):
    """Each solver of the dispatcher, and two that it reaches through Pyomo."""
    return _installed(request.param)


@pytest.fixture(params=["mincut", "networkx", "highs", "glpk", "cbc"])
def route(request):
    """Each route of the one-call functions."""
    return _installed(request.param)

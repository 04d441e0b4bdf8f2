import os
import shutil

import pytest

# The problems here are small, and several workers share the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from tables import needs

PROGRAMS = {"glpk": "glpsol", "cbc": "cbc"}


def _installed(name):
    if name in PROGRAMS:
        needs(shutil.which(PROGRAMS[name]), f"{name} is not installed (see solvers.md)")
    return name


@pytest.fixture(params=["highs", "glpk", "cbc"])
def solver(request):
    """Each solver of the dispatcher."""
    return _installed(request.param)


@pytest.fixture(params=["mincut", "networkx", "highs", "glpk", "cbc"])
def route(request):
    """Each route of the one-call functions."""
    return _installed(request.param)

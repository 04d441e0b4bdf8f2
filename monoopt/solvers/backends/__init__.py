"""One class for each solver. Every module in this folder is loaded, so a new one needs no entry."""

import importlib
import pkgutil
from functools import cache

from monoopt.errors import InputError, Parameter, SolverUnavailableError
from monoopt.solvers.backends.base import Backend
from monoopt.solvers.backends.pyomo_solver import PyomoSolver

__all__ = ["Backend", "available_solvers", "backend_for", "choose_solver", "default_backends"]


@cache
def _classes() -> dict[str, type[Backend]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return Backend.by_name


def backend_for(name: str) -> Backend:
    """A new back end for a solver's name. A name without a class of its own is left to Pyomo."""
    return _classes().get(name, PyomoSolver)(name)


def default_backends() -> list[Backend]:
    """The back ends that "auto" tries, in its order, whether they are installed or not."""
    ranked = {kind.rank: name for name, kind in _classes().items() if kind.rank is not None}
    return [backend_for(ranked[rank]) for rank in sorted(ranked)]


def available_solvers() -> list[str]:
    """The names of the solvers that work here, in the order in which "auto" tries them.

    A solver counts only once it has solved a tiny program.

    Returns
    -------
    list of str
        Their names, in the order in which "auto" tries them.

    Examples
    --------
    >>> available_solvers()[0]
    'highs'
    """
    return [backend.name for backend in default_backends() if backend.is_available()]


def choose_solver(name: str) -> str:
    """The solver that a name stands for. One that was named is never swapped for another."""
    if not isinstance(name, str):
        raise InputError(Parameter("solver"), f' must be a name such as "auto", not {name!r}.')
    name = name.lower()
    candidates = default_backends() if name == "auto" else [backend_for(name)]
    for backend in candidates:
        if backend.is_available():
            return backend.name
    available = f"Available: {', '.join(available_solvers()) or 'none'}."
    wanted = candidates[0]
    if not wanted.install:
        raise SolverUnavailableError(f"There is no working solver named {name!r}. {available}")
    raise SolverUnavailableError(
        f"{wanted.title} is not installed, or does not work. {available} "
        f"To install it: {wanted.install}."
    )

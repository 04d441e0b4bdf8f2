"""What the dispatcher needs of a solver."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from monoopt.errors import MonooptError
from monoopt.solvers.checking import VERTEX, Tolerance
from monoopt.solvers.program import Outcome, Program, Rows
from monoopt.solvers.request import Request

_WORKING: set[tuple[str, str]] = set()  # the names and locations of solvers that were tried


class Backend(ABC):
    """A solver and its quirks. Scaling, tangent cuts and the checks are not its job."""

    by_name: ClassVar[dict[str, type["Backend"]]] = {}

    names: ClassVar[tuple[str, ...]] = ()  # what users may pass as ``solver``
    title: ClassVar[str] = ""
    install: ClassVar[str] = ""  # the command that installs it
    rank: ClassVar[int | None] = None  # its place in the order of "auto", if it has one
    takes_integers: ClassVar[bool] = True
    takes_squares: ClassVar[bool] = False
    takes_logarithms: ClassVar[bool] = False
    takes_tangents: ClassVar[bool] = True  # whether to fall back on them, if it fails on those
    tolerance: ClassVar[Tolerance] = VERTEX  # how exact its answers to linear programs are

    def __init_subclass__(cls) -> None:
        Backend.by_name.update(dict.fromkeys(vars(cls).get("names", ()), cls))

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def run(self, program: Program, request: Request) -> Outcome:
        """What the solver claims of a scaled program, to the request's gap and time limit.

        The objective and the bound include the offset. What the solver did not give is None (all
        duals), NaN (a value) or minus infinity (the bound). An integer program that runs out of
        time returns its best answer as ``timed_out``. Any other end raises ``infeasible()``,
        ``unbounded()``, ``request.out_of_time()`` or ``request.failure(cause)``.
        """

    def takes_convex(self, program: Program) -> bool:
        """Whether to give the solver these convex terms themselves, in place of their tangents."""
        assert program.convex is not None
        return self.takes_logarithms if program.convex.is_log.any() else self.takes_squares

    def fresh(self) -> Self:
        """The same solver with no memory of a basis, for a program that is unlike the last."""
        return type(self)(self.name)

    def location(self) -> str | None:
        """Where the solver is, or None if it is not installed."""
        return ""

    def is_available(self) -> bool:
        """Whether the solver is installed, and solves a tiny program."""
        if (location := self.location()) is None:
            return False
        if (self.name, location) not in _WORKING and self._solves_a_tiny_program():
            _WORKING.add((self.name, location))
        return (self.name, location) in _WORKING

    def _solves_a_tiny_program(self) -> bool:
        one = np.ones(1)
        at_least_one = Rows(csr_array([[1.0]]), lower=one, upper=one * np.inf)
        program = Program(one, 0.0, None, at_least_one, 0 * one, 2 * one, np.array([False]))
        try:
            return bool(np.allclose(self.fresh().run(program, Request(self.name)).x, 1))
        except MonooptError:
            return False

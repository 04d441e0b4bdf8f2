"""Solving a Pyomo model: reading it, choosing the method, and handing back a `Solution`."""

from collections.abc import Mapping
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
from pyomo.common.gc_manager import PauseGC

from monoopt.errors import InfeasibleError
from monoopt.solvers.backends import backend_for, choose_solver
from monoopt.solvers.backends.pyomo_solver import PyomoSolver
from monoopt.solvers.compiler import UnsupportedModel, compile_model
from monoopt.solvers.components import Components
from monoopt.solvers.conflict import ConflictError, ConflictSearch
from monoopt.solvers.formulation import (
    check_reductions,
    integer_columns,
    keep_scaled_variables_whole,
)
from monoopt.solvers.lagrangian.implicit import solve_implicit
from monoopt.solvers.nonlinear import feasibility_test, solve_nonlinear
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.request import Request, time_limit_error
from monoopt.solvers.solution import Solution
from monoopt.solvers.steps import solve_program


def solve(
    model: Any,
    solver: str = "auto",
    *,
    gap: float = 0.0,
    time_limit: float | None = None,
    relax: bool = False,
    options: Mapping[str, Any] | None = None,
    verbose: bool = False,
) -> Solution:
    """Solve a Pyomo model, check the answer, and put its values into the model's variables.

    Parameters
    ----------
    model : Pyomo model
        On HiGHS, GLPK and CBC its constraints must be linear, and its objective may add squares
        and negated logarithms of linear terms.
    solver : str, default "auto"
        "auto" takes the first of HiGHS, GLPK and CBC that works. Any other solver that Pyomo
        knows may be named, such as "ipopt" or "scip".
    gap : float, default 0
        Stop once the objective is proved to be within this share of the optimum.
    time_limit : float, optional
        Seconds for the whole solve.
    relax : bool, default False
        Solve the relaxation, in which no variable has to be a whole number.
    options : dict, optional
        The solver's own options, which it gets as they are.
    verbose : bool, default False
        Show how the model is scaled, and the solver's log.

    Returns
    -------
    Solution
        The ``objective``, its ``bound`` and ``gap``, and the answers of the model's factory.

    Raises
    ------
    InfeasibleError
        Its ``conflict`` lists constraints that cannot hold together.
    TimeLimitError
        Its ``solution`` is the best answer that was found, or None.
    UnboundedError, SolverUnavailableError, SolverError

    Examples
    --------
    >>> from monoopt.models import monotone_approximation
    >>> solution = solve(monotone_approximation([0, 1, 2], [3, 1, 1]))
    >>> solution, solution.labels.tolist()
    (Solution(objective=1, solver='highs', gap=0), [1, 1, 1])
    """
    return Session(
        model, solver, gap=gap, time_limit=time_limit, relax=relax, options=options, verbose=verbose
    ).solve()


class Session:
    """Repeated solves of one model, each of which starts from the basis of the last.

    Between two solves you may change anything: mutable parameters, bounds, fixed variables,
    constraints or the objective.

    Parameters
    ----------
    model, solver, gap, time_limit, relax, options, verbose
        As for `solve`. The time limit holds for each solve by itself.

    Examples
    --------
    >>> from monoopt.models import monotone_approximation
    >>> model = monotone_approximation([0, 1, 2], [2, 1, 1])
    >>> session = Session(model)
    >>> session.solve().objective
    1.0
    >>> model.d[0, 2].setlb(1)
    >>> session.solve().objective
    2.0
    """

    def __init__(
        self,
        model: Any,
        solver: str = "auto",
        *,
        gap: float = 0.0,
        time_limit: float | None = None,
        relax: bool = False,
        options: Mapping[str, Any] | None = None,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self._relax = relax
        self._solver_was_named = solver != "auto"
        self._request = Request(
            choose_solver(solver), time_limit, gap, {} if options is None else options, verbose
        )
        self._backend = backend_for(self._request.solver)

    def solve(self, *, load: bool = True) -> Solution:
        """Solve the model as it now stands.

        Parameters
        ----------
        load : bool, default True
            Whether to put the values into the model's variables.

        Returns
        -------
        Solution
            As from `solve`, which also lists the errors.
        """
        request = replace(self._request, started=monotonic())
        with PauseGC():  # the collector would walk every expression of the model again and again
            self._read_model()
            try:
                outcome = self._optimum(request)
            except InfeasibleError as error:
                raise ConflictError(error, self._conflict_search()) from None
            solution = self._solution(outcome)
        if outcome.timed_out and outcome.gap > request.gap:
            raise time_limit_error(solution)
        if load:
            solution.load()
        return solution

    def _read_model(self) -> None:
        self._components = components = Components(self.model)
        check_reductions(components)
        keep_scaled_variables_whole(components)
        self._compile()

    def _compile(self) -> None:
        integer = integer_columns(self._components)
        self._integer = np.zeros_like(integer) if self._relax else integer
        self._program: Program | None = None  # stays None if only the solver can read the model
        try:
            self._program = compile_model(self._components)._replace(integer=self._integer)
        except UnsupportedModel:
            if not isinstance(self._backend, PyomoSolver):
                raise

    def _conflict_search(self) -> ConflictSearch:
        if self._program is not None:
            return ConflictSearch(self._components, self._program, self._request)
        assert isinstance(self._backend, PyomoSolver)
        test = feasibility_test(self._components, self._integer, self._backend)
        return ConflictSearch(self._components, None, self._request, test)

    def _optimum(self, request: Request) -> Outcome:
        """Choose the method: by the model's implicit orders, and by whether it is a `Program`."""
        if self._components.implicit:
            priced = self._program and solve_implicit(self._components, self._program, request)
            if priced is not None:
                return priced
            self._components.expand()
            self._compile()
        if self._program is None:
            assert isinstance(self._backend, PyomoSolver)
            return solve_nonlinear(self._components, self._integer, request, self._backend)
        return solve_program(self._program, request, self._backend)

    def _solution(self, outcome: Outcome) -> Solution:
        solver = self._request.solver
        if not self._solver_was_named and all(v.fixed for v in self._components.variables):
            solver = "none"
        return Solution(self._components, outcome, solver, self._program, relaxed=self._relax)

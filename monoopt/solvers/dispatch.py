"""Choosing how a model is solved."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC
from scipy.sparse import vstack

from monoopt._utils.arrays import Mask
from monoopt._utils.parameters import between
from monoopt.errors import InfeasibleError, InputError, SolverError, TimeLimitError, UnboundedError
from monoopt.solvers import external, precision, tangents
from monoopt.solvers.compiler import Components, compile_model, compile_rows
from monoopt.solvers.formulation import (
    check_reductions,
    integer_columns,
    keep_scaled_variables_whole,
)
from monoopt.solvers.program import Outcome, Program, Request, Rows, spread
from monoopt.solvers.registry import SOLVERS, choose_solver, solve_directly
from monoopt.solvers.scaling import Scaled
from monoopt.solvers.solution import Solution

TOLERANCE = 1e-6  # how far from a whole number, or outside a bound, a solver's value may lie
LARGEST_QP = 1_000, 20_000  # variables and rows; past either, HiGHS's active-set method stalls
WIDEST_QP = 1e6  # heaviest square over lightest; past this, it is off by more than the gap
WIDEST_GLPK = 1e6  # largest cost over smallest; past this, it must finish in exact arithmetic


def solve(
    model: Any,
    solver: str = "auto",
    *,
    time_limit: float | None = None,
    options: Mapping[str, Any] | None = None,
    verbose: bool = False,
) -> Solution:
    """Solve a Pyomo model, put the optimal values into its variables, and return a `Solution`.

    "auto" takes the first of HiGHS, GLPK and CBC that works; any other solver that Pyomo knows
    may be named. On those three the constraints must be linear, and the objective may add squares
    and negated logarithms of linear terms. ``time_limit`` is in seconds, ``options`` go to the
    solver as they are, and ``verbose`` shows its log.

    Raises `SolverUnavailableError`, `InfeasibleError`, `UnboundedError` or `TimeLimitError`.

    >>> from monoopt.models import monotone_approximation
    >>> solution = solve(monotone_approximation([0, 1, 2], [3, 1, 1]))
    >>> solution, solution.labels.tolist()
    (Solution(objective=1, solver='highs', gap=0), [1, 1, 1])
    """
    with PauseGC():  # the collector would walk every expression of the model again and again
        session = Session(model, solver, time_limit=time_limit, options=options, verbose=verbose)
        solution = session.solve()
    solution.load()
    return solution


class Session:
    """`solve`, for a model that gains constraints between solves; HiGHS restarts from its basis.

    The session sees no change to the model but those that `add` tells it of.
    """

    def __init__(
        self,
        model: Any,
        solver: str = "auto",
        *,
        time_limit: float | None = None,
        options: Mapping[str, Any] | None = None,
        verbose: bool = False,
    ) -> None:
        if time_limit is not None:
            between("time_limit", time_limit, 0, np.inf)
        if not isinstance(options, Mapping | None):
            raise InputError(f"options must map names to values, not be {type(options).__name__}.")
        self._listed = listed = Components(model)
        check_reductions(listed)
        listed.expand()
        keep_scaled_variables_whole(listed)
        decided = all(variable.fixed for variable in listed.variables)
        solver = "none" if decided and solver == "auto" else choose_solver(solver)
        self._request = Request(solver, time_limit, options or {}, verbose)
        self._integer = integer_columns(listed)
        self._highs: Any = None
        self._scaled: Scaled
        self._added: list[Rows] = []
        self._program: Program | None = None
        if decided or solver in SOLVERS:
            self._program = compile_model(listed)

    def add(self, *constraints: Any) -> None:
        """Take in constraints that were just added to the model."""
        self._listed.constraints.extend(constraints)
        if self._program is not None:
            self._added.append(compile_rows(self._listed, list(constraints)))
            if self._highs is not None:
                self._highs.add_rows(self._scaled.take_rows(self._added[-1]))

    def solve(self) -> Solution:
        """Solve the relaxation, and the integer program only if the relaxation is fractional."""
        request = replace(self._request, started=monotonic())
        outcome = self._optimum(np.zeros_like(self._integer), request)
        fractional = self._is_fractional(outcome)
        if fractional:
            outcome = self._integer_optimum(request)._replace(duals=outcome.duals)
        outcome.x[self._integer] = np.rint(outcome.x[self._integer]) + 0.0
        objective = 0.0
        if self._program is not None:
            precision.check_objective(self._program, outcome.x)
            objective = self._program.objective(outcome.x)
        solution = Solution(
            self._listed,
            outcome.x,
            outcome.duals,
            objective=self._listed.sign * objective + 0.0,
            solver=request.solver,
            gap=outcome.gap,
            integer=fractional,
        )
        if self._program is None:
            solution.load()
            solution.objective = solution.bound = float(pyo.value(self._listed.objective))
        return solution

    def tangents(self) -> Outcome:
        """The optimum of a model with squares or logarithms, with the tangents that prove it."""
        assert self._program is not None
        program = self._program.with_integers(self._integer)
        return _solve_curved(program, self._request, tangents.minimise)

    def _integer_optimum(self, request: Request) -> Outcome:
        try:
            outcome = self._optimum(self._integer, request)
        except (InfeasibleError, UnboundedError):
            if self._program is not None:
                precision.check_verdict(self._program)
            raise
        if self._is_fractional(outcome):
            raise request.failure(
                "it cannot keep variables whole; a constraint's coefficients differ too widely"
            )
        return outcome

    def _is_fractional(self, outcome: Outcome) -> bool:
        """Whether rounding would move a value, or break a row by way of a large coefficient."""
        whole = np.where(self._integer, np.rint(outcome.x), outcome.x)
        if (abs(whole - outcome.x) > TOLERANCE).any():
            return True
        if self._program is None or not self._integer.any():
            return False
        matrix, lower, upper = self._whole_program(self._program).rows
        level = matrix @ whole
        excess = abs(level - level.clip(lower, upper))
        if (excess <= TOLERANCE).all():
            return False
        broken = excess > 10 * TOLERANCE * np.maximum(abs(matrix) @ abs(whole), 1)
        return bool((broken & (abs(matrix) @ self._integer > 0)).any())

    def _optimum(self, integer: Mask, request: Request) -> Outcome:
        if self._program is None:
            return external.solve_model(self._listed, integer, request)
        if self._highs is not None and not integer.any():
            return self._scaled.restore(self._highs.solve(request))
        program = self._whole_program(self._program).with_integers(integer)
        if (decided := _without_solver(program, request)) is not None:
            return decided
        if program.convex is not None:
            return _solve_curved(program, request, _directly_or_by_tangents)
        scaled = Scaled(program)
        if request.solver == "highs" and not integer.any():
            from monoopt.solvers.highs import Highs

            self._highs, self._scaled = Highs(scaled.program, request), scaled
            return scaled.restore(self._highs.solve(request))
        if request.solver == "glpk" and spread(program.cost) > WIDEST_GLPK:
            request = replace(request, options={"xcheck": "", **request.options})
        return scaled.restore(solve_directly(scaled.program, request))

    def _whole_program(self, program: Program) -> Program:
        if not self._added:
            return program
        matrices, lower, upper = zip(program.rows, *self._added, strict=True)
        rows = Rows(vstack(matrices, format="csr"), np.concatenate(lower), np.concatenate(upper))
        return program._replace(rows=rows)


def _without_solver(program: Program, request: Request) -> Outcome | None:
    """Settle what solvers disagree on: crossed bounds, and a program with nothing to choose."""
    rows = program.rows
    if (program.lower > program.upper).any() or (rows.lower > rows.upper).any():
        raise request.failure("infeasible")
    decided = (program.lower == program.upper).all()
    constant = decided | (np.diff(rows.matrix.indptr) == 0)
    level = rows.matrix @ program.lower if decided else 0.0
    if (constant & ((level < rows.lower - TOLERANCE) | (level > rows.upper + TOLERANCE))).any():
        raise request.failure("infeasible")
    return Outcome(program.lower.copy(), np.zeros(len(rows.lower))) if decided else None


def _solve_curved(
    program: Program, request: Request, method: Callable[[Program, Request], Outcome]
) -> Outcome:
    """Solve, and again in a magnified view for as long as the errors are too small to resolve."""
    scaled: Scaled | None = Scaled(program)
    while scaled is not None:
        outcome = scaled.restore(method(scaled.program, request))
        scaled = scaled.closer(outcome.x)
    return outcome


def _directly_or_by_tangents(program: Program, request: Request) -> Outcome:
    curves = program.convex
    assert curves is not None
    small = len(program.cost) <= LARGEST_QP[0] and len(program.rows.lower) <= LARGEST_QP[1]
    plain = not curves.is_log.any() and not program.integer.any()
    if SOLVERS[request.solver].quadratic and small and plain and spread(curves.weight) <= WIDEST_QP:
        try:
            return solve_directly(program, request)
        except SolverError as error:  # the active-set method sometimes gives up; tangents do not
            if isinstance(error, TimeLimitError):
                raise
    return tangents.minimise(program, request)

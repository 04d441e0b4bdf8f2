"""A model that is no `Program`, handed as it is to a solver that Pyomo knows, and checked."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr.numeric_expr import SumExpression

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.errors import InfeasibleError, SolverError, TimeLimitError
from monoopt.solvers.backends.pyomo_solver import PyomoSolver
from monoopt.solvers.components import Components
from monoopt.solvers.integer import WHOLE
from monoopt.solvers.names import name_of
from monoopt.solvers.program import Outcome
from monoopt.solvers.request import Request

FEASIBILITY = 1e-6  # by what share of its terms, or of 0.1, a constraint may be missed


def solve_nonlinear(
    components: Components, integer: Mask, request: Request, backend: PyomoSolver
) -> Outcome:
    """The solver's answer, if it is feasible, with whatever bound the solver has proved."""
    request.log("scaling: none, since the solver gets the model as it is")
    declared = np.array([variable.is_integer() for variable in components.variables], dtype=bool)
    first = _checked_run(components, integer & declared & backend.takes_integers, request, backend)
    whole = np.where(integer, np.rint(first.x), first.x)
    if (abs(whole - first.x) <= WHOLE).all():
        copy = components.copy(integer)
        if first_violated(copy, whole) is None:
            return first._replace(x=whole, objective=objective_value(copy), slacks=slacks(copy))
    if not backend.takes_integers:
        raise request.failure("it cannot keep variables whole in a nonlinear model; scip can")
    outcome = _checked_run(components, integer, request, backend)
    return outcome._replace(duals=first.duals, integer=True)


def _checked_run(
    components: Components, integer: Mask, request: Request, backend: PyomoSolver
) -> Outcome:
    try:
        return _run(components, integer, request, backend)
    except TimeLimitError:
        raise
    except InfeasibleError:
        raise InfeasibleError(
            f"{request.solver} finds the model infeasible. If that solver only searches locally, "
            "and the model is not convex, other starting values may yet lead to an answer."
        ) from None
    except SolverError as error:
        request.log(f"{error} Trying again with care")
        return _run(components, integer, request.with_care(), backend)


def _run(components: Components, integer: Mask, request: Request, backend: PyomoSolver) -> Outcome:
    outcome = backend.run_model(_copy_with_integers(components, integer), request)
    x = np.where(integer, np.rint(outcome.x), outcome.x)
    copy = components.copy(integer)
    if (broken := first_violated(copy, x)) is not None:
        raise request.failure(f"its answer does not satisfy {name_of(broken)}")
    objective = objective_value(copy)
    if objective - outcome.objective > FEASIBILITY * max(abs(objective), 1):
        raise request.failure("its answer is worse than it claims, once the variables are whole")
    return outcome._replace(x=x, objective=objective, negligible=1e-3, slacks=slacks(copy))


def _copy_with_integers(components: Components, integer: Mask) -> Components:
    """A clone in which these variables and no others are integers."""
    copy = components.copy(integer)
    for variable, stays in zip(copy.variables, integer.tolist(), strict=True):
        if variable.is_integer() and not stays:
            variable.bounds, variable.domain = variable.bounds, pyo.Reals
    return copy


def first_violated(components: Components, x: Floats) -> Any:
    """Load the values, and return a variable, constraint or objective that they fail, if any.

    A variable that occurs nowhere may lack a value, and then gets one in ``x``.
    """
    for variable, value in zip(components.variables, x.tolist(), strict=True):
        if not variable.fixed:
            variable.set_value(None if np.isnan(value) else value, skip_validation=True)
    for constraint in components.constraints:
        if not _holds(*constraint.to_bounded_expression(evaluate_bounds=True)):
            return constraint
    if not _holds(None, components.objective.expr, None):
        return components.objective
    for column, variable in enumerate(components.variables):
        lower, upper = variable.bounds
        if variable.value is None:
            x[column] = np.clip(0, -np.inf if lower is None else lower, upper)
        elif _holds(lower, variable, upper):
            x[column] = variable.value
        else:
            return variable
    return None


def objective_value(components: Components) -> float:
    """The objective at the loaded values, as that of a minimisation."""
    return float(components.sign * pyo.value(components.objective))


def slacks(components: Components) -> Floats:
    """How far each constraint is from its nearest bound, at the loaded values."""
    return np.array([max(row.slack(), 0) for row in components.constraints], dtype=float)


def feasibility_test(
    components: Components, integer: Mask, backend: PyomoSolver
) -> Callable[[Ints, Request], Outcome]:
    """A function that solves for some of the constraints alone, as they stand now."""
    copy = components.copy(integer)
    copy.objective.expr = 0

    def solve(rows: Ints, request: Request) -> Outcome:
        for constraint in copy.constraints:
            constraint.deactivate()
        for row in rows:
            copy.constraints[row].activate()
        if not len(rows):
            return Outcome(np.zeros(len(integer)), 0.0, 0.0)
        return solve_nonlinear(Components(copy.model), integer, request, backend)

    return solve


def _holds(lower: float | None, body: Any, upper: float | None) -> bool:
    terms = body.args if isinstance(body, SumExpression) else [body]
    values = [pyo.value(term, exception=False) for term in terms]
    if any(value is None or isinstance(value, complex) for value in values):
        return False
    level, slack = sum(values), FEASIBILITY * max(sum(map(abs, values)), 0.1)
    above = lower is None or level >= lower - slack
    below = upper is None or level <= upper + slack
    return bool(np.isfinite(level) and above and below)

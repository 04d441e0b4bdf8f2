"""A model that is no `Program`, handed as it is to a solver that Pyomo knows, and checked."""

from collections.abc import Callable

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.errors import InfeasibleError, SolverError, TimeLimitError
from monoopt.solvers.backends.pyomo_solver import PyomoSolver
from monoopt.solvers.components import Components
from monoopt.solvers.integer import WHOLE
from monoopt.solvers.names import name_of
from monoopt.solvers.program import Outcome
from monoopt.solvers.request import Request
from monoopt.solvers.violations import FEASIBILITY, first_violated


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
        if first_violated(copy, whole, integer) is None:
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
    if (broken := first_violated(copy, x, integer)) is not None:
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

"""GLPK, CBC and other solvers, through Pyomo's own interfaces."""

import math
import shutil
import subprocess
import threading
from itertools import pairwise
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.errors import ApplicationError
from pyomo.core.expr import LinearExpression

from monoopt._utils.arrays import Mask
from monoopt.errors import MonooptError
from monoopt.solvers.compiler import Components
from monoopt.solvers.program import Outcome, Program, Request

EXECUTABLES = {"glpk": "glpsol", "cbc": "cbc"}
LONGEST_WAIT = 2_000_000  # seconds; GLPK takes a whole number, and counts milliseconds in 32 bits

_DEFAULTS = {
    "glpk": {"dual": "", "flip": ""},  # the long-step dual simplex suits bounded columns
    "cbc": {"preprocess": "off"},  # it can call a feasible integer program infeasible
}
_Ending = pyo.TerminationCondition
_CAUSES = {
    _Ending.infeasible: "infeasible",
    _Ending.infeasibleOrUnbounded: "the model is infeasible or unbounded",
    _Ending.unbounded: "unbounded",
    _Ending.maxTimeLimit: "time limit",
}
_GLPK_SAYS = {  # after its presolver has run, Pyomo reports both as "other"
    "LP HAS NO PRIMAL FEASIBLE SOLUTION": "infeasible",
    "LP HAS UNBOUNDED PRIMAL SOLUTION": "unbounded",
}
_ONE_AT_A_TIME = threading.Lock()  # interfaces that run in this process redirect its output


def solve_program(program: Program, request: Request) -> Outcome:
    """Solve a linear program on GLPK or CBC."""
    model = pyo.ConcreteModel()
    lower, upper = _or_none(program.lower), _or_none(program.upper)
    model.x = pyo.Var(range(len(lower)), bounds=lambda _, j: (lower[j], upper[j]))
    x = list(model.x.values())
    for column in program.integer.nonzero()[0]:
        x[column].domain = pyo.Integers

    def linear(coefficients: Any, columns: Any) -> Any:
        terms = zip(coefficients.tolist(), columns.tolist(), strict=True)
        return LinearExpression([coefficient * x[column] for coefficient, column in terms])

    matrix = program.rows.matrix
    bodies = [linear(matrix.data[a:b], matrix.indices[a:b]) for a, b in pairwise(matrix.indptr)]
    least, most = _or_none(program.rows.lower), _or_none(program.rows.upper)

    @model.Constraint(range(len(bodies)))
    def rows(_: Any, i: int) -> Any:
        free = least[i] is None and most[i] is None
        return (None, LinearExpression([]), 0) if free else (least[i], bodies[i], most[i])

    model.cost = pyo.Objective(expr=linear(program.cost, np.arange(len(x))))
    executable = shutil.which(EXECUTABLES[request.solver])
    return _run(
        pyo.SolverFactory(request.solver, executable=executable), Components(model), request
    )


def solve_model(listed: Components, integer: Mask, request: Request) -> Outcome:
    """Hand a copy of the user's model, whatever it holds, to any solver that Pyomo knows."""
    with _ONE_AT_A_TIME:
        try:
            return _run(pyo.SolverFactory(request.solver), listed.copy(integer), request)
        except MonooptError:
            raise
        except Exception as error:  # each interface has its own ways of refusing a model
            raise request.failure(f"{type(error).__name__}: {error}".rstrip(".")) from error


def _run(interface: Any, listed: Components, request: Request) -> Outcome:
    model, linear = listed.model, not any(v.is_integer() for v in listed.variables)
    if linear:
        model.del_component("dual")
        model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    for name, value in {**_DEFAULTS.get(request.solver, {}), **request.options}.items():
        interface.options[name] = value
    seconds = request.seconds_left()
    limit = {} if seconds is None else {"timelimit": math.ceil(min(seconds, LONGEST_WAIT))}
    try:
        results = interface.solve(model, load_solutions=False, tee=request.verbose, **limit)
    except subprocess.TimeoutExpired:
        raise request.failure("time limit") from None
    except ApplicationError as error:
        raise request.failure("it failed to run; check the options, or use verbose=True") from error
    if not pyo.check_optimal_termination(results):
        request.seconds_left()  # CBC reports a time limit as almost anything else
        ending = results.solver.termination_condition
        log = getattr(interface, "_log", None) or ""
        said = [cause for words, cause in _GLPK_SAYS.items() if words in log]
        raise request.failure(_CAUSES.get(ending) or (said[0] if said else str(ending)))
    model.solutions.load_from(results)
    x = np.array([_value(variable) for variable in listed.variables], dtype=float)
    if not linear:
        return Outcome(x, None)
    return Outcome(
        x, listed.sign * np.array([model.dual.get(row, 0.0) for row in listed.constraints])
    )


def _or_none(bounds: Any) -> list[float | None]:
    return [bound if math.isfinite(bound) else None for bound in bounds.tolist()]


def _value(variable: Any) -> float:
    """A variable that occurs nowhere comes back without a value; any within its bounds will do."""
    if variable.value is not None:
        return float(variable.value)
    return float(np.clip(0.0, variable.lb, variable.ub)) if any(variable.bounds) else 0.0

"""Any solver that Pyomo knows, through Pyomo's own interface to it."""

import math
import subprocess
import threading
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.core.expr import LinearExpression
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats
from monoopt.errors import InputError, MonooptError, Parameter
from monoopt.solvers.backends.base import Backend
from monoopt.solvers.backends.command import seconds_allowed
from monoopt.solvers.checking import APPROXIMATE
from monoopt.solvers.components import Components
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.request import Request, infeasible, unbounded

_Ending = pyo.TerminationCondition
_ONE_AT_A_TIME = threading.Lock()  # interfaces that run in this process redirect its output


class PyomoSolver(Backend):
    """A subclass says what is known of one solver. This class assumes nothing."""

    takes_squares = takes_logarithms = True  # if it refuses them, it gets their tangents
    tolerance = APPROXIMATE
    gives_duals: ClassVar[bool | None] = None  # None if that is not known

    def interface(self) -> Any:
        return pyo.SolverFactory(self.name)

    def default_options(self, request: Request) -> dict[str, Any]:
        """The solver's own options for the request's gap, and for its care."""
        return {}

    def limit_time(self, interface: Any, seconds: float) -> dict[str, Any]:
        """Set the time limit, or return the arguments of ``interface.solve`` that will."""
        if hasattr(interface, "_python_api_exists"):  # Pyomo's older direct interfaces ignore it
            raise InputError(
                f"Pyomo cannot give {self.name} a ",
                Parameter("time_limit"),
                ". Pass the solver's own option for it in options.",
            )
        return {"timelimit": math.ceil(seconds)}

    def prepare(self, model: Any) -> None:
        """Make any change that the solver needs to its private copy of a model."""

    def is_available(self) -> bool:
        with LoggingIntercept(module="pyomo"):
            known = self.name in pyo.SolverFactory
            return known and bool(self.interface().available(exception_flag=False))

    def run(self, program: Program, request: Request) -> Outcome:
        kept = _nontrivial_rows(program)
        model = _pyomo_model(program._replace(rows=program.rows.take(kept)))
        outcome = self.run_model(Components(model), request)

        # A variable that occurs nowhere comes back without a value; any within its bounds will do.
        used = (program.cost != 0) | (abs(program.rows.matrix[kept]).sum(axis=0) != 0)
        if program.convex is not None:
            used |= abs(program.convex.matrix).sum(axis=0) != 0
        x = np.where(used, outcome.x, np.clip(0, program.lower, program.upper))
        duals = None
        if outcome.duals is not None:
            duals = np.zeros(len(kept))
            duals[kept] = outcome.duals
        bound = outcome.bound
        if program.convex is None and not program.integer.any():
            bound = outcome.objective  # of a linear program, "optimal" is the solver's own bound
        return outcome._replace(x=x, duals=duals, bound=bound)

    def run_model(self, components: Components, request: Request) -> Outcome:
        """What the solver claims of a Pyomo model. It may change the model, so give it a copy."""
        outer = pyo.ConcreteModel()  # the suffix lives outside, where no name can clash with it
        outer.inner = components.model
        continuous = not any(variable.is_integer() for variable in components.variables)
        wants_duals = not request.careful if self.gives_duals is None else self.gives_duals
        if continuous and wants_duals:
            outer.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
        self.prepare(outer)
        try:
            with _ONE_AT_A_TIME, LoggingIntercept(module="pyomo"):
                return self._read(self._call(outer, request), outer, components, request)
        except MonooptError:
            raise
        except subprocess.TimeoutExpired:
            raise request.out_of_time() from None
        except Exception as error:  # each interface has its own ways of refusing a model
            request.seconds_left()
            raise request.failure(f"{type(error).__name__}: {error}".rstrip(".")) from error

    def _call(self, model: Any, request: Request) -> Any:
        interface = self.interface()
        arguments = {"load_solutions": False, "tee": request.verbose}
        if request.time_limit is not None:
            arguments |= self.limit_time(interface, seconds_allowed(request))
        for name, value in {**self.default_options(request), **request.options}.items():
            interface.options[name] = value
        if hasattr(interface, "set_instance") and not hasattr(interface, "config"):
            interface.set_instance(model)  # Pyomo's older persistent interfaces insist on it
        return interface.solve(model, **arguments)

    def was_interrupted(self, results: Any) -> bool:
        """Whether the solver took Ctrl-C for itself."""
        ending = results.solver.termination_condition
        return ending in (_Ending.userInterrupt, _Ending.resourceInterrupt)

    def _read(self, results: Any, outer: Any, components: Components, request: Request) -> Outcome:
        ending = results.solver.termination_condition
        if self.was_interrupted(results):
            raise KeyboardInterrupt
        if ending in (_Ending.infeasible, _Ending.infeasibleOrUnbounded):
            raise infeasible()
        if ending == _Ending.unbounded:
            raise unbounded()
        timed_out = ending == _Ending.maxTimeLimit
        is_integer = any(variable.is_integer() for variable in components.variables)
        if timed_out and not (is_integer and len(results.solution)):
            raise request.out_of_time()
        if not timed_out and not pyo.check_optimal_termination(results):
            request.seconds_left()
            raise request.failure(str(ending))

        x = _load_values(results, outer, components)
        sign = components.sign
        ends = results.problem.lower_bound, results.problem.upper_bound
        bound, objective = (sign * _number(end) for end in ends[::sign])
        if not np.isfinite(objective):
            objective = sign * _number(pyo.value(components.objective, exception=False))
        duals = None
        if outer.component("dual") is not None:
            duals = sign * np.array([_number(outer.dual.get(c)) for c in components.constraints])
        return Outcome(x, objective, bound if np.isfinite(bound) else -np.inf, duals, timed_out)


def _load_values(results: Any, model: Any, components: Components) -> Floats:
    """The value of each variable, or NaN. A starting value must not pass for an answer."""
    if len(results.solution):  # otherwise the interface has loaded the values itself
        for variable in components.variables:
            if not variable.fixed:
                variable.value = None
        results.solver.status = pyo.SolverStatus.ok  # Pyomo would not load the best so far
        model.solutions.load_from(results)
    return np.array([_number(variable.value) for variable in components.variables])


def _number(value: Any) -> float:
    return float(value) if isinstance(value, int | float) else np.nan


def _nontrivial_rows(program: Program) -> Any:
    """Interfaces fail on a row without bounds or variables, so those that hold are left out."""
    matrix, lower, upper = program.rows
    holds_as_empty = (np.diff(matrix.indptr) == 0) & (lower <= 0) & (upper >= 0)
    return (np.isfinite(lower) | np.isfinite(upper)) & ~holds_as_empty


def _pyomo_model(program: Program) -> Any:
    model = pyo.ConcreteModel()
    bounds = list(zip(_or_none(program.lower), _or_none(program.upper), strict=True))
    model.x = pyo.Var(range(len(bounds)), bounds=lambda _, j: bounds[j])
    x = list(model.x.values())
    for column in np.flatnonzero(program.integer):
        x[column].domain = pyo.Integers

    def linear_forms(matrix: csr_array) -> list[Any]:
        entries = zip(matrix.data.tolist(), matrix.indices.tolist(), strict=True)
        terms = [value * x[column] for value, column in entries]
        return [LinearExpression(terms[start:end]) for start, end in pairwise(matrix.indptr)]

    bodies = linear_forms(program.rows.matrix)
    lower, upper = _or_none(program.rows.lower), _or_none(program.rows.upper)
    model.rows = pyo.Constraint(
        range(len(bodies)),
        rule=lambda _, i: (
            bodies[i] == lower[i] if lower[i] == upper[i] else (lower[i], bodies[i], upper[i])
        ),
    )
    objective = [float(program.offset), *linear_forms(csr_array([program.cost]))]
    if program.convex is not None:
        matrix, *columns = program.convex
        terms = zip(linear_forms(matrix), *(column.tolist() for column in columns), strict=True)
        for form, constant, weight, is_log in terms:
            argument = form + constant
            objective.append(-weight * pyo.log(argument) if is_log else weight * argument**2)
    model.cost = pyo.Objective(expr=pyo.quicksum(objective))
    return model


def _or_none(bounds: Floats) -> list[float | None]:
    return [bound if math.isfinite(bound) else None for bound in bounds.tolist()]
